package check_test

import (
	"slices"
	"strings"
	"testing"

	"planx/explain/check"
	"planx/explain/trace"
	"planx/internal/testkit/cases"
	"planx/internal/testkit/opened"
)

func sameOrigins(t *testing.T, subject string, got []*trace.Origin, want []string) {
	t.Helper()
	var addresses []string
	for _, o := range got {
		// An origin may be finer than its label.
		finer := func(label string) bool {
			return strings.HasPrefix(o.Address, label+".") || strings.HasPrefix(o.Address, label+"[")
		}
		if n := slices.IndexFunc(want, finer); n >= 0 {
			addresses = append(addresses, want[n])
		} else {
			addresses = append(addresses, o.Address)
		}
	}
	slices.Sort(addresses)
	if addresses = slices.Compact(addresses); !slices.Equal(addresses, slices.Sorted(slices.Values(want))) {
		t.Errorf("%s: origins %q, want %q", subject, addresses, want)
	}
}

func compareWithLabels(t *testing.T, c *cases.Case, report *check.Report) {
	t.Helper()
	findings := slices.DeleteFunc(report.Findings(), func(f *check.Finding) bool { return f.Severity != check.Error })
	for _, want := range c.Blocked {
		n := slices.IndexFunc(findings, func(f *check.Finding) bool { return f.Address == want.Address && f.Argument == want.Argument })
		if n < 0 {
			t.Errorf("%s %s is not reported", want.Address, want.Argument)
			continue
		}
		sameOrigins(t, want.Address, findings[n].Explanation.Origins, want.Origins)
		if len(findings[n].Behind) > 0 {
			t.Errorf("the engine reports %s, but it is said to be behind %q", want.Address, findings[n].Behind)
		}
		findings = slices.Delete(findings, n, n+1)
	}
	for _, f := range findings {
		if len(c.Blocked) == 0 || len(f.Behind) == 0 {
			t.Errorf("false alarm: %s %s: %s. %s", f.Address, f.Argument, f.Message, f.Detail)
		}
	}
}

func TestCasesGiveTheirLabelledFindings(t *testing.T) {
	for _, c := range cases.All(t) {
		for _, way := range opened.Ways(c) {
			t.Run(c.Name+"/"+way.String(), func(t *testing.T) {
				p := opened.Case(t, c, way)
				compareWithLabels(t, c, check.Run(p.Evaluator.Query(t.Context()), p.Input.Log))
			})
		}
	}
}

func TestCasesGiveTheirLabelledReasons(t *testing.T) {
	for _, c := range cases.All(t) {
		for _, question := range c.Why {
			for _, way := range []opened.Way{{Input: opened.Plan}, {Input: opened.Plan, Schemas: true}} {
				t.Run(c.Name+"/"+way.String(), func(t *testing.T) {
					x, err := trace.Why(opened.Case(t, c, way).Evaluator.Query(t.Context()), question.Address)
					if err != nil {
						t.Fatal(err)
					}
					sameOrigins(t, question.Address, x.Origins, question.Origins)
				})
			}
		}
	}
}
