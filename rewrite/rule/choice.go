package rule

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"planx/explain/trace"
	"planx/internal/ctyval"
	"planx/rewrite/edit"
)

// listArms works because an unknown choice between two lists of one length keeps that length.
func listArms(s *site) []*Proposal {
	choice, ok := s.step.Expr.(*hclsyntax.ConditionalExpr)
	if !ok || !s.lost(trace.EqualChoice, trace.UnequalChoice) || !s.Profile.Refinements {
		return nil
	}
	p, uniform := exact("make both arms lists"), true
	for _, arm := range []expression{choice.TrueResult, choice.FalseResult} {
		switch v := s.value(arm); {
		case !isOrdered(v):
			return nil
		case v.Type().IsTupleType():
			p.Edits, uniform = append(p.Edits, wrap(arm, "tolist(", ")")...), uniform && hasOneElementType(s.module(), arm)
		}
	}
	s.argueMarks(p, choice.TrueResult, choice.FalseResult)
	if !uniform {
		p.assuming(0, "the elements of each arm are of one type")
	}
	if !s.typeIsHidden(choice) {
		p.assuming(0, "nothing depends on the result being a tuple rather than a list")
	}
	return only(p)
}

// pushConditional chooses each element by itself, so that the container around them is known.
func pushConditional(s *site) []*Proposal {
	choice, ok := s.step.Expr.(*hclsyntax.ConditionalExpr)
	if !ok || !s.lost(trace.EqualChoice, trace.UnequalChoice) || impure(choice.Condition) {
		return nil
	}
	pushed := func(text string) *Proposal {
		return s.argueMarks(exact("choose element by element", replace(choice.Range(), text)), choice.TrueResult, choice.FalseResult)
	}
	if text, ok := s.pushedInto(choice.Condition, unparenthesised(choice.TrueResult), unparenthesised(choice.FalseResult)); ok {
		return only(pushed(text))
	}
	first, second := s.value(choice.TrueResult).Type(), s.value(choice.FalseResult).Type()
	if !s.lost(trace.EqualChoice) || first.IsSetType() || second.IsSetType() || impure(choice) {
		return nil
	}
	// Where an arm is a list or a map, so is the result.
	if second.IsCollectionType() {
		first = second
	}
	a, b, key := s.operand(choice.TrueResult), s.operand(choice.FalseResult), freeVariable("key", s.text(choice))
	byKey := pushed(elementwise(key, a, first, fmt.Sprintf("%s ? %s[%s] : %s[%s]", s.clause(choice.Condition), a, key, b, key)))
	// Only the locals' own text shows what is the same deeper down.
	copied, fixed := s.pushedInto(choice.Condition, definition(s.module(), choice.TrueResult), definition(s.module(), choice.FalseResult))
	if !fixed {
		return only(byKey.assuming(0, "both arms always have the same keys or length"))
	}
	return []*Proposal{byKey, pushed(copied)}
}

// elementwise writes a container with the keys of a model, which has the type, and an element for each key.
func elementwise(key, model string, ty cty.Type, element string) string {
	if ctyval.IsMapping(ty) {
		return converted(fmt.Sprintf("{ for %s in keys(%s) : %s => %s }", key, model, key, element), ty)
	}
	return converted(fmt.Sprintf("[for %s in range(length(%s)) : %s]", key, model, element), ty)
}

// pushIndex is pushConditional for an unknown index among containers of one shape.
func pushIndex(s *site) []*Proposal {
	var table expression
	if e, ok := s.step.Expr.(*hclsyntax.IndexExpr); ok {
		table = e.Collection
	} else if call := s.step.Call("element", "lookup"); call != nil && !call.ExpandFinal && len(call.Args) == 2 {
		table = call.Args[0]
	}
	if table == nil || !s.lost(trace.UnknownIndex) || impure(s.step.Expr) || !s.everywhere(table, holdsOneShape) {
		return nil
	}
	model, v := s.operand(table)+"[0]", s.value(table)
	if ctyval.IsMapping(v.Type()) {
		model = "values(" + s.text(table) + ")[0]"
	}
	key, row := freeVariable("key", s.text(s.step.Expr)), freeVariable("row", s.text(s.step.Expr))
	pushed := func(title, element string) *Proposal {
		p := exact(title, replace(s.step.Range, elementwise(key, model, v.AsValueSlice()[0].Type(), element)))
		return p.assuming(0, "all elements of %s always have the same keys or length", s.name(table, "the collection"))
	}
	picked := s.text(s.step.Expr) + "[" + key + "]"
	agreed := fmt.Sprintf("alltrue([for %s in %s : %[1]s[%[3]s] == %[4]s[%[3]s]]) ? %[4]s[%[3]s] : %[5]s", row, s.text(table), key, model, picked)
	return []*Proposal{pushed("pick element by element", picked), pushed("pick only the elements that differ", agreed)}
}

// holdsOneShape reports whether a value's elements are all sequences of one length, or all mappings with the same keys.
func holdsOneShape(v cty.Value) bool {
	if !isContainer(v) || v.LengthInt() == 0 {
		return false
	}
	elements := v.AsValueSlice()
	first, _ := keysOf(elements[0])
	return !slices.ContainsFunc(elements, func(element cty.Value) bool {
		keys, ok := keysOf(element)
		return !ok || element.Type().IsSetType() || !slices.EqualFunc(keys, first, cty.Value.RawEquals)
	})
}

// pushedInto is false unless the arms are written with the same length or keys.
func (s *site) pushedInto(condition, first, second expression) (string, bool) {
	pick := func(a, b expression) string {
		if text, ok := s.pushedInto(condition, a, b); ok {
			return text
		}
		if s.text(a) == s.text(b) {
			return s.text(a)
		}
		return fmt.Sprintf("%s ? %s : %s", s.clause(condition), s.clause(a), s.clause(b))
	}
	if a, b := s.twinLoops(first, second); a != nil && !mentions(condition, a.KeyVar, a.ValVar) {
		return s.spliced(a.Range(), []edit.Edit{replace(a.ValExpr.Range(), pick(a.ValExpr, b.ValExpr))}), true
	}
	if a, b := callOf(first, "toset"), callOf(second, "toset"); a != nil && b != nil && len(a.Args) == 1 && len(b.Args) == 1 {
		text, ok := s.pushedInto(condition, a.Args[0], b.Args[0])
		return "toset(" + text + ")", ok
	}
	var parts []string
	if a, ok := first.(*hclsyntax.TupleConsExpr); ok {
		b, ok := second.(*hclsyntax.TupleConsExpr)
		if !ok || len(a.Exprs) != len(b.Exprs) {
			return "", false
		}
		for n := range a.Exprs {
			parts = append(parts, pick(a.Exprs[n], b.Exprs[n]))
		}
		return "[" + strings.Join(parts, ", ") + "]", true
	}
	names, a := literalItems(first)
	_, b := literalItems(second)
	if a == nil || b == nil || len(a) != len(b) {
		return "", false
	}
	for _, name := range names {
		if b[name] == nil {
			return "", false
		}
		parts = append(parts, attributeKey(name)+" = "+pick(a[name], b[name]))
	}
	return s.object(first, parts), true
}

// twinLoops gives two for expressions that differ in nothing but their values, or else nil.
func (s *site) twinLoops(first, second expression) (a, b *hclsyntax.ForExpr) {
	a, _ = first.(*hclsyntax.ForExpr)
	b, _ = second.(*hclsyntax.ForExpr)
	frame := func(loop *hclsyntax.ForExpr) string {
		return s.spliced(loop.Range(), []edit.Edit{replace(loop.ValExpr.Range(), "")})
	}
	if a == nil || b == nil || a.Group || frame(a) != frame(b) || impure(a) {
		return nil, nil
	}
	return a, b
}

// sameEitherWay compares the arms of a conditional first, since the engine waits for the condition even where they are equal.
func sameEitherWay(s *site) []*Proposal {
	choice, ok := s.step.Expr.(*hclsyntax.ConditionalExpr)
	if !ok || impure(choice) || !slices.ContainsFunc(s.steps, func(step *trace.Step) bool {
		at := s.at(step)
		first := at.value(choice.TrueResult)
		return !at.value(choice.Condition).IsKnown() && first.IsWhollyKnown() && first.RawEquals(at.value(choice.FalseResult))
	}) {
		return nil
	}
	opening := fmt.Sprintf("%s == %s ? %[1]s : (", s.operand(choice.TrueResult), s.operand(choice.FalseResult))
	p := s.argueMarks(exact("take what both arms agree on", wrap(choice, opening, ")")...), trace.Operands(choice)...)
	return only(p.assuming(Nulls, "both arms are always known while planning, and neither they nor the condition fail"))
}
