package rule

import (
	"fmt"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"planx/eval/explain"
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

// skipRoundTrip hands over the value from before join or an encoder, beside the text.
func skipRoundTrip(s *site) []*Proposal {
	decoder := s.step.Call("split", "jsondecode", "yamldecode")
	if decoder == nil || decoder.ExpandFinal {
		return nil
	}
	r := &relay{site: s, suffix: "_decoded", sameData: true, declaration: "description = \"What %s holds, for when that text is not known until apply.\"\ntype = any\ndefault = null"}
	encoders := []string{"jsonencode", "yamlencode"}
	splits := explain.FunctionName(decoder) == "split"
	if splits {
		r.suffix, encoders = "_list", []string{"join"}
		r.declaration = "description = \"The parts of %s, for when that text is not known until apply.\"\ntype = list(string)\ndefault = null"
	}
	made := map[*explain.Step]bool{}
	for _, step := range s.steps {
		made[producer(step)] = true
	}
	r.source = func(step *explain.Step) (string, bool) {
		call := step.Call(encoders...)
		if !made[step] || call == nil || call.ExpandFinal || len(call.Args) != len(decoder.Args) || (step.Scope.Iteration != nil && step.Scope != s.step.Scope) {
			return "", false
		}
		if splits {
			return "tolist(" + s.text(call.Args[1]) + ")", s.Eval(step.Scope, call.Args[0]).Value.RawEquals(s.value(decoder.Args[0]))
		}
		return s.text(call.Args[0]), true
	}
	value, ok := r.toAll(s.steps)
	if !ok {
		return nil
	}
	change := replace(decoder.Range(), value)
	switch {
	case r.threaded && splits:
		change = s.replaceWithOperation(decoder, fmt.Sprintf("%s != null ? %s : %s", value, value, s.text(decoder)))
	case r.threaded: // a conditional would need both to have one type
		change = replace(decoder.Range(), fmt.Sprintf("[%s, try(%s, null)][%s != null ? 0 : 1]", value, s.text(decoder), value))
	case isOperation(value):
		change = s.replaceWithOperation(decoder, value)
	}
	p := exact("pass the value on as it was before it became text", append(r.edits, change)...)
	s.argueProducer(p)
	if splits {
		return only(p.assuming(Nulls|Empties, "the list is not empty, and none of its elements holds the separator"))
	}
	return only(p.assuming(0, "nothing depends on the encoding, which turns sets and lists into tuples, and maps into objects"))
}
