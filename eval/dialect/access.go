package dialect

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// Traverse applies attribute and index steps to a value as the release does,
// minding guessed types. A Host uses it for the rest of a reference.
func (c *Compiler) Traverse(v cty.Value, steps hcl.Traversal) (cty.Value, hcl.Diagnostics) {
	for _, step := range steps {
		from := c.asCollection(v)
		var diags hcl.Diagnostics
		if v, diags = step.TraversalStep(from); diags.HasErrors() {
			return cty.DynamicVal, diags
		}
		if by, ok := step.(hcl.TraverseIndex); ok {
			v = c.indexed(v, from, by.Key)
		} else if !from.IsKnown() && !c.profile.UnknownsKeepMarks {
			v = unmarked(v)
		}
	}
	return v, nil
}

// indexed corrects HCL's element of a collection for the release.
func (c *Compiler) indexed(element, collection, key cty.Value) cty.Value {
	if element.IsKnown() {
		return element
	}
	if collection.Type().IsObjectType() && !collection.IsKnown() && !c.profile.UnknownObjectsHaveIndexes {
		element = cty.DynamicVal.WithSameMarks(element)
	}
	if !c.profile.UnknownsKeepMarks && (!key.IsKnown() || !collection.IsKnown() && !collection.Type().IsTupleType()) {
		return unmarked(element)
	}
	return element
}

// reference is a name that the Host resolves.
type reference struct{ *hclsyntax.ScopeTraversalExpr }

func (e reference) Value(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	value, diags := runOf(ctx).host.Resolve(e.ScopeTraversalExpr)
	if value.Type() == cty.NilType {
		value = cty.DynamicVal
	}
	return value, slices.Clip(diags) // HCL appends to them
}

// boundReference is a name that a for expression or a template's variables bind.
type boundReference struct {
	*hclsyntax.ScopeTraversalExpr
	*Compiler
}

func (e boundReference) Value(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	root, diags := e.Traversal[:1].TraverseAbs(ctx)
	if diags.HasErrors() {
		return root, diags
	}
	return e.Traverse(root, e.Traversal[1:])
}

type traversal struct {
	*hclsyntax.RelativeTraversalExpr
	*Compiler
	source hclsyntax.Expression
}

func (e traversal) Value(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	source, diags := e.source.Value(ctx)
	value, stepDiags := e.Traverse(source, e.Traversal)
	return value, join(diags, stepDiags)
}

type index struct {
	*hclsyntax.IndexExpr
	*Compiler
	collection, key hclsyntax.Expression
}

func (e index) Value(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	collection, diags := e.collection.Value(ctx)
	collection = e.asCollection(collection)
	key, keyDiags := e.key.Value(ctx)
	element, indexDiags := hcl.Index(collection, key, &e.BracketRange)
	return e.indexed(element, collection, key), join(join(diags, keyDiags), indexDiags)
}

type splat struct {
	*hclsyntax.SplatExpr
	*Compiler
	source, each hclsyntax.Expression
}

func (e splat) Value(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	source := operand(e.source, ctx)
	source.value = e.asCollection(source.value)
	stock := *e.SplatExpr
	stock.Source, stock.Each = source, e.each
	value, diags := stock.Value(ctx)
	if !e.profile.UnknownsKeepMarks && (!source.value.IsKnown() || source.value.IsNull()) {
		value = unmarked(value)
	}
	if source.value.CanIterateElements() && source.value.IsKnown() && !source.value.IsNull() {
		runOf(ctx).spend(unmarked(source.value).LengthInt() / valuesPerWork)
	}
	return value, diags
}
