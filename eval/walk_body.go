package eval

import (
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"planx/eval/depend"
	"planx/planread/config"
)

// WalkBody visits each expression that the engine evaluates in a body and its nested blocks, with its scope.
// The content of a dynamic block is visited once for each iteration. name is the argument or the type of nested block
// that holds the expression at the top of the body.
func (q *Query) WalkBody(s Scope, body *config.Body, visit func(s Scope, name string, expr hclsyntax.Expression)) {
	for _, argument := range depend.Attributes(body.Attributes) {
		visit(s, argument.Name, argument.Expr)
	}
	for _, block := range body.Blocks {
		within := func(s Scope, _ string, expr hclsyntax.Expression) { visit(s, block.Type, expr) }
		if block.Dynamic == nil {
			q.WalkBody(s, block.Body, within)
			continue
		}
		visit(s, block.Type, block.Dynamic.ForEach)
		iterations, _ := q.Passes(s, block.Dynamic) // visit has been given for_each, and can find its errors
		for _, it := range iterations {
			q.WalkBody(it.Scope(), block.Body, within)
		}
	}
}
