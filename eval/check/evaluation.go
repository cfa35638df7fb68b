package check

import (
	"slices"

	"github.com/hashicorp/hcl/v2"

	"planx/eval"
	"planx/eval/depend"
)

// evaluationErrors evaluates all that the plan does not vouch for, and reports the errors that the engine would meet too.
func (c *checker) evaluationErrors() {
	errors := c.errors()
	if c.UnknownInputs || slices.ContainsFunc(errors, func(e *entry) bool { return e.Kind == InvalidConfiguration }) || c.failureIsExplained(errors) {
		return
	}
	seen := map[hcl.Range]bool{}
	for _, e := range errors {
		seen[e.Range] = true
	}
	var doubtful []*entry
	var edits *depend.Changes
	base := c.Base().Query(c.Context())
	if base.PlanIsCurrent() && base.Config != c.Config && len(c.Assumptions()) == 0 {
		edits = depend.Compare(base.Config, c.Config, c.Graph)
	}
	for n := range c.nodes() {
		if n.Kind == depend.Provider || slices.ContainsFunc(errors, func(e *entry) bool { return e.early && e.node == n }) {
			continue
		}
		if edits != nil && !edits.Affects(n) {
			if planned, _ := edits.Before(n); !base.Skipped(planned) {
				continue // the plan vouches for it
			}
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
				if !c.readsResources(n) || (c.PlanIsCurrent() && !c.GuessesTypes()) {
					c.add(e)
				} else {
					doubtful = append(doubtful, e)
				}
			}
		}
	}
	// These rest on predicted values or guessed types. They stand in where a plan failed for no other known reason.
	onlyClue := c.PlanIsCurrent() && c.Plan.Errored && c.log == nil && len(c.errors()) == 0
	for _, e := range doubtful {
		if !onlyClue {
			e.Severity, e.Detail = Warning, e.Detail+" That rests on values that planx predicts."
		}
		if onlyClue || !c.GuessesTypes() {
			c.add(e)
		}
	}
}

// failureIsExplained reports whether all that a failed plan lacks follows from the given errors.
func (c *checker) failureIsExplained(errors []*entry) bool {
	if !c.PlanIsCurrent() || len(errors) == 0 {
		return false
	}
	failing := nodesOf(errors)
	for n := range c.nodes() {
		lacking := c.Skipped(n) && !slices.ContainsFunc(c.Graph.Needs(n), c.Skipped)
		if n.Kind == depend.Output && n.Module.Parent == nil {
			lacking = c.Plan.Outputs[n.Name] == nil && !n.Module.Outputs[n.Name].Ephemeral && !c.Skipped(n)
		}
		if lacking && !failing[n] {
			return false
		}
	}
	return true
}

func nodesOf(entries []*entry) map[depend.Node]bool {
	nodes := map[depend.Node]bool{}
	for _, e := range entries {
		nodes[e.node] = true
	}
	return nodes
}

func (c *checker) readsResources(n depend.Node) bool {
	for other := range c.upstream(n) {
		if other.Kind == depend.Resource {
			return true
		}
	}
	return false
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
