package rule

import (
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"planx/eval"
	"planx/explain/trace"
)

// conditional makes what is carried depend on a condition that is written at a step, if there is one and it is in reach.
func (r *relay) conditional(condition string, step *trace.Step, carried string) string {
	if r.onlyIf == nil || condition == "" || !r.inReach(condition, step.Scope) {
		return carried
	}
	return r.onlyIf(condition, carried)
}

// inReach reports whether a text that is written in a scope means the same outside the loops there, or at the site.
func (r *relay) inReach(text string, scope eval.Scope) bool {
	e := parsed(text)
	return e != nil && !slices.ContainsFunc(e.Variables(), func(t hcl.Traversal) bool {
		it, _ := scope.Bound(t.RootName())
		own, _ := r.step.Scope.Bound(t.RootName())
		return it != nil && (own == nil || it.For == nil || it.For != own.For)
	})
}

// instanceExists tests for the instance that a reference reads, where other inputs could leave the block without it.
func (r *relay) instanceExists(outer, reference *trace.Step) string {
	if _, ok := reference.Expr.(*hclsyntax.ScopeTraversalExpr); !ok || r.onlyIf == nil {
		return ""
	}
	a := r.at(outer).accessOf(outer.Expr)
	if a.repetition == nil {
		return ""
	}
	_, repeated := eval.RepeatedBy(*a.repetition)
	if repeated == nil || len(repeated.Variables()) == 0 {
		return ""
	}
	if test, ok := a.exists(); ok && r.inReach(test, outer.Scope) && (a.steps[0].kind == literalIndex || a.steps[0].kind == literalName || r.at(outer).errorsAreCaught(outer.Expr)) {
		return test
	} else if a.repetition.Count != nil {
		return "length(" + a.subject + ") > 0"
	}
	return ""
}

// takenWhen gives the known condition under which a step has its value from a cause, or "" if it always does.
func (r *relay) takenWhen(step, cause *trace.Step) string {
	if choice, ok := step.Expr.(*hclsyntax.ConditionalExpr); ok {
		switch cause.Expr {
		case choice.TrueResult:
			return r.clause(choice.Condition)
		case choice.FalseResult:
			return "!" + r.operand(choice.Condition)
		}
	}
	if call := step.Call("lookup"); call != nil && len(call.Args) == 3 && cause.Expr == call.Args[0] {
		return fmt.Sprintf("contains(keys(%s), %s)", r.text(call.Args[0]), r.text(call.Args[1]))
	}
	if call := step.Call("try"); call != nil && cause.Expr == call.Args[0] && !r.Profile.TryNeedsKnownReferences {
		if a := r.at(step).accessOf(cause.Expr); len(a.steps) > 0 && a.repetition == nil && a.last().isName() {
			return "try(" + hasKey(a.holder(), a.last()) + ", false)"
		}
	}
	if reference, ok := step.Expr.(*hclsyntax.ScopeTraversalExpr); ok && r.byKey && startsWith(reference.Traversal, "each", "value") {
		return r.unknownIn(step.Scope.Instance.Block, step)
	}
	// element goes round, so a list that is padded with a blank gives that to some of the instances.
	if call := step.Call("element"); call != nil && r.byKey && len(call.Args) == 2 && r.text(call.Args[1]) == "count.index" {
		if joined := callOf(definition(step.Scope.Module.Config, call.Args[0]), "concat"); joined != nil && len(joined.Args) == 2 {
			if _, padding := constant(joined.Args[1]); padding {
				return fmt.Sprintf("count.index %% length(%s) < length(%s)", r.text(call.Args[0]), r.text(joined.Args[0]))
			}
		}
	}
	return ""
}

// unknownIn lists the instances of a call in which a reference to each.value leaves a step's question open.
// It is a condition that never holds if one of their keys is not written in the sources, where planned values must not go.
func (r *relay) unknownIn(b *eval.Block, step *trace.Step) string {
	var keys []string
	instances, _ := r.Instances(b)
	for _, i := range instances {
		if key, _ := i.Key.Text(); !r.Eval(i.Scope(), step.Expr).Value.IsWhollyKnown() {
			keys = append(keys, key)
		}
	}
	if !areWrittenIn(b.Module.Config, keys) {
		return "false"
	}
	return "contains(" + quotedList(keys) + ", each.key)"
}

// isNoneOrOne reports whether a count, which may be nil, is written so that it is never more than one.
func isNoneOrOne(count expression) bool {
	if choice, ok := unparenthesised(count).(*hclsyntax.ConditionalExpr); ok {
		return isNoneOrOne(choice.TrueResult) && isNoneOrOne(choice.FalseResult)
	}
	return count != nil && (isConstant(count, cty.Zero) || isConstant(count, cty.NumberIntVal(1)))
}
