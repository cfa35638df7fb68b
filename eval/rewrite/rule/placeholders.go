package rule

import (
	"fmt"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"planx/eval/explain"
	"planx/eval/rewrite/edit"
	"planx/planread/addr"
	"planx/planread/family"
)

// placeholders holds, for each placeholder, the expression that it stands for.
type placeholders map[string]string

// withPlaceholders rewrites a template, or a call that fills in a text, with a placeholder for each unknown.
func (s *site) withPlaceholders(e expression) (string, placeholders) {
	unknowns := placeholders{}
	return s.rendered(e, unknowns), unknowns
}

func (s *site) rendered(e expression, unknowns placeholders) string {
	var edits []edit.Edit
	stand := func(parts []expression) {
		for _, part := range parts {
			if !s.value(part).IsKnown() {
				edits = append(edits, replace(part.Range(), unknowns.add(fmt.Sprint(len(unknowns)), s.text(part))))
			}
		}
	}
	template, isTemplate := e.(*hclsyntax.TemplateExpr)
	switch call := callOf(e, "templatefile", "templatestring", "format", "replace"); {
	case isTemplate:
		stand(template.Parts)
	case call == nil || len(call.Args) < 2:
	case explain.FunctionName(call) == "format":
		stand(call.Args[1:])
	case explain.FunctionName(call) == "replace":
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
func (p placeholders) add(name, unknown string) string {
	placeholder := "PENDING_" + strings.ToUpper(name) + "_"
	// No placeholder may be part of another.
	for other := range p {
		if strings.HasPrefix(other, placeholder) || strings.HasPrefix(placeholder, other) {
			placeholder = fmt.Sprintf("PENDING%d_", len(p))
		}
	}
	p[placeholder] = unknown
	return addr.Quote(placeholder)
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
		return unknowns.add(strings.TrimPrefix(name, "_"), reference)
	case v.IsWhollyKnown() || v.Type().IsSetType():
		return reference
	case family.IsMapping(v.Type()):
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
