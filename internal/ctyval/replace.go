package ctyval

import (
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"planx/internal/mark"
)

// ReplaceAt puts a value at a path. What it replaces lends its type, where the value fits, and its sensitivity.
func ReplaceAt(v cty.Value, path cty.Path, with cty.Value) cty.Value {
	if len(path) == 0 {
		// An unknown string may be a guess, which must not turn a number into text.
		if converted, err := convert.Convert(with, v.Type()); err == nil && v.Type() != cty.String {
			with = converted
		}
		if mark.Within(v, mark.Sensitive) {
			return with.Mark(mark.Sensitive)
		}
		return with
	}
	bare, _ := v.Unmark()
	key := StepKey(path[0])
	old, exists := Element(bare, key)
	if !exists {
		if !canGain(bare, key) {
			return v
		}
		old = cty.DynamicVal
	}
	return WithElement(v, key, ReplaceAt(old, path[1:], with))
}

// canGain reports whether an entry of that key can be added to a value, or to what an unknown becomes.
func canGain(container, key cty.Value) bool {
	ty := container.Type()
	return key.Type() == cty.String && (IsMapping(ty) || ty == cty.DynamicPseudoType || !container.IsKnown() && ty == cty.String)
}

// HasRoom reports whether ReplaceAt can put a value at the path.
func HasRoom(v cty.Value, path cty.Path) bool {
	for _, step := range path {
		element, exists := Element(v, StepKey(step))
		if !exists {
			if !canGain(v, StepKey(step)) {
				return false
			}
			element = cty.DynamicVal
		}
		v = element
	}
	return true
}

// WithElement sets an entry of a mapping, or drops it for cty.NilVal, or sets an element that a sequence has.
func WithElement(container, key, element cty.Value) cty.Value {
	bare, marks := container.Unmark()
	var rebuilt cty.Value
	if position, whole := WholeNumber(key); whole && IsSequence(bare.Type()) && bare.IsKnown() && !bare.IsNull() {
		elements := bare.AsValueSlice()
		elements[position] = element
		rebuilt = cty.TupleVal(elements)
	} else {
		name, _ := convert.Convert(key, cty.String)
		entries := Attributes(bare)
		if entries[name.AsString()] = element; element == cty.NilVal {
			delete(entries, name.AsString())
		}
		rebuilt = cty.ObjectVal(entries)
	}
	return Reshaped(rebuilt, bare.Type()).WithMarks(marks)
}

// Reshaped turns a tuple or an object back into the collection that it was taken from, where that changes no element's type.
func Reshaped(v cty.Value, was cty.Type) cty.Value {
	if was.IsCollectionType() && !was.HasDynamicTypes() {
		if converted, err := Convert(v, was); err == nil {
			return converted
		}
	}
	return v
}

// Unknown is an unknown with the type and the marks of a value.
func Unknown(v cty.Value) cty.Value { return cty.UnknownVal(v.Type()).WithSameMarks(v) }
