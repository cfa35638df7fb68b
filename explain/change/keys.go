package change

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"planx/explain/compare"
	"planx/internal/ctyval"
	"planx/planread/plan"
)

// ChangedPaths names what an update or a replacement changes, down to the keys: tags.Team, and not tags.
// Give it the presenter's copy of the change, so that no key of a secret is named.
func ChangedPaths(c *plan.Change) []cty.Path {
	if c.Action != plan.Update && !c.Action.Replaces() {
		return nil
	}
	before, after := Sides(c)
	return ChangedKeys(before, after, nil)
}

// Sides decodes the object before and after a change. A side that cannot be read is unknown.
func Sides(c *plan.Change) (before, after cty.Value) { return Decoded(c.Before), Decoded(c.After) }

// Decoded returns a value of a plan in the shapes that its JSON has, or an unknown if it cannot be read.
func Decoded(v plan.Value) cty.Value {
	value, err := v.Decode(cty.DynamicPseudoType)
	if err != nil {
		return cty.DynamicVal
	}
	return value
}

// ChangedKeys lists the paths at or under within at which two objects differ. It goes into maps and into a block that
// is the only one of its type. It stops at a longer sequence, whose positions say little, and at a sensitive value.
func ChangedKeys(before, after cty.Value, within cty.Path) []cty.Path {
	old, _ := ctyval.At(before, within)
	current, _ := ctyval.At(after, within)
	var paths []cty.Path
	for difference := range (compare.Rules{}).Values(old, current) {
		path := slices.Concat(within, upToSequence(current, difference.Path))
		repeated := len(paths) > 0 && ctyval.PathWithin(path, paths[len(paths)-1])
		if len(path) > 0 && !repeated {
			paths = append(paths, path)
		}
	}
	return paths
}

// upToSequence ends a path at the first sequence on it that has several elements.
func upToSequence(v cty.Value, path cty.Path) cty.Path {
	for n, step := range path {
		_, isPosition := step.(cty.IndexStep)
		if isPosition && (v.LengthInt() > 1 || n == len(path)-1) {
			return path[:n]
		}
		v, _ = ctyval.Element(v, ctyval.StepKey(step))
	}
	return path
}
