package rewrite_test

import (
	"strings"
	"testing"

	"planx/explain/check"
	"planx/internal/testkit/cases"
	"planx/internal/testkit/opened"
	"planx/project"
	"planx/rewrite"
)

var acceptAll = rewrite.Options{Accept: []rewrite.Safety{rewrite.Assumes, rewrite.Rekeys}}

func solve(t testing.TB, p *project.Project, o rewrite.Options) *rewrite.Solution {
	t.Helper()
	q := p.Evaluator.Query(t.Context())
	solution, err := rewrite.Solve(q, check.Run(q, p.Input.Log), o)
	if err != nil {
		t.Fatal(err)
	}
	return solution
}

func describe(solution *rewrite.Solution) string {
	var text strings.Builder
	for _, fix := range solution.Applied {
		text.WriteString(strings.Join([]string{fix.Rule, string(fix.Safety), fix.Title, fix.Assumption, fix.Checked}, " | ") + "\n")
	}
	for _, advice := range solution.Advice {
		text.WriteString(advice.NoFix + "\n")
	}
	return text.String() + solution.Patch.Diff(nil)
}

func TestCasesAreFixedJustWhereTheyCanBe(t *testing.T) {
	for _, c := range cases.All(t) {
		for _, way := range []opened.Way{{Input: opened.Plan}, {Input: opened.Plan, Schemas: true}} {
			if len(c.Blocked) == 0 {
				continue
			}
			t.Run(c.Name+"/"+way.String(), func(t *testing.T) {
				solution := solve(t, opened.Case(t, c, way), acceptAll)
				t.Log(describe(solution))
				left := solution.Remaining.Count(check.Error)
				switch {
				case c.Fix == "none" && len(solution.Patch) > 0:
					t.Error("only a two-step apply works here, yet there is a rewrite")
				case c.Fix != "none" && left > 0:
					t.Errorf("%d errors are left", left)
				case !strings.Contains(solution.Patch.Diff(nil), c.FixText):
					t.Errorf("the rewrite lacks %q", c.FixText)
				}
			})
		}
	}
}
