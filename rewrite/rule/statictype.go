package rule

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"planx/eval/ref"
	"planx/planread/config"
)

// staticType is the type that an expression has whatever the inputs are, or cty.NilType if that is not evident.
func staticType(m *config.Module, e expression) cty.Type {
	e = definition(m, e)
	if v, ok := constant(e); ok {
		return v.Type()
	}
	switch e := e.(type) {
	case *hclsyntax.TemplateExpr:
		return cty.String
	case *hclsyntax.BinaryOpExpr:
		return e.Op.Type
	case *hclsyntax.UnaryOpExpr:
		return e.Op.Type
	case *hclsyntax.ScopeTraversalExpr:
		if r, problem := ref.Parse(e.Traversal); problem == nil && r.Kind == ref.Variable && len(r.Rest) == 0 && m.Variables[r.Name] != nil {
			if ty := m.Variables[r.Name].Type; !ty.HasDynamicTypes() {
				return ty.WithoutOptionalAttributesDeep()
			}
		}
	}
	return cty.NilType
}

// hasOneElementType reports whether tolist converts no element of a tuple, whatever the inputs are.
func hasOneElementType(m *config.Module, e expression) bool {
	tuple, ok := definition(m, e).(*hclsyntax.TupleConsExpr)
	return ok && (len(tuple.Exprs) < 2 || !slices.ContainsFunc(tuple.Exprs, func(element expression) bool {
		ty := staticType(m, element)
		return ty == cty.NilType || !ty.Equals(staticType(m, tuple.Exprs[0]))
	}))
}
