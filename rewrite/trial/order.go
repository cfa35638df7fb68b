package trial

import (
	"slices"

	"planx/eval/depend"
	"planx/planread/addr"
	"planx/rewrite/rule"
)

// compareOrder looks for a resource that no longer waits for another.
func (t *trial) compareOrder() {
	if t.Excluded&rule.LostOrder != 0 || !slices.ContainsFunc(t.affected, func(n depend.Node) bool { return t.changes.Edited(n) && t.dropped(n) != "" }) {
		return
	}
	for _, n := range t.affected {
		if n.Kind == depend.Resource {
			if dropped := t.dropped(n); dropped != "" {
				t.outcome.LostOrder = n.String() + " need not wait for " + dropped
				return
			}
		}
	}
}

// dropped names a managed resource that a node waited for, and now does not.
func (t *trial) dropped(n depend.Node) string {
	earlier, existed := t.changes.Before(n)
	if !existed {
		return ""
	}
	kept := map[string]bool{}
	for _, other := range t.after.Graph.Upstream(n) {
		kept[other.String()] = true
	}
	for _, other := range t.before.Graph.Upstream(earlier) {
		if other.Kind == depend.Resource && other.Resource.Mode == addr.Managed && !kept[other.String()] {
			return other.String()
		}
	}
	return ""
}
