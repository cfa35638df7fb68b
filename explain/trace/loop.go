package trace

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"planx/eval"
	"planx/eval/ref"
	"planx/internal/ctyval"
)

// loop is a for expression's passes, arranged by where each lands in the result.
type loop struct {
	kept  []*eval.Iteration // all but those that the filter is known to drop
	byKey map[string][]*eval.Iteration
}

func (w *walker) loop(s eval.Scope, e *hclsyntax.ForExpr) *loop {
	if l, ok := w.loops[place{s, e}]; ok {
		return l
	}
	l := &loop{byKey: map[string][]*eval.Iteration{}}
	for _, pass := range w.Iterations(s, e) {
		if e.CondExpr != nil {
			if holds, known := Truth(w.value(pass.Scope(), e.CondExpr)); known && !holds {
				continue
			}
		}
		l.kept = append(l.kept, pass)
		if e.KeyExpr != nil {
			if key, known := textOf(w.value(pass.Scope(), e.KeyExpr)); known {
				l.byKey[key] = append(l.byKey[key], pass)
			}
		}
	}
	w.loops[place{s, e}] = l
	return l
}

func (w *walker) forExpression(step *Step, e *hclsyntax.ForExpr) {
	l, q := w.loop(step.Scope, e), step.Question
	if e.KeyExpr != nil && len(q.Path) > 0 && isAnyDepth(q.Path[0]) {
		q.Path = q.Path[1:]
	}
	settled := bare(step.Value).IsKnown()
	if !settled {
		w.loopShape(step, e, l)
	}
	key, rest, deeper := q.inner()
	if !deeper {
		return
	}
	passes := l.kept
	if name, ok := textOf(key); ok && e.KeyExpr != nil {
		passes = w.passesWithKey(e, l, name, settled)
	} else if n, ok := indexOf(key); ok && n >= 0 && e.KeyExpr == nil {
		passes = w.passesAt(e, l, n, settled)
	}
	if e.Group {
		if key, rest, deeper = rest.inner(); !deeper {
			return
		}
		if n, ok := indexOf(key); ok && settled && n >= 0 && n < len(passes) && q.Path[0].IsKnown() {
			passes = passes[n : n+1]
		}
	}
	for _, pass := range passes {
		if !w.fails(pass.Scope(), e.ValExpr) {
			step.add(w.ask(pass.Scope(), e.ValExpr, rest))
		}
	}
}

// passesAt lists the passes that give element n, or might, depending on what the filter drops before them.
func (w *walker) passesAt(e *hclsyntax.ForExpr, l *loop, n int, settled bool) []*eval.Iteration {
	if len(l.kept) == 1 && l.kept[0].Position < 0 {
		return l.kept
	}
	end := n + 1
	if !settled && e.CondExpr != nil {
		end = 0
		for certain := 0; certain <= n && end < len(l.kept); end++ {
			if _, known := Truth(w.value(l.kept[end].Scope(), e.CondExpr)); known {
				certain++
			}
		}
	}
	return l.kept[min(n, len(l.kept)):min(max(n, end), len(l.kept))]
}

// passesWithKey lists the passes that give a key, or might.
func (w *walker) passesWithKey(e *hclsyntax.ForExpr, l *loop, name string, settled bool) []*eval.Iteration {
	if settled {
		return l.byKey[name]
	}
	var passes []*eval.Iteration
	for _, pass := range l.kept {
		if pass.Position < 0 && e.KeyVar != "" && hcl.ExprAsKeyword(e.KeyExpr) == e.KeyVar && !ctyval.IsSequence(w.value(pass.Outer, e.CollExpr).Type()) {
			named := *pass // the keys are handed on, so only the element of that name can give it
			named.Key = cty.StringVal(name)
			pass = &named
		}
		if key, known := textOf(w.value(pass.Scope(), e.KeyExpr)); !known || key == name {
			passes = append(passes, pass)
		}
	}
	return passes
}

// loopShape asks for what decides which elements a for expression has: its collection, its filter and its keys.
func (w *walker) loopShape(step *Step, e *hclsyntax.ForExpr, l *loop) {
	step.guard(w.ask(step.Scope, e.CollExpr, Question{Aspect: Shape}))
	for _, pass := range l.kept {
		inner, listed := pass.Scope(), pass.Position >= 0
		if e.CondExpr != nil && !w.fails(inner, e.CondExpr) {
			filter := w.ask(inner, e.CondExpr, Question{})
			if len(l.kept) == 1 {
				step.guard(filter)
			}
			if step.add(filter) != nil && listed {
				step.lose(UnknownFilter, "The filter %scannot be decided for every element, so which ones are kept is unknown.", w.quoted(e.CondExpr, " ")).At = e.CondExpr
			}
		}
		if e.KeyExpr != nil && !w.fails(inner, e.KeyExpr) && step.add(w.ask(inner, e.KeyExpr, Question{})) != nil && listed {
			step.lose(UnknownKey, "The key %sis unknown, and one unknown key hides all the keys of the result.", w.quoted(e.KeyExpr, " ")).At = e.KeyExpr
		}
	}
}

// bound follows a variable of a for expression or a dynamic block back to the collection.
func (w *walker) bound(step *Step, e *hclsyntax.ScopeTraversalExpr, it *eval.Iteration) {
	rest := e.Traversal[1:]
	wantsKey := it.For != nil && e.Traversal.RootName() != it.For.ValVar
	if it.Dynamic != nil && len(rest) > 0 {
		name, _ := textOf(ref.StepKey(rest[0]))
		wantsKey, rest = name == "key", rest[1:]
	}
	q, collection := step.Question.underTraversal(rest), it.Collection()
	key := it.Key
	switch isSet := w.value(it.Outer, collection).Type().IsSetType(); {
	case wantsKey && !isSet && !q.Aspect.aboutMarks():
		step.add(w.ask(it.Outer, collection, Question{Aspect: Keys}))
		return
	case it.Position < 0 && !key.IsKnown():
		key = anyKey
	case isSet:
		key = position(it.Position)
	}
	step.add(w.ask(it.Outer, collection, q.under(key)))
}
