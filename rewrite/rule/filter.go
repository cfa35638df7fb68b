package rule

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"planx/explain/trace"
)

// filterKnownPart takes compact, distinct and sort off the elements that hold unknowns, and keeps them on the others.
func filterKnownPart(s *site) []*Proposal {
	filters := []string{"compact", "distinct", "sort"}
	outer := s.step.Call(filters...)
	if outer == nil || outer.ExpandFinal {
		return nil
	}
	f := filtering{outer: outer, list: outer}
	for call := outer; call != nil && len(call.Args) == 1; call = callOf(f.list, filters...) {
		f.names, f.list = append(f.names, trace.FunctionName(call)), call.Args[0]
	}
	if !s.everywhere(f.list, isOrdered) || (s.readsOwnLookup() && slices.ContainsFunc(f.names, func(name string) bool { return name != "sort" })) {
		return nil
	}
	parts := s.partsOf(f.list)
	plain := s.filtered(f, parts)
	if !slices.Contains(f.names, "compact") {
		return only(plain)
	}
	if parts == nil && !s.everywhere(f.list, func(v cty.Value) bool { return !slices.ContainsFunc(v.AsValueSlice(), isBlank) }) {
		return nil
	}
	var proposals []*Proposal
	r := s.givenFlags()
	if gated, _ := s.gated(parts, r, true); r.threaded {
		switched := s.filtered(f, gated)
		switched.Edits, proposals, plain.Fragile = append(switched.Edits, r.edits...), append(proposals, switched), true
	}
	r = s.givenFlags()
	if gated, differs := s.gated(parts, r, false); differs {
		p := s.filtered(f, gated)
		p.Edits, p.Fragile, plain.drawback = append(p.Edits, r.edits...), plain.Fragile, lastResort
		proposals = append(proposals, p)
	}
	return append(proposals, plain)
}

// filtering is calls of compact, distinct and sort around a list, the outermost first.
type filtering struct {
	names []string
	outer *hclsyntax.FunctionCallExpr
	list  expression
}

func (s *site) filtered(f filtering, parts []part) *Proposal {
	var all, unfiltered []string
	gates := false
	for _, part := range parts {
		if part.known && !slices.Contains(f.names, "sort") {
			part.text = strings.Join(f.names, "(") + "(" + part.text + strings.Repeat(")", len(f.names))
		} else {
			unfiltered = append(unfiltered, cmp.Or(part.ungated, part.text))
		}
		all, gates = append(all, part.text), gates || part.ungated != ""
	}
	called, subject := strings.Join(f.names, "() and ")+"()", s.name(f.list, "the list")
	p := exact("drop "+called, unwrap(f.outer, f.list, "tolist(", ")")...)
	switch {
	case len(unfiltered) < len(all) || gates:
		p = exact("apply "+called+" before the unknowns join", replace(f.outer.Range(), "tolist("+concatenated(all)+")"))
		subject = brief(strings.Join(unfiltered, " or "), "the parts that hold unknowns")
	case s.everywhere(f.list, func(v cty.Value) bool { return v.Type().IsListType() }):
		p.Edits = s.replaceWithArgument(f.outer, f.list)
	}
	if slices.Contains(f.names, "compact") && !s.everywhere(f.list, holdsTexts) {
		p.assuming(0, "the elements of %s need not become strings", s.name(f.list, "the list"))
	}
	if gates {
		p.assuming(Nulls|Empties, "no element of %s is null or empty where the known condition takes it", subject)
	} else if slices.Contains(f.names, "compact") {
		p.assuming(Nulls|Empties, "no element of %s is null or empty", subject)
	}
	if slices.Contains(f.names, "distinct") {
		p.assuming(Duplicates|Nulls|Empties, "no element of %s is in the list twice", subject)
		if len(all)-len(unfiltered) > 1 {
			p.assuming(0, "the known parts before and after that have no element in common")
		}
	}
	if slices.Contains(f.names, "sort") {
		p.assuming(Nulls, "the order of %s does not matter", subject)
	}
	return p
}

// holdsTexts is false where a list evidently has an element that is no string.
func holdsTexts(list cty.Value) bool {
	return !slices.ContainsFunc(list.AsValueSlice(), func(v cty.Value) bool { return v.Type() == cty.Number || v.Type() == cty.Bool })
}
