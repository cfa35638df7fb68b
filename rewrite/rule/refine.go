package rule

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"planx/eval/profile"
	"planx/explain/trace"
)

// refine works because coalesce never gives null, and the engine knows that of its unknown result too.
func refine(s *site) []*Proposal {
	e := s.step.Expr
	asksNull := slices.ContainsFunc(s.steps, func(step *trace.Step) bool {
		return step.Question.Aspect == trace.Null && len(step.Question.Path) == 0
	})
	if e == nil || !asksNull || !s.Profile.Refinements || !s.readsAttribute() || s.value(e).Type() == cty.DynamicPseudoType {
		return nil
	}
	subject := s.name(e, "the value")
	if onEveryEngine(s.Profile, s.module(), func(p *profile.Profile) bool { return p.AssumeFunctions }) {
		return only(exact("mark "+subject+" as not null", wrap(e, "assumenotnull(", ")")...).assuming(s.absences(), "%s is never null", subject))
	}
	return only(exact("mark "+subject+" as not null", wrap(e, "coalesce(", ")")...).assuming(s.absences()|Empties, "%s is never null or empty", subject))
}

// readsAttribute reports whether the step only selects an attribute of a resource, or an output of a downloaded module.
func (s *site) readsAttribute() bool {
	step := s.step
	for len(step.Causes) == 1 && step.Kind == trace.Expression {
		switch step.Expr.(type) {
		case *hclsyntax.ScopeTraversalExpr, *hclsyntax.RelativeTraversalExpr, *hclsyntax.IndexExpr:
			step = step.Causes[0]
		default:
			return false
		}
	}
	ofResource := step.Kind == trace.Definition && step.Scope.Instance != nil
	return step.Kind == trace.Born || ofResource || (step.Scope.Module.Config.Downloaded && !s.module().Downloaded)
}
