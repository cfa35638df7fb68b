package check

import (
	"maps"
	"slices"

	"planx/eval/depend"
	"planx/planread/addr"
	"planx/planread/plan"
)

// listMissing names the resource blocks and root outputs that a failed plan did not reach.
func (c *checker) listMissing() {
	if !c.PlanIsCurrent() || c.PlanSucceeded() || !c.hasErrors() {
		return
	}
	for n := range c.nodes() {
		switch {
		case n.Kind == depend.Resource && n.Resource.Mode != addr.Ephemeral && c.Skipped(n) && c.mayHaveInstances(n),
			n.Kind == depend.Output && n.Module.Parent == nil && c.Plan.Outputs[n.Name] == nil && !n.Module.Outputs[n.Name].Ephemeral:
			c.report.Missing = append(c.report.Missing, n.String())
		}
	}
}

func (c *checker) mayHaveInstances(n depend.Node) bool {
	for _, m := range c.Modules(n.Module) {
		if len(c.InstancesOrStandIn(m.Block(n))) > 0 {
			return true
		}
	}
	return false
}

// plannedBlocks gives the addresses, without keys, of the blocks that a plan holds something of.
func plannedBlocks(p *plan.Plan) map[string]bool {
	blocks := map[string]bool{}
	note := func(module string, r addr.Resource) {
		steps, _ := addr.ParseModule(module)
		for n := range steps {
			steps[n].Key = addr.NoKey
		}
		blocks[steps.Prefix()+r.String()] = true
	}
	for _, change := range p.Changes {
		note(change.ModuleAddress, change.Resource)
	}
	for _, object := range p.Prior {
		if object.Resource.Mode == addr.Data {
			note(object.ModuleAddress, object.Resource)
		}
	}
	return blocks
}

// absentFromPlan lists the blocks of a plan's own outline that it has no instance of. Some may just have none.
func absentFromPlan(m *plan.Module, prefix string, planned map[string]bool) (absent []string) {
	if m == nil {
		return nil
	}
	for _, r := range m.Resources {
		if address := prefix + r.Addr.String(); !planned[address] && r.Addr.Mode != addr.Ephemeral {
			absent = append(absent, address)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(m.Calls)) {
		absent = append(absent, absentFromPlan(m.Calls[name].Module, prefix+"module."+name+".", planned)...)
	}
	return absent
}
