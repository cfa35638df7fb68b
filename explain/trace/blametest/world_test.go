package blametest

import (
	"hash/fnv"
	"maps"
	"math/rand/v2"
	"slices"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"planx/eval"
	"planx/explain/trace"
	"planx/internal/ctyval"
	"planx/internal/testkit/generated"
	"planx/planread/addr"
)

// sample is a value of a type. There are few of each, so that comparisons go both ways.
func sample(r *rand.Rand, ty cty.Type) cty.Value {
	var elements []cty.Value
	named := map[string]cty.Value{}
	switch {
	case ty == cty.Number:
		return cty.NumberIntVal(r.Int64N(3))
	case ty == cty.Bool:
		return cty.BoolVal(r.IntN(2) == 0)
	case ty.IsTupleType():
		for _, element := range ty.TupleElementTypes() {
			elements = append(elements, sample(r, element))
		}
		return cty.TupleVal(elements)
	case ty.IsObjectType():
		for _, name := range slices.Sorted(maps.Keys(ty.AttributeTypes())) {
			named[name] = sample(r, ty.AttributeType(name))
		}
		return cty.ObjectVal(named)
	case ty.IsCollectionType():
		for _, key := range []string{"a", "b", "c"} {
			if r.IntN(2) == 0 {
				named[key] = sample(r, ty.ElementType())
				elements = append(elements, named[key])
			}
		}
		structure := cty.TupleVal(elements)
		if ty.IsMapType() {
			structure = cty.ObjectVal(named)
		}
		collection, _ := convert.Convert(structure, ty) // the elements have its type
		return collection
	}
	return cty.StringVal([]string{"a", "a", "b", "c", "", "a-b"}[r.IntN(6)])
}

// outcome is the value that an attribute gets in this world.
func (w *world) outcome(i *eval.Instance, attribute string, planned cty.Value) cty.Value {
	planned, _ = planned.Unmark()
	hash := fnv.New64()
	hash.Write([]byte(i.String() + attribute))
	r := rand.New(rand.NewPCG(w.seed, hash.Sum64()))
	switch kind := generated.KindOf(i.Block.Resource.Addr.Name); {
	case planned.IsKnown():
		return planned
	case w.strayNulls && planned.Range().CouldBeNull() && r.IntN(6) == 0:
		return cty.NullVal(planned.Type())
	case kind == generated.Text && attribute == "outputs":
		return cty.MapVal(map[string]cty.Value{"a": sample(r, cty.String)})
	case kind == generated.Maybe && (attribute == "output" || i.Block.Resource.Addr.Type == "null_resource") && r.IntN(2) == 0:
		return cty.NullVal(cty.String)
	}
	return sample(r, planned.Type())
}

// world is one way in which an apply could turn out.
type world struct {
	*eval.Query // with every attribute known
	facts       []fact
	seed        uint64
	// strayNulls puts nulls where they are errors, so that the fallback of a try is taken.
	strayNulls bool
}

// fact is the value that an attribute gets.
type fact struct {
	eval.Assumption
	instance *eval.Instance
}

// attributes are those that generated configurations read and only an apply sets.
var attributes = []string{"id", "output", "outputs", "result"}

// newWorld adds facts for as long as they bring new instances to light.
func newWorld(q *eval.Query, seed uint64, strayNulls bool) *world {
	w, seen := &world{Query: q, seed: seed, strayNulls: strayNulls}, map[string]bool{}
	for known := -1; known < len(w.facts); w.Query = w.knowing(func(fact) bool { return true }) {
		known = len(w.facts)
		for _, b := range blocks(w.Query) {
			instances, _ := w.Instances(b)
			for _, i := range instances {
				for _, name := range attributes {
					value, ok := ctyval.Element(w.InstanceValue(i), cty.StringVal(name))
					if !ok || value.Type().HasDynamicTypes() && !w.Configuration(i).Value.IsWhollyKnown() || seen[i.String()+name] {
						continue
					}
					target := addr.Target{Module: b.Module.Addr, Kind: addr.KindResource, Resource: b.Resource.Addr, Key: i.Key, Path: cty.GetAttrPath(name)}
					w.facts = append(w.facts, fact{eval.Assumption{Target: target, Value: w.outcome(i, name, value)}, i})
					seen[i.String()+name] = true
				}
			}
		}
	}
	return w
}

// knowing is the first plan, but for the facts that are kept.
func (w *world) knowing(keep func(fact) bool) *eval.Query {
	var kept []eval.Assumption
	for _, f := range w.facts {
		if keep(f) {
			kept = append(kept, f.Assumption)
		}
	}
	return w.Base().Assuming(kept...).Query(w.Context())
}

// of reports whether the fact is the value of an origin, which may be in an instance that stands in for all.
func (f fact) of(o *trace.Origin) bool {
	if o.Instance.Block.Resource != f.instance.Block.Resource || !f.Target.Path.Equals(o.Path[:1]) {
		return false
	}
	for wanted, i := o.Instance, f.instance; i != nil; wanted, i = wanted.Block.Module.Caller, i.Block.Module.Caller {
		if wanted.Key != addr.AnyKey && wanted.Key != i.Key {
			return false
		}
	}
	return true
}

// modules lists the instances of all modules, without those that only stand in.
func modules(q *eval.Query) (all []*eval.Module) {
	for c := range q.Config.Root.All() {
		all = append(all, q.Modules(c)...)
	}
	return slices.DeleteFunc(all, (*eval.Module).StandsIn)
}

func blocks(q *eval.Query) (all []*eval.Block) {
	for _, m := range modules(q) {
		all = append(all, q.Blocks(m)...)
	}
	return all
}
