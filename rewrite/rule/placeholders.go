package rule

import (
	"fmt"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"planx/explain/trace"
	"planx/internal/ctyval"
	"planx/planread/addr"
	"planx/rewrite/edit"
)

// placeholders stand in for the unknowns of a text.
type placeholders struct {
	// numerals makes them numbers, which may stand without quotes in any format.
	numerals bool
	// decoder is the function that reads the text.
	decoder string
	byText  map[string]standIn
}

// standIn is what a placeholder stands for.
type standIn struct {
	text string
	ty   cty.Type
}

// rendered rewrites a template, or a call that fills in a text, with a placeholder for each unknown.
func (s *site) rendered(e expression, unknowns placeholders) string {
	var edits []edit.Edit
	stand := func(parts []expression) {
		for _, part := range parts {
			if !s.value(part).IsKnown() {
				edits = append(edits, replace(part.Range(), unknowns.add(fmt.Sprint(len(unknowns.byText)), standIn{s.text(part), s.value(part).Type()})))
			}
		}
	}
	template, isTemplate := e.(*hclsyntax.TemplateExpr)
	switch call := callOf(e, "templatefile", "templatestring", "format", "replace"); {
	case isTemplate:
		stand(template.Parts)
	case call == nil || len(call.Args) < 2:
	case trace.FunctionName(call) == "format":
		stand(call.Args[1:])
	case trace.FunctionName(call) == "replace":
		if !s.value(call.Args[0]).IsKnown() {
			edits = append(edits, replace(call.Args[0].Range(), s.rendered(call.Args[0], unknowns)))
		}
		stand(call.Args[2:])
	default:
		variables := call.Args[1]
		edits = append(edits, replace(variables.Range(), s.masked(s.operand(variables), variables, s.value(variables), "", unknowns)))
	}
	text := s.spliced(e.Range(), edits)
	if strings.HasPrefix(text, "<<") {
		text += "\n"
	}
	return text
}

// add gives a new placeholder as a string literal.
func (p placeholders) add(name string, unknown standIn) string {
	placeholder := "PENDING_" + strings.ToUpper(name) + "_"
	// No placeholder may be part of another.
	for other := range p.byText {
		if strings.HasPrefix(other, placeholder) || strings.HasPrefix(placeholder, other) {
			placeholder = fmt.Sprintf("PENDING%d_", len(p.byText))
		}
	}
	if p.numerals {
		placeholder = fmt.Sprint(firstNumeral + int64(len(p.byText)))
	}
	p.byText[placeholder] = unknown
	return addr.Quote(placeholder)
}

// firstNumeral is too long to be in a document by chance, and short enough for every decoder to keep it exactly.
const firstNumeral int64 = 987_654_321_000

// number gives what a decoded number stands for.
func (p placeholders) number(v cty.Value) (standIn, bool) {
	if v.Type() != cty.Number || v.IsNull() {
		return standIn{}, false
	}
	unknown, ok := p.byText[v.AsBigFloat().Text('f', -1)]
	return unknown, ok
}

// masked writes a value with a placeholder for each unknown in it. written is the source of the value, or nil, and
// name is the way to it. What lies under a key that the module does not spell out stays unknown, since that key is a planned value.
func (s *site) masked(reference string, written expression, v cty.Value, name string, unknowns placeholders) string {
	v, _ = v.Unmark()
	if written != nil {
		reference = s.operand(written)
	}
	switch {
	case !v.IsKnown():
		return unknowns.add(strings.TrimPrefix(name, "_"), standIn{reference, v.Type()})
	case v.IsWhollyKnown() || v.Type().IsSetType():
		return reference
	case ctyval.IsMapping(v.Type()):
		_, items := literalItems(written)
		var overrides []string
		for key, element := range v.Elements() {
			if k := key.AsString(); !element.IsWhollyKnown() && (name == "" || areWrittenIn(s.module(), []string{k})) {
				inner := s.masked(selecting(reference, []string{k})[0], items[k], element, name+"_"+strings.Join(word.FindAllString(k, -1), "_"), unknowns)
				overrides = append(overrides, attributeKey(k)+" = "+inner)
			}
		}
		return fmt.Sprintf("merge(%s, { %s })", reference, strings.Join(overrides, ", "))
	}
	var elements []string
	for n, element := range v.AsValueSlice() {
		elements = append(elements, s.masked(fmt.Sprintf("%s[%d]", reference, n), nil, element, fmt.Sprint(name, "_", n), unknowns))
	}
	return "[" + strings.Join(elements, ", ") + "]"
}
