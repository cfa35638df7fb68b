package eval

import (
	"github.com/zclconf/go-cty/cty"

	"planx/internal/ctyval"
	"planx/planread/addr"
	"planx/planread/plan"
	"planx/planread/schema"
)

// Object is what is known of a resource instance.
type Object struct {
	// Value is what a reference to the instance gives.
	Value  cty.Value
	Action plan.Action
	// Change is the plan's entry, if it has one.
	Change *plan.Change
	// Predicted says that the value is planx's own, in whole or in part, and not the plan's.
	Predicted bool
	// Gap, if set, says why the attributes that are unknown and not configured are only not available.
	Gap string
}

// Object gives a resource instance's attributes: the plan's where it has them, else a prediction.
func (q *Query) Object(i *Instance) *Object {
	object, ok := i.object.get(q, func() *Object {
		object := q.findObject(i)
		q.suppose(i, object)
		return object
	})
	if !ok {
		return &Object{Value: cty.DynamicVal, Predicted: true, Gap: "it depends on itself"}
	}
	return object
}

// recorded gives what the plan or state holds of an instance. Either may be nil.
func (q *Query) recorded(i *Instance) (*plan.Change, *plan.Object) {
	r := i.Block.Resource.Addr
	if q.Plan == nil || i.StandsIn() || r.Mode == addr.Ephemeral || (q.Fresh && r.Mode == addr.Managed) {
		return nil, nil
	}
	block := q.Plan.Block(i.Block.Module.address, r)
	change := block.Change(i.Key)
	if change != nil && (!remains(change) || q.Fresh) {
		change = nil
	}
	prior := block.Object(i.Key)
	if prior == nil && r.Mode == addr.Managed && len(q.Plan.Prior) > 0 && !q.PlanIsCurrent() && (change == nil || q.planned != nil) {
		if prior = q.movedObject(i); prior != nil {
			change = nil
		}
	}
	return change, prior
}

// Existing gives the object that the state has for an instance, or nil.
func (q *Query) Existing(i *Instance) *plan.Object {
	_, prior := q.recorded(i)
	return prior
}

func (q *Query) findObject(i *Instance) *Object {
	if q.view != nil {
		return q.viewed(i)
	}
	change, prior := q.recorded(i)
	if i.Block.Resource.Addr.Mode != addr.Managed {
		return q.findRead(i, change, prior)
	}
	switch {
	case change != nil:
		if edited := q.editedArguments(i); len(edited) > 0 {
			return q.revised(i, change, prior, edited)
		}
		return q.unedited(i, change)
	case q.IsLogged(i):
		return q.predictLogged(i)
	case prior == nil && q.imported(i):
		return &Object{Value: q.newObject(i), Action: plan.NoOp, Predicted: true, Gap: "the engine imports it while planning, and planx does not have the result"}
	case prior == nil:
		return q.predictCreate(i)
	case q.Plan.StateOnly:
		return q.fromPlan(i, &Object{Action: plan.NoOp}, prior.Value)
	}
	return q.predictUpdate(i, prior)
}

// unedited is an instance whose arguments are as they were planned. All variations share the work of reading it.
func (q *Query) unedited(i *Instance, change *plan.Change) *Object {
	if q.planned != nil && q.planned.Profile == q.Profile {
		if old := q.original().SameInstance(i); old != nil {
			return new(*q.original().Object(old))
		}
	}
	return q.fromPlan(i, &Object{Action: change.Action, Change: change}, change.After)
}

// findRead is findObject for a data source or an ephemeral resource.
func (q *Query) findRead(i *Instance, change *plan.Change, prior *plan.Object) *Object {
	edited := q.editedArguments(i)
	switch {
	case change == nil && prior != nil && q.Plan.StateOnly && len(edited) == 0:
		return q.fromPlan(i, &Object{Action: plan.NoOp}, prior.Value)
	case change == nil:
		if prior == nil || q.Fresh || q.Skipped(i.Block.Node()) || len(edited) > 0 || q.newlyDeferred(i) {
			return q.predictRead(i, prior)
		}
		return q.fromPlan(i, &Object{Action: plan.NoOp}, prior.Value)
	case len(edited) > 0, q.planned != nil && !i.Block.Resource.InCheck && q.Deferral(i) == nil:
		return q.predictRead(i, nil)
	}
	return q.fromPlan(i, &Object{Action: change.Action, Change: change}, change.After)
}

// newlyDeferred reports whether this variation makes a read wait that the plan did.
func (q *Query) newlyDeferred(i *Instance) bool {
	if q.planned == nil || q.Deferral(i) == nil {
		return false
	}
	old := q.original().SameInstance(i)
	return old == nil || q.original().Deferral(old) == nil // else planx lacks an argument that the engine had
}

func (q *Query) decode(i *Instance, raw plan.Value) (cty.Value, error) {
	shape := q.Schema(i.Block)
	if shape != nil {
		// A schema of another provider version may not fit; the plan's own shapes still do.
		if value, err := raw.Decode(shape.ImpliedType()); err == nil {
			return shape.MarkSensitive(value), nil
		}
	}
	return raw.DecodeGuessing()
}

func (q *Query) fromPlan(i *Instance, object *Object, raw plan.Value) *Object {
	value, err := q.decode(i, raw)
	if err != nil || !value.IsKnown() || value.IsNull() || !ctyval.IsMapping(value.Type()) {
		object.Value, object.Gap = cty.DynamicVal, "its value in the plan cannot be read"
		return object
	}
	all := ctyval.Attributes(value)
	q.restoreTypes(i, q.Schema(i.Block), all)
	if isBuiltinData(i) {
		q.completeBuiltin(all)
	}
	object.Value = cty.ObjectVal(all)
	return object
}

// restoreTypes takes dynamically typed attributes from the configuration where that agrees with the plan:
// JSON keeps neither their types nor what is known of their unknowns.
func (q *Query) restoreTypes(i *Instance, shape *schema.Block, all map[string]cty.Value) {
	if shape == nil {
		return
	}
	var predicted map[string]cty.Value
	for name, ty := range shape.ImpliedType().AttributeTypes() {
		if planned, ok := all[name]; !ok || !ty.HasDynamicTypes() || !i.Block.Sets(name) || ctyval.IsKnownScalar(planned) {
			continue
		}
		if predicted == nil {
			predicted = ctyval.Attributes(q.newObject(i))
		}
		if value, ok := predicted[name]; ok {
			all[name] = restored(all[name], value)
		}
	}
}

// restored replaces the parts of a planned value that a predicted one has alike.
func restored(planned, predicted cty.Value) cty.Value {
	bare, marks := planned.Unmark()
	if ctyval.SameData(predicted, bare) && (!bare.ContainsMarked() || predicted.ContainsMarked()) {
		return predicted.WithMarks(marks)
	}
	if !bare.IsKnown() || bare.IsNull() || !bare.CanIterateElements() || bare.Type().IsSetType() {
		return planned
	}
	if ctyval.IsMapping(bare.Type()) {
		entries := bare.AsValueMap()
		for name, entry := range entries {
			if like, ok := ctyval.Element(predicted, cty.StringVal(name)); ok {
				entries[name] = restored(entry, like)
			}
		}
		return ctyval.Reshaped(cty.ObjectVal(entries), bare.Type()).WithMarks(marks)
	}
	like, _ := predicted.Unmark()
	elements := bare.AsValueSlice()
	if like.IsKnown() && !like.IsNull() && ctyval.IsSequence(like.Type()) {
		for n, other := range like.AsValueSlice()[:min(like.LengthInt(), len(elements))] {
			elements[n] = restored(elements[n], other)
		}
	}
	return ctyval.Reshaped(cty.TupleVal(elements), bare.Type()).WithMarks(marks)
}

// Sets reports whether the block's body has an argument or a nested block of that name.
func (b *Block) Sets(name string) bool {
	body := b.Body()
	for _, block := range body.Blocks {
		if block.Type == name {
			return true
		}
	}
	return body.Attributes[name] != nil
}
