package rule

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"planx/eval"
	"planx/explain/trace"
	"planx/internal/ctyval"
)

// presenceTest is an expression that asks only whether a value was given.
type presenceTest struct {
	operand expression
	// whenGiven is the answer for a value that is.
	whenGiven bool
	// never says what the operand is assumed not to be.
	never string
}

func (s *site) presenceTest() (presenceTest, bool) {
	if s.step.Expr == nil || s.step.Value.Type() != cty.Bool {
		return presenceTest{}, false
	}
	if e, ok := s.step.Expr.(*hclsyntax.BinaryOpExpr); ok && (e.Op == hclsyntax.OpLogicalAnd || e.Op == hclsyntax.OpLogicalOr) {
		return s.bothBlanks(e)
	} else if ok && s.step.Loss != nil {
		return s.comparison(e)
	}
	if call := s.step.Call("can"); call != nil && len(call.Args) == 1 {
		if first := callOf(call.Args[0], "coalesce"); first != nil && len(first.Args) == 1 {
			return presenceTest{first.Args[0], true, "null or empty"}, true
		}
		if text := matchedWithAnything(call.Args[0], "regex"); text != nil {
			return presenceTest{text, true, "null or empty"}, true
		}
		if length := callOf(call.Args[0], "length"); length != nil && len(length.Args) == 1 && s.neverFails(length.Args[0]) {
			return presenceTest{length.Args[0], true, "null"}, true
		}
	}
	if call := s.step.Call("contains"); call != nil && len(call.Args) == 2 && s.holdsOnlyBlanks(call.Args[0]) {
		return presenceTest{call.Args[1], false, "in " + s.name(call.Args[0], "the list")}, true
	}
	return presenceTest{}, false
}

// holdsOnlyBlanks reports whether each element of a list stands for "not given".
func (s *site) holdsOnlyBlanks(list expression) bool {
	v, ok := constant(definition(s.module(), list))
	return ok && isOrdered(v) && !slices.ContainsFunc(v.AsValueSlice(), func(element cty.Value) bool { return !isBlank(element) && !s.standsForAbsence(element) })
}

func isBlank(v cty.Value) bool { return v.IsNull() || v.RawEquals(cty.StringVal("")) }

// bothBlanks is the test x != null && x != "", or its opposite.
func (s *site) bothBlanks(e *hclsyntax.BinaryOpExpr) (presenceTest, bool) {
	op, given := hclsyntax.OpEqual, e.Op == hclsyntax.OpLogicalAnd
	if given {
		op = hclsyntax.OpNotEqual
	}
	compared := func(side expression) expression {
		if test, ok := unparenthesised(side).(*hclsyntax.BinaryOpExpr); ok && test.Op == op {
			if v, ok := constant(test.RHS); ok && isBlank(v) {
				return test.LHS
			}
		}
		return nil
	}
	a, b := compared(e.LHS), compared(e.RHS)
	return presenceTest{a, given, "null or empty"}, a != nil && b != nil && s.text(a) == s.text(b)
}

func (s *site) comparison(e *hclsyntax.BinaryOpExpr) (presenceTest, bool) {
	operand, other := e.LHS, s.value(e.RHS)
	if !other.IsKnown() {
		operand, other = e.RHS, s.value(e.LHS)
	}
	test := presenceTest{operand: operand, whenGiven: e.Op == hclsyntax.OpNotEqual}
	switch {
	case s.lost(trace.NullTest):
		test.never = "null"
	case s.lost(trace.EmptyTest) && other.Type() == cty.String:
		test.never = "empty"
	case s.lost(trace.SentinelTest) && s.standsForAbsence(other):
		test.never = s.name(otherOf(operand, e.LHS, e.RHS), "the placeholder")
	case other.IsKnown() && other.Type() == cty.Number && !other.IsNull():
		return s.lengthTest(e, operand, other)
	default:
		return test, false
	}
	return test, true
}

func (s *site) lengthTest(e *hclsyntax.BinaryOpExpr, operand expression, limit cty.Value) (presenceTest, bool) {
	length, never := callOf(operand, "length"), "empty"
	if attempt := callOf(operand, "try"); attempt != nil && len(attempt.Args) > 0 {
		length, never = callOf(attempt.Args[0], "length"), "missing, null or empty"
	}
	if length == nil || len(length.Args) != 1 {
		return presenceTest{}, false
	}
	whenGiven, ok := tellsNoneFromSome(e, operand, limit)
	if text := matchedWithAnything(length.Args[0], "regexall"); text != nil {
		return presenceTest{text, whenGiven, never}, ok
	}
	return presenceTest{length.Args[0], whenGiven, never}, ok && s.isSeldomEmpty(length.Args[0])
}

// matchedWithAnything gives the text in which a function looks for any character at all, or nil.
func matchedWithAnything(e expression, function string) expression {
	if call := callOf(e, function); call != nil && len(call.Args) == 2 {
		if pattern, _ := constantText(call.Args[0]); slices.Contains([]string{".", ".+", "^.+$", `\S`, `\S+`}, pattern) {
			return call.Args[1]
		}
	}
	return nil
}

// tellsNoneFromSome reports whether comparing an operand with a limit tells zero from one, and one from no larger number.
func tellsNoneFromSome(e *hclsyntax.BinaryOpExpr, operand expression, limit cty.Value) (whenSome, ok bool) {
	answer := func(n int64) bool {
		args := []cty.Value{cty.NumberIntVal(n), limit}
		if operand == e.RHS {
			slices.Reverse(args)
		}
		v, err := e.Op.Impl.Call(args)
		return err == nil && v.RawEquals(cty.True)
	}
	return answer(1), answer(0) != answer(1) && answer(1) == answer(2) && answer(1) == answer(1<<40)
}

// standsForAbsence reports whether a value that is compared with is a word for "not given", which the unknown will not be.
func (s *site) standsForAbsence(word cty.Value) bool {
	return (s.isSentinel(word) && !s.mayBeDrawn(word)) || (word.IsKnown() && word.Type() == cty.String && s.comparesAnID())
}

// mayBeDrawn reports whether a text is among those that a shuffle below the site picks from.
func (s *site) mayBeDrawn(text cty.Value) bool {
	return slices.ContainsFunc(origins(s.step), func(o *trace.Origin) bool {
		if o.Instance == nil || !isDraw(o.Instance) {
			return false
		}
		arguments, _ := s.Configuration(o.Instance).Value.UnmarkDeep()
		input, ok := ctyval.Element(arguments, cty.StringVal("input"))
		return ok && isContainer(input) && slices.ContainsFunc(input.AsValueSlice(), text.RawEquals)
	})
}

// isSentinel reports whether a text stands for "not given" on the way of the tested value: as a default, or as a fallback.
func (s *site) isSentinel(text cty.Value) bool {
	return s.step.Find(func(step *trace.Step) bool {
		if step.Variable != "" {
			fallback := step.Scope.Module.Config.Variables[step.Variable].Default
			return fallback != cty.NilVal && fallback.RawEquals(text)
		}
		call := step.Call("coalesce", "lookup", "try")
		return call != nil && len(call.Args) > 1 && s.Eval(step.Scope, call.Args[len(call.Args)-1]).Value.RawEquals(text)
	}) != nil
}

// isSeldomEmpty is false for a collection that a lookup returns: whether that finds anything is a real question.
func (s *site) isSeldomEmpty(e expression) bool {
	split := s.step.Find(func(step *trace.Step) bool { return step.Call("split") != nil }) != nil
	filtered := s.step.Find(func(step *trace.Step) bool {
		return step.Call("regexall", "matchkeys", "setintersection", "setsubtract", "range") != nil
	}) != nil
	return !filtered && (split || !s.comesFromLookup() || (s.value(e).Type() == cty.String && (!s.GuessesTypes() || staticType(s.module(), e) == cty.String)))
}

// absences are the cases that it rules out to assume that an unknown is given.
func (s *site) absences() Case {
	if s.readsOwnLookup() {
		return Nulls | Misses
	}
	return Nulls
}

// readsOwnLookup reports whether an unknown comes from a data source in the module of the blocked block. An author who
// tests or filters that knows where it comes from, and expects some of it to be missing.
func (s *site) readsOwnLookup() bool {
	return slices.ContainsFunc(origins(s.step), func(o *trace.Origin) bool {
		return o.Kind == trace.Deferred && o.Instance.Block.Module == s.finding.Scope.Module
	})
}

// comparesAnID reports whether a module compares the very attribute of a new resource that it is given. A word that it
// compares that with stands for something else to do. What is drawn or looked up may well be that word.
func (s *site) comparesAnID() bool {
	given := false
	return s.step.Find(func(step *trace.Step) bool {
		given = given || step.Variable != ""
		if o := step.Origin; o != nil {
			return o.Instance == nil || o.Kind == trace.Deferred || isDraw(o.Instance)
		}
		_, calls := step.Expr.(*hclsyntax.FunctionCallExpr)
		return calls && step != s.step && step.Call("try", "lookup", "one", "element", "concat", "merge", "coalesce", "lower", "upper", "trimspace") == nil
	}) == nil && given
}

func isDraw(i *eval.Instance) bool {
	return slices.Contains([]string{"random_shuffle", "random_integer", "random_string"}, i.Block.Resource.Addr.Type)
}
