package trace

import (
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"planx/eval"
	"planx/eval/ref"
	"planx/internal/ctyval"
	"planx/planread/config"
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
		open := !old.IsMarked() && !now.IsMarked() && now.IsKnown() && !old.IsNull() && !now.IsNull() && ctyval.IsMapping(old.Type()) && ctyval.IsMapping(now.Type())
		switch {
		case ctyval.SameData(old, now):
		case open && len(path) < 3 && !slices.ContainsFunc(entries(old), func(e entry) bool { return len(selected(now, e.key)) == 0 }):
			for _, e := range entries(now) {
				if previous, ok := ctyval.Element(old, e.key); ok {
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
			if old, ok := ctyval.Element(before, e.key); ok && (i.Block.Sets(e.key.AsString()) || unset && e.value.IsWhollyKnown()) {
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
		first, inA := ctyval.At(a, path)
		second, inB := ctyval.At(b, path)
		return inA != inB || inA && !ctyval.SameData(first, second)
	})
}

// sides gives an instance as it exists and as it will be. It is false where planx has no earlier values.
func (w *walker) sides(i *eval.Instance) (before, after cty.Value, ok bool) {
	switch object, prior := w.Object(i), w.Existing(i); {
	case object.Change != nil && !object.Predicted:
		return decoded(object.Change.Before), decoded(object.Change.After), true
	case object.Change != nil:
		return decoded(object.Change.Before), object.Value, true
	case prior != nil:
		return decoded(prior.Value), object.Value, true
	default:
		return cty.DynamicVal, object.Value, false
	}
}

// differsAlready reports whether the known parts of a planned value are enough to set it apart from the stored one.
func differsAlready(before, after cty.Value, path cty.Path) bool {
	old, had := ctyval.At(before, path)
	now, has := ctyval.At(after, path)
	return had && has && old.IsKnown() && !mayEqual(old, now)
}

// cannotStay reports whether an argument differs from the stored value whatever its unknowns become.
// The configuration knows more than the plan: how a text starts, that it is not null, and with a schema which sequences keep their order.
func (w *walker) cannotStay(i *eval.Instance, before cty.Value, path cty.Path) bool {
	typed := w.Schema(i.Block) != nil
	var differs func(old, now cty.Value) bool
	differs = func(old, now cty.Value) bool {
		switch old, now = bare(old), bare(now); {
		case !old.IsKnown() || now.IsNull():
			return false
		case !now.IsKnown() && old.IsNull():
			return now.Range().DefinitelyNotNull()
		case !now.IsKnown():
			return old.Type() == cty.String && !strings.HasPrefix(old.AsString(), knownPrefix(now))
		case now.Type().IsPrimitiveType():
			return typed && !ctyval.SameData(old, now)
		case ctyval.IsSequence(now.Type()) && (!typed || now.Type().IsSetType()):
			return false
		case ctyval.IsSequence(now.Type()) && len(entries(old)) != now.LengthInt():
			return true
		}
		return slices.ContainsFunc(entries(now), func(e entry) bool {
			previous, had := ctyval.Element(old, e.key)
			return had && differs(previous, e.value)
		})
	}
	old, had := ctyval.At(before, path)
	now, has := ctyval.At(w.Configuration(i).Value, path)
	return had && has && !w.Stale() && differs(old, now)
}

// heeded narrows a path to the parts that differ and that ignore_changes does not name. A replacement plans the ignored ones anew too.
func heeded(r *config.Resource, before, after cty.Value, path cty.Path) (paths []cty.Path) {
	inside := false
	for _, t := range r.IgnoreChanges {
		ignored := ref.Steps(t)
		if startsWith(path, ignored) {
			return nil
		}
		inside = inside || startsWith(ignored, path)
	}
	old, had := ctyval.At(before, path)
	now, has := ctyval.At(after, path)
	if !inside || !had || !has || old.IsMarked() || now.IsMarked() || !now.IsKnown() {
		return []cty.Path{path}
	}
	for _, e := range slices.Concat(entries(now), entries(old)) {
		part := append(slices.Clip(path), stepOf(e.key))
		if !sameAt(before, after, []cty.Path{part}) && !slices.ContainsFunc(paths, func(p cty.Path) bool { return startsWith(p, part) }) {
			paths = append(paths, heeded(r, before, after, part)...)
		}
	}
	return paths
}

// startsWith takes an attribute and a key of the same name for the same step.
func startsWith(path, start cty.Path) bool {
	return len(path) >= len(start) && slices.EqualFunc(path[:len(start)], start, func(a, b cty.PathStep) bool {
		return ctyval.StepKey(a).RawEquals(ctyval.StepKey(b))
	})
}

// mayEqual takes a sequence with unknowns for a set, whose elements may yet move or merge.
func mayEqual(old, now cty.Value) bool {
	switch old, now = bare(old), bare(now); {
	case !now.IsKnown():
		return true
	case now.IsWhollyKnown():
		return ctyval.SameData(old, now)
	case old.IsNull() || !old.CanIterateElements() || ctyval.IsMapping(old.Type()) != ctyval.IsMapping(now.Type()):
		return false
	case ctyval.IsMapping(now.Type()):
		return old.LengthInt() == now.LengthInt() && !slices.ContainsFunc(entries(now), func(e entry) bool {
			previous, ok := ctyval.Element(old, e.key)
			return !ok || !mayEqual(previous, e.value)
		})
	}
	return old.LengthInt() <= now.LengthInt() && !slices.ContainsFunc(entries(now), func(e entry) bool {
		return !slices.ContainsFunc(entries(old), func(previous entry) bool { return mayEqual(previous.value, e.value) })
	})
}
