package check

import (
	"slices"

	"planx/eval"
	"planx/explain/trace"
	"planx/planread/addr"
	"planx/planread/plan"
)

// protections reports what a failed plan would destroy in spite of prevent_destroy, with the reason for each change.
func (c *checker) protections() {
	if !c.PlanIsCurrent() || c.PlanSucceeded() {
		return
	}
	if !c.Profile.MarksErroredPlans {
		c.absentProtected()
	}
	for _, change := range c.Plan.Changes {
		destroys := change.Action == plan.Delete || change.Action == plan.DeleteThenCreate || change.Action == plan.CreateThenDelete
		if destroys && change.Deposed == "" && c.Err() == nil {
			c.protection(change)
		}
	}
}

// protected gives the block of a resource if it has prevent_destroy, or else nil.
func (c *checker) protected(module string, r addr.Resource) *eval.Block {
	steps, _ := addr.ParseModule(module)
	m, err := c.FindModule(steps)
	if err != nil || m.Resource(r) == nil || m.Resource(r).Resource.PreventDestroy == nil {
		return nil
	}
	if holds, _ := trace.Truth(c.Eval(m.Scope(), m.Resource(r).Resource.PreventDestroy).Value); !holds {
		return nil
	}
	return m.Resource(r)
}

// absentProtected is for an engine that leaves a refused instance out of its plan, and does not say that it failed.
func (c *checker) absentProtected() {
	for _, object := range c.Plan.Prior {
		if object.Deposed != "" || c.Plan.Block(object.ModuleAddress, object.Resource).Change(object.Key) != nil {
			continue
		}
		b := c.protected(object.ModuleAddress, object.Resource)
		if b == nil || slices.ContainsFunc(c.Graph.Needs(b.Node()), c.Skipped) {
			continue
		}
		i := c.Instance(b, object.Key)
		if _, known := c.Instances(b); known && (i == nil || c.Object(i).Action != plan.NoOp) {
			c.add(&entry{node: b.Node(), Finding: &Finding{
				Severity: Warning, Kind: PreventedDestroy, Address: object.Address, Range: b.DeclRange(), Block: b, Scope: b.Module.Scope(),
				Message: "the plan lacks an instance that has prevent_destroy and would change",
				Detail:  "Unless it was made with -target or -refresh-only, it failed here, which " + c.Profile.String() + " does not note in a plan.",
			}})
		}
	}
}

func (c *checker) protection(change *plan.Change) {
	b := c.protected(change.ModuleAddress, change.Resource)
	if b == nil {
		return
	}
	x, err := c.tracer.Why(change.Address)
	if err != nil || len(x.Chain) == 0 {
		return
	}
	f := &Finding{
		Severity: Error, Kind: PreventedDestroy, Address: change.Address, Range: b.DeclRange(), Block: b, Scope: b.Module.Scope(),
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
