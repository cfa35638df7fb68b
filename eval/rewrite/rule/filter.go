package rule

import (
	"cmp"
	"fmt"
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
	f := filtering{outer: outer, list: outer}
	for call := outer; call != nil && len(call.Args) == 1; call = callOf(f.list, filters...) {
		f.names, f.list = append(f.names, explain.FunctionName(call)), call.Args[0]
	}
	if !s.everywhere(f.list, isOrdered) {
		return nil
	}
	parts := s.partsOf(f.list)
	plain := s.filtered(f, parts)
	if !slices.Contains(f.names, "compact") {
		return only(plain)
	}
	r := s.givenFlags()
	gated, differs := s.gated(parts, r)
	if !differs {
		return only(plain)
	}
	p := s.filtered(f, gated)
	p.Edits, plain.Fragile = append(p.Edits, r.edits...), true
	return []*Proposal{p, plain}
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

// gated keeps each unknown element that other inputs leave blank only under the known condition that gives it.
func (s *site) gated(parts []part, r *relay) (all []part, differs bool) {
	for _, p := range parts {
		if p.known || p.elements == nil {
			all = append(all, p)
			continue
		}
		for _, element := range p.elements {
			one := part{text: "[" + s.text(element) + "]"}
			if gate := s.gate(element, r); gate != "" {
				one.text, one.ungated, differs = gate, one.text, true
			}
			all = append(all, one)
		}
	}
	return all, differs
}

// gate writes an element as a list of one or none, or is "" where no known condition decides that.
func (s *site) gate(element expression, r *relay) string {
	if choice, ok := unparenthesised(element).(*hclsyntax.ConditionalExpr); ok {
		if v, ok := constant(choice.FalseResult); ok && isBlank(v) {
			return fmt.Sprintf("%s ? [%s] : []", s.clause(choice.Condition), s.text(choice.TrueResult))
		}
		if v, ok := constant(choice.TrueResult); ok && isBlank(v) {
			return fmt.Sprintf("%s ? [] : [%s]", s.clause(choice.Condition), s.text(choice.FalseResult))
		}
	}
	var steps []*explain.Step
	for _, step := range s.steps {
		if found := step.Find(func(below *explain.Step) bool { return below.Expr == element }); found != nil {
			steps = append(steps, found)
		}
	}
	if flag, ok := r.toAll(steps); ok && flag != "true" {
		return fmt.Sprintf("%s ? [%s] : compact([%[2]s])", flag, s.text(element))
	}
	return ""
}

// holdsTexts is false where a list evidently has an element that is no string.
func holdsTexts(list cty.Value) bool {
	return !slices.ContainsFunc(list.AsValueSlice(), func(v cty.Value) bool { return v.Type() == cty.Number || v.Type() == cty.Bool })
}
