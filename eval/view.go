package eval

import (
	"github.com/zclconf/go-cty/cty"

	"planx/internal/ctyval"
	"planx/planread/addr"
	"planx/planread/plan"
)

// View returns the attributes to use for a resource instance in place of its planned ones. q and i belong to the
// viewing snapshot, so the instance's arguments have the values that the view gives to the other objects.
type View func(q *Query, i *Instance, planned *Object) cty.Value

// BeforeChanges makes a snapshot of a current plan in which each object that is updated or replaced is as the state has it.
func (e *Evaluator) BeforeChanges() *Evaluator {
	return e.Viewing(func(q *Query, i *Instance, planned *Object) cty.Value {
		if before, changes := q.before(i, planned); changes {
			return before
		}
		return planned.Value
	})
}

// Undoing makes a snapshot of a current plan in which one part of one object is as the state has it.
func (e *Evaluator) Undoing(changed *Instance, path cty.Path) *Evaluator {
	return e.Viewing(func(q *Query, i *Instance, planned *Object) cty.Value {
		if changed.Target().Contains(i.Target()) {
			if before, changes := q.before(i, planned); changes {
				if old, had := ctyval.At(before, path); had {
					return ctyval.ReplaceAt(planned.Value, path, old)
				}
			}
		}
		return planned.Value
	})
}

// HidingChanges makes a snapshot of a current plan in which all that may be new since the last apply is unknown:
// what differs in an updated or replaced object, and what a data source has read. Tracing the unknowns shows where those reach.
func (e *Evaluator) HidingChanges() *Evaluator {
	return e.Viewing(func(q *Query, i *Instance, planned *Object) cty.Value {
		if before, changes := q.before(i, planned); changes {
			return hidingDifferences(before, planned.Value)
		}
		if i.Block.Resource.Addr.Mode != addr.Data || !planned.Value.IsKnown() {
			return planned.Value
		}
		all := ctyval.Attributes(planned.Value)
		for name, value := range all {
			if !i.Block.Sets(name) {
				all[name] = ctyval.Unknown(value)
			}
		}
		return cty.ObjectVal(all)
	})
}

// Viewing makes a snapshot in which objects are as a view gives them. It keeps the plan's instances, whatever count and
// for_each would give with the view's values.
func (e *Evaluator) Viewing(view View) *Evaluator {
	next := e.vary(e.Inputs)
	next.Basis = viewed{edited: next.Basis.(edited), view: view}
	return next
}

type viewed struct {
	edited
	view View
}

func (v viewed) under() Basis { return v.edited }

func (v viewed) keys(q *Query, b *Block) ([]addr.Key, bool) {
	planned := q.queryOf(v.before)
	same := planned.SameBlock(b)
	if same == nil {
		return nil, false
	}
	return planned.Basis.keys(planned, same)
}

func (v viewed) object(q *Query, i *Instance) *Object {
	planned := q.queryOf(v.before)
	same := planned.SameInstance(i)
	if same == nil {
		return q.predictCreate(i)
	}
	object := *planned.Object(same)
	object.Value = v.view(q, i, &object)
	return &object
}

func (q *Query) before(i *Instance, planned *Object) (cty.Value, bool) {
	if planned.Change == nil || planned.Action != plan.Update && !planned.Action.Replaces() {
		return cty.NilVal, false
	}
	value, err := q.Decode(i, planned.Change.Before)
	return value, err == nil
}

func hidingDifferences(before, after cty.Value) cty.Value {
	if ctyval.SameData(before, after) {
		return after
	}
	old, now := ctyval.Attributes(before), ctyval.Attributes(after)
	// The keys of a secret must not be named.
	if before.IsMarked() || after.IsMarked() || !ctyval.IsMapping(after.Type()) || len(now) == 0 || len(old) != len(now) {
		return ctyval.Unknown(after)
	}
	for name, value := range now {
		previous, had := old[name]
		if !had {
			return ctyval.Unknown(after)
		}
		now[name] = hidingDifferences(previous, value)
	}
	return ctyval.Reshaped(cty.ObjectVal(now), after.Type())
}
