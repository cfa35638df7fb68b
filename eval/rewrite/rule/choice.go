package rule

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"planx/eval/explain"
	"planx/eval/ref"
	"planx/planread/config"
	"planx/planread/family"
)

// listArms works because an unknown choice between two lists of one length keeps that length.
func listArms(s *site) []*Proposal {
	choice, ok := s.step.Expr.(*hclsyntax.ConditionalExpr)
	if !ok || !s.lost(explain.EqualChoice, explain.UnequalChoice) || !s.Profile.Refinements {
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
	s.argueMarks(choice, p)
	if !uniform {
		p.assuming(0, "the elements of each arm are of one type")
	}
	if !s.typeIsHidden(choice) {
		p.assuming(0, "nothing depends on the result being a tuple rather than a list")
	}
	return only(p)
}

// argueMarks weakens a rewrite of a choice with something sensitive in it. A conditional takes the marks that lie on
// its three parts, but not those within them, so the marks may end up elsewhere.
func (s *site) argueMarks(choice *hclsyntax.ConditionalExpr, p *Proposal) *Proposal {
	for _, step := range s.steps {
		for _, part := range []expression{choice.Condition, choice.TrueResult, choice.FalseResult} {
			if s.Eval(step.Scope, part).Value.ContainsMarked() {
				return p.assuming(0, "it does no harm if other parts of the result are sensitive than before")
			}
		}
	}
	return p
}

// hasOneElementType reports whether tolist converts no element of a tuple, whatever the inputs are.
func hasOneElementType(m *config.Module, e expression) bool {
	tuple, ok := definition(m, e).(*hclsyntax.TupleConsExpr)
	return ok && (len(tuple.Exprs) < 2 || !slices.ContainsFunc(tuple.Exprs, func(element expression) bool {
		ty := staticType(m, element)
		return ty == cty.NilType || !ty.Equals(staticType(m, tuple.Exprs[0]))
	}))
}

// staticType is the type that an expression has whatever the inputs are, or cty.NilType if that is not evident.
func staticType(m *config.Module, e expression) cty.Type {
	e = definition(m, e)
	if v, ok := constant(e); ok {
		return v.Type()
	}
	switch e := e.(type) {
	case *hclsyntax.TemplateExpr:
		return cty.String
	case *hclsyntax.BinaryOpExpr:
		return e.Op.Type
	case *hclsyntax.UnaryOpExpr:
		return e.Op.Type
	case *hclsyntax.ScopeTraversalExpr:
		if r, problem := ref.Parse(e.Traversal); problem == nil && r.Kind == ref.Variable && len(r.Rest) == 0 && m.Variables[r.Name] != nil {
			if ty := m.Variables[r.Name].Type; !ty.HasDynamicTypes() {
				return ty.WithoutOptionalAttributesDeep()
			}
		}
	}
	return cty.NilType
}

// pushConditional chooses each element by itself, so that the container around them is known.
func pushConditional(s *site) []*Proposal {
	choice, ok := s.step.Expr.(*hclsyntax.ConditionalExpr)
	if !ok || !s.lost(explain.EqualChoice) || impure(choice.Condition) {
		return nil
	}
	const title = "choose element by element"
	first, second := s.value(choice.TrueResult), s.value(choice.FalseResult)
	if text, ok := s.pushedIntoLiterals(choice.Condition, unparenthesised(choice.TrueResult), unparenthesised(choice.FalseResult)); ok {
		return only(s.argueMarks(choice, exact(title, replace(choice.Range(), text))))
	}
	if first.Type().IsSetType() || second.Type().IsSetType() || impure(choice) {
		return nil
	}
	a, b, condition := s.operand(choice.TrueResult), s.operand(choice.FalseResult), s.clause(choice.Condition)
	key := freeVariable("key", s.text(choice))
	pick := fmt.Sprintf("%s ? %s[%s] : %s[%s]", condition, a, key, b, key)
	text := fmt.Sprintf("{ for %s in keys(%s) : %s => %s }", key, a, key, pick)
	if !family.IsMapping(first.Type()) {
		text = fmt.Sprintf("[for %s in range(length(%s)) : %s]", key, a, pick)
	}
	// Where an arm is a list or a map, so is the result.
	if first.Type().IsListType() || second.Type().IsListType() {
		text = "tolist(" + text + ")"
	} else if first.Type().IsMapType() || second.Type().IsMapType() {
		text = "tomap(" + text + ")"
	}
	p := s.argueMarks(choice, exact(title, replace(choice.Range(), text)))
	if _, fixed := s.pushedIntoLiterals(choice.Condition, definition(s.module(), choice.TrueResult), definition(s.module(), choice.FalseResult)); !fixed {
		p.assuming(0, "both arms always have the same keys or length")
	}
	return only(p)
}

// pushedIntoLiterals is false unless the arms are written out with the same length or keys.
func (s *site) pushedIntoLiterals(condition, first, second expression) (string, bool) {
	pick := func(a, b expression) string {
		if text, ok := s.pushedIntoLiterals(condition, a, b); ok {
			return text
		}
		if s.text(a) == s.text(b) {
			return s.text(a)
		}
		return fmt.Sprintf("%s ? %s : %s", s.clause(condition), s.clause(a), s.clause(b))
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

// object writes items as an object that will stand near an expression: on one line if they are short.
func (s *site) object(near expression, items []string) string {
	if line := strings.Join(items, ", "); len(line) <= 60 && !strings.Contains(line, "\n") {
		return "{ " + line + " }"
	}
	_, indent := lineOf(s.Config.Source(near.Range().Filename), near.Range().Start.Byte)
	indent = "\n" + indent
	return "{" + indent + "  " + strings.Join(items, indent+"  ") + indent + "}"
}

// literalItems gives nil unless the expression is an object whose keys are all written out, each once.
func literalItems(e expression) (names []string, values map[string]expression) {
	object, ok := e.(*hclsyntax.ObjectConsExpr)
	if !ok {
		return nil, nil
	}
	values = map[string]expression{}
	for _, item := range object.Items {
		key, ok := constantText(item.KeyExpr)
		if !ok || values[key] != nil {
			return nil, nil
		}
		names, values[key] = append(names, key), item.ValueExpr
	}
	return names, values
}

// knownSideFirst works because a conditional, and alltrue, stop at what decides them.
func knownSideFirst(s *site) []*Proposal {
	if !s.lost(explain.NoShortCircuit) {
		return nil
	}
	const title = "let the known side decide first"
	if e, ok := s.step.Expr.(*hclsyntax.BinaryOpExpr); ok {
		known, unknown := e.LHS, e.RHS
		if !s.value(known).IsKnown() {
			known, unknown = unknown, known
		}
		form := "%s ? %s : false"
		if e.Op == hclsyntax.OpLogicalOr {
			form = "%s ? true : %s"
		}
		other := s.clause(unknown)
		if !staticType(s.module(), unknown).Equals(cty.Bool) {
			other = "tobool(" + s.text(unknown) + ")" // the operator converted it
		}
		p := exact(title, s.replaceWithOperation(e, fmt.Sprintf(form, s.clause(known), other)))
		if s.errorsAreCaught(e) {
			p.assuming(Nulls, "%s neither fails nor is null", s.name(unknown, "the other side"))
		}
		return only(p)
	}
	call := s.step.Call("alltrue")
	if call == nil || call.ExpandFinal {
		return nil
	}
	list, ok := definition(s.module(), call.Args[0]).(*hclsyntax.TupleConsExpr)
	if !ok || impure(list) {
		// anytrue looks at all its elements before it gives up.
		flag := freeVariable("flag", s.text(call))
		text := fmt.Sprintf("!anytrue([for %s in %s : !%s])", flag, s.text(call.Args[0]), flag)
		return only(exact(title, s.replaceWithOperation(call, text)).assuming(Nulls, "no element is null"))
	}
	var known, unknown []string
	for _, element := range list.Exprs {
		if s.everywhere(element, cty.Value.IsKnown) {
			known = append(known, s.text(element))
		} else {
			unknown = append(unknown, s.text(element))
		}
	}
	return only(exact(title, replace(call.Args[0].Range(), "["+strings.Join(append(known, unknown...), ", ")+"]")))
}
