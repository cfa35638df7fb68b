package rule

import (
	"fmt"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"planx/eval/explain"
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
