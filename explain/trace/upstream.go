package trace

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"planx/eval"
	"planx/internal/ctyval"
	"planx/planread/addr"
	"planx/planread/plan"
)

// hindsight follows changes whose values are known. A plan holds no earlier sources, so it can only
// evaluate today's over the earlier objects, and see whether that gives the earlier value.
type hindsight struct {
	before *eval.Query
	hiding *walker
}

func (w *walker) hindsight() *hindsight {
	if w.past == nil {
		w.past = &hindsight{w.BeforeChanges().Query(w.Context()), newWalker(w.HidingChanges().Query(w.Context()))}
		w.past.hiding.stopsAtResources = true
	}
	return w.past
}

// novelties lists what an argument is made from that may be new: attributes that change, and what data sources read.
func (w *walker) novelties(i *eval.Instance, path cty.Path) []*Origin {
	hiding := w.hindsight().hiding
	same := hiding.SameInstance(i)
	if same == nil {
		return nil
	}
	return slices.DeleteFunc(originsOf(hiding.arguments(same, questionAt(path)), false), func(o *Origin) bool {
		if o.Instance == nil || w.SameInstance(o.Instance) == nil {
			return true
		}
		value, found := ctyval.At(w.Object(w.SameInstance(o.Instance)).Value, o.Path)
		return !found || !value.IsWhollyKnown()
	})
}

// changedUpstream finds an attribute of another resource, if changes to those are all that makes an argument differ.
func (w *walker) changedUpstream(i *eval.Instance, change *plan.Change, path cty.Path) *Origin {
	if !w.PlanIsCurrent() {
		return nil
	}
	stored, had := ctyval.At(decoded(change.Before), path)
	valueIn := func(q *eval.Query) (cty.Value, bool) {
		same := q.SameInstance(i)
		if same == nil {
			return cty.NilVal, false
		}
		return ctyval.At(q.Configuration(same).Value, path)
	}
	givesStored := func(q *eval.Query) bool {
		value, has := valueIn(q)
		return had && has && !value.IsNull() && ctyval.Fulfils(stored, value)
	}
	if givesStored(w.Query) || !givesStored(w.hindsight().before) {
		return nil
	}
	suspects := slices.DeleteFunc(w.novelties(i, path), func(o *Origin) bool { return o.Instance.Block.Resource.Addr.Mode != addr.Managed })
	if len(suspects) == 1 {
		return suspects[0]
	}
	// An argument may read an attribute and still not depend on how it changed.
	const mostTried = 16
	now, has := valueIn(w.Query)
	for _, o := range suspects[:min(len(suspects), mostTried)] {
		undone, still := valueIn(w.Undoing(w.SameInstance(o.Instance), o.Path).Query(w.Context()))
		if has != still || has && !ctyval.SameData(now, undone) {
			return o
		}
	}
	return nil
}

// lookups names the results of data sources that some arguments are made from.
func (w *walker) lookups(i *eval.Instance, paths []cty.Path) (addresses []string) {
	if !w.PlanIsCurrent() {
		return nil
	}
	for _, path := range paths {
		for _, o := range w.novelties(i, path) {
			if o.Instance.Block.Resource.Addr.Mode == addr.Data && !slices.Contains(addresses, o.Address) {
				addresses = append(addresses, o.Address)
			}
		}
	}
	return addresses
}

// drift gives what happened to an object outside the engine, or nil.
func (w *walker) drift(change *plan.Change) *plan.Change {
	if w.drifts == nil {
		w.drifts = map[string]*plan.Change{}
		for _, d := range w.Plan.Drift {
			if d.Deposed == "" {
				w.drifts[d.Address] = d
			}
		}
	}
	return w.drifts[change.Address]
}

// vanished reports whether the refresh found an object gone.
func (w *walker) vanished(object *eval.Object) bool {
	return object.Change != nil && w.drift(object.Change) != nil && w.drift(object.Change).Action == plan.Delete
}

// undoesDrift reports whether a change only puts back, at the paths, what the last apply left there.
func (w *walker) undoesDrift(change *plan.Change, paths []cty.Path) bool {
	drift := w.drift(change)
	return drift != nil && sameAt(decoded(drift.Before), decoded(change.After), paths)
}
