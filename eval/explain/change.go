package explain

import (
	"fmt"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"planx/eval"
	"planx/planread/addr"
	"planx/planread/family"
	"planx/planread/plan"
)

func decoded(v plan.Value) cty.Value {
	value, err := v.Decode(cty.DynamicPseudoType)
	if err != nil {
		return cty.DynamicVal
	}
	return value
}

// changedPaths lists the configured attributes that differ, down to the entry of a map where only some do.
// If none does, it lists the known ones that do: an argument was taken out, or the provider's default is new.
func changedPaths(i *eval.Instance, before, after cty.Value) []cty.Path {
	var paths []cty.Path
	var compare func(path cty.Path, old, now cty.Value)
	compare = func(path cty.Path, old, now cty.Value) {
		open := !old.IsMarked() && !now.IsMarked() && now.IsKnown() && !old.IsNull() && !now.IsNull() && family.IsMapping(old.Type()) && family.IsMapping(now.Type())
		switch {
		case eval.SameData(old, now):
		case open && len(path) < 3 && !slices.ContainsFunc(entries(old), func(e entry) bool { return len(selected(now, e.key)) == 0 }):
			for _, e := range entries(now) {
				if previous, ok := eval.Element(old, e.key); ok {
					compare(append(slices.Clip(path), stepOf(e.key)), previous, e.value)
				} else {
					paths = append(paths, append(slices.Clip(path), stepOf(e.key)))
				}
			}
		default:
			paths = append(paths, path)
		}
	}
	for _, unset := range []bool{false, true} {
		for _, e := range entries(after) {
			if old, ok := eval.Element(before, e.key); ok && (i.Block.Sets(e.key.AsString()) || unset && e.value.IsWhollyKnown()) {
				compare(cty.Path{stepOf(e.key)}, old, e.value)
			}
		}
		if len(paths) > 0 {
			break
		}
	}
	return paths
}

// sameAt reports whether two objects hold the same at each path.
func sameAt(a, b cty.Value, paths []cty.Path) bool {
	return !slices.ContainsFunc(paths, func(path cty.Path) bool {
		first, inA := eval.ValueAt(a, path)
		second, inB := eval.ValueAt(b, path)
		return inA != inB || inA && !eval.SameData(first, second)
	})
}

// differsAlready reports whether the known parts of a planned value are enough to set it apart from the stored one.
func differsAlready(change *plan.Change, path cty.Path) bool {
	if change == nil {
		return false
	}
	old, had := eval.ValueAt(decoded(change.Before), path)
	now, has := eval.ValueAt(decoded(change.After), path)
	return had && has && !mayEqual(old, now)
}

// mayEqual takes a sequence with unknowns for a set, whose elements may yet move or merge.
func mayEqual(old, now cty.Value) bool {
	switch old, now = bare(old), bare(now); {
	case !now.IsKnown():
		return true
	case now.IsWhollyKnown():
		return eval.SameData(old, now)
	case old.IsNull() || !old.CanIterateElements() || family.IsMapping(old.Type()) != family.IsMapping(now.Type()):
		return false
	case family.IsMapping(now.Type()):
		return old.LengthInt() == now.LengthInt() && !slices.ContainsFunc(entries(now), func(e entry) bool {
			previous, ok := eval.Element(old, e.key)
			return !ok || !mayEqual(previous, e.value)
		})
	}
	return old.LengthInt() <= now.LengthInt() && !slices.ContainsFunc(entries(now), func(e entry) bool {
		return !slices.ContainsFunc(entries(old), func(previous entry) bool { return mayEqual(previous.value, e.value) })
	})
}

// shift notices an instance of a count that takes over the values of a neighbour, and says so as the end of a sentence.
func (w *walker) shift(i *eval.Instance, change *plan.Change, paths []cty.Path) string {
	index, numbered := i.Key.Int()
	if !numbered {
		return ""
	}
	const farthest = 16
	block, after := w.Plan.Block(i.Block.Module.String(), i.Block.Resource.Addr), decoded(change.After)
	for distance := 1; distance <= farthest; distance++ {
		for _, other := range []int{index + distance, index - distance} {
			neighbour := block.Change(addr.IntKey(other))
			if neighbour == nil || neighbour.Action == plan.NoOp || neighbour.Action == plan.Create {
				continue
			}
			if !sameAt(decoded(neighbour.Before), after, paths) {
				continue
			}
			what := "removed"
			if other < index {
				what = "inserted"
			}
			return fmt.Sprintf(": it gets what [%d] had, as count indexes shift when an earlier element is %s (for_each would keep them)", other, what)
		}
	}
	return ""
}
