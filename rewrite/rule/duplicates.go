package rule

import (
	"bytes"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"planx/explain/trace"
	"planx/internal/english"
	"planx/rewrite/edit"
)

// dropDuplicate takes an element out of a written list where it is in the set anyway. While it is there twice, nothing
// but the set can tell how many elements there are.
func dropDuplicate(s *site) []*Proposal {
	call := s.step.Call("distinct", "toset")
	if call == nil || call.ExpandFinal || len(call.Args) != 1 || !s.everywhere(call.Args[0], isOrdered) {
		return nil
	}
	p := exact("leave out what is listed twice")
	dropped := map[expression]bool{}
	var names []string
	for _, step := range s.steps {
		surplus := surplusTexts(s.at(step).value(call.Args[0]))
		for _, list := range slices.Backward(writtenLists(step)) {
			for _, element := range slices.Backward(list.Exprs) {
				if text, ok := constantText(element); ok && surplus[text] > 0 && !dropped[element] {
					surplus[text]--
					dropped[element], names = true, JoinNotes(names, []string{s.name(element, "a long element")})
					p.Edits = append(p.Edits, s.withoutElement(element))
				}
			}
		}
	}
	p.Fragile = true
	return only(p.assuming(0, "%s always gets %s in another way too", s.name(call, trace.FunctionName(call)+"()"), english.Listed(names)))
}

// surplusTexts counts how often each known text of a list is repeated. Sensitive ones are left out.
func surplusTexts(list cty.Value) map[string]int {
	surplus := map[string]int{}
	for _, element := range list.Elements() {
		if text, ok := textOf(element); ok {
			if _, seen := surplus[text]; seen {
				surplus[text]++
			} else {
				surplus[text] = 0
			}
		}
	}
	return surplus
}

// writtenLists finds the tuples that are written in the expressions below a step, the nearest first.
func writtenLists(from *trace.Step) (lists []*hclsyntax.TupleConsExpr) {
	from.Walk(func(step *trace.Step) bool {
		if step.Expr == nil {
			return step.Kind != trace.Blocked
		}
		parts := []expression{step.Expr}
		if call := step.Call("concat"); call != nil {
			parts = call.Args
		}
		for _, part := range parts {
			if list, ok := part.(*hclsyntax.TupleConsExpr); ok && !slices.Contains(lists, list) {
				lists = append(lists, list)
			}
		}
		return true
	})
	return lists
}

// withoutElement removes an element of a tuple with the comma after it.
func (s *site) withoutElement(element expression) edit.Edit {
	at := element.Range()
	rest := s.Config.Source(at.Filename)[at.End.Byte:]
	if afterComma, ok := bytes.CutPrefix(bytes.TrimLeft(rest, " \t"), []byte(",")); ok {
		at.End.Byte += len(rest) - len(bytes.TrimLeft(afterComma, " \t"))
	}
	return s.removeLines(at)
}
