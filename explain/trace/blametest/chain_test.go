package blametest

import (
	"bytes"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2/hclwrite"

	"planx/explain/trace"
	"planx/internal/testkit/generated"
	"planx/internal/testkit/live"
	planned "planx/planread/plan"
	"planx/project"
)

// One input changes in a configuration that has been applied. Each is read through a resource of its own,
// so that is where the chain of every other change has to end.
func TestChainsEndAtTheFirstChange(t *testing.T) {
	engine, ended, short := live.Engine(t, "tofu"), 0, 0
	for seed := range seeds(10, 200) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			files, r := generated.New(seed, generated.Options{Inputs: true}), rand.New(rand.NewPCG(seed, 0))
			showOnFailure(t, files)
			variables := query(t, project.Options{Dir: live.Dir(t, files), Engine: engine.Flag()}).Config.Root.Variables
			names := slices.Sorted(maps.Keys(variables))
			assignment := func(name string) string {
				return fmt.Sprintf("%s = %s\n", name, hclwrite.TokensForValue(sample(r, variables[name].Type.WithoutOptionalAttributesDeep())).Bytes())
			}
			for _, name := range slices.Backward(names) { // so that text_12 goes before text_1
				files["main.tf"] = strings.ReplaceAll(files["main.tf"], "var."+name, "terraform_data.source_"+name+".input")
				files["sources.tf"] += fmt.Sprintf("resource \"terraform_data\" \"source_%s\" { input = var.%[1]s }\n", name)
				files["terraform.tfvars"] += assignment(name)
			}
			dir := live.Dir(t, files)
			engine.Init(t, dir)
			if engine.Run(t, dir, "apply", "-auto-approve").Status != 0 {
				t.Skip("these values are not valid")
			}
			for _, name := range names {
				live.Write(t, dir, map[string]string{"edit.auto.tfvars": assignment(name)})
				edited := engine.Plan(t, dir)
				if edited.Failed {
					continue
				}
				q := query(t, project.Options{Dir: dir, Engine: engine.Flag(), Stdin: bytes.NewReader(edited.JSON)})
				reshaped := slices.ContainsFunc(q.Plan.Changes, func(c *planned.Change) bool { return c.Action.Removes() || c.Action == planned.Create })
				for _, change := range q.Plan.Changes {
					if change.Action != planned.Update || strings.HasPrefix(change.Resource.Name, "source_") {
						continue
					}
					x, err := trace.Why(q, change.Address)
					if err != nil {
						t.Fatal(err)
					}
					switch last := x.Chain[len(x.Chain)-1]; {
					case last.Address == "terraform_data.source_"+name:
						ended++
					case reshaped:
						short++
					default:
						t.Errorf("after a change of %s, the chain of %s ends: %s %s", name, change.Address, last.Address, last.Sentence)
					}
				}
			}
		})
	}
	t.Logf("%d chains end at the first change; %d end sooner, in plans that add or remove instances", ended, short)
	if ended == 0 {
		t.Error("no change led to another")
	}
}
