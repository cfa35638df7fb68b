package diagnose

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"planx/eval"
	"planx/eval/dialect"
	"planx/eval/ref"
	"planx/explain/trace"
	"planx/internal/ctyval"
)

// This file explains a collection that has too many or too few elements by the filter of the loop that makes it.
// The mistake is in what the filter tests, which is often not what the loop gives.

// filteredIterations lists the iterations, kept or not, of the loop with a filter that gives a collection its elements.
// It looks through locals, functions that keep the elements, and outer loops that are flattened.
func (d Diagnoser) filteredIterations(at site) (iterations []*eval.Iteration) {
	at.expr = ref.Unwrap(at.expr)
	if d.value(at.scope, at.expr).IsMarked() {
		return nil
	}
	if local, ok := d.definitionOf(at); ok && !d.fails(local.scope, local.expr) {
		return d.filteredIterations(local)
	}
	if inner := argumentOf(at.expr, "keys", "values", "tolist", "toset", "tomap", "sort", "distinct"); inner != nil {
		return d.filteredIterations(site{scope: at.scope, expr: inner})
	}
	if nested := argumentOf(at.expr, "flatten"); nested != nil {
		outer, ok := ref.Unwrap(nested).(*hclsyntax.ForExpr)
		if !ok {
			return nil
		}
		for _, it := range d.iterations(at.scope, outer) {
			if d.isKept(it) {
				iterations = append(iterations, d.filteredIterations(site{scope: it.Scope(), expr: outer.ValExpr})...)
			}
		}
		return iterations
	}
	if loop, ok := at.expr.(*hclsyntax.ForExpr); ok && loop.CondExpr != nil {
		return d.iterations(at.scope, loop)
	}
	return nil
}

// testedBy returns a trail for each of the first few iterations, the last one first, to the data that its filter tests.
// It is nil unless each has one.
func (d Diagnoser) testedBy(iterations []*eval.Iteration) (trails []*trace.Explanation) {
	for _, it := range slices.Backward(iterations[:min(len(iterations), mostCulprits)]) {
		var tested []*trace.Explanation
		// Guards such as r.enabled are usually written first, so the last reference is the likeliest.
		for _, reference := range slices.Backward(dialect.References(d.decidingTest(it))) {
			root := reference.Traversal.RootName()
			if root != it.For.KeyVar && root != it.For.ValVar {
				continue
			}
			if d.fails(it.Scope(), reference) || !ctyval.IsKnownScalar(d.value(it.Scope(), reference)) {
				return nil
			}
			tested = append(tested, firstOnly(d.written(it.Scope(), reference, trace.Whole)))
		}
		if len(tested) == 0 || len(tested[0].Culprits) == 0 {
			return nil
		}
		if len(iterations) > 1 {
			tested = tested[:1]
		}
		trails = append(trails, together(tested...))
	}
	return trails
}

// decidingTest narrows an iteration's filter to the operand of || that keeps it, or the operand of && that drops it.
func (d Diagnoser) decidingTest(it *eval.Iteration) hclsyntax.Expression {
	s, filter := it.Scope(), it.For.CondExpr
	if !d.isKept(it) {
		if deciding, _ := d.decidingPart(site{scope: s, expr: filter}); deciding.scope == s {
			return deciding.expr
		}
		return filter
	}
	for _, alternative := range alternatives(filter) {
		if holds, _ := trace.Truth(bare(d.value(s, alternative))); holds {
			return alternative
		}
	}
	return filter
}

// droppedElements explains a false length([for x in xs : x if RULE]) == length(xs) by the elements that break the rule.
// It is nil unless those account for the difference between counted and the wanted length.
func (d Diagnoser) droppedElements(s eval.Scope, counted hclsyntax.Expression, wanted int) *Diagnosis {
	iterations := d.filteredIterations(site{scope: s, expr: counted})
	if len(iterations) != wanted {
		return nil
	}
	dropped := slices.DeleteFunc(slices.Clone(iterations), d.isKept)
	trails := d.testedBy(dropped)
	if trails == nil {
		return nil
	}
	return &Diagnosis{Trail: together(trails...)}
}
