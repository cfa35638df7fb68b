package dialect

import (
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// conversion compiles a call of convert, whose second argument is a type, into
// a one-argument call of a function that converts to that type.
func (s scope) conversion(e *hclsyntax.FunctionCallExpr) hclsyntax.Expression {
	if len(e.Args) != 2 || e.ExpandFinal {
		return failure{e, "Error in function call", `Function "convert" takes a value and a type.`}
	}
	want, defaults, diags := typeexpr.TypeConstraintWithDefaults(e.Args[1])
	if diags.HasErrors() {
		return failure{e.Args[1], diags[0].Summary, diags[0].Detail}
	}
	return &call{e, s.Compiler, s.compileAll(e.Args[:1]), s.library.Converter(want, defaults)}
}
