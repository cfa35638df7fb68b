package dialect

import (
	"slices"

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

// binding is a name that a for expression binds.
type binding struct {
	name  string
	reads int // among the nodes that are compiled so far
}

// reads reports whether an enclosing for expression binds a name, and notes that it is read.
func (s scope) reads(name string) bool {
	for _, b := range slices.Backward(s.bound) {
		if b.name == name {
			b.reads++
			return true
		}
	}
	return false
}

func (s scope) readsSoFar() (reads int) {
	for _, b := range s.bound {
		reads += b.reads
	}
	return reads
}

// keepable offers a node to the Keeper, unless it reads what a loop binds, or may read what a splat or a template does.
// So what is the same in each iteration of a loop is worked out once.
func (s scope) keepable(node hclsyntax.Expression, compile func() hclsyntax.Expression) hclsyntax.Expression {
	before := s.readsSoFar()
	compiled := compile()
	if s.readsSoFar() > before || s.inSplat || s.inTemplate {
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
