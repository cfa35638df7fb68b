package eval

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"planx/internal/ctyval"
)

// TemplateScope gives the template that a call of templatefile or templatestring renders, with a scope in which it and
// any node inside it can be evaluated. It is false for any other call, and for a template that cannot be read or is a secret.
//
// The scope binds each variable as `for NAME in [VARS.NAME]` would, so whatever follows an iteration back to its
// collection also follows a template's variable back to the call. A variable that the call does not pass stays unbound.
func (q *Query) TemplateScope(s Scope, call *hclsyntax.FunctionCallExpr) (Scope, hclsyntax.Expression, bool) {
	switch call.Name {
	case "templatefile", "templatestring", "core::templatefile", "core::templatestring":
	default:
		return Scope{}, nil, false
	}
	if len(call.Args) != 2 || call.ExpandFinal {
		return Scope{}, nil, false
	}
	source, variables := q.Eval(s, call.Args[0]).Value, q.Eval(s, call.Args[1]).Value
	if source.IsMarked() || !ctyval.IsMapping(variables.Type()) {
		return Scope{}, nil, false
	}
	template, err := q.compiler.Template(call.Name, source)
	if err != nil {
		return Scope{}, nil, false
	}
	// The map is bound first, under a name that is no identifier, so that no variable of the template can shadow what it reads.
	const all = "template variables"
	at := call.Args[1].Range()
	inner := binding(s, all, call.Args[1], variables)
	bound := map[string]bool{}
	for _, reference := range template.References {
		name := reference.Traversal.RootName()
		value, given := ctyval.Element(variables, cty.StringVal(name))
		if !given || bound[name] {
			continue
		}
		bound[name] = true
		entry := hcl.Traversal{hcl.TraverseRoot{Name: all, SrcRange: at}, hcl.TraverseAttr{Name: name, SrcRange: at}}
		inner = binding(inner, name, &hclsyntax.ScopeTraversalExpr{Traversal: entry, SrcRange: at}, value)
	}
	return inner, template.Expr, true
}

// binding is the scope inside `for NAME in [EXPR]`.
func binding(outer Scope, name string, expr hclsyntax.Expression, value cty.Value) Scope {
	at := expr.Range()
	collection := &hclsyntax.TupleConsExpr{Exprs: []hclsyntax.Expression{expr}, SrcRange: at, OpenRange: at}
	loop := &hclsyntax.ForExpr{ValVar: name, CollExpr: collection, ValExpr: expr, SrcRange: at}
	return (&Iteration{For: loop, Outer: outer, Key: cty.Zero, Value: value}).Scope()
}

// BindsTemplateVariable reports whether an iteration is one that [Query.TemplateScope] made, and is not written anywhere.
func (it *Iteration) BindsTemplateVariable() bool {
	return it.For != nil && it.For.SrcRange == it.For.CollExpr.Range()
}
