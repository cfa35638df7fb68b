package rule

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

type part struct {
	text  string
	known bool
	// elements is set where the part is written out.
	elements []expression
	// ungated is the text before a condition was put around it.
	ungated string
}

// partsOf cuts a list that is written out, concatenated or flattened into parts that are known in every instance, and parts that are not.
func (s *site) partsOf(list expression) (parts []part) {
	known := func(e expression) bool { return s.everywhere(e, cty.Value.IsWhollyKnown) }
	list = definition(s.module(), list)
	if call := callOf(list, "concat"); call != nil {
		for _, arg := range call.Args {
			if known(arg) {
				parts = append(parts, part{text: s.text(arg), known: true})
			} else if inner := s.partsOf(arg); inner != nil {
				parts = append(parts, inner...)
			} else {
				parts = append(parts, part{text: s.text(arg)})
			}
		}
		return joinKnown(parts)
	}
	if call := callOf(list, "flatten"); call != nil && len(call.Args) == 1 {
		return s.flattenedParts(call.Args[0])
	}
	tuple, ok := list.(*hclsyntax.TupleConsExpr)
	if !ok {
		return nil
	}
	for _, element := range tuple.Exprs {
		parts = s.withElement(parts, element, known(element))
	}
	return parts
}

// flattenedParts is partsOf for what flatten makes of a list.
func (s *site) flattenedParts(list expression) []part {
	parts := s.partsOf(list)
	for n, p := range parts {
		isText := func(e expression) bool {
			return s.everywhere(e, func(v cty.Value) bool { return v.Type() == cty.String })
		}
		if p.elements == nil || slices.ContainsFunc(p.elements, func(e expression) bool { return !isText(e) }) {
			parts[n] = part{text: "flatten(" + p.text + ")", known: p.known}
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
		if len(run) == 0 {
			joined, parts = append(joined, parts[0]), parts[1:]
		} else {
			joined = append(joined, part{text: concatenated(run), known: true})
		}
	}
	return joined
}

// withElement adds an element to the last part if that is as known as it is, or else as a part of its own.
func (s *site) withElement(parts []part, element expression, known bool) []part {
	if len(parts) == 0 || parts[len(parts)-1].known != known {
		return append(parts, part{text: "[" + s.text(element) + "]", known: known, elements: []expression{element}})
	}
	last := &parts[len(parts)-1]
	last.text, last.elements = strings.TrimSuffix(last.text, "]")+", "+s.text(element)+"]", append(last.elements, element)
	return parts
}
