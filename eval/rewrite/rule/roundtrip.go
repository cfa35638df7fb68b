package rule

import (
	"fmt"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"planx/eval/explain"
	"planx/planread/addr"
)

// producer gives the step that made the very text that a step gets, looking through names and known choices.
func producer(step *explain.Step) *explain.Step {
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

func (s *site) argueProducer(p *Proposal) {
	if choice := choiceOnTheWay(s.step); choice != nil {
		p.Fragile = true
		p.assuming(0, "%s always picks what it picks with these inputs", s.name(choice, "the choice on the way"))
	}
}

// choiceOnTheWay finds an expression between a step and its producer that could pick another text under other inputs.
func choiceOnTheWay(step *explain.Step) expression {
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

func decodingOf(name string) decoding {
	switch name {
	case "split":
		return decoding{[]string{"join"}, "_list", "The parts of %s", "list(string)", "the list is not empty, and none of its elements holds the separator"}
	case "base64decode":
		return decoding{[]string{"base64encode"}, "_decoded", "What %s holds", "string", "what is encoded is a string"}
	}
	return decoding{[]string{"jsonencode", "yamlencode"}, "_decoded", "What %s holds", "any",
		"nothing depends on the encoding, which turns sets and lists into tuples, and maps into objects, and takes the type from a null"}
}

// skipRoundTrip hands over the value from before join or an encoder, beside the text.
func skipRoundTrip(s *site) []*Proposal {
	decoder := s.step.Call("split", "jsondecode", "yamldecode", "base64decode")
	if decoder == nil || decoder.ExpandFinal {
		return nil
	}
	d := decodingOf(explain.FunctionName(decoder))
	r := &relay{site: s, suffix: d.suffix, sameData: true,
		declaration: "description = \"" + d.description + ", for when that text is not known until apply.\"\ntype = " + d.valueType + "\ndefault = null"}
	made := map[*explain.Step]bool{}
	for _, step := range s.steps {
		made[producer(step)] = true
	}
	r.source = func(step *explain.Step) (string, bool) {
		if !made[step] || step.Expr == nil || (step.Scope.Iteration != nil && step.Scope != s.step.Scope) || impure(step.Expr) {
			return "", false
		}
		return s.beforeEncoding(step, decoder, d)
	}
	value, ok := r.toAll(s.steps)
	if !ok {
		return nil
	}
	switch {
	case !r.threaded:
	case d.valueType == "any": // a conditional would need both to have one type
		value = fmt.Sprintf("[%s, try(%s, null)][%[1]s != null ? 0 : 1]", value, s.text(decoder))
	default:
		value = fmt.Sprintf("%s != null ? %[1]s : %s", value, s.text(decoder))
	}
	p := exact("pass the value on as it was before it became text", append(r.edits, s.replaceWithText(decoder, value))...)
	s.argueProducer(p)
	if explain.FunctionName(decoder) == "split" {
		p.Excluded |= Empties
	}
	return only(p.assuming(Nulls, "%s", d.assumption))
}

// beforeEncoding writes what a decoder would make of the text at a step.
func (s *site) beforeEncoding(step *explain.Step, decoder *hclsyntax.FunctionCallExpr, d decoding) (string, bool) {
	splits := explain.FunctionName(decoder) == "split"
	if template, ok := step.Expr.(*hclsyntax.TemplateExpr); ok && splits {
		separator, ok := constantText(decoder.Args[0])
		if !ok || separator == "" {
			return "", false
		}
		return s.at(step).cut(template, separator)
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

// cut writes a template as the list of what stands between the separators in its own text. It is false if it has none.
func (s *site) cut(template *hclsyntax.TemplateExpr, separator string) (string, bool) {
	fields, literal := []string{""}, ""
	flush := func() {
		for n, text := range strings.Split(literal, separator) {
			if n > 0 {
				fields = append(fields, "")
			}
			fields[len(fields)-1] += interpolated(addr.Quote(text))
		}
		literal = ""
	}
	for _, part := range template.Parts {
		if text, ok := constantText(part); ok {
			literal += text
		} else {
			flush()
			fields[len(fields)-1] += "${" + s.text(part) + "}"
		}
	}
	flush()
	return `tolist(["` + strings.Join(fields, `", "`) + `"])`, len(fields) > 1
}
