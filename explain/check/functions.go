package check

import (
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"planx/eval"
	"planx/eval/depend"
	"planx/explain/trace"
)

// providerFunctions finds the calls that stand where the engine does not offer them.
func (c *checker) providerFunctions() {
	if !c.Profile.ProviderFunctions {
		return
	}
	p := c.Profile
	for n := range c.nodes() {
		if c.gotPast(n) || c.undeclaredProviders(n) {
			continue
		}
		if !p.ProviderFunctionsInDynamic {
			for _, block := range dynamicBlocks(n) {
				c.outOfScope(n, dynamicArgument(block), block.Dynamic.ForEach, "the for_each of a dynamic block", &p.ProviderFunctionsInDynamic)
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
			for _, e := range c.outOfScope(depend.Node{}, "id", imported.ID, "the id of an import", &p.ProviderFunctionsInImportID) {
				e.Address = c.Config.Text(imported.To.Range())
			}
		}
	}
}

// gotPast reports whether a failed plan shows that the engine evaluated a node.
func (c *checker) gotPast(n depend.Node) bool {
	return c.PlanIsCurrent() && (c.Passed(n) || (n.Kind == depend.Resource && !c.Skipped(n)))
}

// standingAlone gives the expressions of a node that the engine evaluates one by one, not as part of a body.
func standingAlone(n depend.Node) map[string]hclsyntax.Expression {
	alone := map[string]hclsyntax.Expression{}
	if argument, expr := eval.RepeatedBy(n.Repetition()); expr != nil {
		alone[argument] = expr
	}
	switch m := n.Module; n.Kind {
	case depend.Local:
		alone[n.Name] = m.Locals[n.Name].Expr
	case depend.Output:
		alone["value"] = m.Outputs[n.Name].Expr
	case depend.Call:
		for name, attribute := range m.Calls[n.Name].Arguments {
			alone[name] = attribute.Expr
		}
	default:
	}
	return alone
}

// scopesOf lists the scopes in which the engine evaluates a node while planning. An import has no node, and is in the root.
func (c *checker) scopesOf(n depend.Node) (scopes []eval.Scope) {
	if n.Module == nil {
		return []eval.Scope{c.Root().Scope()}
	}
	for _, m := range c.Modules(n.Module) {
		scopes = append(scopes, c.Scopes(m, n)...)
	}
	return scopes
}

// anyScope gives a scope for a node even where it has no instances. It has no module where its module has none.
func (c *checker) anyScope(n depend.Node) eval.Scope {
	if scopes := c.scopesOf(n); len(scopes) > 0 {
		return scopes[0]
	}
	for _, m := range c.Modules(n.Module) {
		if b := m.Block(n); b != nil {
			return b.StandIn().Scope()
		}
	}
	return eval.Scope{}
}

func (c *checker) scopeFinding(n depend.Node, s eval.Scope, argument string, expr hclsyntax.Expression, call providerCall, note string) *entry {
	e := &entry{early: !c.PlanIsCurrent(), node: n, cause: call.Range().String(), Finding: &Finding{
		Severity: Error, Kind: ProviderFunctionScope, Argument: argument, Range: call.Range(), Scope: s, Expr: expr,
	}}
	if s.Instance != nil {
		e.Block, e.Address = s.Instance.Block, s.Instance.Block.String()
	} else if n.Module != nil {
		e.Address = n.String()
	}
	step := &trace.Step{Kind: trace.Failed, Scope: e.Scope, Name: call.Name, Range: call.Range(), Note: note, Value: cty.DynamicVal}
	e.Explanation = &trace.Explanation{Address: e.Address, Verdict: trace.Error, Value: cty.DynamicVal, Lines: []trace.Line{
		{Role: trace.Start, Expression: c.Config.Text(expr.Range()), Range: expr.Range(), Step: step},
		{Role: trace.End, Expression: call.Name, Range: call.Range(), Note: note, Step: step},
	}}
	c.add(e)
	return e
}

// outOfScope reports the calls in an expression that the engine reaches, once for each block that has them.
func (c *checker) outOfScope(n depend.Node, argument string, expr hclsyntax.Expression, place string, behaviour *bool) (found []*entry) {
	written := providerCalls(expr, nil)
	if len(written) == 0 {
		return nil
	}
	report := func(s eval.Scope, calls []providerCall) {
		call := calls[max(0, slices.IndexFunc(calls, func(call providerCall) bool { return !call.caught }))]
		history := c.Profile.History(behaviour)
		e := c.scopeFinding(n, s, argument, expr, call, "is unknown to the engine here, though it works in a local")
		e.Message, e.early = "provider functions are missing in "+place, e.early && !call.guarded
		e.Detail = fmt.Sprintf("This is a fault of %s.", history.Lacking())
		e.upgrade = fmt.Sprintf("An upgrade alone would do: this is fixed in %s.", history.Since())
		if call.caught {
			e.Severity, e.Detail = Warning, e.Detail+" The try or can around the call hides the error, and silently gives its fallback."
		}
		found = append(found, e)
	}
	reported := map[*eval.Module]bool{}
	for _, s := range c.scopesOf(n) {
		if reported[s.Module] {
			continue
		}
		if calls := providerCalls(expr, func(e hclsyntax.Expression) cty.Value { return c.Eval(s, e).Value }); len(calls) > 0 {
			reported[s.Module] = true
			report(s, calls)
		}
	}
	// Validation evaluates a block that has no instances too.
	if plain := slices.DeleteFunc(written, func(call providerCall) bool { return call.guarded }); len(found) == 0 && len(plain) > 0 && !c.PlanIsCurrent() {
		report(c.anyScope(n), plain)
	}
	return found
}

func (c *checker) undeclaredProviders(n depend.Node) (found bool) {
	for _, expr := range n.Expressions() {
		for _, call := range providerCalls(expr, nil) {
			if n.Module.RequiredProviders[call.Provider] != nil || (call.caught && c.Profile.TryCatchesUndeclaredProviders) {
				continue
			}
			e := c.scopeFinding(n, c.anyScope(n), argumentOf(n, expr), expr, call, fmt.Sprintf("needs an entry %q in this module's required_providers", call.Provider))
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
			return dynamicArgument(block)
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
