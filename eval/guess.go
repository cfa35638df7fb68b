package eval

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"planx/eval/depend"
	"planx/internal/ctyval"
	"planx/planread/config"
)

// mayBeASet reports whether an expression's tuple may be a set attribute, which the plan's JSON does not tell from one.
func (q *Query) mayBeASet(m *config.Module, expr hclsyntax.Expression) bool {
	seen := map[depend.Node]bool{}
	var passesOn func(m *config.Module, expr hclsyntax.Expression) bool
	passesOn = func(m *config.Module, expr hclsyntax.Expression) bool {
		either := func(exprs ...hclsyntax.Expression) bool {
			return slices.ContainsFunc(exprs, func(e hclsyntax.Expression) bool { return passesOn(m, e) })
		}
		switch e := expr.(type) {
		case *hclsyntax.ParenthesesExpr:
			return either(e.Expression)
		case *hclsyntax.TemplateWrapExpr:
			return either(e.Wrapped)
		case *hclsyntax.ConditionalExpr:
			return either(e.TrueResult, e.FalseResult)
		case *hclsyntax.TupleConsExpr, *hclsyntax.ForExpr, *hclsyntax.SplatExpr:
			return false
		case *hclsyntax.FunctionCallExpr:
			switch e.Name {
			case "try", "coalesce", "nonsensitive":
				return either(e.Args...)
			case "lookup", "one", "element":
			default:
				return false
			}
		case *hclsyntax.ScopeTraversalExpr:
			if n, ok := depend.Named(m, e.Traversal); ok && len(e.Traversal) == 2 && n.Kind == depend.Local && !seen[n] {
				seen[n] = true
				return either(m.Locals[n.Name].Expr)
			}
		}
		return slices.ContainsFunc(q.Graph.Upstream(depend.Referenced(m, expr)...), func(n depend.Node) bool {
			return n.Kind == depend.Resource && q.Schemas.Resource(n.Module.Resources[n.Resource].ProviderSource, n.Resource) == nil
		})
	}
	return q.guessing && q.Plan != nil && passesOn(m, expr)
}

// withoutGuesses forgets that unknowns were taken for strings.
func withoutGuesses(v cty.Value) cty.Value {
	bare, marks := v.Unmark()
	switch ty := bare.Type(); {
	case !bare.IsKnown() && ty == cty.String:
		return cty.DynamicVal.WithMarks(marks)
	case !bare.IsKnown() || bare.IsWhollyKnown():
		return v
	case ctyval.IsMapping(ty):
		entries := bare.AsValueMap()
		for key, entry := range entries {
			entries[key] = withoutGuesses(entry)
		}
		return cty.ObjectVal(entries).WithMarks(marks)
	default:
		elements := bare.AsValueSlice()
		for n, element := range elements {
			elements[n] = withoutGuesses(element)
		}
		return cty.TupleVal(elements).WithMarks(marks)
	}
}
