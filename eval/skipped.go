package eval

import (
	"slices"
	"strings"

	"planx/eval/depend"
	"planx/planread/addr"
	"planx/planread/plan"
)

// Skipped reports whether a failed plan stopped before it reached a node, or at it.
// What the state holds of such a data source is left over from an earlier run.
func (q *Query) Skipped(n depend.Node) bool {
	if !q.HasPlan() || q.PlanSucceeded() {
		return false
	}
	if edit, ok := layer[edited](q.Basis); ok {
		old, existed := n.In(edit.before.Config)
		return !existed || q.queryOf(edit.before).Skipped(old)
	}
	skipped, _ := q.skipped.slot(n, nil).get(q, func() bool {
		return !q.Passed(n) && (slices.ContainsFunc(q.Graph.Needs(n), q.Skipped) || q.stopsThePlan(n))
	})
	return skipped
}

// Passed reports whether the plan holds something that waits for a node, which shows that the engine got past it.
func (q *Query) Passed(n depend.Node) bool {
	passed, _ := q.passed.get(q, func() map[depend.Node]bool {
		var needs []depend.Node
		for c := range q.Config.Root.All() {
			for _, n := range q.Nodes(c) {
				if q.inPlan(n) {
					needs = append(needs, q.Graph.Needs(n)...)
				}
			}
		}
		passed := map[depend.Node]bool{}
		for _, n := range q.Graph.Upstream(needs...) {
			passed[n] = true
		}
		return passed
	})
	return q.PlanIsCurrent() && passed[n]
}

func (q *Query) inPlan(n depend.Node) bool {
	if !q.PlanIsCurrent() || n.Kind != depend.Resource {
		return false
	}
	var holds func(instance string, calls []string) bool
	holds = func(instance string, calls []string) bool {
		if len(calls) == 0 {
			return slices.ContainsFunc(q.Plan.Block(instance, n.Resource).Changes, remains)
		}
		return slices.ContainsFunc(q.Plan.ModuleKeys(instance, calls[0]), func(key addr.Key) bool {
			return holds(strings.TrimPrefix(instance+".module."+calls[0]+key.String(), "."), calls[1:])
		})
	}
	return holds("", n.Module.Path)
}

func (q *Query) stopsThePlan(n depend.Node) bool {
	if n.Kind == depend.CallEnd || n.Kind == depend.Provider {
		return false
	}
	if q.inPlan(n) {
		return q.failedInPlan(n)
	}
	reached, missing := false, false
	for _, m := range q.Modules(n.Module) {
		b := m.Block(n)
		switch {
		case b == nil:
			// Older plans do not list failed validations.
			if q.Declared(m, n).Diagnostics.HasErrors() || n.Kind == depend.Variable && q.FailedConditions(m, n).HasErrors() {
				return true
			}
		case b.Call != nil:
			reached = reached || len(q.Plan.ModuleKeys(m.address, n.Name)) > 0
			missing = missing || q.Expansion(b).Status != Expanded
		case slices.ContainsFunc(q.Plan.Block(m.address, n.Resource).Changes, remains):
			reached = true
		default:
			x := q.Expansion(b)
			unread := n.Resource.Mode == addr.Data && len(q.Plan.Block(m.address, n.Resource).Prior) == 0
			missing = missing || x.Status != Expanded || len(x.Keys) > 0 && (n.Resource.Mode == addr.Managed || unread)
		}
	}
	return missing && !reached || q.failedInPlan(n)
}

// failedInPlan reports whether the plan says that a condition of the node failed.
func (q *Query) failedInPlan(n depend.Node) bool {
	return len(n.Conditions()) > 0 && slices.ContainsFunc(q.Plan.Checks, func(c plan.Check) bool {
		return (c.Status == "fail" || c.Status == "error") && c.Address == n.String()
	})
}
