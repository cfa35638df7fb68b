// Package trace says why a value is unknown, a block is blocked or an instance is replaced,
// by carrying a question backwards through the expressions to where the unknown is born.
//
// It draws nothing, and never passes off an error or a value that planx lacks as "known after apply".
// Its sentences hold names and short pieces of source but no values; package present makes them safe to show.
package trace

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"planx/eval/ref"
	"planx/internal/ctyval"
	"planx/planread/addr"
)

// Aspect is the part of a value that a question is about.
type Aspect int

// The aspects.
const (
	// Whole asks for the value with everything in it.
	Whole Aspect = iota
	// Shape asks only that the value itself is known; its elements need not be.
	Shape
	// Keys is Shape, but a set's elements are its keys.
	Keys
	// Length is Keys, but the type of a tuple or an object is enough.
	Length
	// Null asks whether the value is null.
	Null
	// Type asks what kind of value it is.
	Type
	// Mark asks where the value's own sensitive or ephemeral mark came from.
	Mark
	// MarkWithin is Mark for a mark at any depth.
	MarkWithin
)

func (a Aspect) String() string {
	return [...]string{"value", "shape", "keys", "length", "nullness", "type", "mark", "marks"}[a]
}

func (a Aspect) aboutMarks() bool { return a == Mark || a == MarkWithin }

// Question asks for one aspect of what lies at a path inside a value.
type Question struct {
	// Path holds attribute names, map keys and positions. An unknown key stands for any.
	Path   []cty.Value
	Aspect Aspect
}

var (
	anyKey = cty.DynamicVal
	// anyDepth stands for the positions in any number of nested sequences, as flatten sees them.
	anyDepth = cty.UnknownVal(cty.Number)
)

func isAnyDepth(key cty.Value) bool { return !key.IsKnown() && key.Type() == cty.Number }

// under is the same question, asked of a value that holds this one at the given keys.
func (q Question) under(keys ...cty.Value) Question {
	path := make([]cty.Value, 0, len(keys)+len(q.Path))
	for _, key := range keys {
		if key, _ = key.Unmark(); !key.IsKnown() || key.IsNull() {
			key = anyKey
		}
		path = append(path, key)
	}
	return Question{append(path, q.Path...), q.Aspect}
}

func (q Question) underTraversal(t hcl.Traversal) Question {
	keys := make([]cty.Value, len(t))
	for n, step := range t {
		keys[n] = ref.StepKey(step)
	}
	return q.under(keys...)
}

// inner splits off the first key. It is false when the question is about the container alone.
func (q Question) inner() (key cty.Value, rest Question, ok bool) {
	switch {
	case len(q.Path) == 0:
		return anyKey, q, q.Aspect == Whole || q.Aspect == MarkWithin
	case isAnyDepth(q.Path[0]):
		return anyKey, q, true
	}
	return q.Path[0], Question{q.Path[1:], q.Aspect}, true
}

// on drops a leading anyDepth that the value cannot have.
func (q Question) on(v cty.Value) Question {
	if len(q.Path) > 0 && isAnyDepth(q.Path[0]) && !mayBeSequence(v) {
		return Question{q.Path[1:], q.Aspect}
	}
	return q
}

func mayBeSequence(v cty.Value) bool {
	return ctyval.IsSequence(v.Type()) || (!v.IsKnown() && v.Type() == cty.DynamicPseudoType)
}

// structural reports whether the question could be settled while the value is not wholly known.
func (q Question) structural() bool { return q.Aspect != Whole || len(q.Path) > 0 }

// Open reports whether a value leaves the question unanswered.
func (q Question) Open(v cty.Value) bool {
	if q.Aspect.aboutMarks() && v.IsMarked() {
		return true
	}
	v, _ = v.Unmark()
	q = q.on(v)
	if len(q.Path) == 0 {
		return q.Aspect.open(v)
	}
	if !v.IsKnown() {
		return !q.Aspect.aboutMarks()
	}
	key, rest, _ := q.inner()
	if key.IsKnown() {
		element, ok := ctyval.Element(v, key)
		return ok && rest.Open(element)
	}
	if isAnyDepth(q.Path[0]) && Length.open(v) {
		return true
	}
	return slices.ContainsFunc(entries(v), func(e entry) bool { return rest.Open(e.value) })
}

func (a Aspect) open(v cty.Value) bool {
	ty := v.Type()
	switch a {
	case Whole:
		return !v.IsWhollyKnown()
	case Keys:
		return !v.IsKnown() || (ty.IsSetType() && !v.IsWhollyKnown())
	case Length:
		if ty.IsCollectionType() && !v.IsNull() {
			return !v.Length().IsKnown()
		}
		return !ty.IsTupleType() && !ty.IsObjectType() && !v.IsKnown()
	case Null:
		return !v.IsKnown() && !v.Range().DefinitelyNotNull()
	case Type:
		return !v.IsKnown() && ty == cty.DynamicPseudoType
	case Mark:
		return false
	case MarkWithin:
		return v.ContainsMarked()
	default:
		return !v.IsKnown()
	}
}

// PathText writes the path as in an address, with [*] for any key.
func (q Question) PathText() string {
	var text strings.Builder
	for _, key := range q.Path {
		if key.IsKnown() {
			text.WriteString(addr.FormatPath(cty.Path{stepOf(key)}))
		} else {
			text.WriteString("[*]")
		}
	}
	return text.String()
}

func (q Question) id() string {
	depth := slices.IndexFunc(q.Path, isAnyDepth)
	return string([]rune{rune('a' + q.Aspect), rune('b' + depth)}) + q.PathText()
}

type entry struct{ key, value cty.Value }

// entries lists a known container's elements. Those of a set are numbered in its order of iteration.
func entries(v cty.Value) []entry {
	v, _ = v.Unmark()
	if !v.IsKnown() || v.IsNull() || !v.CanIterateElements() {
		return nil
	}
	all := make([]entry, 0, v.LengthInt())
	for key, value := range v.Elements() {
		if v.Type().IsSetType() {
			key = position(len(all))
		}
		all = append(all, entry{key, value})
	}
	return all
}

// selected lists the entries that a key picks.
func selected(v, key cty.Value) []entry {
	if !key.IsKnown() {
		return entries(v)
	}
	if element, ok := ctyval.Element(v, key); ok {
		return []entry{{key, element}}
	}
	return nil
}

func position(n int) cty.Value { return cty.NumberIntVal(int64(n)) }

func bare(v cty.Value) cty.Value {
	v, _ = v.Unmark()
	return v
}

func questionAt(path cty.Path) Question {
	keys := make([]cty.Value, len(path))
	for n, step := range path {
		keys[n] = ctyval.StepKey(step)
	}
	return Question{}.under(keys...)
}

func pathText(path cty.Path) string { return strings.TrimPrefix(addr.FormatPath(path), ".") }
