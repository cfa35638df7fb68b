package rule

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"planx/eval"
	"planx/eval/explain"
	"planx/planread/addr"
	"planx/planread/family"
)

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
		return !ok || step.Causes[0].Expr != loop.CollExpr || mentions(loop.KeyExpr, loop.ValVar) || !family.IsMapping(step.Causes[0].Value.Type())
	}) != nil
}

// isName reports whether an attribute of a sensitive object is likely just to name something.
func isName(attribute string) bool {
	return strings.HasSuffix(strings.TrimSuffix(attribute, "s"), "name") || slices.Contains([]string{"label", "database", "databases", "role", "roles"}, attribute)
}

// keysSurvive reports whether the finding's for_each keeps its keys when every text and number in the sensitive values
// behind it is another, apart from the attributes to keep. Then no key is made of them.
func (s *site) keysSurvive(keep func(attribute string) bool) bool {
	var assumptions []eval.Assumption
	covered := true
	s.step.Walk(func(step *explain.Step) bool {
		if step.Kind == explain.MarkSource {
			covered = false
		}
		// The last name on the way to a mark holds all that is marked there.
		if step.Kind != explain.Definition || slices.ContainsFunc(step.Causes, func(cause *explain.Step) bool {
			return cause.Find(func(below *explain.Step) bool { return below.Kind == explain.Definition }) != nil
		}) {
			return true
		}
		target, err := addr.Parse(step.Name)
		assumptions, covered = append(assumptions, eval.Assumption{Target: target, Value: scrambled(step.Value, false, keep)}), covered && err == nil && !keysAreSecrets(step)
		return false
	})
	if !covered {
		return false
	}
	other := s.Assuming(slices.Concat(s.Assumptions(), assumptions)...).Query(s.Context())
	b := other.SameBlock(s.finding.Block)
	before, ok := keysOf(s.finding.Explanation.Value)
	if b == nil || !ok {
		return false
	}
	after, ok := keysOf(other.Expansion(b).Value)
	return ok && slices.EqualFunc(before, after, cty.Value.RawEquals)
}

// scrambled changes each sensitive text that is not empty in its length and in every character, and each such number.
func scrambled(v cty.Value, secret bool, keep func(attribute string) bool) cty.Value {
	v, marks := v.Unmark()
	switch secret = secret || len(marks) > 0; {
	case !v.IsKnown() || v.IsNull():
	case v.Type() == cty.String && secret && v.AsString() != "":
		v = cty.StringVal("~" + strings.Map(func(r rune) rune { return '!' + (r+7)%94 }, v.AsString()) + "~~")
	case v.Type() == cty.Number && secret:
		v = v.Add(cty.NumberIntVal(1_111_111))
	case v.CanIterateElements():
		elements, entries := []cty.Value{}, map[string]cty.Value{}
		for key, element := range v.Elements() {
			name, _ := textOf(key)
			// The key of a map is data: a secret may be stored under "hostname".
			if !v.Type().IsObjectType() || !keep(name) || !isTexts(element.Type()) {
				element = scrambled(element, secret, keep)
			}
			elements, entries[name] = append(elements, element), element
		}
		changed := cty.TupleVal(elements)
		if family.IsMapping(v.Type()) {
			changed = cty.ObjectVal(entries)
		}
		if v, _ = convert.Convert(changed, v.Type()); v == cty.NilVal {
			v = cty.DynamicVal
		}
	}
	return v.WithMarks(marks)
}

// isTexts reports whether a type is a string, or a sequence of them.
func isTexts(ty cty.Type) bool {
	return ty == cty.String || (family.IsSequence(ty) && convert.GetConversionUnsafe(ty, cty.List(cty.String)) != nil)
}
