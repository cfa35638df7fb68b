package trial

import (
	"slices"

	"planx/eval/depend"
	"planx/rewrite/rule"
)

// compareOrder looks for a resource that no longer waits for another.
func (t *trial) compareOrder() error {
	// Only an edited declaration can let go of anything, and most edits do not.
	if !slices.ContainsFunc(t.edited, func(n depend.Node) bool { return len(t.noLongerAwaited(n)) > 0 }) {
		return nil
	}
	for _, n := range t.affected {
		if n.Kind != depend.Resource {
			continue
		}
		dropped := t.noLongerAwaited(n)
		switch {
		case len(dropped) == 0:
		case !t.excludes(rule.LostOrder):
			t.outcome.assume(n.String() + " need not wait for " + dropped[0].String())
			return nil
		// A module's data sources are let go on purpose, so that they are read while planning.
		case isManaged(n) || t.changes.Edited(n):
			t.outcome.LosesOrder = true
			return nil
		}
	}
	return nil
}

// noLongerAwaited lists the managed resources, in Before, that a node of After waited for and now does not.
func (t *trial) noLongerAwaited(n depend.Node) []depend.Node {
	earlier, existed := t.changes.Before(n)
	if !existed {
		return nil
	}
	kept := t.awaitedBy(n)
	return slices.DeleteFunc(t.Before.Graph.Upstream(earlier), func(other depend.Node) bool {
		return !isManaged(other) || kept[other]
	})
}

// awaitedBy holds, as nodes of Before, all that some nodes of After wait for.
func (t *trial) awaitedBy(nodes ...depend.Node) map[depend.Node]bool {
	awaited := map[depend.Node]bool{}
	for _, n := range t.After.Graph.Upstream(nodes...) {
		if earlier, existed := t.changes.Before(n); existed {
			awaited[earlier] = true
		}
	}
	return awaited
}
