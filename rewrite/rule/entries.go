package rule

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"planx/eval"
	"planx/explain/trace"
	"planx/planread/config"
	"planx/rewrite/edit"
)

// filterKnownOnly keeps a filter for the known parts of a list, and takes the other parts as they are.
func (s *site) filterKnownOnly(test presenceTest) *Proposal {
	it := s.step.Scope.Iteration
	if it == nil || it.For == nil || it.For.KeyVar != "" || it.For.KeyExpr != nil || unparenthesised(it.For.CondExpr) != s.step.Expr || !test.whenGiven {
		return nil
	}
	loop := it.For
	var texts []string
	for _, part := range s.around().partsOf(loop.CollExpr) {
		switch body := fmt.Sprintf("[for %s in %s : %s", loop.ValVar, part.text, s.text(loop.ValExpr)); {
		case part.known:
			texts = append(texts, body+" if "+s.text(loop.CondExpr)+"]")
		case s.text(loop.ValExpr) == loop.ValVar && strings.HasPrefix(part.text, "["):
			texts = append(texts, part.text)
		default:
			texts = append(texts, body+"]")
		}
	}
	if len(texts) < 2 {
		return nil
	}
	p := exact("filter only the elements that are known", replace(loop.Range(), "concat("+strings.Join(texts, ", ")+")"))
	return p.assuming(Nulls|Empties, "the other elements are never %s", test.never)
}

// waiting tells apart the passes of a for expression for which a test waits.
type waiting struct {
	// identity is an expression within the loop, and edits bind what it needs.
	identity string
	edits    []edit.Edit
	// byPosition says that nothing but their order tells the elements apart.
	byPosition bool
	// keys holds what identity gives at each step of the site.
	keys map[*trace.Step]string
}

func (s *site) waitingPasses(test presenceTest) (w waiting, ok bool) {
	if !s.testsElement(test) || s.step.Scope.Iteration.For == nil || len(s.steps) > mostWaiting {
		return w, false
	}
	loop := s.step.Scope.Iteration.For
	if values := callOf(loop.CollExpr, "values"); values != nil && len(values.Args) == 1 && loop.KeyVar == "" {
		return s.waitingValues(loop, values)
	}
	index := s.around().indexName(loop)
	keys := s.around().keysFor(loop, index)
	if len(keys) == 0 {
		return w, false
	}
	w = waiting{identity: keys[0].text, byPosition: keys[0].by == "position", keys: map[*trace.Step]string{}}
	if w.identity == index && index != loop.KeyVar {
		w.edits = append(w.edits, s.bindIndex(loop, index))
	}
	identity, _ := eval.ParseExpression(w.identity)
	for _, step := range s.steps {
		key := step.Scope.Iteration.Key
		if w.identity != index {
			key = s.Eval(step.Scope, identity).Value
		}
		if w.byPosition && key.IsKnown() {
			w.keys[step] = key.AsBigFloat().Text('f', 0)
		} else if w.keys[step], ok = textOf(key); !ok {
			return w, false
		}
	}
	return w, true
}

// waitingValues goes through the map itself instead of its values, which have lost their keys.
func (s *site) waitingValues(loop *hclsyntax.ForExpr, values *hclsyntax.FunctionCallExpr) (w waiting, ok bool) {
	w = waiting{identity: freeVariable("name", s.text(loop)), keys: map[*trace.Step]string{}}
	w.edits = append(s.replaceWithArgument(values, values.Args[0]), s.bindIndex(loop, w.identity))
	for _, step := range s.steps {
		it := step.Scope.Iteration
		keys, _ := keysOf(s.Eval(it.Outer, values.Args[0]).Value)
		if it.Position < 0 || it.Position >= len(keys) || it.Value.IsMarked() {
			return w, false
		}
		w.keys[step] = keys[it.Position].AsString()
	}
	return w, true
}

// mostWaiting is how many passes a switch may name. A longer list could not be kept in step.
const mostWaiting = 100

// of lists the keys of some steps, each once.
func (w waiting) of(steps []*trace.Step) (keys []string) {
	for _, step := range steps {
		if !slices.Contains(keys, w.keys[step]) {
			keys = append(keys, w.keys[step])
		}
	}
	return keys
}

// writtenIn reports whether a module's sources may name the passes of some steps.
func (w waiting) writtenIn(m *config.Module, steps []*trace.Step) bool {
	return w.byPosition || areWrittenIn(m, w.of(steps))
}

func (w waiting) list(steps []*trace.Step) string {
	if w.byPosition {
		return "[" + strings.Join(w.of(steps), ", ") + "]"
	}
	return quotedList(w.of(steps))
}

// answeredByEntry gives each entry for which a test waits a flag of its own, and leaves the test to the others.
func (s *site) answeredByEntry(test presenceTest) *Proposal {
	w, ok := s.waitingPasses(test)
	if !ok || !w.writtenIn(s.module(), s.steps) {
		return nil
	}
	if _, written := definition(s.module(), s.step.Scope.Iteration.For.CollExpr).(*hclsyntax.TupleConsExpr); w.byPosition && !written {
		return nil
	}
	r := s.givenFlags()
	var items []string
	always := true
	for _, step := range s.steps {
		flag, ok := r.from(step)
		if !ok {
			return nil
		}
		if item := attributeKey(w.keys[step]) + " = " + flag; !slices.Contains(items, item) {
			items, always = append(items, item), always && flag == "true"
		}
	}
	r.add(w.edits...)
	if always {
		return s.answered(test, fmt.Sprintf("contains(%s, %s)", w.list(s.steps), w.identity), r)
	}
	return s.answered(test, fmt.Sprintf("lookup({ %s }, %s, false)", strings.Join(items, ", "), w.identity), r)
}

// answeredByList lets the caller that writes the entries list those for which a test waits.
func (s *site) answeredByList(test presenceTest) *Proposal {
	w, ok := s.waitingPasses(test)
	if !ok {
		return nil
	}
	r := &relay{site: s, suffix: "_given", forAllKeys: true,
		declaration: "description = \"The entries of %s that are given, but not known until apply.\"\ntype = list(string)\ndefault = []"}
	if w.byPosition {
		switch definition(s.module(), s.step.Scope.Iteration.For.CollExpr).(type) {
		case *hclsyntax.ScopeTraversalExpr, *hclsyntax.SplatExpr:
		default:
			return nil // the positions would not be those that the caller sees
		}
		r.declaration = "description = \"The positions in %s that are given, but not known until apply.\"\ntype = list(number)\ndefault = []"
	}
	// Another attribute of the same entries needs a list of its own.
	if a := s.accessOf(test.operand); len(a.steps) > 0 && a.last().kind == attributeName {
		r.suffix = "_with_" + a.last().text[1:]
	}
	var list string
	for _, step := range s.steps {
		own := slices.DeleteFunc(slices.Clone(s.steps), func(other *trace.Step) bool { return other.Scope.Module != step.Scope.Module })
		if step != own[0] {
			continue
		}
		r.reached, r.source = nil, func(below *trace.Step) (string, bool) {
			if below.Expr == nil || below.Scope.Module == step.Scope.Module {
				return "", false
			}
			return w.list(own), w.writtenIn(below.Scope.Module.Config, own)
		}
		if list, ok = r.from(step); !ok || !r.threaded {
			return nil
		}
	}
	r.add(w.edits...)
	p := s.answered(test, fmt.Sprintf("contains(%s, %s)", list, w.identity), r)
	if w.byPosition {
		p.Notes = append(p.Notes, "Whoever reorders the elements has to change "+list+" too.")
	}
	return p
}

// failsInAPass reports whether a test finds an element of its loop not given, which anytrue or the like may hide.
func (s *site) failsInAPass(test presenceTest) bool {
	loop := s.step.Scope.Iteration.For
	return loop != nil && slices.ContainsFunc(s.around().steps, func(step *trace.Step) bool {
		return slices.ContainsFunc(s.Iterations(step.Scope, loop), func(pass *eval.Iteration) bool {
			holds, known := trace.Truth(s.Eval(pass.Scope(), s.step.Expr).Value)
			return known && holds != test.whenGiven && !s.skips(pass)
		})
	})
}

// skips reports whether the filter of a for expression drops a pass for another reason than the site's test.
func (s *site) skips(pass *eval.Iteration) bool {
	filter := pass.For.CondExpr
	if filter == nil {
		return false
	}
	holds, known := trace.Truth(s.Eval(pass.Scope(), filter).Value)
	return known && !holds && !filter.Range().Overlaps(s.step.Range)
}
