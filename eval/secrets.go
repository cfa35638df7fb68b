package eval

import (
	"bytes"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"planx/eval/depend"
	"planx/internal/mark"
	"planx/planread/config"
	"planx/planread/schema"
)

// Secrets lists the values that the configuration itself makes sensitive or ephemeral: by a variable, an output,
// a call of sensitive, or an argument that the schema calls sensitive. Each has marks on its secret parts.
// It evaluates only those, so it costs next to nothing where there are none.
func (q *Query) Secrets() []cty.Value {
	var secrets []cty.Value
	for c := range q.Config.Root.All() {
		mayMark := mentionsSensitive(c)
		for _, n := range q.Nodes(c) {
			for _, find := range q.secretsOf(n, mayMark) {
				for _, m := range q.Modules(c) {
					secrets = append(secrets, find(m)...)
				}
			}
			if n.Kind == depend.Variable {
				secrets = append(secrets, q.writtenSecrets(c, c.Variables[n.Name])...)
			}
		}
	}
	return append(secrets, q.derivedFromEchoes()...)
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

func (q *Query) secretsOf(n depend.Node, mayMark bool) []secretFinder {
	var finders []secretFinder
	one := func(get func(*Module, string) Result) {
		finders = append(finders, func(m *Module) []cty.Value { return []cty.Value{get(m, n.Name).Value} })
	}
	inEachScope := func(expr hclsyntax.Expression) {
		finders = append(finders, func(m *Module) (values []cty.Value) {
			for _, s := range q.Scopes(m, n) {
				values = append(values, q.Eval(s, expr).Value)
			}
			return values
		})
	}
	marking := false
	if mayMark {
		for _, expr := range n.Expressions() {
			_ = hclsyntax.VisitAll(expr, func(node hclsyntax.Node) hcl.Diagnostics {
				if call, ok := node.(*hclsyntax.FunctionCallExpr); ok && (call.Name == "sensitive" || call.Name == "core::sensitive") {
					marking = true
					inEachScope(call)
					inEachScope(expr) // the call may use the variables of a for around it
				}
				return nil
			})
		}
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
		// A plan marks these itself, but only for the blocks that it reached, and it holds no write-only argument.
		r := c.Resources[n.Resource]
		shape := q.Schemas.Resource(r.ProviderSource, r.Addr)
		if marking || shape != nil && setsSecret(r.Body, shape, !q.PlanSucceeded() || !q.PlanIsCurrent()) {
			finders = append(finders, func(m *Module) (values []cty.Value) {
				for _, i := range q.InstancesOrStandIn(m.Block(n)) {
					value := q.Configuration(i).Value
					if shape != nil {
						value = shape.MarkSecret(value)
					}
					values = append(values, value)
				}
				return values
			})
		}
	default:
	}
	return finders
}

// setsSecret reports whether a body sets a write-only attribute or, if those count, a sensitive one.
func setsSecret(body *config.Body, shape *schema.Block, sensitive bool) bool {
	for name := range body.Attributes {
		if a := shape.Attributes[name]; a == nil || a.Nested != nil || a.WriteOnly || a.Sensitive && sensitive { // nil for a block in a JSON file
			return true
		}
	}
	return slices.ContainsFunc(body.Blocks, func(block *config.Block) bool {
		nested := shape.Blocks[block.Type]
		return nested != nil && setsSecret(block.Body, &nested.Block, sensitive)
	})
}

// mentionsSensitive is false for most modules, and far cheaper than a walk of their expressions.
func mentionsSensitive(m *config.Module) bool {
	return slices.ContainsFunc(m.Files, func(f *config.File) bool {
		for rest, found := f.Bytes, true; found; {
			if _, rest, found = bytes.Cut(rest, []byte("sensitive")); found && !bytes.HasPrefix(bytes.TrimLeft(rest, " "), []byte("=")) {
				return true
			}
		}
		return f.JSON // which may spell it with escapes
	})
}
