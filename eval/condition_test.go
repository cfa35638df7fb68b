package eval_test

import (
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
)

func TestConditionMessages(t *testing.T) {
	failing := func(message string) string {
		return secret + thing("for_each = toset([\"a\", \"b\", \"c\"])\n"+lifecycle(strings.Replace(rule("precondition", `each.key == "a"`), "Not so.", message, 1)))
	}
	for source, want := range map[string]string{
		failing("Not ${each.key}."):   `Not b.`,
		failing("Not ${var.secret}."): `Its error message holds a sensitive value, and is left out.`,
		failing("Not ${uuid()}."):     `The condition is false.`,
	} {
		if diags := allErrors(withSource(t, source)); len(diags) != 2 || diags[0].Detail != want {
			t.Errorf("got %v, want %s", diags, want)
		}
	}
}

func TestConditionsThatMayHoldPass(t *testing.T) {
	for name, source := range map[string]string{
		"a variable that was not given": variable(rule("validation", "var.v == 1")),
		"a provider may fill in null":   "resource \"other_thing\" \"x\" {\n size = 1\n" + lifecycle(rule("postcondition", "self.size == 2")) + "}",
	} {
		if diags := allErrors(withSource(t, source)); diags.HasErrors() {
			t.Errorf("%s: %v", name, diags)
		}
	}
	q := withSource(t, unknownID+thing("count = length(local.u)\n"+lifecycle(rule("precondition", "path.root == \"\""))))
	if diags := q.FailedConditions(q.Root(), instance(q, "terraform_data.x").Block.Node()); diags.HasErrors() {
		t.Errorf("there may be no instance, but got %v", diags)
	}
}

func TestFailedAssertIsAWarning(t *testing.T) {
	q := withSource(t, unknownID+"check \"c\" {\n"+rule("assert", `path.root == ""`)+rule("assert", `path.root == "."`)+rule("assert", `local.u == ""`)+"}")
	var diags hcl.Diagnostics
	for _, assert := range q.Config.Root.Checks[0].Asserts {
		diags = append(diags, q.JudgeAssertion(q.Root(), assert)...)
	}
	if len(diags) != 1 || diags[0].Severity != hcl.DiagWarning || diags[0].Detail != "Not so." {
		t.Errorf("got %v", diags)
	}
}

func TestAssertThatCannotBeEvaluatedIsAnError(t *testing.T) {
	q := withSource(t, "check \"c\" {\n"+rule("assert", `[path.root][1] == ""`)+"}")
	if diags := q.JudgeAssertion(q.Root(), q.Config.Root.Checks[0].Asserts[0]); !diags.HasErrors() {
		t.Errorf("got %v", diags)
	}
}
