package eval_test

import (
	"testing"

	"planx/eval"
	"planx/internal/testkit/live"
	"planx/planread/plan"
)

func planned(t *testing.T, engine *live.Runner, dir string, args ...string) *eval.Query {
	t.Helper()
	in := inputs(dir, engine.Flag())
	in.Basis = eval.OnPlan(must(plan.Parse(engine.Plan(t, dir, args...).JSON)))
	return eval.New(in).Query(t.Context())
}

// A block that a plan left out does not thereby have no instances.
func TestTargetedPlanOnEngines(t *testing.T) {
	for _, engine := range live.Engines(t) {
		dir := live.Dir(t, map[string]string{"main.tf": unknownID + thing("count = length(local.u)") +
			"resource \"terraform_data\" \"left_out\" {\n count = 2\n input = count.index\n}"})
		wantValues(t, planned(t, engine, dir, "-target=terraform_data.new").Evaluator, "terraform_data.x", "?", "terraform_data.left_out[*].input", "[0 1]")
	}
}

// Where planx lacks what decides the instances, the plan's stand, even if there are none.
func TestInstancesComeFromThePlanOnEngines(t *testing.T) {
	dir := live.Dir(t, map[string]string{"n.txt": "2", "main.tf": thing(`count = file("n.txt")`) + `resource "terraform_data" "none" { count = file("n.txt") - 2 }`})
	in := planned(t, live.Engine(t, "tofu"), dir).Inputs
	in.Config = inputs(live.Dir(t, map[string]string{"main.tf": string(in.Config.Source("main.tf"))}), defaultEngine).Config
	wantValues(t, eval.New(in), `file("n.txt")`, "?", "length(terraform_data.x)", "2", "terraform_data.none", "[]")
}

// The state keeps the last result of a data source that a failed plan did not reach.
func TestStaleReadsOnEngines(t *testing.T) {
	reader := func(name, path string) string {
		return "data \"terraform_remote_state\" \"" + name + "\" {\n backend = \"local\"\n config = { path = " + path + " }\n}\n"
	}
	source := "variable \"n\" { default = 1 }\n" + local(`["other.tfstate", "other.tfstate"][var.n]`) +
		variable("default = \"other.tfstate\"\n"+rule("validation", `var.v == "other.tfstate"`)) +
		reader("reached", `"other.tfstate"`) + reader("after_error", "local.x") + reader("after_validation", "var.v")
	for _, engine := range live.Engines(t) {
		dir := live.Dir(t, map[string]string{"main.tf": source, "other.tfstate": string(scenarioNamed("deferral").config["other.tfstate"].Data)})
		engine.Apply(t, dir)
		for flag, stale := range map[string]string{"-var=n=2": "after_error", "-var=v=third.tfstate": "after_validation"} {
			q := planned(t, engine, dir, flag)
			for _, name := range []string{"reached", "after_error", "after_validation"} {
				if i := instance(q, "data.terraform_remote_state."+name); q.Skipped(i.Block.Node()) != (name == stale) || q.Object(i).Predicted != (name == stale) {
					t.Errorf("%s with %s: %s is skipped: %t", engine.Name, flag, i, q.Skipped(i.Block.Node()))
				}
			}
		}
	}
}
