package trial

import (
	"fmt"

	"github.com/zclconf/go-cty/cty"

	"planx/eval"
	"planx/eval/depend"
	"planx/internal/ctyval"
	"planx/planread/addr"
	"planx/planread/plan"
)

// KeepsObjects looks, in a rewrite that has its moved blocks, for an object of the state with an argument that is unknown
// in the plan though no unknown changes it. The engine may replace such an object, which two steps would not.
func KeepsObjects(r Rewrite) error {
	if !r.hasState() {
		return nil
	}
	return newTrial(r).keepsObjects()
}

func (r Rewrite) hasState() bool { return r.Before.Plan != nil && len(r.Before.Plan.Prior) > 0 }

func (t *trial) keepsObjects() error {
	sampled := t.sampledAfter()
	for _, i := range t.managedInstances() {
		// The plan has its own word on an object that it changes, and one that is created cannot be harmed.
		if object := t.After.Object(i); object.Change != nil || object.Action == plan.Create {
			continue
		}
		for name, argument := range ctyval.Attributes(t.After.Configuration(i).Value) {
			if !argument.IsWhollyKnown() && allAgree(sampled, i, cty.GetAttrPath(name)) {
				return fmt.Errorf("%s of %s stays unknown, so the object in the state might be replaced", name, i)
			}
		}
	}
	return nil
}

// sampledAfter evaluates the edited sources once for each style of sample.
func (t *trial) sampledAfter() (sampled []*eval.Query) {
	for _, style := range t.styles() {
		sampled = append(sampled, t.After.Supplying(t.sample(style).supply).Query(t.After.Context()))
	}
	return sampled
}

// managedInstances lists those that the edit can reach.
func (t *trial) managedInstances() (found []*eval.Instance) {
	for _, n := range t.affected {
		if !isManaged(n) {
			continue
		}
		for _, m := range t.After.Modules(n.Module) {
			instances, _ := t.After.Instances(m.Block(n))
			found = append(found, instances...)
		}
	}
	return found
}

func isManaged(n depend.Node) bool {
	return n.Kind == depend.Resource && n.Resource.Mode == addr.Managed
}

// allAgree reports whether a part of an instance's arguments is the same in all the samples that give it, and in two at least.
func allAgree(sampled []*eval.Query, i *eval.Instance, path cty.Path) bool {
	var values []cty.Value
	for _, q := range sampled {
		same := q.SameInstance(i)
		if same == nil {
			continue
		}
		if v, ok := ctyval.At(q.Configuration(same).Value, path); ok && v.IsWhollyKnown() {
			values = append(values, v)
		}
	}
	return len(values) > 1 && all(values, func(v cty.Value) bool { return ctyval.SameData(values[0], v) })
}
