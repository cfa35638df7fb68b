package rule

import (
	"fmt"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"planx/eval/profile"
	"planx/explain/check"
	"planx/explain/trace"
	"planx/internal/ctyval"
	"planx/internal/mark"
	"planx/rewrite/edit"
)

// unmarkDecision unmarks what picks the instances: a condition, a filter, or the keys of a map.
func unmarkDecision(s *site) []*Proposal {
	if s.finding.Kind != check.SensitiveInstances || !s.step.Value.HasMark(mark.Sensitive) {
		return nil
	}
	var predicate expression
	switch e := s.step.Expr.(type) {
	case *hclsyntax.ConditionalExpr:
		predicate = e.Condition
	case *hclsyntax.ForExpr:
		if predicate = e.CondExpr; s.lost(trace.MarkedKeys) {
			return s.unmarkNames(e)
		}
	}
	switch {
	case predicate != nil && s.lost(trace.MarkedCondition):
	case s.step.Expr == s.finding.Expr && s.finding.Argument == "enabled":
		predicate = s.step.Expr
	case s.step.Call("keys") != nil && !keysAreSecrets(s.step):
		p := exact("unmark the keys", s.unmarked(s.step.Expr)...)
		return only(p.assuming(SecretKeys, "the keys of %s are not secret", s.name(s.step.Call("keys").Args[0], "the map")))
	default:
		return nil
	}
	return only(s.unmarkCondition(predicate))
}

func (s *site) unmarkCondition(predicate expression) *Proposal {
	p := exact("unmark the condition", s.unmarked(predicate)...)
	return p.assuming(SecretKeys, "it is no secret whether %s holds", s.name(predicate, "the condition"))
}

// unmarkNames goes through a sensitive collection without taking on its mark, and unmarks the name that keys each element.
func (s *site) unmarkNames(loop *hclsyntax.ForExpr) []*Proposal {
	attribute, named := nameOfElement(loop, loop.KeyExpr)
	if !named || impure(loop.CollExpr) {
		return nil
	}
	p := exact("unmark the names, and leave the elements marked", s.unmarked(loop.KeyExpr)...)
	if loop.CondExpr != nil {
		p.Edits = append(p.Edits, s.unmarked(loop.CondExpr)...)
		p.assuming(0, "it is no secret which elements the filter keeps")
	}
	list := s.operand(loop.CollExpr)
	switch {
	case !s.Eval(s.step.Scope, loop.CollExpr).Value.IsMarked():
	case isOrdered(s.value(loop.CollExpr)):
		p.Edits = append(p.Edits, replace(loop.CollExpr.Range(), s.withUnmarkedLength(list)))
	case ctyval.IsMapping(s.value(loop.CollExpr).Type()):
		p.Edits = append(p.Edits, replace(loop.CollExpr.Range(), s.withUnmarkedKeys(list)))
	default:
		return nil
	}
	return only(p.assuming(SecretKeys|SecretNames, "the %s of each element of %s is not secret", attribute, s.name(loop.CollExpr, "the collection")))
}

// withUnmarkedKeys writes a sensitive map, which is an operand, with the mark on each element instead.
func (s *site) withUnmarkedKeys(all string) string {
	return fmt.Sprintf("{ for %s in %s : %[1]s => %[3]s[%[1]s] }", freeVariable("key", all), s.unmarking("keys("+all+")"), all)
}

// withUnmarkedLength is withUnmarkedKeys for a list.
func (s *site) withUnmarkedLength(all string) string {
	return fmt.Sprintf("[for %s in range(%s) : %s[%[1]s]]", freeVariable("position", all), s.unmarking("length("+all+")"), all)
}

// unmarkers surround a value so that it is not sensitive. Older engines refuse to unmark what has no mark.
func (s *site) unmarkers() (opening, closing string) {
	if onEveryEngine(s.Profile, s.module(), func(p *profile.Profile) bool { return p.LenientNonsensitive }) {
		return "nonsensitive(", ")"
	}
	return "nonsensitive(sensitive(", "))"
}

func (s *site) unmarked(e expression) []edit.Edit {
	opening, closing := s.unmarkers()
	return wrap(e, opening, closing)
}

func (s *site) unmarking(text string) string {
	opening, closing := s.unmarkers()
	return opening + text + closing
}

// planTimeMark works because a conditional takes the marks of the arm that it does not take.
func planTimeMark(s *site) []*Proposal {
	call := s.step.Call("issensitive")
	if call == nil || call.ExpandFinal || !s.lost(trace.SensitivityTest) || ctyval.IsMapping(s.value(call.Args[0]).Type()) {
		return nil
	}
	p := exact("ask issensitive() about the mark alone", replace(call.Args[0].Range(), "true ? null : "+s.clause(call.Args[0])))
	return only(p.assuming(0, "what is not sensitive while planning does not become so during apply"))
}
