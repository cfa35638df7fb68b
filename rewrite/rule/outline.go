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
	"planx/explain/trace"
	"planx/internal/ctyval"
	"planx/rewrite/edit"
)

// decodeFirst renders a template with placeholders for its unknowns, decodes that, and puts the unknowns where the placeholders landed.
func decodeFirst(s *site) []*Proposal {
	decoder := s.step.Call("jsondecode", "yamldecode", "csvdecode")
	if decoder == nil || len(decoder.Args) != 1 {
		return nil
	}
	p := exact("decode the template first, and put the unknowns in after")
	p.Edits = s.bypass(decoder, func(template *site) (string, []edit.Edit, bool) {
		if !template.onlyInserts() {
			return "", nil, false
		}
		o := template.outlineOf(trace.FunctionName(decoder), false)
		// Only a numeral shows where an unknown has no quotes, and so need not come out as text.
		if numbered := template.outlineOf(trace.FunctionName(decoder), true); o == nil || (numbered != nil && s.mayLoseType(numbered)) {
			o = numbered
		}
		if o == nil {
			return "", nil, false
		}
		// A local could not see what repeats around the template.
		if template.step.Scope.Iteration != nil || mentions(parsed(o.text), "each", "count") {
			name := freeVariable("outline", s.text(template.step.Expr))
			return fmt.Sprintf("[for %s in [%s] : %s][0]", name, o.text, filledIn(name, o.value, o.placeholders)), nil, true
		}
		near := template
		if template.module() == s.module() {
			near = s
		}
		place := near.placementOf(near.module(), near.step.Expr)
		if place.parent() != nil || place.node.Kind != depend.Local {
			p.assuming(0, "the template can be decoded even where it is not used")
		}
		local, reference := s.addLocal(near.module(), near.step.Range, cmp.Or(place.node.Name, "document")+"_outline", o.text)
		return filledIn(reference, o.value, o.placeholders), []edit.Edit{local}, true
	})
	s.argueProducer(p)
	return only(p.assuming(Nulls|Empties|Numerals, "what is put in is plain text that needs no escaping, lists of it keep their lengths, and the template keeps it in the same places"))
}

// outline is a document with placeholders: the expression that decodes it, and its value.
type outline struct {
	placeholders
	text  string
	value cty.Value
}

// outlineOf decodes the site's template, or gives nil.
func (s *site) outlineOf(decoder string, numerals bool) *outline {
	o := &outline{placeholders: placeholders{numerals, decoder, map[string]standIn{}}}
	o.text = decoder + "(" + s.rendered(s.step.Expr, o.placeholders) + ")"
	e, diags := eval.ParseExpression(o.text)
	if len(o.byText) == 0 || diags.HasErrors() {
		return nil
	}
	o.value = s.Eval(s.step.Scope, e).Value
	if !o.value.IsWhollyKnown() || o.value.ContainsMarked() || !keysAreWritten(o.value, o.placeholders, s.templateText(s.step.Expr)) {
		return nil
	}
	return o
}

// onlyInserts reports whether the site's template gives the same around both kinds of placeholder, and so computes nothing from them.
func (s *site) onlyInserts() bool {
	var texts [2]string
	for n := range texts {
		p := placeholders{numerals: n == 1, byText: map[string]standIn{}}
		e := parsed(s.rendered(s.step.Expr, p))
		if e == nil {
			return false
		}
		texts[n], _ = textOf(s.value(e))
		for placeholder, unknown := range p.byText {
			texts[n] = strings.ReplaceAll(texts[n], placeholder, unknown.text)
		}
	}
	return texts[0] != "" && texts[0] == texts[1]
}

// mayLoseType reports whether an unknown that may be no text stands without quotes.
func (s *site) mayLoseType(o *outline) bool {
	for _, v := range cty.DeepValues(o.value) {
		if unknown, bare := o.number(v); bare && (unknown.ty != cty.String || s.GuessesTypes() || callOf(parsed(unknown.text), "jsonencode") != nil) {
			return true
		}
	}
	return false
}

// templateText is the text of a template, as its author wrote it.
func (s *site) templateText(e expression) string {
	call := callOf(e, "templatefile", "templatestring", "format", "replace")
	if call == nil {
		return s.text(e)
	}
	source := call.Args[0]
	if trace.FunctionName(call) == "templatefile" {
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
	if unknown, bare := unknowns.number(v); bare {
		return unknowns.decoder + "(" + unknown.text + ")"
	}
	text := reference
	switch {
	case v.IsNull():
	case v.Type() == cty.String:
		switch unknown, whole := unknowns.byText[v.AsString()]; {
		case whole && (ctyval.IsSequence(unknown.ty) || ctyval.IsMapping(unknown.ty)):
			return unknown.text // the template encodes it
		case whole:
			return "tostring(" + unknown.text + ")"
		}
		for _, placeholder := range slices.Sorted(maps.Keys(unknowns.byText)) {
			if strings.Contains(v.AsString(), placeholder) {
				text = fmt.Sprintf("replace(%s, %q, %s)", text, placeholder, unknowns.byText[placeholder].text)
			}
		}
	case ctyval.IsMapping(v.Type()):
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
