package dialect

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// Keeper is a Host that caches the values of costly subexpressions.
type Keeper interface {
	// Kept gives the value of a call, a splat or a for expression of the original
	// tree: a cached one, or else compute's. The value depends only on what compute asks of the Host.
	Kept(node hclsyntax.Expression, compute func() (cty.Value, hcl.Diagnostics)) (cty.Value, hcl.Diagnostics)
}

// binding is a name that a for expression binds.
type binding struct {
	name  string
	reads int // how many references to the name have been compiled so far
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

// keepable compiles node so that a Keeper may cache it, unless it reads an outer for variable or is in a splat or a template.
// So a subexpression that is the same in each iteration is evaluated once.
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
