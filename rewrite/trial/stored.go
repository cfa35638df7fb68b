package trial

import (
	"fmt"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"planx/eval"
	"planx/eval/depend"
	"planx/internal/ctyval"
	"planx/planread/addr"
	"planx/planread/plan"
)

// KeepsObjects looks, in a rewrite that has its moved blocks, for an object of the state with an argument that is unknown
// in the plan though no unknown changes it. The engine may replace such an object, which two steps would not.
func KeepsObjects(before, after *eval.Query, terms Terms) error {
	if before.Plan == nil || len(before.Plan.Prior) == 0 {
		return nil
	}
	t := newTrial(before, after, terms)
	var sampled []*eval.Query
	for _, style := range t.styles() {
		sampled = append(sampled, after.Supplying(t.sample(style).supply).Query(after.Context()))
	}
	for _, n := range t.affected {
		if n.Kind != depend.Resource || n.Resource.Mode != addr.Managed {
			continue
		}
		for _, m := range after.Modules(n.Module) {
			instances, _ := after.Instances(m.Block(n))
			for _, i := range instances {
				if name := needlesslyUnknown(after, sampled, i); name != "" {
					return fmt.Errorf("%s of %s stays unknown, so the object in the state might be replaced", name, i)
				}
			}
		}
	}
	return nil
}

func needlesslyUnknown(q *eval.Query, sampled []*eval.Query, i *eval.Instance) string {
	planned := q.Configuration(i).Value
	if object := q.Object(i); !planned.IsKnown() || planned.IsWhollyKnown() || object.Change != nil || object.Action == plan.Create {
		return ""
	}
	for key, argument := range planned.Elements() {
		var values []cty.Value
		for _, s := range sampled {
			if same := s.SameInstance(i); same != nil && !argument.IsWhollyKnown() {
				if v, ok := ctyval.Element(s.Configuration(same).Value, key); ok && v.IsWhollyKnown() {
					values = append(values, v)
				}
			}
		}
		if len(values) > 1 && !slices.ContainsFunc(values, func(v cty.Value) bool { return !SameData(values[0], v) }) {
			return key.AsString()
		}
	}
	return ""
}
