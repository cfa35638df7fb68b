package rule

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"planx/eval/explain"
)

// filterKnownPart takes compact, distinct and sort off the elements that hold unknowns, and keeps them on the others.
func filterKnownPart(s *site) []*Proposal {
	filters := []string{"compact", "distinct", "sort"}
	outer := s.step.Call(filters...)
	if outer == nil || outer.ExpandFinal {
		return nil
	}
	var names []string
	list := expression(outer)
	for call := outer; call != nil && len(call.Args) == 1; call = callOf(list, filters...) {
		names, list = append(names, explain.FunctionName(call)), call.Args[0]
	}
	if !s.everywhere(list, isOrdered) {
		return nil
	}
	var all, unfiltered []string
	for _, part := range s.partsOf(list) {
		if part.known && !slices.Contains(names, "sort") {
			part.text = strings.Join(names, "(") + "(" + part.text + strings.Repeat(")", len(names))
		} else {
			unfiltered = append(unfiltered, part.text)
		}
		all = append(all, part.text)
	}
	called, subject := strings.Join(names, "() and ")+"()", s.name(list, "the list")
	p := exact("drop "+called, unwrap(outer, list, "tolist(", ")")...)
	switch {
	case len(unfiltered) < len(all):
		p = exact("apply "+called+" before the unknowns join", replace(outer.Range(), "tolist(concat("+strings.Join(all, ", ")+"))"))
		subject = brief(strings.Join(unfiltered, " or "), "the parts that hold unknowns")
	case s.everywhere(list, func(v cty.Value) bool { return v.Type().IsListType() }):
		p.Edits = s.replaceWithArgument(outer, list)
	}
	if slices.Contains(names, "compact") {
		p.assuming(Nulls|Empties, "no element of %s is null or empty", subject)
	}
	if slices.Contains(names, "distinct") {
		p.assuming(Duplicates|Nulls|Empties, "no element of %s is in the list twice", subject)
		if len(all)-len(unfiltered) > 1 {
			p.assuming(0, "the known parts before and after that have no element in common")
		}
	}
	if slices.Contains(names, "sort") {
		p.assuming(Nulls, "the order of %s does not matter", subject)
	}
	return only(p)
}

type part struct {
	text  string
	known bool
}

// partsOf cuts a list that is written out or concatenated into parts that are known in every instance, and parts that are not.
func (s *site) partsOf(list expression) (parts []part) {
	known := func(e expression) bool { return s.everywhere(e, cty.Value.IsWhollyKnown) }
	list = definition(s.module(), list)
	if call := callOf(list, "concat"); call != nil {
		for _, arg := range call.Args {
			if known(arg) {
				parts = append(parts, part{s.text(arg), true})
			} else if inner := s.partsOf(arg); slices.ContainsFunc(inner, func(p part) bool { return p.known }) {
				parts = append(parts, inner...)
			} else {
				parts = append(parts, part{s.text(arg), false})
			}
		}
		return joinKnown(parts)
	}
	tuple, ok := list.(*hclsyntax.TupleConsExpr)
	if !ok {
		return nil
	}
	for _, element := range tuple.Exprs {
		if last := len(parts) - 1; last >= 0 && parts[last].known == known(element) {
			parts[last].text = strings.TrimSuffix(parts[last].text, "]") + ", " + s.text(element) + "]"
		} else {
			parts = append(parts, part{"[" + s.text(element) + "]", known(element)})
		}
	}
	return parts
}

// joinKnown makes one part of the known ones that follow each other.
func joinKnown(parts []part) (joined []part) {
	for len(parts) > 0 {
		var run []string
		for ; len(parts) > 0 && parts[0].known; parts = parts[1:] {
			run = append(run, parts[0].text)
		}
		switch len(run) {
		case 0:
			joined, parts = append(joined, parts[0]), parts[1:]
		case 1:
			joined = append(joined, part{run[0], true})
		default:
			joined = append(joined, part{"concat(" + strings.Join(run, ", ") + ")", true})
		}
	}
	return joined
}
