package review_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"planx/cli/demo"
	"planx/explain/review"
	"planx/project"
)

func reviewRelease(t *testing.T, o project.Options, base string) *review.Review {
	t.Helper()
	o.Stdin = bytes.NewReader(demo.ReleasePlan())
	p, err := project.Open(t.Context(), o)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(p.Close)
	r, err := p.Review(t.Context(), base)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func groups(r *review.Review) (texts []string) {
	for _, g := range r.Groups {
		texts = append(texts, fmt.Sprint(g.Kind, " ", len(g.Entries), " ", g.Entries[0].Change.Address))
	}
	return texts
}

func TestGroupsWithAndWithoutSources(t *testing.T) {
	want := []string{
		"destroy 1 terraform_data.bucket",
		`destroy 1 terraform_data.user["bob"]`,
		"replace 32 terraform_data.subnet[0]",
		"update 1 terraform_data.login",
		"update 1 terraform_data.policy",
		`update 1 module.service["checkout"].terraform_data.task`,
		"update 12 terraform_data.record[0]",
		`update 135 module.service["account"].terraform_data.alarm[0]`,
		`create 15 module.service["account"].terraform_data.queue["refunds"]`,
		"create 1 terraform_data.assets",
		"every-run 1 terraform_data.deploy",
	}
	if diff := cmp.Diff(want, groups(reviewRelease(t, project.Options{Files: demo.ReleaseFiles()}, ""))); diff != "" {
		t.Error(diff)
	}
	// A plan alone does not show the timestamp.
	want = append(want[:3:3], append([]string{"replace 1 terraform_data.deploy"}, want[3:len(want)-1]...)...)
	if diff := cmp.Diff(want, groups(reviewRelease(t, project.Options{Dir: t.TempDir()}, ""))); diff != "" {
		t.Error(diff)
	}
}

func TestTheSourcesThemselvesAsTheBaseExplainNothing(t *testing.T) {
	r := reviewRelease(t, project.Options{Files: demo.ReleaseFiles()}, ".")
	if len(r.Edits) > 0 || len(r.Unexplained) != len(r.Entries) {
		t.Fatalf("%d edits, and %d of %d changes with none", len(r.Edits), len(r.Unexplained), len(r.Entries))
	}
	for _, e := range r.Unexplained {
		if e.Recurs == nil && !strings.Contains(e.Reason, "not applied") {
			t.Errorf("%s: %s", e.Change.Address, e.Reason)
		}
	}
}
