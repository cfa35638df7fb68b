package rule

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"planx/eval/profile"
	"planx/eval/ref"
	"planx/explain/trace"
	"planx/rewrite/edit"
)

// hangsOnAChoice reports whether an unknown picks what is tested, so that the answer really waits for apply.
func hangsOnAChoice(test *trace.Step) bool {
	return test.Find(func(step *trace.Step) bool {
		if choice, ok := step.Expr.(*hclsyntax.ConditionalExpr); ok {
			return slices.ContainsFunc(step.Causes, func(cause *trace.Step) bool { return cause.Expr == choice.Condition })
		}
		return step != test && step.Loss != nil && (step.Loss.Kind == trace.UnknownFilter || step.Loss.Kind == trace.UnknownIndex)
	}) != nil
}

// knownSwitch lets whoever supplies an unknown say that it is given. Where nobody else supplies it, the test just goes.
func knownSwitch(s *site) []*Proposal {
	test, ok := s.presenceTest()
	if !ok || slices.ContainsFunc(s.steps, hangsOnAChoice) {
		return nil
	}
	if s.testsElement(test) && s.readsOwnLookup() {
		return nil
	}
	return []*Proposal{s.switched(test, false), s.switched(test, true), s.filterKnownOnly(test), s.answeredByEntry(test), s.answeredByList(test)}
}

// givenFlags relays a flag that says that an unknown is given.
func (s *site) givenFlags() *relay {
	return &relay{site: s, suffix: "_is_set", source: s.isGiven, isFlag: true,
		declaration: "description = \"Set this where %s is given, but not known until apply.\"\ntype = bool\ndefault = false",
		onlyIf: func(condition, carried string) string {
			switch {
			case carried == "true" || carried == condition:
				return condition
			case !onEveryEngine(s.Profile, s.module(), func(p *profile.Profile) bool { return p.ShortCircuit }) && strings.Contains(carried, "["): // the index may fail where the condition does
				return fmt.Sprintf("(%s ? %s : false)", condition, carried)
			}
			return conjunct(condition) + " && " + conjunct(carried)
		}}
}

func (s *site) switched(test presenceTest, byKey bool) *Proposal {
	r := s.givenFlags()
	r.byKey = byKey
	inLoop := s.testsElement(test)
	if inLoop {
		// One flag cannot speak for all the elements, so only the conditions within the pass count.
		r.source = func(step *trace.Step) (string, bool) {
			reference, ok := step.Expr.(*hclsyntax.ScopeTraversalExpr)
			return "true", ok && mentions(reference, s.step.Scope.Iteration.Names()...)
		}
	}
	flag, ok := r.toAll(s.steps)
	if !ok && !inLoop {
		return nil
	}
	if ok && flag != "true" {
		return s.answered(test, flag, r)
	}
	if inLoop && s.failsInAPass(test) {
		return nil
	}
	subject, never := s.wording(test)
	p := exact("drop the test of "+subject, s.decided(test.whenGiven))
	// Another caller may well give an element that the test is there for.
	p.Fragile = inLoop && s.step.Find(func(step *trace.Step) bool { return step.Variable != "" }) != nil
	return p.assuming(s.absences()|Empties, "%s is never %s", subject, never)
}

// testsElement reports whether a test is about the element of the loop around it.
func (s *site) testsElement(test presenceTest) bool {
	return s.step.Scope.Iteration != nil && mentions(test.operand, s.step.Scope.Iteration.Names()...)
}

// wording names what a test is about, and what that is assumed not to be.
func (s *site) wording(test presenceTest) (subject, never string) {
	subject = s.name(test.operand, "the tested value")
	if call := callOf(test.operand, "coalesce"); call != nil && len(call.Args) == 2 {
		return s.name(call.Args[0], subject), "null, empty or " + test.never
	}
	return subject, test.never
}

// answered lets a known flag, which a relay has brought, answer a test where it holds.
func (s *site) answered(test presenceTest, flag string, r *relay) *Proposal {
	form, closing := "!%s && ", ""
	switch {
	case !s.Profile.ShortCircuit:
		form = "%s ? " + fmt.Sprint(test.whenGiven) + " : "
	case test.whenGiven:
		form = "%s || "
	}
	if e, ok := s.step.Expr.(*hclsyntax.BinaryOpExpr); ok && (e.Op == hclsyntax.OpLogicalAnd || e.Op == hclsyntax.OpLogicalOr) {
		form, closing = form+"(", ")"
	}
	subject, never := s.wording(test)
	known := brief(flag, "the known condition")
	p := exact("answer the test of "+subject+" with "+known, s.wrapInOperation(s.step.Expr, fmt.Sprintf(form, parenthesised(flag)), closing)...)
	if p.Edits = append(p.Edits, r.edits...); r.threaded {
		p.Title = "add a switch that says " + subject + " is given"
	}
	return p.assuming(s.absences()|Empties, "%s is never %s where %s holds", subject, never, known)
}

// isGiven is the flag for a step at which an unknown is born, or is read from a resource or a downloaded module.
func (s *site) isGiven(step *trace.Step) (string, bool) {
	if reference, ok := step.Expr.(*hclsyntax.ScopeTraversalExpr); ok {
		if r, problem := ref.Parse(reference.Traversal); problem == nil && r.Kind == ref.Resource && step.Scope.Module.Config.Resources[r.Resource] != nil {
			return "true", true
		}
	}
	return "true", step.Kind == trace.Born || (step.Scope.Module.Config.Downloaded && !s.module().Downloaded)
}

// decided replaces the site's test by its answer, and with it the operators and the conditional that this settles.
func (s *site) decided(answer bool) edit.Edit {
	around := s.placementOf(s.module(), s.step.Expr).around
	e := s.step.Expr
	for _, parent := range slices.Backward(around[:len(around)-1]) {
		switch parent := parent.(type) {
		case *hclsyntax.ParenthesesExpr:
		case *hclsyntax.UnaryOpExpr:
			answer = !answer
		case *hclsyntax.BinaryOpExpr:
			other := otherOf(e, parent.LHS, parent.RHS)
			neutral := (parent.Op == hclsyntax.OpLogicalAnd && answer) || (parent.Op == hclsyntax.OpLogicalOr && !answer)
			if neutral && staticType(s.module(), other).Equals(cty.Bool) {
				return replace(parent.Range(), s.text(other))
			}
			return replace(e.Range(), fmt.Sprint(answer))
		case *hclsyntax.ConditionalExpr:
			first, second := staticType(s.module(), parent.TrueResult), staticType(s.module(), parent.FalseResult)
			if parent.Condition == e && first != cty.NilType && first.Equals(second) {
				if answer {
					return replace(parent.Range(), s.text(parent.TrueResult))
				}
				return replace(parent.Range(), s.text(parent.FalseResult))
			}
			return replace(e.Range(), fmt.Sprint(answer))
		case *hclsyntax.ForExpr:
			if parent.CondExpr == e && answer && !parent.Group {
				filter := e.Range()
				filter.Start = parent.ValExpr.Range().End
				return replace(filter, "")
			}
			return replace(e.Range(), fmt.Sprint(answer))
		default:
			return replace(e.Range(), fmt.Sprint(answer))
		}
		e = parent
	}
	return replace(e.Range(), fmt.Sprint(answer))
}

// conjunct makes a text fit to stand beside &&.
func conjunct(text string) string {
	if e, ok := parsed(text).(*hclsyntax.BinaryOpExpr); ok && e.Op == hclsyntax.OpLogicalOr {
		return "(" + text + ")"
	}
	return text
}
