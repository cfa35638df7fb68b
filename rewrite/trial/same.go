package trial

import (
	"github.com/zclconf/go-cty/cty"

	"planx/internal/ctyval"
	"planx/internal/mark"
)

// strictness says what has to agree beside the data.
type strictness struct{ types, marks bool }

// same reports whether a value has all that is known of an expected one.
func (s strictness) same(expected, got cty.Value) bool {
	if !expected.IsKnown() {
		return true
	}
	if s.marks && mark.Within(expected, mark.Sensitive) != mark.Within(got, mark.Sensitive) && expected.IsWhollyKnown() {
		return false
	}
	s.marks = s.marks && !expected.IsMarked() && !got.IsMarked()
	expected, _ = expected.Unmark()
	got, _ = got.Unmark()
	want, have := expected.Type(), got.Type()
	switch {
	case !got.IsKnown() || expected.IsNull() != got.IsNull():
		return false
	case s.types && expected.IsWhollyKnown() && !want.Equals(have):
		return false
	case expected.IsNull():
		return true
	case want.IsSetType() && !expected.IsWhollyKnown():
		return true // its elements have no places yet
	case !expected.CanIterateElements() || !got.CanIterateElements():
		return expected.RawEquals(got)
	case ctyval.IsMapping(want) != ctyval.IsMapping(have) || expected.LengthInt() != got.LengthInt():
		return false
	}
	others := got.ElementIterator()
	for key, element := range expected.Elements() {
		others.Next()
		otherKey, other := others.Element()
		if (ctyval.IsMapping(want) && !key.RawEquals(otherKey)) || !s.same(element, other) {
			return false
		}
	}
	return true
}

// SameData reports whether two values would look alike in a plan.
func SameData(a, b cty.Value) bool { return a.IsWhollyKnown() && strictness{}.same(a, b) }
