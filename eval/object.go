package eval

import (
	"github.com/zclconf/go-cty/cty"

	"planx/planread/addr"
	"planx/planread/mark"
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
	return change, block.Object(i.Key)
}

func (q *Query) findObject(i *Instance) *Object {
	change, prior := q.recorded(i)
	data := i.Block.Resource.Addr.Mode == addr.Data
	switch {
	case change != nil && data && q.base != nil && !i.Block.Resource.InCheck && q.Deferral(i) == nil:
		return q.predictRead(i, nil)
	case change != nil:
		return q.fromPlan(i, &Object{Action: change.Action, Change: change}, change.After)
	case i.Block.Resource.Addr.Mode != addr.Managed:
		if prior != nil && !q.Fresh && !q.Skipped(i.Block.Node()) {
			return q.fromPlan(i, &Object{Action: plan.NoOp}, prior.Value)
		}
		return q.predictRead(i, prior)
	case prior == nil:
		return q.predictCreate(i)
	case q.Plan.StateOnly:
		return q.fromPlan(i, &Object{Action: plan.NoOp}, prior.Value)
	}
	return q.predictUpdate(i, prior)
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
	if err != nil || !value.IsKnown() || value.IsNull() || !IsMapping(value.Type()) {
		object.Value, object.Gap = cty.DynamicVal, "its value in the plan cannot be read"
		return object
	}
	all := attributes(value)
	q.restoreTypes(i, q.Schema(i.Block), all)
	if q.base != nil {
		object.Predicted = q.overlayEdits(i, all)
	}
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
	var configured map[string]cty.Value
	for name, ty := range shape.ImpliedType().AttributeTypes() {
		if planned, ok := all[name]; !ok || !ty.HasDynamicTypes() || !i.Block.Sets(name) || isKnownScalar(planned) {
			continue
		}
		if configured == nil {
			configured = attributes(q.Configuration(i).Value)
		}
		if value, ok := configured[name]; ok && sameData(value, all[name]) {
			all[name] = withMarks(value, mark.Within(all[name], mark.Sensitive) && !mark.Within(value, mark.Sensitive), false)
		}
	}
}

func isKnownScalar(v cty.Value) bool { return v.IsKnown() && v.Type().IsPrimitiveType() }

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

// overlayEdits replaces the planned attributes whose arguments evaluate otherwise than when the plan was made.
func (q *Query) overlayEdits(i *Instance, all map[string]cty.Value) (changed bool) {
	var before map[string]cty.Value
	if old := q.original().SameInstance(i); old != nil {
		before = attributes(q.original().Configuration(old).Value)
	}
	for name, value := range attributes(q.Configuration(i).Value) {
		old, wasSet := before[name]
		if !i.Block.Sets(name) || value.IsNull() || (wasSet && old.RawEquals(value)) {
			continue
		}
		planned, exists := all[name]
		if exists && (q.ignores(i, name) || fulfils(planned, value)) {
			continue
		}
		all[name], changed = withMarks(value, exists && planned.HasMark(mark.Sensitive), false), true
	}
	return changed
}
