package rule

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"planx/eval/depend"
	"planx/eval/dialect"
	"planx/eval/explain"
	"planx/eval/funcs"
	"planx/eval/ref"
	"planx/eval/rewrite/edit"
	"planx/planread/config"
)

type expression = hclsyntax.Expression

func (s *site) text(e expression) string { return s.Config.Text(e.Range()) }

// operand is an expression's source, in parentheses where an operator or an index beside it would take it apart.
func (s *site) operand(e expression) string {
	switch e.(type) {
	case *hclsyntax.ConditionalExpr, *hclsyntax.BinaryOpExpr, *hclsyntax.UnaryOpExpr, *hclsyntax.SplatExpr:
		return "(" + s.text(e) + ")"
	}
	return s.text(e)
}

// clause is an expression's source, in parentheses only where it is a conditional.
func (s *site) clause(e expression) string {
	if _, ok := e.(*hclsyntax.ConditionalExpr); ok {
		return "(" + s.text(e) + ")"
	}
	return s.text(e)
}

// name is an expression's source for a sentence, or other words where that is long.
func (s *site) name(e expression, otherwise string) string {
	if text := s.text(e); len(text) <= 60 && !strings.ContainsAny(text, "\r\n") {
		return text
	}
	return otherwise
}

// substituted is an expression's source with some of its references rewritten.
// change gives the new text and how many of the reference's steps it stands for, or 0 to leave it.
func (s *site) substituted(e expression, change func(hcl.Traversal) (string, int)) string {
	var out strings.Builder
	source, done := s.Config.Source(e.Range().Filename), e.Range().Start.Byte
	for _, edit := range substitutions(e, change) {
		out.Write(source[done:edit.Start])
		out.WriteString(edit.Text)
		done = edit.End
	}
	out.Write(source[done:e.Range().End.Byte])
	return out.String()
}

func substitutions(e expression, change func(hcl.Traversal) (string, int)) (edits []edit.Edit) {
	for _, reference := range dialect.References(e) {
		if text, steps := change(reference.Traversal); steps > 0 {
			edits = append(edits, replace(reference.Traversal[:steps].SourceRange(), text))
		}
	}
	slices.SortFunc(edits, func(a, b edit.Edit) int { return a.Start - b.Start })
	return edits
}

// startsWith reports whether a traversal is ROOT.NAME, or goes on from there.
func startsWith(t hcl.Traversal, root, name string) bool {
	return len(t) > 1 && t.RootName() == root && ref.StepKey(t[1]).RawEquals(cty.StringVal(name))
}

func mentions(e expression, names ...string) bool {
	return slices.ContainsFunc(dialect.References(e), func(r *hclsyntax.ScopeTraversalExpr) bool {
		return slices.Contains(names, r.Traversal.RootName())
	})
}

func unparenthesised(e expression) expression {
	for {
		switch outer := e.(type) {
		case *hclsyntax.ParenthesesExpr:
			e = outer.Expression
		case *hclsyntax.TemplateWrapExpr:
			e = outer.Wrapped
		default:
			return e
		}
	}
}

// definition looks through references to whole locals.
func definition(m *config.Module, e expression) expression {
	for range len(m.Locals) + 1 {
		e = unparenthesised(e)
		reference, ok := e.(*hclsyntax.ScopeTraversalExpr)
		if !ok {
			break
		}
		r, problem := ref.Parse(reference.Traversal)
		if problem != nil || r.Kind != ref.Local || len(r.Rest) > 0 || m.Locals[r.Name] == nil {
			break
		}
		e = m.Locals[r.Name].Expr
	}
	return e
}

func callOf(e expression, names ...string) *hclsyntax.FunctionCallExpr {
	if call, ok := unparenthesised(e).(*hclsyntax.FunctionCallExpr); ok && !call.ExpandFinal && slices.Contains(names, explain.FunctionName(call)) {
		return call
	}
	return nil
}

// constant gives the value of an expression that refers to nothing and calls nothing.
func constant(e expression) (cty.Value, bool) {
	v, diags := e.Value(nil)
	return v, !diags.HasErrors() && v.IsWhollyKnown()
}

// impure reports whether two copies of an expression could differ.
func impure(e expression) (found bool) {
	_ = hclsyntax.VisitAll(e, func(node hclsyntax.Node) hcl.Diagnostics {
		if call, ok := node.(*hclsyntax.FunctionCallExpr); ok && funcs.Impure(explain.FunctionName(call)) {
			found = true
		}
		return nil
	})
	return found
}

// neverFails reports whether an expression is a constant or names a whole variable or local.
func neverFails(e expression) bool {
	if reference, ok := unparenthesised(e).(*hclsyntax.ScopeTraversalExpr); ok {
		r, problem := ref.Parse(reference.Traversal)
		return problem == nil && len(r.Rest) == 0
	}
	_, ok := constant(e)
	return ok
}

// placement is where an expression stands in its module.
type placement struct {
	node depend.Node
	// around lists the expressions that hold it, outermost first, and then itself.
	around []expression
}

func (p placement) parent() expression {
	if len(p.around) < 2 {
		return nil
	}
	return p.around[len(p.around)-2]
}

type pathFinder struct {
	path  []expression
	visit func(path []expression)
}

func (f *pathFinder) Enter(node hclsyntax.Node) hcl.Diagnostics {
	if e, ok := node.(expression); ok {
		f.path = append(f.path, e)
		f.visit(f.path)
	} else if scope, ok := node.(hclsyntax.ChildScope); ok {
		return hclsyntax.Walk(scope.Expr, f) // the library leaves the parts of a for expression out
	}
	return nil
}

func (f *pathFinder) Exit(node hclsyntax.Node) hcl.Diagnostics {
	if _, ok := node.(expression); ok {
		f.path = f.path[:len(f.path)-1]
	}
	return nil
}

// placements finds the expressions of a module that match.
func (s *site) placements(m *config.Module, match func(expression) bool) (found []placement) {
	seen := map[expression]bool{}
	for _, n := range s.Nodes(m) {
		for _, root := range n.Expressions() {
			_ = hclsyntax.Walk(root, &pathFinder{visit: func(path []expression) {
				if e := path[len(path)-1]; match(e) && !seen[e] {
					seen[e], found = true, append(found, placement{n, slices.Clone(path)})
				}
			}})
		}
	}
	return found
}

func (s *site) placementOf(m *config.Module, e expression) placement {
	if found := s.placements(m, func(other expression) bool { return other == e }); len(found) > 0 {
		return found[0]
	}
	return placement{around: []expression{e}}
}

// referencesTo finds the references in a module that start with ROOT.NAME.
func (s *site) referencesTo(m *config.Module, root, name string) []placement {
	return s.placements(m, func(e expression) bool {
		reference, ok := e.(*hclsyntax.ScopeTraversalExpr)
		return ok && startsWith(reference.Traversal, root, name)
	})
}

// replaceWithOperation replaces an expression by one with an operator, in parentheses where its place needs them.
func (s *site) replaceWithOperation(e expression, text string) edit.Edit {
	switch parent := s.placementOf(s.module(), e).parent().(type) {
	case *hclsyntax.BinaryOpExpr, *hclsyntax.UnaryOpExpr, *hclsyntax.RelativeTraversalExpr, *hclsyntax.SplatExpr, *hclsyntax.ObjectConsKeyExpr:
		text = "(" + text + ")"
	case *hclsyntax.IndexExpr:
		if parent.Collection == e {
			text = "(" + text + ")"
		}
	case *hclsyntax.ConditionalExpr:
		if strings.Contains(text, " ? ") {
			text = "(" + text + ")"
		}
	case nil:
		if strings.Contains(text, "\n") && s.Profile.ProviderFunctionsInParentheses {
			text = "(" + text + ")"
		}
	}
	return replace(e.Range(), text)
}
