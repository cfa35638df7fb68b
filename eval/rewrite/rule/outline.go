package rule

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"planx/eval"
	"planx/eval/depend"
	"planx/eval/explain"
	"planx/eval/rewrite/edit"
	"planx/planread/family"
)

// decodeFirst renders a template with placeholders for its unknowns, decodes that, and puts the unknowns where the placeholders landed.
func decodeFirst(s *site) []*Proposal {
	decoder := s.step.Call("jsondecode", "yamldecode", "csvdecode")
	if decoder == nil || len(decoder.Args) != 1 {
		return nil
	}
	p := exact("decode the template first, and put the unknowns in after")
	p.Edits = s.bypass(decoder, func(template *site) (string, []edit.Edit, bool) {
		rendering, unknowns := template.withPlaceholders(template.step.Expr)
		outline := explain.FunctionName(decoder) + "(" + rendering + ")"
		e, diags := eval.ParseExpression(outline)
		if len(unknowns) == 0 || diags.HasErrors() {
			return "", nil, false
		}
		value := s.Eval(template.step.Scope, e).Value
		if !value.IsWhollyKnown() || value.ContainsMarked() || !keysAreWritten(value, unknowns, template.templateText(template.step.Expr)) {
			return "", nil, false
		}
		// A local could not see what repeats around the template.
		if template.step.Scope.Iteration != nil || mentions(e, "each", "count") {
			name := freeVariable("outline", s.text(template.step.Expr))
			return fmt.Sprintf("[for %s in [%s] : %s][0]", name, outline, filledIn(name, value, unknowns)), nil, true
		}
		near := template
		if template.module() == s.module() {
			near = s
		}
		place := near.placementOf(near.module(), near.step.Expr)
		if place.parent() != nil || place.node.Kind != depend.Local {
			p.assuming(0, "the template can be decoded even where it is not used")
		}
		local, reference := s.addLocal(near.module(), near.step.Range, cmp.Or(place.node.Name, "document")+"_outline", outline)
		return filledIn(reference, value, unknowns), []edit.Edit{local}, true
	})
	s.argueProducer(p)
	return only(p.assuming(Nulls|Empties|Numerals, "what is put in is plain text that needs no escaping, lists of it keep their lengths, and the template keeps it in the same places"))
}

// templateText is the text of a template, as its author wrote it.
func (s *site) templateText(e expression) string {
	call := callOf(e, "templatefile", "templatestring", "format", "replace")
	if call == nil {
		return s.text(e)
	}
	source := call.Args[0]
	if explain.FunctionName(call) == "templatefile" {
		source = &hclsyntax.FunctionCallExpr{Name: "file", Args: call.Args[:1]}
	} else if !s.value(source).IsKnown() {
		return s.templateText(source)
	}
	text, _ := textOf(s.value(source))
	return text
}

// keysAreWritten reports whether the template has each key on the way to a placeholder. Any other is a planned value.
func keysAreWritten(v cty.Value, unknowns placeholders, template string) bool {
	if !isContainer(v) {
		return true
	}
	for key, element := range v.Elements() {
		name, named := textOf(key)
		if (named && !strings.Contains(template, name) && filledIn("", element, unknowns) != "") || !keysAreWritten(element, unknowns, template) {
			return false
		}
	}
	return true
}

// filledIn gives an expression for the value at reference, with each placeholder replaced. It is reference itself where there is none.
func filledIn(reference string, v cty.Value, unknowns placeholders) string {
	text := reference
	switch {
	case v.IsNull():
	case v.Type() == cty.String:
		if unknown, whole := unknowns[v.AsString()]; whole {
			return "tostring(" + unknown + ")"
		}
		for _, placeholder := range slices.Sorted(maps.Keys(unknowns)) {
			if strings.Contains(v.AsString(), placeholder) {
				text = fmt.Sprintf("replace(%s, %q, %s)", text, placeholder, unknowns[placeholder])
			}
		}
	case family.IsMapping(v.Type()):
		var items []string
		for key, element := range v.Elements() {
			inner := selecting(reference, []string{key.AsString()})[0]
			if filled := filledIn(inner, element, unknowns); filled != inner {
				items = append(items, attributeKey(key.AsString())+" = "+filled)
			}
		}
		if len(items) > 0 {
			text = fmt.Sprintf("merge(%s, { %s })", reference, strings.Join(items, ", "))
		}
	case v.CanIterateElements():
		var parts []string
		done := 0
		for n, element := range v.AsValueSlice() {
			inner := fmt.Sprintf("%s[%d]", reference, n)
			if filled := filledIn(inner, element, unknowns); filled != inner {
				if n > done {
					parts = append(parts, fmt.Sprintf("slice(%s, %d, %d)", reference, done, n))
				}
				parts, done = append(parts, "["+filled+"]"), n+1
			}
		}
		if len(parts) > 0 {
			text = fmt.Sprintf("concat(%s, slice(%s, %d, length(%s)))", strings.Join(parts, ", "), reference, done, reference)
		}
	}
	return text
}
