package eval

import (
	"github.com/zclconf/go-cty/cty"

	"planx/internal/ctyval"
	"planx/planread/addr"
	"planx/planread/plan"
)

// view gives other attributes to a planned instance. q evaluates the plan as it is.
type view func(q *Query, i *Instance, planned *Object) cty.Value

// BeforeChanges makes a snapshot of a current plan in which each object that is updated or replaced is as the state has it.
func (e *Evaluator) BeforeChanges() *Evaluator {
	return e.viewing(func(q *Query, i *Instance, planned *Object) cty.Value {
		if before, changes := q.before(i, planned); changes {
			return before
		}
		return planned.Value
	})
}

// Undoing makes a snapshot of a current plan in which one part of one object is as the state has it.
func (e *Evaluator) Undoing(changed *Instance, path cty.Path) *Evaluator {
	return e.viewing(func(q *Query, i *Instance, planned *Object) cty.Value {
		if i == changed {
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
// what differs in an object that is updated or replaced, and what a data source has read. Blame then shows where those reach.
func (e *Evaluator) HidingChanges() *Evaluator {
	return e.viewing(func(q *Query, i *Instance, planned *Object) cty.Value {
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

// viewing keeps the plan's instances, whatever count and for_each make of the other attributes.
func (e *Evaluator) viewing(v view) *Evaluator {
	next := e.vary(e.Inputs)
	next.view = v
	return next
}

func (q *Query) viewed(i *Instance) *Object {
	same := q.original().SameInstance(i)
	if same == nil {
		return q.predictCreate(i)
	}
	object := *q.original().Object(same)
	if object.Value = q.view(q.original(), same, &object); q.marksEchoes {
		object.Value = q.withEchoesMarked(i, object.Value)
	}
	return &object
}

func (q *Query) viewedKeys(b *Block) (keys []addr.Key, known bool) {
	same := q.original().SameBlock(b)
	if same == nil {
		return nil, false
	}
	return q.original().keys(same)
}

func (q *Query) before(i *Instance, planned *Object) (cty.Value, bool) {
	if planned.Change == nil || planned.Action != plan.Update && !planned.Action.Replaces() {
		return cty.NilVal, false
	}
	value, err := q.decode(i, planned.Change.Before)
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
