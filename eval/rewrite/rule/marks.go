package rule

import (
	"fmt"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"planx/eval"
	"planx/eval/check"
	"planx/eval/explain"
	"planx/eval/rewrite/edit"
	"planx/planread/mark"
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
		predicate = e.CondExpr
	}
	switch {
	case predicate != nil && s.lost(explain.MarkedCondition):
	case s.step.Expr == s.finding.Expr && s.finding.Argument == "enabled":
		predicate = s.step.Expr
	case s.step.Call("keys") != nil && !keysAreSecrets(s.step):
		p := exact("unmark the keys", s.unmarked(s.step.Expr)...)
		return only(p.assuming(SecretKeys, "the keys of %s are not secret", s.name(s.step.Call("keys").Args[0], "the map")))
	default:
		return nil
	}
	p := exact("unmark the condition", s.unmarked(predicate)...)
	return only(p.assuming(SecretKeys, "it is no secret whether %s holds", s.name(predicate, "the condition")))
}

// unmarkers surround a value so that it is not sensitive. Older engines refuse to unmark what has no mark.
func (s *site) unmarkers() (opening, closing string) {
	if s.Profile.LenientNonsensitive {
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

// keysAreSecrets reports whether a sensitive value, and not just the key of a sensitive map, becomes a key below a step.
func keysAreSecrets(from *explain.Step) bool {
	return from.Find(func(step *explain.Step) bool {
		if step.Loss == nil || step.Loss.Kind != explain.MarkedKeys || step.Call("keys", "merge") != nil {
			return step.Call("zipmap", "transpose", "jsondecode", "yamldecode") != nil && step.Question.Aspect == explain.MarkWithin
		}
		loop, ok := step.Expr.(*hclsyntax.ForExpr)
		if ok && loop.KeyExpr == nil {
			return false
		}
		return !ok || step.Causes[0].Expr != loop.CollExpr || mentions(loop.KeyExpr, loop.ValVar) || !eval.IsMapping(step.Causes[0].Value.Type())
	}) != nil
}

// unmarkKeys rebuilds a for_each value so that its mark lies on each element instead.
func unmarkKeys(s *site) []*Proposal {
	f := s.finding
	if f.Kind != check.SensitiveInstances || f.Argument != "for_each" || f.Explanation.Trace == nil || f.Explanation.Value.HasMark(mark.Ephemeral) || impure(f.Expr) {
		return nil
	}
	s.step = f.Explanation.Trace
	value, _ := f.Explanation.Value.Unmark()
	collection, subject := s.operand(f.Expr), s.name(f.Expr, "the for_each value")
	key := freeVariable("key", collection)
	if eval.IsMapping(value.Type()) && !keysAreSecrets(s.step) {
		text := fmt.Sprintf("{ for %s in %s : %s => %s[%s] }", key, s.unmarking("keys("+s.text(f.Expr)+")"), key, collection, key)
		return only(exact("unmark the keys, and leave the values marked", replace(f.Expr.Range(), text)).assuming(SecretKeys, "the keys of %s are not secret", subject))
	}
	if !value.Type().Equals(cty.Set(cty.String)) {
		return nil
	}
	// The elements of a set are its values too, so they have to stay secret.
	text := fmt.Sprintf("{ for %s in range(%s) : %s => sort(%s)[%s] }", key, s.unmarking("length("+s.text(f.Expr)+")"), key, s.text(f.Expr), key)
	p := exact("key the instances by position, and leave the values marked", append(s.rewriteEachKey(f.Block, "each.value", nil), replace(f.Expr.Range(), text))...)
	p.Safety = Rekeys
	return only(p.assuming(SecretKeys, "the number of elements in %s is not secret", subject))
}
