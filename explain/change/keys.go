package change

import (
	"bytes"
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"planx/explain/compare"
	"planx/internal/ctyval"
	"planx/planread/plan"
	"planx/planread/rawjson"
)

// ChangedPaths names what an update or a replacement changes, down to the keys: tags.Team, and not tags.
// Give it the presenter's copy of the change, so that no key of a secret is named.
func ChangedPaths(c *plan.Change) []cty.Path {
	if c.Action != plan.Update && !c.Action.Replaces() {
		return nil
	}
	return appendChanged(nil, nil, c.Before, c.After)
}

// appendChanged is [ChangedKeys] on raw JSON. It decodes only the values whose bytes differ,
// since a listing calls it for every update.
func appendChanged(paths []cty.Path, path cty.Path, before, after plan.Value) []cty.Path {
	if bytes.Equal(before.Data, after.Data) && !after.MayBeUnknown() {
		return paths
	}
	if !isOpenObject(before) || !isOpenObject(after) {
		if len(before.Data) == 0 || len(after.Data) == 0 { // it comes, goes, or becomes unknown
			return appendUnlessRoot(paths, path)
		}
		old, current := Decoded(before), Decoded(after)
		for difference := range (compare.Rules{}).Values(old, current) {
			key := slices.Concat(path, upToSequence(current, difference.Path))
			if len(paths) == 0 || !ctyval.PathWithin(key, paths[len(paths)-1]) {
				paths = appendUnlessRoot(paths, key)
			}
		}
		return paths
	}
	was, is := entriesOf(before), entriesOf(after)
	names := slices.AppendSeq(slices.Collect(maps.Keys(was)), maps.Keys(is))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		paths = appendChanged(paths, path.GetAttr(name), was[name], is[name])
	}
	return paths
}

func appendUnlessRoot(paths []cty.Path, path cty.Path) []cty.Path {
	if len(path) == 0 {
		return paths
	}
	return append(paths, path)
}

// isOpenObject reports whether a value is a map or an object, and neither unknown nor sensitive as a whole.
func isOpenObject(v plan.Value) bool {
	return rawjson.NewReader(v.Data).Peek() == rawjson.Object && string(v.Unknown) != "true" && string(v.Sensitive) != "true"
}

// entriesOf splits a JSON object into entries, each with its unknown and sensitive masks. Unknown entries are only in the mask.
func entriesOf(object plan.Value) map[string]plan.Value {
	data := members(object.Data)
	var unknown, sensitive map[string]plan.Raw
	if object.MayBeUnknown() {
		unknown = members(object.Unknown)
	}
	if object.MayBeSensitive() {
		sensitive = members(object.Sensitive)
	}
	entries := make(map[string]plan.Value, len(data))
	for _, names := range []map[string]plan.Raw{data, unknown} {
		for name := range names {
			entries[name] = plan.Value{Data: data[name], Unknown: unknown[name], Sensitive: sensitive[name]}
		}
	}
	return entries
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

// upToSequence cuts path before its first index that is either into a sequence of several elements or the last step.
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
