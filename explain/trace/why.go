package trace

import (
	"errors"
	"fmt"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"planx/eval"
	"planx/internal/ctyval"
	"planx/planread/addr"
)

// Why explains what an address names, or what stands at FILE:LINE.
func Why(q *eval.Query, address string) (*Explanation, error) {
	w := newWalker(q)
	x, err := w.why(address)
	var missing *eval.NotFoundError
	if errors.As(err, &missing) || errors.As(err, new(eval.NoInstanceError)) {
		if gone := w.whyGone(address); gone != nil {
			return gone, q.Err()
		}
	}
	if missing != nil {
		missing.Near = Near(q, missing.Address)
	}
	if err == nil {
		err = q.Err()
	}
	return x, err
}

// WhyExpr explains any expression in its scope. typed is its text, where eval.ParseExpression read it.
func WhyExpr(q *eval.Query, s eval.Scope, e hclsyntax.Expression, typed string) *Explanation {
	w := newWalker(q)
	w.typed = typed
	name := strings.TrimSpace(w.subject(e, "this expression"))
	return w.answer(name, w.result(s, e).Value, w.ask(s, e, Question{}), place{s, e})
}

func (w *walker) why(address string) (*Explanation, error) {
	if file, line, ok := parsePosition(address); ok {
		return w.whyAt(file, line)
	}
	t, err := addr.Parse(address)
	if err != nil {
		return nil, err
	}
	if removed := w.whyRemoved(t); removed != nil {
		return removed, nil
	}
	if t.Kind == addr.KindModule {
		return w.whyModule(t)
	}
	m, err := w.FindModule(t.Module)
	if err != nil {
		return nil, err
	}
	q := questionAt(t.Path)
	switch c := m.Config; {
	case t.Kind == addr.KindResource && m.Resource(t.Resource) != nil:
		return w.whyBlock(m.Resource(t.Resource), t.Key, t.Path)
	case t.Kind == addr.KindLocal && c.Locals[t.Name] != nil:
		return w.whyNamed(t, w.Local(m, t.Name), w.local(m, t.Name, q), place{m.Scope(), c.Locals[t.Name].Expr})
	case t.Kind == addr.KindOutput && c.Outputs[t.Name] != nil:
		return w.whyNamed(t, w.Output(m, t.Name), w.output(m, t.Name, q), place{m.Scope(), c.Outputs[t.Name].Expr})
	case t.Kind == addr.KindVariable && c.Variables[t.Name] != nil:
		from := place{}
		if argument := m.Argument(t.Name); argument != nil {
			from = place{m.Caller.Scope(), argument.Expr}
		}
		x, err := w.whyNamed(t, w.Variable(m, t.Name), w.variable(m, t.Name, q), from)
		if err == nil && x.Verdict == Known && from.expr == nil {
			x.Lines, x.Derived = []Line{w.inputLine(m, t.Name)}, true
		}
		return x, err
	}
	t.Path, t.Key = nil, addr.Key{}
	return nil, &eval.NotFoundError{Address: t.String()}
}

func (w *walker) whyNamed(t addr.Target, r eval.Result, trace *Step, from place) (*Explanation, error) {
	value, err := partOf(r.Value, t.Path, t.String())
	if err != nil {
		return nil, err
	}
	return w.answer(t.String(), value, trace, from), nil
}

// partOf gives an unknown for a path that leads into one.
func partOf(v cty.Value, path cty.Path, address string) (cty.Value, error) {
	for n, step := range path {
		if !v.IsKnown() {
			return cty.DynamicVal.WithSameMarks(v), nil
		}
		element, ok := ctyval.Element(v, ctyval.StepKey(step))
		if ok {
			v = element
			continue
		}
		if v.IsMarked() { // whether a key exists is part of the secret
			return cty.NullVal(cty.DynamicPseudoType).WithSameMarks(v), nil
		}
		missing := fmt.Sprintf("%s has no %s", strings.TrimSuffix(address, addr.FormatPath(path[n:])), pathText(path[n:n+1]))
		if wanted, named := textOf(ctyval.StepKey(step)); named && ctyval.IsMapping(v.Type()) {
			if near := nearest(wanted, keysOf(v)); len(near) > 0 {
				missing += "; did you mean " + strings.Join(near, " or ") + "?"
			}
		}
		return cty.NilVal, errors.New(missing)
	}
	return v, nil
}

// whyModule takes module.x, module.x.count and the like, and module.x.NAME for an output or an argument.
func (w *walker) whyModule(t addr.Target) (*Explanation, error) {
	if len(t.Module) == 0 {
		return nil, errors.New("name something to explain, such as local.x or aws_instance.web.count")
	}
	last := t.Module[len(t.Module)-1]
	parent, err := w.FindModule(t.Module[:len(t.Module)-1])
	if err != nil {
		return nil, err
	}
	b := parent.Call(last.Name)
	if b == nil {
		return nil, &eval.NotFoundError{Address: parent.Qualify("module." + last.Name)}
	}
	if argument, _ := eval.RepeatedBy(b.Repetition()); len(t.Path) == 0 || pathText(t.Path) == argument {
		x, err := w.whyBlock(b, last.Key, t.Path)
		if err == nil && len(t.Path) == 0 {
			x.Notes = append(x.Notes, overview(w.changesIn(b.String()+last.Key.String()), fullAddress)...)
		}
		return x, err
	}
	t.Kind, t.Name, t.Path = addr.KindOutput, pathText(t.Path[:1]), t.Path[1:]
	if child := b.Call.Module; child != nil && child.Outputs[t.Name] == nil && child.Variables[t.Name] != nil {
		t.Kind = addr.KindVariable
	}
	return w.why(t.String())
}

func (w *walker) whyBlock(b *eval.Block, key addr.Key, path cty.Path) (*Explanation, error) {
	x := w.Expansion(b)
	instances, known := w.Instances(b)
	asksInstances := len(path) == 0 && x.Expr != nil && (!known || (key == addr.Key{} && (b.Keyed() || len(instances) == 0)))
	if asksInstances && known && b.Resource != nil {
		return w.whyRepeated(b, instances), nil
	}
	if asksInstances || (x.Expr != nil && strings.TrimPrefix(pathText(path), "lifecycle.") == x.Argument) {
		return w.whyInstances(b), nil
	}
	i, err := w.FindInstance(b, key)
	if err != nil {
		return nil, err
	}
	if len(path) == 0 && b.Resource != nil {
		return w.whyInstance(i), nil
	}
	return w.whyAttribute(i, path)
}

func (w *walker) whyAttribute(i *eval.Instance, path cty.Path) (*Explanation, error) {
	address := i.String() + addr.FormatPath(path)
	value, err := partOf(w.InstanceValue(i), path, address)
	if err != nil {
		return nil, err
	}
	trace := &Step{Kind: Definition, Scope: i.Scope(), Name: address, Range: i.Block.DeclRange(), Value: value}
	switch w.instance(trace, i, questionAt(path)); len(trace.Causes) {
	case 0:
		trace = nil
	case 1:
		trace = trace.Causes[0]
	}
	x := w.answer(address, value, trace, place{})
	if from := w.placeOf(i, path); from.expr != nil {
		x.Notes = append(x.Notes, w.earlyAnswers(from)...)
	}
	if x.Verdict == Known {
		w.deriveArgument(x, i, path)
		x.Notes = append(x.Notes, w.changeNote(i, path)...)
	}
	if shape := w.Schema(i.Block); shape != nil && shape.TypeNote(path) != "" {
		x.Notes = append(x.Notes, shape.TypeNote(path))
	}
	if i.Block.Resource != nil && w.Object(i).Predicted {
		x.Notes = append(x.Notes, "The plan does not hold "+i.String()+" as it is here, so its values are predicted.")
	}
	return x, nil
}

// answer explains a value, and for a known one derives it from the expression that gives it.
func (w *walker) answer(address string, value cty.Value, trace *Step, from place) *Explanation {
	return w.answerFor(Question{}, address, value, trace, from)
}

func (w *walker) answerFor(q Question, address string, value cty.Value, trace *Step, from place) *Explanation {
	if trace == nil && q.Open(value) {
		trace = lacking(from.scope, hcl.Range{}, address, "planx cannot tell why it is unknown")
	}
	x := w.explain(address, value, trace, true)
	x.Summary = address + " " + [...]string{
		Known:       "is known",
		Unknown:     "is not known until apply",
		Possibly:    "may not be known until apply; that depends on values that planx lacks",
		Unavailable: "is not available to planx",
		Error:       "cannot be evaluated",
		Secret:      "is sensitive",
	}[x.Verdict]
	if x.Verdict == Unknown && bare(value).IsKnown() {
		x.Summary = address + " is only partly known until apply"
	}
	if from.expr != nil {
		if x.Verdict == Known {
			x.Lines, x.Derived = w.derive(from), true
		}
		x.Notes = append(x.Notes, w.earlyAnswers(from)...)
	}
	return x
}

// earlyAnswers warns of a can() that an old engine answers before the value that it tests exists.
func (w *walker) earlyAnswers(p place) (notes []string) {
	if !w.Profile.TryNeedsKnownReferences {
		return nil
	}
	_ = hclsyntax.VisitAll(p.expr, func(node hclsyntax.Node) hcl.Diagnostics {
		call, ok := node.(*hclsyntax.FunctionCallExpr)
		if ok && call.Name == "can" && len(call.Args) == 1 && w.value(p.scope, call).IsKnown() && !w.fails(p.scope, call.Args[0]) && !w.value(p.scope, call.Args[0]).IsWhollyKnown() {
			notes = append(notes, fmt.Sprintf("%s answers this can() with true while planning: its argument is unknown, but refers to nothing unknown. "+
				"The same unknown through a local would make can() unknown, and then be tested for real during apply, so the two can differ.", w.Profile))
		}
		return nil
	})
	return notes
}
