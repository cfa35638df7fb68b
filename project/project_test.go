package project_test

import (
	"testing"

	"planx/explain/check"
	"planx/internal/testkit/live"
	"planx/internal/testkit/opened"
	"planx/project"
)

const (
	blocked = `resource "terraform_data" "a" {}
resource "terraform_data" "b" { count = length(terraform_data.a.id) }`
	free = `resource "terraform_data" "a" {}`
)

func TestDerivedProjectsLeaveTheirOriginalAsItWas(t *testing.T) {
	ctx, dir := t.Context(), live.Dir(t, map[string]string{"main.tf": blocked})
	original := opened.With(t, project.Options{Dir: dir, Engine: "tofu@1.11.5"})
	errorsOf := func(p *project.Project, err error) int {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		defer p.Close()
		return p.Check(ctx).Count(check.Error)
	}
	if errorsOf(original.Assuming(ctx, `terraform_data.a.id="x"`)) != 0 {
		t.Error("the assumption is not used")
	}
	if errorsOf(original.Edited(ctx, map[string][]byte{"main.tf": []byte(free)})) != 0 {
		t.Error("the edit is not used")
	}
	if errorsOf(original.Reload(ctx)) != 1 {
		t.Error("an edit in memory reached the disk")
	}
	live.Write(t, dir, map[string]string{"main.tf": free})
	if errorsOf(original.Reload(ctx)) != 0 {
		t.Error("the edit on disk is not read")
	}
	if errorsOf(original, nil) != 1 {
		t.Error("the original has changed")
	}
}
