// Package ctyval holds the operations on cty values that go-cty lacks: selecting, replacing, comparing and converting.
//
// Values come from plans, so these allow for nulls, unknowns and marks where go-cty would panic.
package ctyval

import "github.com/zclconf/go-cty/cty"

// IsMapping reports whether the type is a map or an object.
func IsMapping(ty cty.Type) bool { return ty.IsMapType() || ty.IsObjectType() }

// IsOrdered reports whether the type is a list or a tuple.
func IsOrdered(ty cty.Type) bool { return ty.IsListType() || ty.IsTupleType() }

// IsSequence reports whether the type is a list, a tuple or a set.
func IsSequence(ty cty.Type) bool { return IsOrdered(ty) || ty.IsSetType() }
