package check

import (
	"planx/eval/explain"
	"planx/planread/addr"
	"planx/planread/plan"
)

// protections reports what a failed plan would destroy in spite of prevent_destroy, with the reason for each change.
func (c *checker) protections() {
	if !c.PlanIsCurrent() || !c.Plan.Errored {
		return
	}
	for _, change := range c.Plan.Changes {
		destroys := change.Action == plan.Delete || change.Action == plan.DeleteThenCreate || change.Action == plan.CreateThenDelete
		if destroys && change.Deposed == "" && c.Err() == nil {
			c.protection(change)
		}
	}
}

func (c *checker) protection(change *plan.Change) {
	module, _ := addr.ParseModule(change.ModuleAddress)
	m, err := c.FindModule(module)
	if err != nil || m.Resource(change.Resource) == nil || m.Resource(change.Resource).Resource.PreventDestroy == nil {
		return
	}
	b := m.Resource(change.Resource)
	if protected, _ := explain.Truth(c.Eval(m.Scope(), b.Resource.PreventDestroy).Value); !protected {
		return
	}
	x, err := c.tracer.Why(change.Address)
	if err != nil || len(x.Chain) == 0 {
		return
	}
	f := &Finding{
		Severity: Error, Kind: PreventedDestroy, Address: change.Address, Range: b.DeclRange(), Block: b, Scope: m.Scope(),
		Message: "the plan destroys an instance that has prevent_destroy", Explanation: x,
	}
	if change.Action.Replaces() {
		f.Message = "the plan replaces an instance that has prevent_destroy"
	}
	if x.Chain[0].Trace == nil { // else the lines say it
		f.Detail = x.Summary + "."
	}
	c.add(&entry{Finding: f, node: b.Node(), cause: "protection " + firstChange(x.Chain)})
}
