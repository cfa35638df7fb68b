package verify

import (
	"fmt"
	"sync"

	"planx/eval"
	"planx/eval/depend"
)

// gaps finds what planx lacked on the way to a value. It goes by blocks and not by instances,
// so it may excuse an unknown that it need not; it is never asked about a known value.
type gaps struct{ own sync.Map } // depend.Node to string

// upstream gives the nearest gap at or before the nodes, or "".
func (g *gaps) upstream(q *eval.Query, nodes []depend.Node) string {
	for _, n := range q.Graph.Upstream(nodes...) {
		gap, known := g.own.Load(n)
		if !known {
			gap = ownGap(q, n)
			g.own.Store(n, gap)
		}
		if gap != "" {
			return fmt.Sprintf("%s is not available: %s", n, gap)
		}
	}
	return ""
}

func ownGap(q *eval.Query, n depend.Node) string {
	for _, m := range q.Modules(n.Module) {
		var r eval.Result
		switch n.Kind {
		case depend.Variable:
			r = q.Variable(m, n.Name)
		case depend.Local:
			r = q.Local(m, n.Name)
		case depend.Output:
			r = q.Output(m, n.Name)
		case depend.Call, depend.Resource:
			if gap := blockGap(q, m.Block(n)); gap != "" {
				return gap
			}
		case depend.CallEnd, depend.Provider:
		}
		if len(r.Gaps) > 0 {
			return r.Gaps[0].Reason
		}
	}
	return ""
}

func blockGap(q *eval.Query, b *eval.Block) string {
	switch gaps := q.Expansion(b).Gaps; {
	case len(gaps) > 0:
		return gaps[0].Reason
	case b.Call != nil && b.Call.Module == nil:
		return "it is not installed"
	case b.Call != nil:
		return ""
	}
	for _, i := range q.InstancesOrStandIn(b) {
		object := q.Object(i)
		if object.Gap != "" {
			return object.Gap
		}
		if q.Schema(b) == nil && !object.Value.IsWhollyKnown() {
			return "the types of its unknown attributes need its provider's schema (--providers reads it)"
		}
	}
	return ""
}
