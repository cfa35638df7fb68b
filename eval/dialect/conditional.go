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
	decision, err := coerce.Convert(unmarked(condition.value), cty.Bool)
	switch {
	case !condition.value.IsKnown(): // of any type: HCL does not look
		return e.undecided(condition, yes, no, ctx)
	case err != nil || decision.IsNull():
		return e.stock(condition, yes, no, ctx)
	}
	chosen, other := &yes, &no
	if decision.False() {
		chosen, other = other, chosen
	}
	asIs := func() (cty.Value, hcl.Diagnostics) {
		return chosen.value.WithSameMarks(condition.value, other.value), join(condition.diags, chosen.diags)
	}
	secret := other.value.IsMarked()
	if !e.profile.ConditionalsMergeMarks {
		condition.value = decision
		if other.value = unmarked(other.value); secret && untyped(other.value) {
			other.value = cty.DynamicVal // HCL does not take a marked null for a null
		}
	}
	if yes.value.Type().Equals(no.value.Type()) || e.guessing && unifiesByGuess(yes.value, no.value) {
		return asIs()
	}
	asOneCollection(&yes.value, &no.value)
	value, diags := e.stock(condition, yes, no, ctx)
	switch {
	case !diags.HasErrors():
	case e.guessing && mayUnify(yes.value, no.value):
		return asIs()
	case secret:
		diags = hideInconsistency(diags, ctx)
	}
	return value, diags
}

func (e conditional) undecided(condition, yes, no evaluated, ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	value, diags := e.stock(condition, yes, no, ctx)
	switch {
	case diags.HasErrors() && e.guessing && mayUnify(yes.value, no.value):
		return cty.DynamicVal.WithSameMarks(condition.value, yes.value, no.value), condition.diags
	case !e.profile.Refinements:
		return cty.UnknownVal(value.Type()), diags
	}
	return value, diags
}

func (e conditional) stock(condition, yes, no evaluated, ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	stock := hclsyntax.ConditionalExpr{Condition: condition, TrueResult: yes, FalseResult: no, SrcRange: e.SrcRange}
	value, diags := stock.Value(ctx)
	if len(diags) > 0 && (yes.value.ContainsMarked() || no.value.ContainsMarked()) {
		diags = hideInconsistency(diags, ctx)
	}
	return value, diags
}

// hideInconsistency drops the detail that names the attributes of the arms,
// which can be the keys of a secret.
func hideInconsistency(diags hcl.Diagnostics, ctx *hcl.EvalContext) hcl.Diagnostics {
	for _, diag := range diags {
		if diag.Summary == "Inconsistent conditional result types" && diag.EvalContext == ctx {
			diag.Detail = hiddenDetail
		}
	}
	return diags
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
