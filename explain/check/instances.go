package check

import (
	"slices"

	"planx/eval"
	"planx/explain/trace"
)

// instances finds each count, for_each and enabled that the engine refuses.
func (c *checker) instances() {
	needs := inputNeeds{}
	for n := range c.picked() {
		if _, expr := eval.RepeatedBy(n.Repetition()); expr == nil || c.asPlanned(n) {
			continue
		}
		for _, m := range c.Modules(n.Module) {
			if b := m.Block(n); !c.planned(b) {
				c.expansion(b, needs)
			}
		}
	}
	if c.UnknownInputs() {
		c.report.Inputs = needs.byVariable(c.Config.Root)
	}
}

// planned reports whether the plan shows that the engine took the block's count or for_each as it is now.
func (c *checker) planned(b *eval.Block) bool {
	if !c.HasPlan() || c.Stale() || b.Module.StandsIn() || len(c.PlannedKeys(b)) == 0 {
		return false
	}
	if c.PlanIsCurrent() {
		return true
	}
	_, known := c.Instances(b)
	return known
}

func (c *checker) expansion(b *eval.Block, needs inputNeeds) {
	x := c.Expansion(b)
	if x.Status == eval.Expanded || x.Status == eval.Invalid { // evaluationErrors weighs the invalid ones
		return
	}
	e := &entry{node: b.Node(), Finding: &Finding{
		Severity: Error, Kind: UnknownInstances, Address: b.String(), Argument: x.Argument, Message: trace.Refusal(x),
		Range: x.Expr.Range(), Block: b, Scope: b.Module.Scope(), Expr: x.Expr,
	}}
	e.Explanation = c.tracer.Instances(b)
	e.Explanation.Address, e.Explanation.Summary = b.String()+"."+x.Argument, b.String()+": "+e.Message
	e.cause = causeOf(e.Explanation)
	switch verdict := e.Explanation.Verdict; {
	case x.Status == eval.Marked:
		e.Kind = SensitiveInstances
	case needs.note(b, e.Explanation.Origins):
		if !slices.ContainsFunc(e.Explanation.Origins, func(o *trace.Origin) bool { return o.Kind != trace.Input }) {
			return
		}
		e.Severity, e.Detail = Warning, "Knowing the inputs is not enough here, unless their values decide otherwise."
	case verdict == trace.Possibly:
		e.Severity, e.Detail = Warning, "That holds unless a value that planx lacks decides otherwise."
	case verdict != trace.Unknown:
		c.undecided(e)
		return
	}
	switch {
	case c.plannedWithoutIt(b):
		if e.Severity == Warning || (c.Plan.Complete != nil && *c.Plan.Complete) {
			return // the engine knew more than its JSON says, and found no instances
		}
		e.Severity, e.Detail = Warning, "The plan succeeded without this block. If -target or -exclude left it out, a full plan fails here."
	case c.Fresh() && c.Plan != nil && b.Resource != nil && len(c.Plan.Block(b.Module.String(), b.Resource.Addr).Prior) > 0:
		e.Detail = "It plans only while the state holds what it needs, and fails in a new environment."
	}
	c.add(e)
}

// plannedWithoutIt reports whether a plan that succeeded has no instance of a block that planx finds blocked in the same sources.
func (c *checker) plannedWithoutIt(b *eval.Block) bool {
	if !c.PlanSucceeded() || c.Stale() {
		return false
	}
	base := c.Base().Query(c.Context())
	same := base.SameBlock(b)
	return same != nil && base.Expansion(same).Status != eval.Expanded
}

// undecided notes a block that hangs on what planx lacks. One that only follows a blocked block or an error needs no word.
func (c *checker) undecided(e *entry) {
	gap := e.Explanation.Trace.Find(func(s *trace.Step) bool { return s.Kind == trace.Lacking })
	if _, known := c.Instances(e.Block); gap != nil && !known && !e.Block.Module.StandsIn() {
		c.report.Undecided = append(c.report.Undecided, Undecided{Address: e.Address, Argument: e.Argument, Gap: gap})
	}
}
