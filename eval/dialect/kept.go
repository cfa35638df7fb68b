package dialect

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// Keeper is a Host that remembers what costly parts of expressions gave.
type Keeper interface {
	// Kept gives the value of a call, a splat or a for expression of the original
	// tree, which depends on nothing but what compute asks of the Host.
	Kept(node hclsyntax.Expression, compute func() (cty.Value, hcl.Diagnostics)) (cty.Value, hcl.Diagnostics)
}

// keepable offers a node to the Keeper, unless it may read what a loop, a splat or a template binds.
func (s scope) keepable(node, compiled hclsyntax.Expression) hclsyntax.Expression {
	if len(s.bound) > 0 || s.inSplat || s.inTemplate {
		return compiled
	}
	return kept{node, compiled}
}

type kept struct {
	hclsyntax.Expression
	compiled hclsyntax.Expression
}

func (e kept) Value(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	keeper, ok := runOf(ctx).host.(Keeper)
	if !ok {
		return e.compiled.Value(ctx)
	}
	return keeper.Kept(e.Expression, func() (cty.Value, hcl.Diagnostics) { return e.compiled.Value(ctx) })
}
