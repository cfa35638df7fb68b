package eval_test

import (
	"testing"

	"planx/eval"
	"planx/internal/testkit/live"
	"planx/planread/addr"
	"planx/planread/plan"
)

// With no schema, a set in the plan reads as a tuple.
func TestForEachOverASetWithoutItsSchema(t *testing.T) {
	const fixture = "../explain/verify/testdata/rewrites/"
	const set = "aws_launch_template.blocks.instance_requirements[0].allowed_instance_types"
	for expr, want := range map[string]eval.Status{
		set:                            eval.Expanded,
		"try(local.x, [])":             eval.Expanded,
		"[for t in " + set + " : t]":   eval.Invalid,
		"[aws_iam_policy.json.path]":   eval.Invalid,
		"concat(local.x, [\"other\"])": eval.Invalid,
	} {
		in := inputs(live.Dir(t, map[string]string{"main.tf": string(read(fixture+"main.tf")) + local(set) + thing("for_each = "+expr+"\ninput = each.value")}), defaultEngine)
		in.Basis = eval.Stale(eval.OnPlan(must(plan.Parse(read(fixture + "plan.json")))))
		e := eval.New(in)
		if got := e.Query(t.Context()).Expansion(e.Root().Resource(addr.Resource{Type: "terraform_data", Name: "x"})).Status; got != want {
			t.Errorf("%s has the status %d, want %d", expr, got, want)
		}
		if want == eval.Expanded {
			wantValues(t, e, "values(terraform_data.x)[*].input", `["t3.a" "t3.b"]`)
		}
	}
}

// With neither a schema nor a plan, a resource has every attribute that is read from it.
func TestAttributesWithoutSchemaOrPlan(t *testing.T) {
	q := withSource(t, `
resource "a_thing" "x" {
  name = "set"
  part { n = 1 }
}
resource "a_thing" "whole" { count = 1 }
data "a_thing" "read" {}
data "a_thing" "waiting" { name = a_thing.x.id }
unheard_of "block" { anything = 1 }
locals {
  passed = a_thing.whole
  x      = [a_thing.x.name, try(a_thing.x.arn, "none"), try(a_thing.x.part[0].n, "none"), try(local.passed[0].zone, "none"), lookup(local.passed[0], "key", "none")]
}`)
	wantValues(t, q.Evaluator, "local.x", `["set" ? ? ? ?]`)
	if read, waiting := q.Object(instance(q, "data.a_thing.read")), q.Object(instance(q, "data.a_thing.waiting")); read.Gap == "" || waiting.Gap != "" || waiting.Action != plan.Read {
		t.Errorf("got %+v and %+v", read, waiting)
	}
	if diags := allErrors(q); diags.HasErrors() || len(q.Config.Skipped) != 1 {
		t.Errorf("got %v, and skipped %v", diags, q.Config.Skipped)
	}
}
