package rule

import (
	"fmt"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"planx/explain/trace"
)

// gated keeps each unknown element that other inputs leave blank only under the known condition that gives it.
// With switches, a new variable may be that condition.
func (s *site) gated(parts []part, r *relay, switches bool) (all []part, differs bool) {
	for _, p := range parts {
		if p.known || p.elements == nil {
			all = append(all, p)
			continue
		}
		var run []part
		for _, element := range p.elements {
			if gate := s.gate(element, r, switches); gate != "" {
				all, run, differs = append(append(all, run...), part{text: gate, ungated: "[" + s.text(element) + "]"}), nil, true
			} else {
				run = s.withElement(run, element, false)
			}
		}
		all = append(all, run...)
	}
	return all, differs
}

// gate writes an element as a list of one or none, or is "" where no known condition decides that.
func (s *site) gate(element expression, r *relay, switches bool) string {
	if choice, ok := unparenthesised(element).(*hclsyntax.ConditionalExpr); ok {
		if v, ok := constant(choice.FalseResult); ok && isBlank(v) {
			return fmt.Sprintf("%s ? [%s] : []", s.clause(choice.Condition), s.text(choice.TrueResult))
		}
		if v, ok := constant(choice.TrueResult); ok && isBlank(v) {
			return fmt.Sprintf("%s ? [] : [%s]", s.clause(choice.Condition), s.text(choice.FalseResult))
		}
	}
	var steps []*trace.Step
	for _, step := range s.steps {
		if found := step.Find(func(below *trace.Step) bool { return below.Expr == element }); found != nil {
			steps = append(steps, found)
		}
	}
	// A template has text of its own.
	_, template := definition(s.module(), element).(*hclsyntax.TemplateExpr)
	probe := s.givenFlags()
	if flag, ok := probe.toAll(steps); template || !ok || flag == "true" || (probe.threaded && !switches) {
		return ""
	}
	flag, _ := r.toAll(steps)
	return fmt.Sprintf("%s ? [%s] : compact([%[2]s])", flag, s.text(element))
}
