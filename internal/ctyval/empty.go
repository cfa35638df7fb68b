package ctyval

import "github.com/zclconf/go-cty/cty"

// IsEmpty reports whether a value is one of those that providers store for an argument that is not set:
// null, "", 0, false or a collection with nothing in it. So is cty.NilVal.
func IsEmpty(v cty.Value) bool {
	v, _ = v.Unmark()
	switch {
	case v == cty.NilVal || v.IsNull():
		return true
	case !v.IsKnown():
		return false
	case v.CanIterateElements():
		return v.LengthInt() == 0
	}
	return v.RawEquals(cty.StringVal("")) || v.RawEquals(cty.False) || v.RawEquals(cty.Zero)
}
