package rule

import (
	"fmt"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"planx/explain/trace"
	"planx/planread/addr"
	"planx/rewrite/edit"
)

// producer gives the step that made the very text that a step gets, looking through names and known choices.
func producer(step *trace.Step) *trace.Step {
	for len(step.Causes) == 1 {
		step = step.Causes[0]
		switch step.Expr.(type) {
		case *hclsyntax.TemplateExpr:
			return step
		case *hclsyntax.FunctionCallExpr:
			if step.Call("try", "lookup", "merge", "coalesce", "tostring", "element", "one", "trimspace", "chomp") == nil {
				return step
			}
		}
	}
	return step
}

func (s *site) argueChoice(p *Proposal) {
	if choice := choiceOnTheWay(s.step); choice != nil {
		p.Fragile = true
		p.assuming(0, "%s always picks what it picks with these inputs", s.name(choice, "the choice on the way"))
	}
}

// argueProducer adds what it takes for one text to stand for all that the site can get.
func (s *site) argueProducer(p *Proposal) {
	s.argueChoice(p)
	if element := elementOnTheWay(s.step, producer(s.step)); element != nil {
		p.drawback += lastResort
		p.assuming(0, "%s is the same for every element", s.name(element.Expr, "the text"))
	}
}

// choiceOnTheWay finds an expression between a step and its producer that could pick another text under other inputs.
func choiceOnTheWay(step *trace.Step) expression {
	for last := producer(step); step != last; {
		switch step = step.Causes[0]; step.Expr.(type) {
		case *hclsyntax.ConditionalExpr, *hclsyntax.IndexExpr:
			return step.Expr
		}
		if call := step.Call("try", "lookup", "merge", "coalesce", "element", "one"); call != nil {
			return call
		}
	}
	return nil
}

// decoding is a function that reads a text.
type decoding struct {
	// encoders make such a text.
	encoders []string
	// The new variable that stands beside the text has these.
	suffix, description, valueType string
	assumption                     string
}

const (
	decodeTFVars = "provider::terraform::decode_tfvars"
	changedTypes = "nothing depends on the encoding, which turns sets and lists into tuples, and maps into objects, and takes the type from a null"
)

var decoders = []string{"split", "jsondecode", "yamldecode", "base64decode", decodeTFVars}

func decodingOf(name string) decoding {
	switch name {
	case "split":
		return decoding{[]string{"join"}, "_list", "The parts of %s", "list(string)", "the list is not empty, and none of its elements holds the separator"}
	case decodeTFVars:
		return decoding{[]string{"provider::terraform::encode_tfvars"}, "_decoded", "What %s holds", "any", changedTypes}
	case "base64decode":
		return decoding{[]string{"base64encode"}, "_decoded", "What %s holds", "string", "what is encoded is a string"}
	}
	return decoding{[]string{"jsonencode", "yamlencode"}, "_decoded", "What %s holds", "any", changedTypes}
}

// skipRoundTrip hands over the value from before join or an encoder, beside the text.
func skipRoundTrip(s *site) []*Proposal {
	decoder := s.step.Call(decoders...)
	if decoder == nil || decoder.ExpandFinal {
		return nil
	}
	d := decodingOf(trace.FunctionName(decoder))
	edits := s.bypass(decoder, func(made *site) (string, []edit.Edit, bool) {
		text, ok := s.beforeEncoding(made.step, decoder, d)
		return text, nil, ok
	})
	if edits == nil {
		return nil
	}
	p := exact("pass the value on as it was before it became text", edits...)
	s.argueProducer(p)
	if trace.FunctionName(decoder) == "split" {
		p.Excluded |= Empties
	}
	return only(p.assuming(Nulls, "%s", d.assumption))
}

// bypass replaces a decoder by a value that is written where its text is made, with the edits that this needs.
// Across modules, the value travels beside the text. It gives nil where there is no such value.
func (s *site) bypass(decoder *hclsyntax.FunctionCallExpr, decoded func(made *site) (string, []edit.Edit, bool)) []edit.Edit {
	r := s.besideText(decoder)
	values, tried := map[expression]string{}, map[expression]bool{}
	for _, step := range s.steps {
		made := producer(step)
		if made.Expr == nil || tried[made.Expr] || (made.Scope.Iteration != nil && made.Scope != step.Scope) || impure(made.Expr) {
			continue
		}
		tried[made.Expr] = true
		if text, edits, ok := decoded(s.at(made)); ok {
			values[made.Expr] = text
			r.add(edits...)
		}
	}
	return r.inPlaceOf(decoder, values)
}

// besideText relays what a decoder would give.
func (s *site) besideText(decoder *hclsyntax.FunctionCallExpr) *relay {
	d := decodingOf(trace.FunctionName(decoder))
	return &relay{site: s, suffix: d.suffix, sameData: true,
		declaration: "description = \"" + d.description + ", for when that text is not known until apply.\"\ntype = " + d.valueType + "\ndefault = null"}
}

// inPlaceOf brings values from the expressions that they are held by to a decoder. It gives nil if none gets there.
func (r *relay) inPlaceOf(decoder *hclsyntax.FunctionCallExpr, values map[expression]string) []edit.Edit {
	r.source = func(step *trace.Step) (string, bool) { return values[step.Expr], values[step.Expr] != "" }
	value, ok := r.toAll(r.steps)
	switch {
	case !ok:
		return nil
	case !r.threaded:
	case decodingOf(trace.FunctionName(decoder)).valueType == "any": // a conditional would need both to have one type
		value = fmt.Sprintf("[%s, try(%s, null)][%[1]s != null ? 0 : 1]", value, r.text(decoder))
	default:
		value = fmt.Sprintf("%s != null ? %[1]s : %s", value, r.text(decoder))
	}
	return append(r.edits, r.replaceWithText(decoder, value))
}

// beforeEncoding writes what a decoder would make of the text at a step.
func (s *site) beforeEncoding(step *trace.Step, decoder *hclsyntax.FunctionCallExpr, d decoding) (string, bool) {
	splits := trace.FunctionName(decoder) == "split"
	if parts := templateParts(step.Expr); parts != nil && splits {
		separator, ok := constantText(decoder.Args[0])
		if !ok || separator == "" {
			return "", false
		}
		return s.at(step).cut(parts, separator)
	}
	call := step.Call(d.encoders...)
	switch {
	case call == nil || call.ExpandFinal || len(call.Args) != len(decoder.Args):
		return "", false
	case splits:
		return "tolist(" + s.text(call.Args[1]) + ")", s.at(step).value(call.Args[0]).RawEquals(s.value(decoder.Args[0]))
	}
	return s.text(call.Args[0]), true
}

// templateParts gives the parts of a template, or of a call of format that has no verb but %s. It is nil for anything else.
func templateParts(e expression) (parts []expression) {
	if template, ok := e.(*hclsyntax.TemplateExpr); ok {
		return template.Parts
	}
	call := callOf(e, "format")
	if call == nil || len(call.Args) == 0 {
		return nil
	}
	form, _ := constantText(call.Args[0])
	literals := strings.Split(form, "%s")
	if len(literals) != len(call.Args) || strings.Count(form, "%") != len(literals)-1 {
		return nil
	}
	for n, literal := range literals {
		if n > 0 {
			parts = append(parts, call.Args[n])
		}
		parts = append(parts, &hclsyntax.LiteralValueExpr{Val: cty.StringVal(literal)})
	}
	return parts
}

// cut writes a template as the list of what stands between the separators in its own text. It is false if it has none.
func (s *site) cut(parts []expression, separator string) (string, bool) {
	fields, literal := []string{""}, ""
	// joinedWith holds, by the text of a part, the list that it joins with the separator.
	joinedWith := map[string]string{}
	flush := func() {
		for n, text := range strings.Split(literal, separator) {
			if n > 0 {
				fields = append(fields, "")
			}
			fields[len(fields)-1] += interpolated(addr.Quote(text))
		}
		literal = ""
	}
	for _, part := range parts {
		if text, ok := constantText(part); ok {
			literal += text
		} else {
			flush()
			fields[len(fields)-1] += "${" + s.text(part) + "}"
			if join := callOf(definition(s.module(), part), "join"); join != nil && len(join.Args) == 2 && isConstant(join.Args[0], cty.StringVal(separator)) {
				joinedWith[s.text(part)] = s.text(join.Args[1])
			}
		}
	}
	flush()
	var lists []string
	afterJoin := true
	for _, field := range fields {
		element := `"` + field + `"`
		if _, alone := parsed(element).(*hclsyntax.TemplateWrapExpr); alone {
			inner := field[len("${") : len(field)-len("}")]
			if list := joinedWith[inner]; list != "" {
				lists, afterJoin = append(lists, list), true
				continue
			}
			element = "tostring(" + inner + ")"
		}
		if afterJoin {
			lists, afterJoin = append(lists, "["+element+"]"), false
		} else {
			lists[len(lists)-1] = strings.TrimSuffix(lists[len(lists)-1], "]") + ", " + element + "]"
		}
	}
	return "tolist(" + concatenated(lists) + ")", len(fields) > 1
}
