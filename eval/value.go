package eval

import (
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"planx/internal/coerce"
	"planx/internal/ctyval"
	"planx/internal/mark"
)

// Element selects by attribute name, map key or position, also the position in a set's order of iteration.
// It is false if the container is unknown or null, or has no such element. The container's marks pass to the element.
func Element(container, key cty.Value) (cty.Value, bool) {
	container, marks := container.Unmark()
	key, _ = key.Unmark()
	if !container.IsKnown() || container.IsNull() || !key.IsKnown() || key.IsNull() {
		return cty.NilVal, false
	}
	ty := container.Type()
	if ctyval.IsSequence(ty) {
		n, whole := wholeNumber(key)
		switch {
		case !whole || n < 0 || n >= container.LengthInt():
			return cty.NilVal, false
		case ty.IsSetType():
			return container.AsValueSlice()[n].WithMarks(marks), true
		}
		return container.Index(cty.NumberIntVal(int64(n))).WithMarks(marks), true
	}
	name, err := convert.Convert(key, cty.String)
	switch {
	case err != nil:
	case ty.IsObjectType() && ty.HasAttribute(name.AsString()):
		return container.GetAttr(name.AsString()).WithMarks(marks), true
	case ty.IsMapType() && container.HasIndex(name).True():
		return container.Index(name).WithMarks(marks), true
	}
	return cty.NilVal, false
}

// ValueAt is Element for a whole path.
func ValueAt(v cty.Value, path cty.Path) (cty.Value, bool) {
	for _, step := range path {
		var ok bool
		if v, ok = Element(v, StepKey(step)); !ok {
			return cty.NilVal, false
		}
	}
	return v, true
}

// StepKey gives the attribute name or the index that a step selects.
func StepKey(step cty.PathStep) cty.Value {
	if attribute, ok := step.(cty.GetAttrStep); ok {
		return cty.StringVal(attribute.Name)
	}
	return step.(cty.IndexStep).Key
}

// attributes copies the entries of a known object or map, each with the container's marks.
func attributes(v cty.Value) map[string]cty.Value {
	v, marks := v.Unmark()
	all := map[string]cty.Value{}
	if v.IsKnown() && !v.IsNull() && ctyval.IsMapping(v.Type()) {
		maps.Copy(all, v.AsValueMap())
	}
	if len(marks) > 0 {
		for name, value := range all {
			all[name] = value.WithMarks(marks)
		}
	}
	return all
}

// SameData reports whether two values would look the same in a plan's JSON, marks aside.
func SameData(a, b cty.Value) bool { return matches(a, b, false) }

// Fulfils reports whether an object has all that a configuration sets, and so needs no change.
func Fulfils(object, configuration cty.Value) bool { return matches(configuration, object, true) }

func matches(a, b cty.Value, onlyWhatIsSet bool) bool {
	a, _ = a.Unmark()
	b, _ = b.Unmark()
	switch {
	case !a.IsKnown() || !b.IsKnown():
		return !onlyWhatIsSet && a.IsKnown() == b.IsKnown()
	case a.IsNull() || b.IsNull():
		return a.IsNull() && (onlyWhatIsSet || b.IsNull())
	case ctyval.IsMapping(a.Type()) && ctyval.IsMapping(b.Type()):
		left, right := a.AsValueMap(), b.AsValueMap()
		if len(left) != len(right) && (!onlyWhatIsSet || a.Type().IsMapType() || b.Type().IsMapType()) {
			return false
		}
		for name, value := range left {
			if other, ok := right[name]; !ok || !matches(value, other, onlyWhatIsSet) {
				return false
			}
		}
		return true
	case ctyval.IsSequence(a.Type()) && ctyval.IsSequence(b.Type()):
		left, right := a.AsValueSlice(), b.AsValueSlice()
		if len(left) != len(right) {
			return false
		}
		for n := range left {
			like := func(other cty.Value) bool { return matches(left[n], other, onlyWhatIsSet) }
			// What a provider fills in changes the order of a set.
			if !like(right[n]) && (!onlyWhatIsSet || !a.Type().IsSetType() || !slices.ContainsFunc(right, like)) {
				return false
			}
		}
		return true
	}
	if onlyWhatIsSet && a.Type().IsPrimitiveType() {
		a = typedLike(a, b)
	}
	return a.RawEquals(b)
}

// typedLike gives an argument the type of its attribute, where it fits. With no schema, nothing else has converted it.
func typedLike(argument, attribute cty.Value) cty.Value {
	if converted, err := convert.Convert(argument, attribute.Type()); err == nil {
		return converted
	}
	return argument
}

// replaceAt puts a value at a path. What it replaces lends its type, where the value fits, and its sensitivity.
func replaceAt(v cty.Value, path cty.Path, with cty.Value) cty.Value {
	if len(path) == 0 {
		// An unknown string may be a guess, which must not turn a number into text.
		if converted, err := convert.Convert(with, v.Type()); err == nil && v.Type() != cty.String {
			with = converted
		}
		return withMarks(with, mark.Within(v, mark.Sensitive), false)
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
	return withElement(v, key, replaceAt(old, path[1:], with))
}

// canGain reports whether an entry of that key can be added to a value, or to what an unknown becomes.
func canGain(container, key cty.Value) bool {
	ty := container.Type()
	return key.Type() == cty.String && (ctyval.IsMapping(ty) || ty == cty.DynamicPseudoType || !container.IsKnown() && ty == cty.String)
}

// hasRoom reports whether replaceAt can put a value at the path.
func hasRoom(v cty.Value, path cty.Path) bool {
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

// withElement sets an entry of a mapping, or drops it for cty.NilVal, or sets an element that a sequence has.
func withElement(container, key, element cty.Value) cty.Value {
	bare, marks := container.Unmark()
	var rebuilt cty.Value
	if position, whole := wholeNumber(key); whole && ctyval.IsSequence(bare.Type()) && bare.IsKnown() && !bare.IsNull() {
		elements := bare.AsValueSlice()
		elements[position] = element
		rebuilt = cty.TupleVal(elements)
	} else {
		name, _ := convert.Convert(key, cty.String)
		entries := attributes(bare)
		if entries[name.AsString()] = element; element == cty.NilVal {
			delete(entries, name.AsString())
		}
		rebuilt = cty.ObjectVal(entries)
	}
	return reshaped(rebuilt, bare.Type()).WithMarks(marks)
}

// reshaped turns a tuple or an object back into the collection that it was taken from, where that changes no element's type.
func reshaped(v cty.Value, was cty.Type) cty.Value {
	if was.IsCollectionType() && !was.HasDynamicTypes() {
		if converted, err := coerce.Convert(v, was); err == nil {
			return converted
		}
	}
	return v
}
