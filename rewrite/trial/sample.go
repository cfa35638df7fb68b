package trial

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"planx/eval"
	"planx/eval/ref"
	"planx/explain/trace"
	"planx/internal/ctyval"
	"planx/planread/addr"
	"planx/rewrite/rule"
)

// style is one way to make up values for the unknowns.
type style struct {
	name string
	// unless is the case that, once assumed away, makes the style unfit.
	unless rule.Case
	// text and number get the serial number of the unknown. With no text, the unknown is null.
	text   func(n int) string
	number func(n int) int
	length int
	// alike makes all draws from a few values come out the same.
	alike bool
	// fromState takes what the state has instead, which gives the keys that the instances there have.
	fromState bool
}

func styles() []style {
	small, large := func(n int) int { return n }, func(n int) int { return 9_999_999 - n }
	return []style{
		{name: "plain values", text: func(n int) string { return fmt.Sprintf("a%04d", n) }, number: small, length: 2},
		{name: "another order", text: func(n int) string { return fmt.Sprint("z", large(n)) }, number: large, length: 3, alike: true},
		// Without a schema, an unknown string may be a number.
		{name: "numerals", unless: rule.Numerals, text: strconv.Itoa, number: func(n int) int { return 2*n + 3 }, length: 1},
		{name: "numerals", unless: rule.Numerals, text: func(n int) string { return strconv.Itoa(large(n)) }, number: func(n int) int { return 50 * n }, length: 2},
		{name: "duplicates", unless: rule.Duplicates, text: func(int) string { return "same" }, number: func(int) int { return 1 }, length: 2},
		{name: "empty values", unless: rule.Empties, text: func(int) string { return "" }, number: func(int) int { return 0 }},
		{name: "nulls", unless: rule.Nulls},
	}
}

// styles lists those that the rewrite's assumption leaves.
func (t *trial) styles() []style {
	return slices.DeleteFunc(styles(), func(s style) bool { return t.Excluded&s.unless != 0 })
}

func (t *trial) sample(style style) *sample {
	return &sample{style: style, trial: t, values: map[string]cty.Value{}, picks: map[string]int{}}
}

// sample makes up one value for each unknown, and keeps to it.
type sample struct {
	style
	*trial
	values map[string]cty.Value
	picks  map[string]int
	serial int
}

func (s *sample) supply(i *eval.Instance, path cty.Path, unknown cty.Value) (cty.Value, bool) {
	address := i.String() + addr.FormatPath(path)
	v, ok := s.values[address]
	if !ok {
		v = s.makeUp(i, path, address, unknown)
		s.values[address] = v
	}
	return v, true
}

func (s *sample) makeUp(i *eval.Instance, path cty.Path, address string, unknown cty.Value) cty.Value {
	if argument, ok := rule.Echoed(i, ctyval.StepKey(path[0]).AsString()); ok && s.Excluded&rule.BrokenEchoes != 0 {
		if v, ok := ctyval.Element(s.before.Configuration(i).Value, cty.StringVal(argument)); ok && v.IsWhollyKnown() {
			return v
		}
	}
	if v, ok := s.stored(i, path, unknown.Type()); ok {
		return v
	}
	if s.text == nil && !unknown.Range().DefinitelyNotNull() {
		return cty.NullVal(unknown.Type())
	}
	length, stated := s.Lengths[address]
	if !stated {
		length = s.length
	}
	if v, ok := s.drawn(i, path); ok && !stated {
		return v
	}
	asked := s.asked[address]
	if len(path) == 1 {
		asked = slices.Concat(asked, s.selected[ctyval.StepKey(path[0]).AsString()])
	}
	v := s.valueOf(unknown.Type(), asked, length)
	if v.Type() == cty.String && unknown.Type() == cty.String {
		return cty.StringVal(unknown.Range().StringPrefix() + v.AsString())
	}
	return v
}

func (s *sample) stored(i *eval.Instance, path cty.Path, ty cty.Type) (cty.Value, bool) {
	if !s.fromState {
		return cty.NilVal, false
	}
	object := s.state.objects[i.String()]
	if object == nil {
		return cty.NilVal, false
	}
	v, err := object.Value.Decode(cty.DynamicPseudoType)
	if err != nil {
		return cty.NilVal, false
	}
	v, ok := ctyval.At(v, path)
	if !ok || v.IsNull() {
		return cty.NilVal, false
	}
	v, _ = v.UnmarkDeep()
	if converted, err := convert.Convert(v, ty); err == nil {
		return converted, true
	}
	return v, true
}

// valueOf makes up a value of a type. Where the type does not say, what was asked of the unknown gives its shape and keys.
func (s *sample) valueOf(ty cty.Type, asked []trace.Question, length int) cty.Value {
	var keys []string
	var inner []trace.Question
	sequence := false
	for _, q := range asked {
		if len(q.Path) == 0 {
			sequence = sequence || q.Aspect == trace.Length || q.Aspect == trace.Shape
			continue
		}
		if key := q.Path[0]; key.IsKnown() && key.Type() == cty.String {
			if !slices.Contains(keys, key.AsString()) {
				keys = append(keys, key.AsString())
			}
		} else {
			sequence = sequence || key.Type() != cty.Number || key.IsKnown()
		}
		inner = append(inner, trace.Question{Path: q.Path[1:], Aspect: q.Aspect})
	}
	if ty == cty.DynamicPseudoType && len(keys) > 0 {
		ty = cty.Map(cty.String)
	} else if ty == cty.DynamicPseudoType && sequence {
		ty = cty.List(cty.String)
	}
	switch {
	case ty.IsObjectType():
		attributes := map[string]cty.Value{}
		for _, name := range slices.Sorted(maps.Keys(ty.AttributeTypes())) {
			attributes[name] = s.valueOf(ty.AttributeType(name), nil, s.length)
		}
		return cty.ObjectVal(attributes)
	case ty.IsTupleType():
		var elements []cty.Value
		for _, element := range ty.TupleElementTypes() {
			elements = append(elements, s.valueOf(element, nil, s.length))
		}
		return cty.TupleVal(elements)
	case ty.IsCollectionType():
		return s.collection(ty, keys, inner, length)
	}
	return s.scalar(ty)
}

func (s *sample) collection(ty cty.Type, keys []string, asked []trace.Question, length int) cty.Value {
	var elements []cty.Value
	entries := map[string]cty.Value{}
	for n := range max(length, len(keys)) {
		key := fmt.Sprint("key", n)
		if n < len(keys) {
			key = keys[n]
		}
		entries[key] = s.valueOf(ty.ElementType(), asked, s.length)
		elements = append(elements, entries[key])
	}
	v := cty.TupleVal(elements)
	if ty.IsMapType() {
		v = cty.ObjectVal(entries)
	}
	if converted, err := convert.Convert(v, ty); err == nil {
		return converted
	}
	return v
}

func (s *sample) scalar(ty cty.Type) cty.Value {
	style := s.style
	if style.text == nil {
		style = styles()[0]
	}
	s.serial++
	switch ty {
	case cty.Number:
		return cty.NumberIntVal(int64(style.number(s.serial)))
	case cty.Bool:
		return cty.BoolVal(style.number(s.serial)%2 == 1)
	}
	return cty.StringVal(style.text(s.serial))
}

// noteSelections records the keys that an expression selects from attributes. A sample that lacked one would make its
// readers fail, and what fails cannot be compared.
func (t *trial) noteSelections(node hclsyntax.Node) {
	var steps hcl.Traversal
	switch e := node.(type) {
	case *hclsyntax.ScopeTraversalExpr:
		steps = e.Traversal
	case *hclsyntax.RelativeTraversalExpr:
		steps = e.Traversal
	}
	for n := 1; n < len(steps); n++ {
		if attribute, ok := steps[n-1].(hcl.TraverseAttr); ok && ref.StepKey(steps[n]).Type() == cty.String {
			t.selected[attribute.Name] = append(t.selected[attribute.Name], trace.Question{Path: []cty.Value{ref.StepKey(steps[n])}})
		}
	}
}
