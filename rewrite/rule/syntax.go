package rule

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"planx/eval"
	"planx/eval/dialect"
	"planx/eval/funcs"
	"planx/eval/ref"
	"planx/explain/trace"
	"planx/planread/config"
	"planx/rewrite/edit"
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
func (s *site) name(e expression, otherwise string) string { return brief(s.text(e), otherwise) }

// brief never cuts a text short, since half a secret could no longer be masked.
func brief(text, otherwise string) string {
	if len(text) <= 60 && !strings.ContainsAny(text, "\r\n") {
		return text
	}
	return otherwise
}

// substitution gives the new text for a reference, and how many of its steps that stands for, or 0 to leave it.
type substitution func(hcl.Traversal) (text string, steps int)

// renaming puts a text for the first name of a reference.
func renaming(name, text string) substitution {
	return func(t hcl.Traversal) (string, int) {
		if t.RootName() != name {
			return "", 0
		}
		return text, 1
	}
}

// substituted is an expression's source with some of its references rewritten.
func (s *site) substituted(e expression, change substitution) string {
	return s.spliced(e.Range(), substitutions(e, change))
}

// spliced is the source in a range, after edits that lie within it.
func (s *site) spliced(at hcl.Range, edits []edit.Edit) string {
	var out strings.Builder
	source, done := s.Config.Source(at.Filename), at.Start.Byte
	slices.SortFunc(edits, func(a, b edit.Edit) int { return a.Start - b.Start })
	for _, e := range edits {
		out.Write(source[done:e.Start])
		out.WriteString(e.Text)
		done = e.End
	}
	out.Write(source[done:at.End.Byte])
	return out.String()
}

func substitutions(e expression, change substitution) (edits []edit.Edit) {
	for _, reference := range dialect.References(e) {
		if text, steps := change(reference.Traversal); steps > 0 {
			edits = append(edits, replace(reference.Traversal[:steps].SourceRange(), text))
		}
	}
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

// definition looks through references to whole locals. It stops at those whose text cannot be copied: in JSON, in
// override files, which other copies of the configuration may lack, and with an impure call, which would give another value.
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
		file := m.Locals[r.Name].Expr.Range().Filename
		if strings.HasSuffix(file, ".json") || config.IsOverride(path.Base(file)) || impure(m.Locals[r.Name].Expr) {
			break
		}
		e = m.Locals[r.Name].Expr
	}
	return e
}

func callOf(e expression, names ...string) *hclsyntax.FunctionCallExpr {
	if call, ok := unparenthesised(e).(*hclsyntax.FunctionCallExpr); ok && !call.ExpandFinal && slices.Contains(names, trace.FunctionName(call)) {
		return call
	}
	return nil
}

// constant gives the value of an expression that refers to nothing and calls nothing.
func constant(e expression) (cty.Value, bool) {
	v, diags := e.Value(nil)
	return v, !diags.HasErrors() && v.IsWhollyKnown()
}

func isConstant(e expression, want cty.Value) bool {
	v, ok := constant(e)
	return ok && v.RawEquals(want)
}

// constantText is constant for a string that is not null.
func constantText(e expression) (string, bool) {
	if v, ok := constant(e); ok {
		return textOf(v)
	}
	return "", false
}

func textOf(v cty.Value) (string, bool) {
	if v.Type() != cty.String || !v.IsKnown() || v.IsNull() || v.IsMarked() {
		return "", false
	}
	return v.AsString(), true
}

// impure reports whether two copies of an expression could differ.
func impure(e expression) (found bool) {
	_ = hclsyntax.VisitAll(e, func(node hclsyntax.Node) hcl.Diagnostics {
		if call, ok := node.(*hclsyntax.FunctionCallExpr); ok && funcs.Impure(trace.FunctionName(call)) {
			found = true
		}
		return nil
	})
	return found
}

// neverFails reports whether an expression is a constant, names a whole variable, local, block, element of a loop
// or attribute of a single block, or only puts such parts together.
func (s *site) neverFails(e expression) bool {
	var parts []expression
	if tuple, ok := unparenthesised(e).(*hclsyntax.TupleConsExpr); ok {
		parts = tuple.Exprs
	} else if _, items := literalItems(unparenthesised(e)); items != nil {
		parts = slices.Collect(maps.Values(items))
	}
	if parts != nil {
		return !slices.ContainsFunc(parts, func(part expression) bool { return !s.neverFails(part) })
	}
	reference, ok := unparenthesised(e).(*hclsyntax.ScopeTraversalExpr)
	if !ok {
		_, ok := constant(e)
		return ok
	}
	t := reference.Traversal
	if it, _ := s.step.Scope.Bound(t.RootName()); it != nil {
		return len(t) == 1 || (it.Dynamic != nil && len(t) == 2)
	}
	r, problem := ref.Parse(t)
	if problem != nil || len(r.Rest) != 1 {
		return problem == nil && len(r.Rest) == 0
	}
	// Whether a block with one instance has an attribute is settled by its source or its schema.
	a := s.accessOf(reference)
	if a.repetition == nil || !a.last().isName() {
		return false
	}
	_, repeated := eval.RepeatedBy(*a.repetition)
	return repeated == nil && !s.fails(reference)
}

// otherOf gives the one of two expressions that e is not.
func otherOf(e, first, second expression) expression {
	if e == first {
		return second
	}
	return first
}

// parsed reads a text that may span lines. It is nil where that is no expression.
func parsed(text string) expression {
	e, _ := config.ParseExpression([]byte("("+text+")"), "")
	if outer, ok := e.(*hclsyntax.ParenthesesExpr); ok {
		return outer.Expression
	}
	return nil
}

func isOperation(text string) bool {
	switch parsed(text).(type) {
	case *hclsyntax.ConditionalExpr, *hclsyntax.BinaryOpExpr:
		return true
	}
	return false
}

// parenthesised makes a text fit to be an operand.
func parenthesised(text string) string {
	if isOperation(text) {
		return "(" + text + ")"
	}
	return text
}

// literalItems gives nil unless the expression is an object whose keys are all written out, each once.
func literalItems(e expression) (names []string, values map[string]expression) {
	object, ok := e.(*hclsyntax.ObjectConsExpr)
	if !ok {
		return nil, nil
	}
	values = map[string]expression{}
	for _, item := range object.Items {
		key, ok := constantText(item.KeyExpr)
		if !ok || values[key] != nil {
			return nil, nil
		}
		names, values[key] = append(names, key), item.ValueExpr
	}
	return names, values
}

// header is a for expression's source up to its colon.
func (s *site) header(loop *hclsyntax.ForExpr) string {
	return fmt.Sprintf("for %s in %s", strings.TrimPrefix(loop.KeyVar+", "+loop.ValVar, ", "), s.text(loop.CollExpr))
}

// filter is a for expression's condition with its keyword, or "".
func (s *site) filter(loop *hclsyntax.ForExpr) string {
	if loop.CondExpr == nil {
		return ""
	}
	return " if " + s.text(loop.CondExpr)
}
