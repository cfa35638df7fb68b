package explain

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"planx/eval"
	"planx/planread/family"
)

// rule says which parts of its arguments a function needs for each part of its result.
type rule struct {
	follow    func(*call)
	arguments int  // how many it needs at least
	variadic  bool // it also works when the number of arguments is unknown
}

// ruleFor gives the zero rule for a function that needs all of its arguments whole.
func ruleFor(name string) rule {
	switch name {
	case "uuid", "timestamp", "bcrypt":
		return rule{follow: (*call).impure}
	case "templatefile", "templatestring":
		return rule{(*call).template, 2, false}
	case "tolist", "tomap", "toset", "tostring", "tonumber", "tobool", "sensitive", "nonsensitive", "ephemeralasnull", "convert":
		return rule{(*call).conversion, 1, false}
	case "length":
		return rule{(*call).length, 1, false}
	case "keys":
		return rule{func(c *call) { c.need(0, Shape) }, 1, false}
	case "issensitive":
		return rule{(*call).isSensitive, 1, false}
	case "values":
		return rule{(*call).values, 1, false}
	case "lookup":
		return rule{(*call).lookup, 2, false}
	case "element":
		return rule{(*call).element, 2, false}
	case "one":
		return rule{(*call).one, 1, false}
	case "merge":
		return rule{(*call).merge, 0, true}
	case "concat":
		return rule{(*call).concat, 0, true}
	case "flatten":
		return rule{(*call).flatten, 1, false}
	case "coalesce", "coalescelist":
		return rule{(*call).coalesce, 0, true}
	case "slice":
		return rule{(*call).slice, 3, false}
	case "reverse":
		return rule{(*call).reverse, 1, false}
	case "sort":
		return rule{(*call).sort, 1, false}
	case "chunklist":
		return rule{(*call).chunklist, 2, false}
	case "zipmap":
		return rule{(*call).zipmap, 2, false}
	case "setproduct":
		return rule{(*call).setproduct, 2, false}
	case "formatlist":
		return rule{(*call).formatlist, 1, false}
	case "contains", "index":
		return rule{(*call).search, 2, false}
	case "alltrue", "anytrue":
		return rule{(*call).quantifier, 1, false}
	}
	return rule{}
}

func (c *call) conversion() {
	for _, q := range beforeConversion(c.step, c.args[0].value, c.step.Value, c.step.Question) {
		c.ask(0, q)
	}
}

func (c *call) length() {
	if c.args[0].value.Type() == cty.String {
		c.need(0, Whole)
		c.step.lose(EmptyTest, "The length of an unknown string is unknown, whatever text it starts with.").label = "the length waits"
		return
	}
	c.need(0, Length)
}

func (c *call) isSensitive() {
	if c.need(0, Shape) {
		c.step.lose(SensitivityTest, "On %s, issensitive() of an unknown value is unknown, even of one that is already marked.", c.w.Profile)
	}
}

func (c *call) values() {
	c.need(0, Shape)
	all := entries(c.args[0].value)
	c.elements(func(key cty.Value, rest Question) {
		if n, ok := indexOf(key); ok && n >= 0 && n < len(all) {
			c.ask(0, rest.under(all[n].key))
		} else {
			c.ask(0, rest.under(anyKey))
		}
	})
}

func (c *call) lookup() {
	container, key, q := c.args[0].value, c.args[1].value, c.step.Question
	if c.decide(1, Question{}) {
		c.step.lose(UnknownIndex, "The key that lookup() gets is unknown, so nothing is known of the element that it picks.")
	}
	c.decide(0, Question{Aspect: Shape})
	c.ask(0, q.under(key))
	if _, found := eval.Element(container, key); !found && len(c.args) > 2 {
		c.ask(2, q)
	}
}

func (c *call) element() {
	list, key := c.args[0].value, anyKey
	if c.decide(1, Question{}) {
		c.step.lose(UnknownIndex, "The index that element() gets is unknown, so nothing is known of the element that it picks.")
	}
	if n, ok := indexOf(c.args[1].value); ok && len(entries(list)) > 0 {
		size := list.LengthInt()
		key = position((n%size + size) % size)
	}
	c.ask(0, c.step.Question.under(key))
}

func (c *call) one() {
	c.need(0, Length)
	c.ask(0, c.step.Question.under(anyKey))
}

func (c *call) merge() {
	for n := range c.args {
		c.need(n, Shape)
	}
	if q := c.step.Question; len(q.Path) > 0 && isAnyDepth(q.Path[0]) {
		c.step.Question.Path = q.Path[1:]
		defer func() { c.step.Question = q }()
	}
	c.elements(func(key cty.Value, rest Question) {
		taken := map[string]bool{}
		for n, arg := range slices.Backward(c.args) {
			value := arg.value
			if !value.IsKnown() && value.Type().IsObjectType() {
				value = withUnknownAttributes(value.Type())
			} else if !value.IsKnown() {
				c.ask(n, rest.under(key))
			}
			for _, e := range selected(value, key) {
				if name, _ := textOf(e.key); !taken[name] {
					c.ask(n, rest.under(e.key))
					if arg.value.IsKnown() { // an unknown may be null
						taken[name] = true
					}
				}
			}
			if key.IsKnown() && len(taken) > 0 {
				return
			}
		}
	})
}

func withUnknownAttributes(ty cty.Type) cty.Value {
	attributes := map[string]cty.Value{}
	for name, attribute := range ty.AttributeTypes() {
		attributes[name] = cty.UnknownVal(attribute)
	}
	return cty.ObjectVal(attributes)
}

func (c *call) concat() {
	for n := range c.args {
		c.need(n, Shape)
	}
	c.elements(func(key cty.Value, rest Question) {
		offset, placed := indexOf(key)
		for n, arg := range c.args {
			placed = placed && arg.value.IsKnown() && !arg.value.IsNull()
			switch {
			case !placed:
				c.ask(n, rest.under(anyKey))
			case offset < arg.value.LengthInt():
				c.ask(n, rest.under(position(offset)))
				return
			default:
				offset -= arg.value.LengthInt()
			}
		}
	})
}

// leaf is one element of flatten's result, or an unknown that may hold any number of them.
type leaf struct {
	keys  []cty.Value
	value cty.Value
}

func flattened(v cty.Value, keys []cty.Value, into []leaf) []leaf {
	v = bare(v)
	if !family.IsSequence(v.Type()) || !v.IsKnown() || v.IsNull() || Length.open(v) {
		return append(into, leaf{keys, v})
	}
	for _, e := range entries(v) {
		into = flattened(e.value, append(slices.Clip(keys), e.key), into)
	}
	return into
}

func (c *call) flatten() {
	at := place{c.step.Scope, c.expr}
	leaves, ok := c.w.leaves[at]
	if !ok {
		leaves = flattened(c.args[0].value, nil, nil)
		c.w.leaves[at] = leaves
	}
	atAnyDepth := func(q Question) Question {
		return Question{append([]cty.Value{anyDepth}, q.on(cty.True).Path...), q.Aspect}
	}
	settled := bare(c.step.Value).IsKnown()
	for _, l := range leaves {
		if settled {
			break
		}
		if mayBeSequence(l.value) && c.ask(0, atAnyDepth(Question{Aspect: Type}).under(l.keys...)) && len(l.keys) > 0 && l.value.Type() == cty.DynamicPseudoType {
			c.step.lose(UntypedElement, "flatten() meets an unknown of no known type, which might be a list, so the length of its result is unknown.")
		}
	}
	c.elements(func(key cty.Value, rest Question) {
		reached := leaves
		if n, ok := indexOf(key); ok && settled && n >= 0 && n < len(leaves) {
			reached = leaves[n : n+1]
		}
		for _, l := range reached {
			c.ask(0, atAnyDepth(rest).under(l.keys...))
		}
	})
}

// coalesce asks the arguments in turn, up to the first that is sure to be taken.
func (c *call) coalesce() {
	for n, arg := range c.args {
		v := arg.value
		switch {
		case !v.IsKnown():
			test := Question{Aspect: Shape}
			c.decide(n, test)
			c.ask(n, c.step.Question)
			if !v.Type().IsPrimitiveType() && c.step.Question.structural() {
				c.step.lose(UnequalChoice, "%s() cannot tell whether an unknown argument is empty, so it cannot pick one.", c.name)
			}
			if knownPrefix(v) != "" {
				return
			}
		case v.IsNull(), v.RawEquals(cty.StringVal("")), c.name == "coalescelist" && v.CanIterateElements() && v.LengthInt() == 0:
		default:
			c.ask(n, c.step.Question)
			return
		}
	}
}

// moved is the rule for a function that only moves the elements of its first argument.
func (c *call) moved(source func(n int) int) {
	c.need(0, Shape)
	for n := 1; n < len(c.args); n++ {
		c.need(n, Whole)
	}
	c.elements(func(key cty.Value, rest Question) {
		if n, ok := indexOf(key); ok && bare(c.step.Value).IsKnown() {
			key = position(source(n))
		} else {
			key = anyKey
		}
		c.ask(0, rest.under(key))
	})
}

func (c *call) slice() {
	start, _ := indexOf(c.args[1].value)
	c.moved(func(n int) int { return start + n })
}

func (c *call) reverse() {
	c.moved(func(n int) int { return c.args[0].value.LengthInt() - 1 - n })
}

// sort keeps the length of what it cannot sort, where the release has refinements.
func (c *call) sort() {
	if q := c.step.Question; c.w.Profile.Refinements && len(q.Path) == 0 && q.structural() {
		if c.need(0, Length) && c.args[0].value.IsKnown() {
			c.step.lose(SetOrder, "sort() takes a list, and a set has no length while it holds an unknown.")
		}
	}
}

func (c *call) chunklist() {
	c.need(0, Shape)
	c.need(1, Whole)
	size, sized := indexOf(c.args[1].value)
	c.elements(func(chunkKey cty.Value, inChunk Question) {
		key, rest, deeper := inChunk.inner()
		chunk, known := indexOf(chunkKey)
		value, found := eval.Element(c.step.Value, chunkKey)
		switch {
		case !deeper:
		case !sized || !known || !found:
			c.ask(0, rest.under(anyKey))
		default:
			for _, e := range selected(value, key) {
				n, _ := indexOf(e.key)
				c.ask(0, rest.under(position(chunk*size+n)))
			}
		}
	})
}

func (c *call) zipmap() {
	if c.need(0, Whole) && c.args[0].value.IsKnown() {
		c.step.lose(UnknownKey, "One of the keys that zipmap() gets is unknown, and that hides all the keys of the result.")
	}
	c.need(1, Shape)
	c.elements(func(key cty.Value, rest Question) {
		wanted, specific := textOf(key)
		if !c.args[0].value.IsKnown() {
			c.ask(1, rest.under(anyKey))
		}
		for _, e := range entries(c.args[0].value) {
			if name, known := textOf(e.value); !specific || !known || name == wanted {
				c.ask(1, rest.under(e.key))
			}
		}
	})
}

func (c *call) setproduct() {
	result := bare(c.step.Value)
	q := c.step.Question
	if len(q.Path) == 0 && result.Type().IsSetType() && q.Aspect != Shape {
		return // the elements are the keys
	}
	for n := range c.args {
		if c.need(n, Length) && c.args[n].value.IsKnown() {
			c.step.lose(SetOrder, "setproduct() needs the length of each argument, and a set has none while it holds an unknown.")
		}
	}
	c.elements(func(rowKey cty.Value, inRow Question) {
		column, rest, deeper := inRow.inner()
		row, found := eval.Element(result, rowKey)
		number, _ := indexOf(rowKey)
		wanted, specific := indexOf(column)
		for n, arg := range slices.Backward(c.args) {
			all := entries(arg.value)
			cell, known := cty.NilVal, found && len(all) > 0
			if known {
				cell, known = eval.Element(row, position(n))
			}
			switch {
			case !deeper || (specific && n != wanted):
			case !known:
				c.ask(n, rest.under(anyKey))
			case result.Type().IsListType():
				c.ask(n, rest.under(all[number%len(all)].key))
			default:
				for _, e := range matching(arg.value, cell) {
					c.ask(n, rest.under(e.key))
				}
			}
			number /= max(1, len(all))
		}
	})
}

func (c *call) formatlist() {
	c.need(0, Whole)
	for n := 1; n < len(c.args); n++ {
		if mayBeSequence(c.args[n].value) {
			c.need(n, Length)
		}
	}
	c.elements(func(key cty.Value, _ Question) {
		for n := 1; n < len(c.args); n++ {
			if family.IsSequence(c.args[n].value.Type()) {
				c.ask(n, Question{}.under(key))
			} else {
				c.need(n, Whole)
			}
		}
	})
}

// search asks only the elements that might still equal the value that is looked for.
func (c *call) search() {
	list := c.args[0].value
	wanted, _ := c.args[1].value.UnmarkDeep()
	c.decide(1, Question{})
	c.decide(0, Question{Aspect: Shape})
	if !list.IsKnown() {
		c.need(0, Whole)
	}
	for _, e := range entries(list) {
		element, _ := e.value.UnmarkDeep()
		equal := element.Equals(wanted)
		if equal.IsKnown() && equal.True() {
			break
		}
		if !equal.IsKnown() || (c.w.GuessesTypes() && !element.Type().Equals(wanted.Type())) {
			c.decide(0, Question{}.under(e.key))
		}
	}
	switch {
	case !list.IsKnown():
	case !wanted.IsKnown():
		c.step.lose(Membership, "%s() gives no answer while the value that it looks for is unknown.", c.name)
	default:
		c.step.lose(Membership, "%s() cannot rule out that an unknown equals what it is compared with.", c.name)
	}
}

// quantifier asks the elements up to the first that decides.
func (c *call) quantifier() {
	if !c.args[0].value.IsKnown() {
		c.need(0, Whole)
	}
	for _, e := range entries(c.args[0].value) {
		if holds, known := Truth(e.value); known && holds == (c.name == "anytrue") {
			c.step.lose(NoShortCircuit, "%s() stops at the first unknown element, and never sees the %t after it that decides the result.", c.name, holds)
			return
		}
		c.decide(0, Question{}.under(e.key))
	}
}
