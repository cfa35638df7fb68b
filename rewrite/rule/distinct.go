package rule

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"planx/explain/trace"
	"planx/internal/ctyval"
)

// distinctByKnown keeps the first of the objects that agree in all their known attributes.
func distinctByKnown(s *site) []*Proposal {
	call := s.step.Call("distinct", "toset")
	if call == nil || call.ExpandFinal || len(call.Args) != 1 || impure(call) {
		return nil
	}
	names, agree := s.knownAttributes(call.Args[0], ctyval.IsMapping), "elements that agree in %s are equal"
	if len(names) == 0 {
		agree = "elements that agree at position %s are equal"
		names = s.knownAttributes(call.Args[0], ctyval.IsOrdered)
	}
	isSet := trace.FunctionName(call) == "toset"
	if len(names) == 0 || (isSet && !s.everywhere(call.Args[0], isOrdered)) {
		return nil
	}
	list := s.text(call.Args[0])
	item, other, position := freeVariable("item", list), freeVariable("other", list), freeVariable("position", list)
	identity := func(of string) string { return "[" + strings.Join(selecting(of, names), ", ") + "]" }
	text := fmt.Sprintf("tolist([for %s, %s in %s : %s if index([for %s in %s : %s], %s) == %s])",
		position, item, list, item, other, list, identity(other), identity(item), position)
	p := exact("tell duplicates by their known attributes", replace(call.Range(), text))
	if isSet {
		p.assuming(0, "the order of %s does not matter", s.name(call, "the set"))
	}
	return only(p.assuming(Nulls, agree, strings.Join(names, " and ")))
}

// knownAttributes lists the attributes or positions that every element of a collection has, known and unmarked, at every step.
// It is empty unless all elements are of a kind.
func (s *site) knownAttributes(collection expression, kind func(cty.Type) bool) []string {
	have, elements := map[string]int{}, 0
	for _, step := range s.steps {
		v := s.Eval(step.Scope, collection).Value
		if v.IsMarked() || !isContainer(v) {
			return nil
		}
		for _, element := range v.Elements() {
			if element.IsMarked() || !isContainer(element) || !kind(element.Type()) {
				return nil
			}
			elements++
			for key, attribute := range element.Elements() {
				if attribute.IsWhollyKnown() && !attribute.ContainsMarked() {
					name, _ := convert.Convert(key, cty.String)
					have[name.AsString()]++
				}
			}
		}
	}
	maps.DeleteFunc(have, func(_ string, n int) bool { return n < elements })
	return slices.Sorted(maps.Keys(have))
}
