package eval

import (
	"github.com/zclconf/go-cty/cty"

	"planx/internal/ctyval"
	"planx/internal/mark"
	"planx/planread/addr"
	"planx/planread/plan"
)

// edited is a basis under other sources, variables or assumptions than it was made from. Unlike [Stale], it has the
// evaluation from before, so it keeps what the plan says wherever the edit makes no difference.
type edited struct {
	Basis
	before *Evaluator
}

func (e edited) under() Basis { return e.Basis }

func (e edited) keys(q *Query, b *Block) ([]addr.Key, bool) {
	x := q.Expansion(b)
	if x.Status == Expanded {
		return x.Keys, true
	}
	// planx cannot work the keys out. The plan's still hold if it could not do so before the edit either.
	before := q.queryOf(e.before)
	if old := before.SameBlock(b); old == nil || before.Expansion(old).Status != x.Status {
		return nil, false
	}
	return e.Basis.keys(q, b)
}

func (e edited) recorded(q *Query, i *Instance) (*plan.Change, *plan.Object) {
	change, prior := e.Basis.recorded(q, i)
	if prior == nil {
		// The edit may add a moved block, and the plan's creation then no longer holds.
		if moved := q.movedObject(i); moved != nil {
			return nil, moved
		}
	}
	return change, prior
}

func (e edited) object(q *Query, i *Instance) *Object {
	change, prior := q.recorded(i)
	switch {
	case change == nil && prior == nil:
		return e.Basis.object(q, i)
	case !i.isManaged():
		return e.dataObject(q, i, change, prior)
	case change == nil:
		return e.Basis.object(q, i)
	}
	if arguments := e.editedArguments(q, i); len(arguments) > 0 {
		return q.revised(i, change, prior, arguments)
	}
	// All edits of one snapshot share the work of reading an object from the plan.
	before := q.queryOf(e.before)
	if old := before.SameInstance(i); old != nil && before.Profile == q.Profile {
		return new(*before.Object(old))
	}
	return e.Basis.object(q, i)
}

// dataObject is object for a data source that the plan defers, or of which it has a result.
func (e edited) dataObject(q *Query, i *Instance, change *plan.Change, prior *plan.Object) *Object {
	isEdited := len(e.editedArguments(q, i)) > 0
	if change != nil {
		noLongerDeferred := !i.Block.Resource.InCheck && q.Deferral(i) == nil
		if isEdited || noLongerDeferred {
			return q.predictRead(i, nil)
		}
	} else if isEdited || q.HasPlan() && e.newlyDeferred(q, i) {
		return q.predictRead(i, prior)
	}
	return e.Basis.object(q, i)
}

// newlyDeferred reports whether the edit defers a data source that the plan has read.
func (e edited) newlyDeferred(q *Query, i *Instance) bool {
	if q.Deferral(i) == nil {
		return false
	}
	// If it seemed deferred before too, planx only lacks an argument that the engine had.
	before := q.queryOf(e.before)
	old := before.SameInstance(i)
	return old == nil || before.Deferral(old) == nil
}

// editedArguments gives the arguments that evaluate otherwise than before the edit. One that is gone is null.
func (e edited) editedArguments(q *Query, i *Instance) map[string]cty.Value {
	arguments := ctyval.Attributes(q.Configuration(i).Value)
	before := q.queryOf(e.before)
	old := before.SameInstance(i)
	if old == nil {
		return arguments
	}
	for name, was := range ctyval.Attributes(before.Configuration(old).Value) {
		if now, set := arguments[name]; !set {
			arguments[name] = cty.NullVal(was.Type())
		} else if now.RawEquals(was) {
			delete(arguments, name)
		}
	}
	return arguments
}

// revised is a planned instance under edits to its arguments.
func (q *Query) revised(i *Instance, change *plan.Change, prior *plan.Object, edited map[string]cty.Value) *Object {
	forced := change.Action.Replaces() && change.Reason != "replace_because_cannot_update"
	if isBuiltinData(i) { // of this one planx knows all that its provider does
		var object *Object
		if prior == nil || forced {
			object = q.predictCreate(i)
			object.Action = change.Action
		} else if object = q.predictUpdate(i, prior); object.Action.Replaces() && change.Action.Replaces() {
			object.Action = change.Action
		}
		object.Change = change
		return object
	}
	object := q.fromChange(i, change)
	if object.Gap != "" {
		return object
	}
	all := ctyval.Attributes(object.Value)
	for name, value := range edited {
		planned, exists := all[name]
		if exists && prior != nil && !change.Action.Replaces() {
			value = keepIgnored(i.Block.Resource, name, planned, value)
		}
		if exists && q.Schema(i.Block) == nil && ctyval.IsKnownScalar(planned) && ctyval.IsKnownScalar(value) {
			value = ctyval.TypedLike(value, planned)
		}
		if !value.IsNull() && (!exists || !ctyval.Fulfils(planned, value)) {
			all[name], object.Predicted = withMarks(value, exists && planned.HasMark(mark.Sensitive), false), true
		}
	}
	if object.Value = cty.ObjectVal(all); object.Predicted && object.Action == plan.NoOp {
		object.Action = plan.Update
	}
	return object
}
