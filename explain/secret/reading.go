package secret

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"planx/eval/depend"
	"planx/explain/present"
	"planx/internal/mark"
)

// secretsAt gives a presenter that masks every secret that the declaration at a place reads, or nil if planx cannot know them.
func (c censor) secretsAt(at hcl.Range) *present.Presenter {
	var values []cty.Value
	failed := false
	for module := range c.Config.Root.All() {
		for _, n := range c.Nodes(module) {
			if n.Range().Overlaps(at) || slices.ContainsFunc(n.Expressions(), func(e hclsyntax.Expression) bool { return e.Range().Overlaps(at) }) || holds(n, at) {
				read, fails := c.read(n)
				values, failed = append(values, read...), failed || fails
			}
		}
	}
	words := c.words.With(values...)
	// What a failing expression made of a secret is not to be had.
	if slices.ContainsFunc(values, func(v cty.Value) bool {
		return c.escapesMask(v) || failed && (v.ContainsMarked() || words.HoldsUnmarked(v))
	}) {
		return nil
	}
	return words
}

// holds reports whether a place is anywhere in a resource's block, such as at its opening brace.
func holds(n depend.Node, at hcl.Range) bool {
	return n.Kind == depend.Resource && n.Module.Resources[n.Resource].Range.Overlaps(at)
}

// read evaluates a declaration's expressions and what they refer to, in every instance.
func (c censor) read(n depend.Node) (values []cty.Value, failed bool) {
	for _, m := range c.Modules(n.Module) {
		for _, s := range c.Scopes(m, n) {
			for _, expr := range n.Expressions() {
				result := c.Eval(s, expr)
				if result.Diagnostics.HasErrors() {
					failed = true
				} else {
					values = append(values, result.Value)
				}
				for _, t := range expr.Variables() {
					if reference := c.Eval(s, &hclsyntax.ScopeTraversalExpr{Traversal: t, SrcRange: t.SourceRange()}); !reference.Diagnostics.HasErrors() {
						values = append(values, reference.Value)
					}
				}
			}
			if n.Kind != depend.Resource {
				continue
			}
			arguments := c.Configuration(s.Instance).Value
			if shape := c.Schema(s.Instance.Block); shape != nil {
				values = append(values, shape.MarkSecret(arguments))
			} else {
				values = append(values, namedIn(arguments, func(name string) bool { return namesSecret(n.Resource.Type, name) })...)
			}
		}
	}
	return values, failed
}

// escapesMask reports whether a value has a secret that could not be found in a text: one that is too short, or that
// only the engine knew. Where it planned and planx has no plan, that goes for any unknown.
func (c censor) escapesMask(v cty.Value) bool {
	enginePlanned := c.log.Summary != "" || len(c.log.Refreshed)+len(c.log.Changes) > 0
	var escapes func(v cty.Value, marks cty.ValueMarks) bool
	escapes = func(v cty.Value, outer cty.ValueMarks) bool {
		v = v.WithMarks(outer)
		switch plain, marks := v.Unmark(); {
		case plain.Type() == cty.NilType || plain.IsKnown() && plain.IsNull():
		case !plain.IsKnown():
			return v.HasMark(mark.Ephemeral) || !c.HasPlan() && (enginePlanned || len(marks) > 0)
		case plain.Type() == cty.String:
			return len(marks) > 0 && plain.AsString() != "" && len(plain.AsString()) < mark.MinSecretLength
		case plain.CanIterateElements():
			return slices.ContainsFunc(plain.AsValueSlice(), func(element cty.Value) bool { return escapes(element, marks) })
		case plain.Type() == cty.Number:
			return len(marks) > 0 && len(plain.AsBigFloat().Text('f', -1)) < mark.MinSecretLength
		}
		return false
	}
	return escapes(v, nil)
}
