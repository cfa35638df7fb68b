package diagnose

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"planx/eval"
	"planx/explain/trace"
	"planx/internal/ctyval"
)

// This file finds the part of its arguments that a function refuses, by calling it again with other values.

// acceptsWith reports whether a call succeeds in s when v takes the place of one of its arguments.
func (d Diagnoser) acceptsWith(s eval.Scope, e *hclsyntax.FunctionCallExpr, argument hclsyntax.Expression, v cty.Value) bool {
	changed := *e
	changed.Args = nil
	for _, written := range e.Args {
		// Literals spare evaluating the other arguments again for each call.
		literal := &hclsyntax.LiteralValueExpr{Val: d.value(s, written), SrcRange: written.Range()}
		if written == argument {
			literal.Val = v
		}
		changed.Args = append(changed.Args, literal)
	}
	return !d.q.Eval(s, &changed).Diagnostics.HasErrors()
}

// refusedElement explains the first element of an argument that a function refuses on its own, while it accepts another.
func (d Diagnoser) refusedElement(s eval.Scope, e *hclsyntax.FunctionCallExpr, argument hclsyntax.Expression) *Diagnosis {
	const mostTried = 1000
	collection := part{value: d.value(s, argument)}
	isAccepted := func(element part) bool {
		alone := cty.TupleVal([]cty.Value{element.value})
		if ctyval.IsMapping(collection.value.Type()) {
			alone = cty.ObjectVal(map[string]cty.Value{element.path[0].AsString(): element.value})
		}
		return d.acceptsWith(s, e, argument, alone)
	}
	// An unknown is accepted whatever is wrong with the call, so it proves nothing.
	elements := slices.DeleteFunc(collection.members(), func(element part) bool { return !element.value.IsWhollyKnown() })
	elements = elements[:min(len(elements), mostTried)]
	n := slices.IndexFunc(elements, func(element part) bool { return !isAccepted(element) })
	if n < 0 || !slices.ContainsFunc(elements, isAccepted) {
		return nil
	}
	refused := elements[n]
	return &Diagnosis{
		Kind:  BadArgument,
		Facts: []Phrase{phrase("%s() refuses the element %s.", e.Name, refused.value)},
		Trail: d.written(s, argument, aspectOfElement(refused.value), refused.path...),
	}
}

// refusedArguments returns the trail of a failed call's arguments, without those that are shown to be harmless:
// they differ from those of a sibling instance or iteration that succeeds, and it succeeds with them too.
func (d Diagnoser) refusedArguments(s eval.Scope, e *hclsyntax.FunctionCallExpr) *trace.Explanation {
	whole := d.written(s, e, trace.Whole)
	others := d.siblingScopes(s)
	n := slices.IndexFunc(others, func(other eval.Scope) bool { return !d.fails(other, e) && d.value(other, e).IsWhollyKnown() })
	if n < 0 {
		return whole
	}
	var trails []*trace.Explanation
	hasRefused := false
	for _, argument := range e.Args {
		if v := d.value(s, argument); !v.RawEquals(d.value(others[n], argument)) {
			if d.acceptsWith(others[n], e, argument, v) {
				continue
			}
			hasRefused = true
		}
		trails = append(trails, d.written(s, argument, trace.Whole))
	}
	if !hasRefused || len(trails) == len(e.Args) {
		return whole
	}
	return trace.Combine(trails...)
}
