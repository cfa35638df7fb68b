package trace

import (
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"planx/eval"
	"planx/eval/dialect"
	"planx/eval/ref"
	"planx/internal/ctyval"
	"planx/internal/mark"
)

// derive lists what a known value is made from: the names that its expression reads, nearest first.
// Each line's step has the value.
func (w *walker) derive(from place) []Line {
	const longest = 12
	step := func(p place) *Step {
		return &Step{Scope: p.scope, Expr: p.expr, Range: p.expr.Range(), Value: w.result(p.scope, p.expr).Value}
	}
	lines := []Line{{Role: Start, Expression: w.text(from.expr), Range: from.expr.Range(), Step: step(from)}}
	queue, seen := []place{from}, map[string]bool{}
	for ; len(queue) > 0; queue = queue[1:] {
		s := queue[0].scope
		for _, reference := range w.referencesUsed(queue[0]) {
			name := s.Module.Qualify(w.text(reference))
			if seen[name] || w.fails(s, reference) || len(lines) > longest {
				continue
			}
			seen[name] = true
			line := Line{Role: End, Expression: name, Range: reference.Range(), Step: step(place{s, reference})}
			if next, note := w.definition(s, reference); next.expr != nil {
				line.Role, line.Range, line.Note = Spread, next.expr.Range(), w.quoted(next.expr, "")
				if line.Note != "" {
					line.Note = "comes from " + line.Note
				}
				queue = append(queue, next)
			} else if r, _ := ref.Parse(reference.Traversal); r.Kind == ref.Variable {
				line.Range, line.Note = s.Module.Config.Variables[r.Name].DeclRange, note
			} else {
				line.Note = note
			}
			lines = append(lines, line)
		}
	}
	return lines
}

// deriveArgument gives an explanation the lines of an argument. All that goes into a secret is masked, though nothing may mark it.
func (w *walker) deriveArgument(x *Explanation, i *eval.Instance, path cty.Path) {
	from := w.placeOf(i, path)
	if from.expr == nil {
		return
	}
	x.Lines, x.Derived = w.derive(from), true
	object := w.InstanceValue(i)
	if shape := w.Schema(i.Block); shape != nil { // then only what the provider holds secret is left to mask
		object, _ = object.UnmarkDeep()
		object = shape.MarkSensitive(object)
	}
	planned, found := ctyval.At(object, path)
	if !found || !planned.IsMarked() && (!planned.ContainsMarked() || w.result(from.scope, from.expr).Value.ContainsMarked()) {
		return
	}
	for n := range x.Lines {
		line := &x.Lines[n]
		if line.Role == Spread && !line.Step.Value.ContainsMarked() {
			line.Note = "" // it quotes the source, which may be the secret itself
		}
		line.Step.Value = line.Step.Value.Mark(mark.Sensitive)
	}
}

// placeOf finds the expression that sets an attribute, also in a nested block that is the only one of its type.
func (w *walker) placeOf(i *eval.Instance, path cty.Path) place {
	s, body := i.Scope(), i.Block.Body()
	for _, step := range path {
		name, _ := textOf(ctyval.StepKey(step))
		if ctyval.StepKey(step).Type() == cty.Number {
			continue
		}
		if argument := body.Attributes[name]; argument != nil {
			return place{s, argument.Expr}
		}
		blocks, _ := w.NestedBlocks(s, body, name)
		if len(blocks) != 1 {
			break
		}
		s, body = blocks[0].Scope, blocks[0].Block.Body
	}
	return place{}
}

// referencesUsed leaves out the arm that a known condition does not take, unless that would give a secret away.
func (w *walker) referencesUsed(p place) []*hclsyntax.ScopeTraversalExpr {
	if e, ok := p.expr.(*hclsyntax.ConditionalExpr); ok {
		if holds, known := Truth(w.value(p.scope, e.Condition)); known && !w.result(p.scope, e.Condition).Value.IsMarked() {
			arm := e.FalseResult
			if holds {
				arm = e.TrueResult
			}
			return append(dialect.References(e.Condition), w.referencesUsed(place{p.scope, arm})...)
		}
	}
	return dialect.References(p.expr)
}

// definition gives the expression behind a reference or, where there is none, words for where its value comes from.
func (w *walker) definition(s eval.Scope, reference *hclsyntax.ScopeTraversalExpr) (place, string) {
	r, problem := ref.Parse(reference.Traversal)
	if it, _ := s.Bound(reference.Traversal.RootName()); it != nil {
		return place{it.Outer, it.Collection()}, ""
	} else if problem != nil {
		return place{}, ""
	}
	m := s.Module
	switch r.Kind {
	case ref.Local:
		return place{m.Scope(), m.Config.Locals[r.Name].Expr}, ""
	case ref.Variable:
		if argument := m.Argument(r.Name); argument != nil {
			return place{m.Caller.Scope(), argument.Expr}, ""
		}
		return place{}, w.inputLine(m, r.Name).Note
	case ref.Each, ref.Count:
		return place{m.Scope(), w.Expansion(s.Instance.Block).Expr}, ""
	case ref.Module:
		name, _ := r.Output()
		if instances, _ := w.Instances(m.Call(r.Name)); len(instances) == 1 && instances[0].Child() != nil {
			if child := instances[0].Child(); child.Config.Outputs[name] != nil {
				return place{child.Scope(), child.Config.Outputs[name].Expr}, ""
			}
		}
		return place{}, "comes from the module's outputs"
	case ref.Resource:
		return place{}, "comes from that resource"
	default:
		return place{}, "comes from the engine"
	}
}

// inputLine says where a variable that no module call sets has its value from.
func (w *walker) inputLine(m *eval.Module, name string) Line {
	decl := m.Config.Variables[name]
	line := Line{Role: End, Expression: m.Qualify("var." + name), Range: decl.DeclRange, Note: "has its default"}
	line.Step = &Step{Kind: Definition, Scope: m.Scope(), Name: line.Expression, Range: decl.DeclRange, Value: w.Variable(m, name).Value}
	if m.Caller != nil {
		return line
	}
	if assigned, ok := w.Variables[name]; ok {
		line.Note = "is set by " + assigned.Source
	} else if w.Plan != nil && (decl.Default == cty.NilVal || !ctyval.SameData(decl.Default, line.Step.Value)) {
		line.Note = "has the value that the plan was made with"
	}
	return line
}
