package check

import (
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"planx/eval"
	"planx/eval/depend"
	"planx/eval/explain"
)

// providerCall is a call of a provider's function.
type providerCall struct {
	*hclsyntax.FunctionCallExpr
	eval.ProviderFunctionName
	// caught says that a try or a can around it would swallow its error.
	caught bool
}

// providerFunctions finds the calls that stand where the engine does not offer them.
func (c *checker) providerFunctions() {
	if !c.Profile.ProviderFunctions {
		return
	}
	p := c.Profile
	for n := range c.nodes() {
		if c.undeclaredProviders(n) {
			continue
		}
		if !p.ProviderFunctionsInDynamic {
			for _, block := range dynamicBlocks(n) {
				c.outOfScope(n, "dynamic."+block.Type+".for_each", block.Dynamic.ForEach, "the for_each of a dynamic block", &p.ProviderFunctionsInDynamic)
			}
		}
		if !p.ProviderFunctionsInParentheses {
			for argument, expr := range standingAlone(n) {
				if _, wrapped := expr.(*hclsyntax.ParenthesesExpr); wrapped {
					c.outOfScope(n, argument, expr, "an expression that is wholly in parentheses", &p.ProviderFunctionsInParentheses)
				}
			}
		}
	}
	for _, imported := range c.Config.Root.Imports {
		if imported.ID != nil && !p.ProviderFunctionsInImportID {
			if e := c.outOfScope(depend.Node{}, "id", imported.ID, "the id of an import", &p.ProviderFunctionsInImportID); e != nil {
				e.Address = c.Config.Text(imported.To.Range())
			}
		}
	}
}

// standingAlone gives the expressions of a node that the engine evaluates one by one, not as part of a body.
func standingAlone(n depend.Node) map[string]hclsyntax.Expression {
	alone := map[string]hclsyntax.Expression{}
	switch m := n.Module; n.Kind {
	case depend.Local:
		alone[n.Name] = m.Locals[n.Name].Expr
	case depend.Output:
		alone["value"] = m.Outputs[n.Name].Expr
	case depend.Resource:
		argument, expr := eval.RepeatedBy(m.Resources[n.Resource].Repetition)
		alone[argument] = expr
	case depend.Call:
		argument, expr := eval.RepeatedBy(m.Calls[n.Name].Repetition)
		alone[argument] = expr
		for name, attribute := range m.Calls[n.Name].Arguments {
			alone[name] = attribute.Expr
		}
	default:
	}
	return alone
}

// scopeOf gives a scope for a node, in its module's first instance. It is false if there is none.
func (c *checker) scopeOf(n depend.Node) (eval.Scope, *eval.Block, bool) {
	if n.Module == nil {
		return c.Root().Scope(), nil, true
	}
	modules := c.Modules(n.Module)
	if len(modules) == 0 {
		return eval.Scope{}, nil, false
	}
	if scopes := c.Scopes(modules[0], n); len(scopes) > 0 {
		return scopes[0], modules[0].Block(n), true
	}
	b := modules[0].Block(n)
	return b.StandIn().Scope(), b, true
}

func (c *checker) scopeFinding(n depend.Node, argument string, expr hclsyntax.Expression, call providerCall, note string) *entry {
	e := &entry{early: true, node: n, Finding: &Finding{Severity: Error, Kind: ProviderFunctionScope, Argument: argument, Range: call.Range(), Expr: expr}}
	if e.Scope, e.Block, _ = c.scopeOf(n); e.Block != nil {
		e.Address = e.Block.String()
	} else if n.Module != nil {
		e.Address = n.String()
	}
	step := &explain.Step{Kind: explain.Failed, Scope: e.Scope, Name: call.Name, Range: call.Range(), Note: note, Value: cty.DynamicVal}
	e.Explanation = &explain.Explanation{Address: e.Address, Verdict: explain.Error, Value: cty.DynamicVal, Lines: []explain.Line{
		{Role: explain.Start, Expression: c.Config.Text(expr.Range()), Range: expr.Range(), Step: step},
		{Role: explain.End, Expression: call.Name, Range: call.Range(), Note: note, Step: step},
	}}
	c.add(e)
	return e
}

func (c *checker) outOfScope(n depend.Node, argument string, expr hclsyntax.Expression, place string, behaviour *bool) *entry {
	if len(providerCalls(expr, nil)) == 0 {
		return nil
	}
	s, _, _ := c.scopeOf(n)
	calls := providerCalls(expr, func(condition hclsyntax.Expression) cty.Value {
		if s.Module == nil {
			return cty.DynamicVal
		}
		return c.Eval(s, condition).Value
	})
	if len(calls) == 0 {
		return nil
	}
	call := calls[max(0, slices.IndexFunc(calls, func(call providerCall) bool { return !call.caught }))]
	history := c.Profile.History(behaviour)
	e := c.scopeFinding(n, argument, expr, call, "is unknown to the engine here, though it works in a local")
	e.Message = "provider functions are missing in " + place
	e.Detail = fmt.Sprintf("This is a fault of %s.", history.Lacking())
	e.upgrade = fmt.Sprintf("An upgrade alone would do: this is fixed in %s.", history.Since())
	if call.caught {
		e.Severity, e.Detail = Warning, e.Detail+" The try or can around the call hides the error, and silently gives its fallback."
	}
	return e
}

func (c *checker) undeclaredProviders(n depend.Node) (found bool) {
	for _, expr := range n.Expressions() {
		for _, call := range providerCalls(expr, nil) {
			if n.Module.RequiredProviders[call.Provider] != nil || (call.caught && c.Profile.TryCatchesUndeclaredProviders) {
				continue
			}
			e := c.scopeFinding(n, argumentOf(n, expr), expr, call, fmt.Sprintf("needs an entry %q in this module's required_providers", call.Provider))
			e.Message = "the provider of a function is not in required_providers"
			e.Detail = "The entry has to be in the module that calls the function: one in a parent module does not count, nor does using the provider's resources."
			e.cause, found = "required_providers "+n.Module.Dir+" "+call.Provider, true
			break
		}
	}
	return found
}

// argumentOf names the argument that an expression of a node belongs to, if it can.
func argumentOf(n depend.Node, expr hclsyntax.Expression) string {
	for name, other := range standingAlone(n) {
		if other == expr {
			return name
		}
	}
	for _, block := range dynamicBlocks(n) {
		if block.Dynamic.ForEach == expr {
			return "dynamic." + block.Type + ".for_each"
		}
	}
	if n.Kind == depend.Resource {
		for name, attribute := range n.Module.Resources[n.Resource].Body.Attributes {
			if attribute.Expr == expr {
				return name
			}
		}
	}
	return ""
}

// providerCalls lists the calls in an expression. Given decide, it leaves out the arm that a known condition does not take.
func providerCalls(expr hclsyntax.Expression, decide func(condition hclsyntax.Expression) cty.Value) (calls []providerCall) {
	var caught, untaken []hcl.Range
	within := func(ranges []hcl.Range, node hclsyntax.Node) bool {
		return slices.ContainsFunc(ranges, node.Range().Overlaps)
	}
	_ = hclsyntax.VisitAll(expr, func(node hclsyntax.Node) hcl.Diagnostics {
		switch node := node.(type) {
		case *hclsyntax.ConditionalExpr:
			if decide == nil {
				break
			}
			if holds, known := explain.Truth(decide(node.Condition)); known && holds {
				untaken = append(untaken, node.FalseResult.Range())
			} else if known {
				untaken = append(untaken, node.TrueResult.Range())
			}
		case *hclsyntax.FunctionCallExpr:
			if name, ok := eval.ParseProviderFunction(node.Name); ok && !within(untaken, node) {
				calls = append(calls, providerCall{node, name, within(caught, node)})
			} else if name := explain.FunctionName(node); name == "try" || name == "can" {
				caught = append(caught, node.Range())
			}
		}
		return nil
	})
	return calls
}
