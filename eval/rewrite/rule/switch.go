package rule

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"planx/eval/explain"
	"planx/eval/ref"
	"planx/eval/rewrite/edit"
	"planx/planread/addr"
	"planx/planread/family"
)

// hangsOnAChoice reports whether an unknown picks what is tested, so that the answer really waits for apply.
func hangsOnAChoice(test *explain.Step) bool {
	return test.Find(func(step *explain.Step) bool {
		if choice, ok := step.Expr.(*hclsyntax.ConditionalExpr); ok {
			return slices.ContainsFunc(step.Causes, func(cause *explain.Step) bool { return cause.Expr == choice.Condition })
		}
		return step != test && step.Loss != nil && (step.Loss.Kind == explain.UnknownFilter || step.Loss.Kind == explain.UnknownIndex)
	}) != nil
}

// knownSwitch lets whoever supplies an unknown say that it is given. Where nobody else supplies it, the test just goes.
func knownSwitch(s *site) []*Proposal {
	if call := s.step.Call("signum"); call != nil && len(call.Args) == 1 && callOf(call.Args[0], "length") != nil {
		// This frees nothing, but leaves a test.
		return only(exact("write signum() as a test", s.replaceWithOperation(call, s.text(call.Args[0])+" > 0 ? 1 : 0")))
	}
	test, ok := s.presenceTest()
	if !ok || slices.ContainsFunc(s.steps, hangsOnAChoice) {
		return nil
	}
	return []*Proposal{s.switched(test, false), s.switched(test, true), s.filterKnownOnly(test), s.answeredByKey(test)}
}

// filterKnownOnly keeps a filter for the known parts of a list, and takes the other parts as they are.
func (s *site) filterKnownOnly(test presenceTest) *Proposal {
	it := s.step.Scope.Iteration
	if it == nil || it.For == nil || it.For.KeyVar != "" || it.For.KeyExpr != nil || unparenthesised(it.For.CondExpr) != s.step.Expr || !test.whenGiven {
		return nil
	}
	loop := it.For
	var texts []string
	for _, part := range s.around().partsOf(loop.CollExpr) {
		switch body := fmt.Sprintf("[for %s in %s : %s", loop.ValVar, part.text, s.text(loop.ValExpr)); {
		case part.known:
			texts = append(texts, body+" if "+s.text(loop.CondExpr)+"]")
		case s.text(loop.ValExpr) == loop.ValVar && strings.HasPrefix(part.text, "["):
			texts = append(texts, part.text)
		default:
			texts = append(texts, body+"]")
		}
	}
	if len(texts) < 2 {
		return nil
	}
	p := exact("filter only the elements that are known", replace(loop.Range(), "concat("+strings.Join(texts, ", ")+")"))
	return p.assuming(Nulls|Empties, "the other elements are never %s", test.never)
}

func (s *site) switched(test presenceTest, byKey bool) *Proposal {
	r := &relay{site: s, suffix: "_is_set", source: s.isGiven, byKey: byKey,
		declaration: "description = \"Set this where %s is given, but not known until apply.\"\ntype = bool\ndefault = false",
		onlyIf: func(condition, carried string) string {
			if carried == "true" {
				return condition
			}
			if strings.Contains(condition, "||") {
				condition = "(" + condition + ")"
			}
			return condition + " && " + carried
		}}
	flag, subject := "true", s.name(test.operand, "the tested value")
	if call := callOf(test.operand, "coalesce"); call != nil && len(call.Args) == 2 {
		subject = s.name(call.Args[0], subject)
		test.never = "null, empty or " + test.never
	}
	if it := s.step.Scope.Iteration; it == nil || !mentions(test.operand, it.Names()...) {
		var ok bool
		if flag, ok = r.toAll(s.steps); !ok {
			return nil
		}
	}
	if flag == "true" {
		p := exact("drop the test of "+subject, s.decided(test.whenGiven))
		return p.assuming(Nulls|Empties, "%s is never %s", subject, test.never)
	}
	p := s.answered(test, subject, flag)
	if p.Edits = append(p.Edits, r.edits...); r.threaded {
		p.Title = "add a switch that says " + subject + " is given"
	}
	return p
}

// answered lets a known flag answer a test, where it holds.
func (s *site) answered(test presenceTest, subject, flag string) *Proposal {
	form := "!%s && %s"
	switch {
	case !s.Profile.ShortCircuit:
		form = "%s ? " + fmt.Sprint(test.whenGiven) + " : %s"
	case test.whenGiven:
		form = "%s || %s"
	}
	known := brief(flag, "the known condition")
	p := exact("answer the test of "+subject+" with "+known, s.replaceWithOperation(s.step.Expr, fmt.Sprintf(form, parenthesised(flag), s.text(s.step.Expr))))
	return p.assuming(Nulls|Empties, "%s is never %s where %s holds", subject, test.never, known)
}

// answeredByKey names the entries of a map for which a test in a for expression waits, and leaves the test to the others.
func (s *site) answeredByKey(test presenceTest) *Proposal {
	it := s.step.Scope.Iteration
	if it == nil || it.For == nil || it.For.KeyVar == "" || !mentions(test.operand, it.For.ValVar) ||
		!s.around().everywhere(it.For.CollExpr, func(v cty.Value) bool { return family.IsMapping(v.Type()) }) {
		return nil
	}
	var keys []string
	for _, step := range s.steps {
		key, ok := textOf(step.Scope.Iteration.Key)
		if !ok || !isWrittenIn(s.module(), key) {
			return nil
		}
		keys = append(keys, addr.Quote(key))
	}
	slices.Sort(keys)
	return s.answered(test, s.name(test.operand, "the tested value"), fmt.Sprintf("contains([%s], %s)", strings.Join(slices.Compact(keys), ", "), it.For.KeyVar))
}

// isGiven is the flag for a step at which an unknown is born, or is read from a block that may have no instances.
func (s *site) isGiven(step *explain.Step) (string, bool) {
	if reference, ok := step.Expr.(*hclsyntax.ScopeTraversalExpr); ok {
		r, problem := ref.Parse(reference.Traversal)
		if resource := step.Scope.Module.Config.Resources[r.Resource]; problem == nil && r.Kind == ref.Resource && resource != nil {
			if resource.Count == nil {
				return "true", true
			}
			if _, fixed := constant(resource.Count); !fixed {
				return "length(" + s.Config.Text(r.Range) + ") > 0", true
			}
			return "true", true
		}
	}
	return "true", step.Kind == explain.Born || (step.Scope.Module.Config.Downloaded && !s.module().Downloaded)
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
