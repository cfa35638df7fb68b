package eval

import (
	"slices"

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
	if q.planned != nil {
		old, existed := q.originalNode(n)
		return !existed || q.original().Skipped(old)
	}
	skipped, _ := q.skipped.slot(n, nil).get(q, func() bool {
		return slices.ContainsFunc(q.Graph.Needs(n), q.Skipped) || q.stopsThePlan(n)
	})
	return skipped
}

func (q *Query) stopsThePlan(n depend.Node) bool {
	if n.Kind == depend.CallEnd || n.Kind == depend.Provider {
		return false
	}
	reached, missing := false, false
	for _, m := range q.Modules(n.Module) {
		b := m.Block(n)
		switch {
		case b == nil:
			if q.declared(m, n).Diagnostics.HasErrors() {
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
