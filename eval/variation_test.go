package eval_test

import (
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"planx/eval"
	"planx/internal/mark"
	"planx/planread/config"
	"planx/planread/plan"
)

func assuming(t *testing.T, e *eval.Evaluator, text string) *eval.Evaluator {
	return e.Assuming(must(e.Query(t.Context()).ParseAssumption(text)))
}

func TestAssumptionsFlowThroughPlannedInstances(t *testing.T) {
	e := opened(t, "unknowns")
	wantValues(t, assuming(t, e, `terraform_data.typed.id="1"`), "terraform_data.prefixed.input", `"p-1"`, "terraform_data.prefixed.output", "?")
	wantValues(t, assuming(t, e, `module.child.text="a=b"`), "module.child.text", `"a=b"`)
	wantValues(t, assuming(t, e, `module.child.var.text="x"`), "module.child.text", `"x"`)
	wantValues(t, assuming(t, e, `terraform_data.typed.input.list[0]=2`), "terraform_data.typed.input.list == tolist([2])", "true")
	wantValues(t, e, "terraform_data.prefixed.input", "?")

	q := assuming(t, opened(t, "sensitivity"), `var.password="other"`).Query(t.Context())
	if v := result(q, "terraform_data.from_input.input").Value; shown(v) != `"other"` || !v.HasMark(mark.Sensitive) {
		t.Errorf("an assumed secret is %#v", v)
	}
}

func TestBadAssumptions(t *testing.T) {
	q := opened(t, "instances").Query(t.Context())
	for text, want := range map[string]string{
		`nothing`:                              "ADDRESS=EXPR",
		`local.nope=1`:                         "has no local.nope",
		`terraform_data.counted[0].nope=1`:     "has no terraform_data.counted[0].nope",
		`terraform_data.counted.id="a"`:        "there are terraform_data.counted[0], terraform_data.counted[1]",
		`terraform_data.none.id="a"`:           "has no instances",
		`terraform_data.counted[0]=1`:          "whole object",
		`terraform_data.set["a"].input["5"]=1`: "assume the whole value",
		`output.splat[0]=1`:                    "assume the whole value",
		`module.counted[0]=1`:                  "is a module",
		`terraform_data.counted[0].id=vpc1`:    "needs double quotes",
	} {
		if _, err := q.ParseAssumption(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}

func TestSuppliedValuesSettleWhatFollows(t *testing.T) {
	e := opened(t, "unknowns").Supplying(func(i *eval.Instance, _ cty.Path, _ cty.Value) (cty.Value, bool) {
		return cty.StringVal(i.Block.Resource.Addr.Name), true
	})
	wantValues(t, e, "terraform_data.prefixed.output", `"p-typed"`, "module.child.text", `"BARE"`)
}

func TestEditsArePredicted(t *testing.T) {
	e := opened(t, "ignore_changes")
	for _, c := range []struct {
		old, edit, address string
		action             plan.Action
		output             string
	}{
		{`"same" { input = "old" }`, `"same" { input = "new" }`, "terraform_data.same", plan.Update, "?"},
		{`"updated" { input = "new" }`, `"updated" { input = "old" }`, "terraform_data.updated", plan.NoOp, `"old"`},
		{`triggers_replace = terraform_data.new.id`, `triggers_replace = "old"`, "terraform_data.replaced", plan.NoOp, "null"},
		{`{ b = "new" }`, `{ b = "newer" }`, "terraform_data.deep", plan.NoOp, `{a=[{b="old"}]}`},
		{`resource "terraform_data" "same"`, "moved {\n from = terraform_data.same\n to = terraform_data.to\n}\n" + `resource "terraform_data" "to"`, "terraform_data.to", plan.NoOp, `"old"`},
	} {
		q := edited(t, e, c.old, c.edit).Query(t.Context())
		if o := q.Object(instance(q, c.address)); o.Action != c.action || shown(o.Value.GetAttr("output")) != c.output || o.Predicted == (c.address == "terraform_data.deep") {
			t.Errorf("after %s: %s of %s", c.edit, o.Action, shown(o.Value))
		}
	}
}

func TestEditedReadsLoseTheirResult(t *testing.T) {
	e := opened(t, "deferral")
	for _, c := range []struct {
		old, edit, name string
		action          plan.Action
		gap             bool
	}{
		{`  path    = "other.tfstate"`, `  path = "third.tfstate"`, "plain", plan.NoOp, true},
		{`"plain" {`, "\"plain\" {\n depends_on = [terraform_data.new]", "plain", plan.Read, false},
		{"\"local\"\n  config  = { path = local.path }\n  depends_on = [terraform_data.changing]", "\"local\"\n config = { path = local.path }", "on_changing", plan.NoOp, true},
		{`version = 2`, `version = 1`, "on_changing", plan.NoOp, true},
	} {
		q := edited(t, e, c.old, c.edit).Query(t.Context())
		if o := q.Object(instance(q, "data.terraform_remote_state."+c.name)); o.Action != c.action || (o.Gap != "") != c.gap || o.Value.GetAttr("outputs").IsKnown() {
			t.Errorf("after %s: %s of %s, with the gap %q", c.edit, o.Action, shown(o.Value), o.Gap)
		}
	}
	wantValues(t, edited(t, e, `version = 2`, `version = 3`), "data.terraform_remote_state.plain.outputs.name", `"other"`)
}

func TestWhichVariableValueWins(t *testing.T) {
	in := opened(t, "files").Inputs
	given := func(size int64, explicit bool) *eval.Evaluator {
		in := in
		in.Variables = map[string]config.Assignment{"size": {Value: cty.NumberIntVal(size), Explicit: explicit}}
		return eval.New(in)
	}
	const probe = `[length(terraform_data.native), terraform_data.json["a"].input.a[0]]`
	wantValues(t, given(1, false), probe, "[2 4]")
	wantValues(t, given(1, true), probe, "[1 2]")
	if !given(2, true).PlanIsCurrent() || given(1, true).PlanIsCurrent() {
		t.Error("only another value makes the plan out of date")
	}

	in = opened(t, "sensitivity").Inputs
	in.Config, in.Basis = edited(t, eval.New(in), "hunter2", "edited").Config, eval.Stale(in.Basis)
	wantValues(t, eval.New(in), "var.password", `"edited"`)
}

func TestFreshAndUnknownInputs(t *testing.T) {
	in := opened(t, "deferral").Inputs
	in.Basis = eval.Fresh(in.Basis)
	wantValues(t, eval.New(in), "terraform_data.stable.output", "?", "data.terraform_remote_state.plain.outputs.name", `"other"`,
		"data.terraform_remote_state.on_stable.outputs", "?")

	in = opened(t, "files").Inputs
	in.Basis = eval.UnknownInputs(in.Basis)
	wantValues(t, eval.New(in), "terraform_data.native", "?", `terraform_data.json["a"].input.a[0]`, "?")
}

func TestAnotherProfile(t *testing.T) {
	e := opened(t, "unknowns")
	older := inputs(e.Config.Dir, "terraform@1.5.7").Profile
	wantValues(t, e, "terraform_data.bare.id != null", "true")
	wantValues(t, e.WithProfile(older), "terraform_data.bare.id != null", "?")
	if e.WithProfile(older).Assuming().Base() != e {
		t.Error("a variation of a variation has lost its base")
	}
}
