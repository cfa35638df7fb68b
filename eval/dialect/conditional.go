package dialect

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"planx/eval/funcs/coerce"
)

type conditional struct {
	*hclsyntax.ConditionalExpr
	*Compiler
	condition, yes, no hclsyntax.Expression
}

func (e conditional) Value(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	yes, no, condition := operand(e.yes, ctx), operand(e.no, ctx), operand(e.condition, ctx)
	chosen, other := &yes, &no
	decision, err := coerce.Convert(unmarked(condition.value), cty.Bool)
	decided := err == nil && plain(decision)
	if decided && decision.False() {
		chosen, other = other, chosen
	}

	var value cty.Value
	var diags hcl.Diagnostics
	switch {
	case decided && (yes.value.Type().Equals(no.value.Type()) || e.guessing && unifiesByGuess(yes.value, no.value)):
		value, diags = chosen.value, join(condition.diags, chosen.diags)
	case decided:
		asOneCollection(&yes.value, &no.value)
		fallthrough
	default:
		value, diags = e.stock(condition, yes, no, ctx)
	}
	if diags.HasErrors() && e.guessing && !chosen.diags.HasErrors() && err == nil && !decision.IsNull() && mayUnify(yes.value, no.value) {
		value, diags = cty.DynamicVal, condition.diags
		if decided {
			value = chosen.value
		}
	}

	switch {
	case !condition.value.IsKnown() && !e.profile.Refinements:
		return cty.UnknownVal(value.Type()), diags
	case !condition.value.IsKnown() || e.profile.ConditionalsMergeMarks:
		return value.WithSameMarks(condition.value, chosen.value, other.value), diags
	}
	return unmarked(value).WithSameMarks(chosen.value), diags
}

func (e conditional) stock(condition, yes, no evaluated, ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	stock := hclsyntax.ConditionalExpr{Condition: condition, TrueResult: yes, FalseResult: no, SrcRange: e.SrcRange}
	value, diags := stock.Value(ctx)
	for i, diag := range diags {
		// It names attributes, which can be the keys of a secret.
		if diag.Summary == "Inconsistent conditional result types" && diag.EvalContext == ctx && (yes.value.ContainsMarked() || no.value.ContainsMarked()) {
			copy(diags[i:], hideDetails(diags[i:i+1]))
		}
	}
	return value, diags
}

// asOneCollection converts a large tuple or object, and an empty one, to the
// list or map type that HCL would find for them in quadratic time.
func asOneCollection(a, b *cty.Value) {
	const large = 32
	var collection func(cty.Type) cty.Type
	switch x, y := a.Type(), b.Type(); {
	case x.IsTupleType() && y.IsTupleType() && min(x.Length(), y.Length()) == 0 && x.Length()+y.Length() >= large:
		collection = cty.List
	case x.IsObjectType() && y.IsObjectType() && min(len(x.AttributeTypes()), len(y.AttributeTypes())) == 0 &&
		len(x.AttributeTypes())+len(y.AttributeTypes()) >= large:
		collection = cty.Map
	default:
		return
	}
	element := coerce.Unify(coerce.ElementTypes(a.Type(), b.Type()))
	if element == cty.NilType || element.HasDynamicTypes() {
		return
	}
	x, xErr := coerce.Convert(*a, collection(element))
	y, yErr := coerce.Convert(*b, collection(element))
	if xErr == nil && yErr == nil {
		*a, *b = x, y
	}
}
