package eval

import (
	"slices"

	"github.com/hashicorp/hcl/v2"

	"planx/eval/depend"
	"planx/planread/addr"
	"planx/planread/config"
	"planx/planread/plan"
)

// Deferral is why a data source cannot be read while planning. At least one of its two causes holds.
type Deferral struct {
	// UnknownArguments says that its configuration is not wholly known.
	UnknownArguments bool
	// Waits lists each way in which it waits for a pending change.
	Waits []Wait
}

// Wait is one link from a data source to a pending change.
type Wait struct {
	Pending Pending
	Link    Link
	// Holder is the block that has the link: the data source, or a module call around it.
	Holder *Block
	// Range is the entry of depends_on, or the reference.
	Range hcl.Range
}

// Pending is a change to a managed resource.
type Pending struct {
	Address  string
	Action   plan.Action
	Instance *Instance // nil for one that is no longer configured
}

// Link is the way in which a data source depends on a resource.
type Link int

// The links that defer a read.
const (
	ByDependsOn Link = iota
	ByReference
	ByModuleDependsOn
	ByCondition
)

// Deferral works out whether an instance of a data source is read only during apply. It is nil if it is read while planning.
func (q *Query) Deferral(i *Instance) *Deferral {
	d := &Deferral{UnknownArguments: !q.Configuration(i).Value.IsWhollyKnown()}
	b := i.Block
	m, r := b.Module.Config, b.Resource
	wait := func(link Link, holder *Block, at hcl.Range, nodes []depend.Node) {
		if pending, ok := q.firstPending(b.Module, nodes); ok {
			d.Waits = append(d.Waits, Wait{Pending: pending, Link: link, Holder: holder, Range: at})
		}
	}
	for _, t := range r.DependsOn {
		if n, ok := depend.Named(m, t); ok && n.Kind == depend.Resource {
			wait(ByDependsOn, b, t.SourceRange(), []depend.Node{n})
		} else if ok {
			wait(ByDependsOn, b, t.SourceRange(), q.Graph.Upstream(n))
		}
	}
	for _, expr := range b.Node().Expressions() {
		for _, t := range expr.Variables() {
			if n, ok := depend.Named(m, t); ok && n.Kind == depend.Resource {
				wait(ByReference, b, t.SourceRange(), []depend.Node{n})
			}
		}
	}
	for caller := b.Module.Caller; caller != nil; caller = caller.Block.Module.Caller {
		for _, t := range caller.Block.Call.DependsOn {
			if n, ok := depend.Named(caller.Block.Module.Config, t); ok {
				wait(ByModuleDependsOn, caller.Block, t.SourceRange(), q.Graph.Upstream(n))
			}
		}
	}
	if len(r.Conditions) > 0 && len(d.Waits) == 0 {
		wait(ByCondition, b, r.Conditions[0].DeclRange, q.Graph.Upstream(b.Node()))
	}
	if !d.UnknownArguments && len(d.Waits) == 0 {
		return nil
	}
	return d
}

// firstPending prefers a change that is certain to one in a block whose instances are not known.
func (q *Query) firstPending(from *Module, nodes []depend.Node) (found Pending, ok bool) {
	for _, n := range nodes {
		if n.Kind != depend.Resource || n.Resource.Mode != addr.Managed {
			continue
		}
		modules := []*Module{from} // changes in other instances of the same module do not count
		if n.Module != from.Config {
			modules = q.Modules(n.Module)
		}
		for _, m := range modules {
			if pending, has := q.Pending(m.Resource(n.Resource)); has {
				if pending.Instance == nil || !pending.Instance.StandsIn() {
					return pending, true
				}
				found, ok = pending, true
			}
		}
	}
	return found, ok
}

// Pending gives the first change to any instance of a managed resource block.
func (q *Query) Pending(b *Block) (Pending, bool) {
	found, _ := b.pending.get(q, func() Pending {
		if q.HasPlan() {
			for _, change := range q.Plan.Block(b.Module.address, b.Resource.Addr).Changes {
				if change.Action != plan.NoOp {
					return Pending{Address: change.Address, Action: change.Action, Instance: q.Instance(b, change.Key)}
				}
			}
		}
		for _, i := range q.InstancesOrStandIn(b) {
			switch change, prior := q.recorded(i); {
			case change != nil:
			case prior == nil:
				return Pending{Address: i.String(), Action: plan.Create, Instance: i}
			case q.Object(i).Action != plan.NoOp:
				return Pending{Address: i.String(), Action: q.Object(i).Action, Instance: i}
			}
		}
		return Pending{}
	})
	return found, found.Address != ""
}

// Skipped reports whether a failed plan stopped before it reached a node, or at it.
// What the state holds of such a data source is left over from an earlier run.
func (q *Query) Skipped(n depend.Node) bool {
	if !q.HasPlan() || q.PlanSucceeded() {
		return false
	}
	skipped, _ := q.skipped.slot(n, nil).get(q, func() bool {
		return slices.ContainsFunc(q.Graph.Needs(n), q.Skipped) || q.stopsThePlan(n)
	})
	return skipped
}

func (q *Query) stopsThePlan(n depend.Node) bool {
	var repetition config.Repetition
	switch n.Kind {
	case depend.Resource:
		repetition = n.Module.Resources[n.Resource].Repetition
	case depend.Call:
		repetition = n.Module.Calls[n.Name].Repetition
	default:
		return false
	}
	if _, expr := RepeatedBy(repetition); expr == nil && n.Kind == depend.Call {
		return false
	}
	stops := false
	for _, m := range q.Modules(n.Module) {
		b := m.Block(n)
		if n.Kind == depend.Call {
			if len(q.Plan.ModuleKeys(m.address, n.Name)) > 0 {
				return false
			}
			stops = stops || q.Expansion(b).Status != Expanded
			continue
		}
		if slices.ContainsFunc(q.Plan.Block(m.address, n.Resource).Changes, remains) {
			return false
		}
		x := q.Expansion(b)
		stops = stops || x.Status != Expanded || (n.Resource.Mode == addr.Managed && len(x.Keys) > 0)
	}
	return stops
}
