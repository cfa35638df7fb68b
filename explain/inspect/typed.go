package inspect

import (
	"slices"
	"strings"

	"planx/eval"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// Typed evaluates what a user typed.
func (d Drill) Typed(s eval.Scope, text string) *Item {
	e, diags := eval.ParseExpression(text)
	if diags.HasErrors() {
		return &Item{Label: text, Scope: s, Result: eval.Result{Diagnostics: diags}}
	}
	it := d.Expression("", s, e)
	it.Typed = []byte(text)
	if _, plain := bare(e).(*hclsyntax.ScopeTraversalExpr); !plain && d.readsUnmarkedSecret(s, e) {
		it.veil()
		it.Diagnostics = slices.Clone(it.Diagnostics)
		for i, problem := range it.Diagnostics { // an error may quote what was made of the secret
			it.Diagnostics[i] = &hcl.Diagnostic{
				Severity: problem.Severity, Summary: problem.Summary, Subject: problem.Subject,
				Detail: "The details are left out, since the expression reads a secret.",
			}
		}
	}
	return it
}

// readsUnmarkedSecret finds secrets that have lost their mark, or lose it here. The presenter would know
// such text as it is, but not what a function makes of it.
func (d Drill) readsUnmarkedSecret(s eval.Scope, e hclsyntax.Expression) bool {
	unmarks := false
	_ = hclsyntax.VisitAll(e, func(node hclsyntax.Node) hcl.Diagnostics {
		if call, ok := node.(*hclsyntax.FunctionCallExpr); ok && strings.TrimPrefix(call.Name, "core::") == "nonsensitive" {
			unmarks = true
		}
		return nil
	})
	return slices.ContainsFunc(e.Variables(), func(t hcl.Traversal) bool {
		v := d.Query.Eval(s, &hclsyntax.ScopeTraversalExpr{Traversal: t, SrcRange: t.SourceRange()}).Value
		return unmarks && v.ContainsMarked() || d.Words.HoldsUnmarked(v)
	})
}

// Assumed returns the value of an assumption, which is secret if it stands in for a secret.
func (d Drill) Assumed(a eval.Assumption) cty.Value {
	if it, err := d.At(a.Target); err == nil && it.HasValue() && it.Value.ContainsMarked() {
		return it.Value
	}
	return a.Value
}
