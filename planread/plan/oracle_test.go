package plan_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	tfjson "github.com/hashicorp/terraform-json"

	"planx/internal/testkit/live"
	"planx/planread/plan"
)

// TestEveryRecordingReadsAsTerraformJSONReadsIt holds the lazy reader to an independent one, on every plan.json in the repository.
func TestEveryRecordingReadsAsTerraformJSONReadsIt(t *testing.T) {
	repository, recordings := os.DirFS(live.Path(".")), 0
	err := fs.WalkDir(repository, ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || path.Base(name) != "plan.json" {
			return err
		}
		data, err := fs.ReadFile(repository, name)
		if err != nil {
			return err
		}
		var want tfjson.Plan
		if err := json.Unmarshal(data, &want); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		got, err := plan.Parse(data)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		if diff := cmp.Diff(oracleFacts(&want), planFacts(got)); diff != "" {
			t.Errorf("%s: -terraform-json +planx\n%s", name, diff)
		}
		recordings++
		return nil
	})
	if err != nil || recordings < 100 {
		t.Fatalf("read %d recordings: %v", recordings, err)
	}
}

// facts are what a plan says, one line for each thing, in a form that both readers can give.
type facts []string

func (f *facts) add(parts ...any) {
	for i, part := range parts {
		if raw, ok := part.(plan.Raw); ok {
			parts[i] = nil
			_ = json.Unmarshal(raw, &parts[i]) // an absent field stays null
		}
	}
	var line bytes.Buffer
	_ = json.NewEncoder(&line).Encode(parts) // all of it came from JSON
	*f = append(*f, line.String())
}

func planFacts(p *plan.Plan) (f facts) {
	f.add(p.FormatVersion, p.EngineVersion, p.Complete)
	for name, v := range p.Variables {
		f.add("variable", name, v.Data)
	}
	for list, changes := range map[string][]*plan.Change{"change": p.Changes, "drift": p.Drift} {
		for _, c := range changes {
			f.add(list, c.Instance().String(), c.Address, c.ModuleAddress, c.Resource.Mode.String(), c.Provider, c.PreviousAddress, c.Deposed, c.Reason,
				c.Action.Words(), c.Before.Data, c.Before.Sensitive, c.After.Data, c.After.Unknown, c.After.Sensitive, len(c.ReplacePaths()), c.Importing)
		}
	}
	for name, c := range p.Outputs {
		f.add("output", name, c.Action.Words(), c.Before.Data, c.After.Data, c.After.Unknown, c.After.Sensitive)
	}
	for _, o := range p.Prior {
		f.add("object", o.Instance().String(), o.ModuleAddress, o.Provider, o.Deposed, o.Tainted, o.Value.Data, o.Value.Sensitive)
	}
	for _, c := range p.Checks {
		f.add("check", c.Address, c.Kind, c.Status, len(c.Instances))
	}
	f.addOutline("", p.Configuration)
	slices.Sort(f)
	return f
}

func (f *facts) addOutline(in string, m *plan.Module) {
	for _, r := range m.Resources {
		count, _ := plan.ParseExpression(r.Count)
		forEach, _ := plan.ParseExpression(r.ForEach)
		f.add("resource", in, r.Addr.String(), r.ProviderKey, r.DependsOn, count.References, forEach.References)
	}
	for name, v := range m.Variables {
		f.add("declared", in, name, v.Default, v.Sensitive)
	}
	for name, call := range m.Calls {
		f.add("call", in, name, call.Source, call.DependsOn)
		f.addOutline(in+name+".", call.Module)
	}
}

func oracleFacts(p *tfjson.Plan) (f facts) {
	f.add(p.FormatVersion, p.TerraformVersion, p.Complete)
	for name, v := range p.Variables {
		f.add("variable", name, v.Value)
	}
	for list, changes := range map[string][]*tfjson.ResourceChange{"change": p.ResourceChanges, "drift": p.ResourceDrift} {
		for _, r := range changes {
			c := r.Change
			f.add(list, r.Address, r.Address, r.ModuleAddress, r.Mode, r.ProviderName, r.PreviousAddress, r.DeposedKey, r.ActionReason,
				c.Actions, c.Before, c.BeforeSensitive, c.After, c.AfterUnknown, c.AfterSensitive, len(c.ReplacePaths), c.Importing != nil)
		}
	}
	for name, c := range p.OutputChanges {
		f.add("output", name, c.Actions, c.Before, c.After, c.AfterUnknown, c.AfterSensitive)
	}
	if p.PriorState != nil && p.PriorState.Values != nil {
		f.addOracleState(p.PriorState.Values.RootModule)
	}
	for _, c := range p.Checks {
		f.add("check", c.Address.ToDisplay, c.Address.Kind, c.Status, len(c.Instances))
	}
	f.addOracleOutline("", p.Config.RootModule)
	slices.Sort(f)
	return f
}

func (f *facts) addOracleState(m *tfjson.StateModule) {
	for _, r := range m.Resources {
		f.add("object", r.Address, m.Address, r.ProviderName, r.DeposedKey, r.Tainted, r.AttributeValues, plan.Raw(r.SensitiveValues))
	}
	for _, child := range m.ChildModules {
		f.addOracleState(child)
	}
}

func (f *facts) addOracleOutline(in string, m *tfjson.ConfigModule) {
	references := func(e *tfjson.Expression) []string {
		if e == nil {
			return nil
		}
		return e.References
	}
	for _, r := range m.Resources {
		f.add("resource", in, r.Address, r.ProviderConfigKey, r.DependsOn, references(r.CountExpression), references(r.ForEachExpression))
	}
	for name, v := range m.Variables {
		f.add("declared", in, name, v.Default, v.Sensitive)
	}
	for name, call := range m.ModuleCalls {
		f.add("call", in, name, call.Source, call.DependsOn)
		f.addOracleOutline(in+name+".", call.Module)
	}
}
