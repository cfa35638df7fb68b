package eval

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"planx/eval/depend"
	"planx/planread/config"
	"planx/planread/mark"
)

// Secrets lists the values that the configuration itself makes sensitive or ephemeral: by a variable, an output,
// a call of sensitive, or an argument that the schema calls sensitive. Each has marks on its secret parts.
// It evaluates only those, so it costs next to nothing where there are none.
func (q *Query) Secrets() []cty.Value {
	var secrets []cty.Value
	for c := range q.Config.Root.All() {
		for _, n := range q.Nodes(c) {
			for _, find := range q.secretsOf(n) {
				for _, m := range q.Modules(c) {
					secrets = append(secrets, find(m)...)
				}
			}
			if n.Kind == depend.Variable {
				secrets = append(secrets, q.writtenSecrets(c, c.Variables[n.Name])...)
			}
		}
	}
	return secrets
}

// writtenSecrets lists the literals for a secret variable, which stand in the sources even when they are not used.
func (q *Query) writtenSecrets(c *config.Module, v *config.Variable) []cty.Value {
	if !v.Sensitive && !v.Ephemeral {
		return nil
	}
	written := []cty.Value{v.Default}
	if c.Call == nil {
		written = append(written, q.Variables[v.Name].Value)
	} else if argument := c.Call.Arguments[v.Name]; argument != nil {
		value, _ := argument.Expr.Value(nil)
		written = append(written, value)
	}
	var secrets []cty.Value
	for _, value := range written {
		if value != cty.NilVal {
			secrets = append(secrets, value.Mark(mark.Sensitive))
		}
	}
	return secrets
}

type secretFinder func(*Module) []cty.Value

func (q *Query) secretsOf(n depend.Node) []secretFinder {
	var finders []secretFinder
	one := func(get func(*Module, string) Result) {
		finders = append(finders, func(m *Module) []cty.Value { return []cty.Value{get(m, n.Name).Value} })
	}
	inEachScope := func(expr hclsyntax.Expression, marked bool) {
		finders = append(finders, func(m *Module) (values []cty.Value) {
			for _, s := range q.Scopes(m, n) {
				values = append(values, withMarks(q.Eval(s, expr).Value, marked, false))
			}
			return values
		})
	}
	switch c := n.Module; n.Kind {
	case depend.Variable:
		if v := c.Variables[n.Name]; v.Sensitive || v.Ephemeral {
			one(q.Variable)
		}
	case depend.Output:
		if o := c.Outputs[n.Name]; o.Sensitive || o.Ephemeral {
			one(q.Output)
		}
	case depend.Resource:
		// A plan marks these itself, but only for the blocks that it reached.
		r := c.Resources[n.Resource]
		if q.PlanSucceeded() && q.PlanIsCurrent() {
			break
		}
		if shape := q.Schemas.Resource(r.ProviderSource, r.Addr); shape != nil {
			for name, argument := range r.Body.Attributes {
				if attribute := shape.Attributes[name]; attribute != nil && (attribute.Sensitive || attribute.WriteOnly) {
					inEachScope(argument.Expr, true)
				}
			}
		}
	default:
	}
	for _, expr := range n.Expressions() {
		_ = hclsyntax.VisitAll(expr, func(node hclsyntax.Node) hcl.Diagnostics {
			if call, ok := node.(*hclsyntax.FunctionCallExpr); ok && (call.Name == "sensitive" || call.Name == "core::sensitive") {
				inEachScope(call, false)
				inEachScope(expr, false) // the call may use the variables of a for around it
			}
			return nil
		})
	}
	return finders
}

// Scopes lists the scopes in which the expressions of a node are evaluated within one module instance.
func (q *Query) Scopes(m *Module, n depend.Node) []Scope {
	b := m.Block(n)
	if b == nil {
		return []Scope{m.Scope()}
	}
	var scopes []Scope
	for _, i := range q.InstancesOrStandIn(b) {
		scopes = append(scopes, i.Scope())
	}
	return scopes
}
