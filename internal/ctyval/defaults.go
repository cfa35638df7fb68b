package ctyval

import (
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/zclconf/go-cty/cty"
)

// Conform fills in the defaults of a type constraint, which may be nil, and converts to it.
func Conform(v cty.Value, want cty.Type, defaults *typeexpr.Defaults) (cty.Value, error) {
	if defaults == nil {
		return Convert(v, want)
	}
	if want.IsCollectionType() && !want.HasDynamicTypes() {
		v = structural(v)
	}
	return Convert(defaults.Apply(v), want)
}

// structural makes a tuple of a list and an object of a map, so that HCL does not unify every pair of their elements
// before the conversion gives them one type anyway.
func structural(v cty.Value) cty.Value {
	bare, marks := v.Unmark()
	switch {
	case !v.IsKnown() || v.IsNull() || !v.Type().IsCollectionType() || bare.LengthInt() == 0 || bare.ContainsMarked():
	case v.Type().IsListType():
		return cty.TupleVal(bare.AsValueSlice()).WithMarks(marks)
	case v.Type().IsMapType():
		return cty.ObjectVal(bare.AsValueMap()).WithMarks(marks)
	}
	return v
}
