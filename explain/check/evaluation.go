package check

import (
	"slices"

	"github.com/hashicorp/hcl/v2"

	"planx/eval"
	"planx/eval/depend"
	"planx/planread/addr"
)

// evaluationErrors evaluates all that the plan does not vouch for, and reports the errors that the engine would meet too.
func (c *checker) evaluationErrors() {
	errors := c.errors()
	if c.UnknownInputs() || slices.ContainsFunc(errors, func(e *entry) bool { return e.Kind == InvalidConfiguration }) {
		return
	}
	seen := map[hcl.Range]bool{}
	for _, e := range errors {
		seen[e.Range] = true
	}
	var doubtful []*entry
	for n := range c.picked() {
		if n.Kind == depend.Provider || c.settled(n) || slices.ContainsFunc(errors, func(e *entry) bool { return e.early && e.node == n }) {
			continue
		}
		for _, m := range c.Modules(n.Module) {
			if m.StandsIn() {
				continue // it may have no instances
			}
			for _, e := range c.errorsOf(m, n) {
				if seen[e.Range] {
					continue
				}
				seen[e.Range] = true
				if !c.readsResources(n) || c.PlanIsCurrent() && (!c.GuessesTypes() || c.Plan.Errored && c.reached(n) && n.Resource.Mode == addr.Managed) {
					c.add(e)
				} else {
					doubtful = append(doubtful, e)
				}
			}
		}
	}
	// These rest on predicted values or guessed types. They stand in where a plan failed for no other known reason.
	onlyClue := c.PlanIsCurrent() && c.Plan.Errored && c.log == nil && !c.hasErrors()
	for _, e := range doubtful {
		if !onlyClue {
			e.Severity, e.Detail = Warning, e.Detail+" That rests on values that planx predicts."
		}
		if onlyClue || !c.GuessesTypes() {
			c.add(e)
		}
	}
}

// settled reports whether evaluating a node can show no error of its own that the engine has met, or that an edit has made.
func (c *checker) settled(n depend.Node) bool {
	if c.edits != nil {
		return !c.edits.Affects(n)
	}
	if !c.PlanIsCurrent() {
		return false
	}
	return c.Passed(n) || len(c.failedAbove(n)) > 0 || c.infallible(n) || c.summary && c.hasErrors() && c.reached(n)
}

// reached reports whether the engine planned some instances of a resource. One that it lacks has then failed by itself.
func (c *checker) reached(n depend.Node) bool {
	return c.PlanIsCurrent() && n.Kind == depend.Resource && !c.Skipped(n)
}

func (c *checker) readsResources(n depend.Node) bool {
	return slices.ContainsFunc(c.Graph.Upstream(c.Graph.Needs(n)...), func(other depend.Node) bool { return other.Kind == depend.Resource })
}

// errorsOf lists the errors of one declaration in one module instance.
func (c *checker) errorsOf(m *eval.Module, n depend.Node) (found []*entry) {
	note := func(address, argument string, diags hcl.Diagnostics) {
		for _, d := range diags {
			if d.Severity == hcl.DiagError {
				f := invalid(address, d)
				f.Argument, f.Block, f.Scope = argument, m.Block(n), m.Scope()
				found = append(found, &entry{node: n, Finding: f})
			}
		}
	}
	address := ""
	switch b := m.Block(n); {
	case n.Kind == depend.Variable:
		address = m.Qualify("var." + n.Name)
		note(address, "", c.Variable(m, n.Name).Diagnostics)
	case n.Kind == depend.Local:
		address = m.Qualify("local." + n.Name)
		note(address, "", c.Local(m, n.Name).Diagnostics)
	case n.Kind == depend.Output:
		address = m.Qualify("output." + n.Name)
		note(address, "", c.Output(m, n.Name).Diagnostics)
	case b != nil:
		address = b.String()
		if x := c.Expansion(b); !c.planned(b) {
			note(address, x.Argument, x.Diagnostics)
		}
		instances, _ := c.Instances(b)
		for _, i := range instances {
			if b.Resource != nil && (!c.PlanIsCurrent() || c.Plan.Block(m.String(), n.Resource).Change(i.Key) == nil) {
				note(address, "", c.Configuration(i).Diagnostics)
			}
		}
	}
	note(address, "", c.FailedConditions(m, n))
	return found
}

// assertions warns of the check blocks that fail, as the engine does.
func (c *checker) assertions() {
	for declared := range c.Config.Root.All() {
		if len(declared.Checks) == 0 || c.edits != nil {
			continue
		}
		for _, m := range c.Modules(declared) {
			for _, d := range c.FailedAsserts(m) {
				f := invalid(m.String(), d)
				if d.Severity == hcl.DiagWarning || c.PlanIsCurrent() && c.PlanSucceeded() {
					f.Severity, f.Kind = Warning, FailedAssertion
				}
				c.add(&entry{Finding: f})
			}
		}
	}
}
