package eval

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"planx/eval/depend"
	"planx/planread/config"
)

// FailedConditions gives an error for each validation, precondition and postcondition of a node that stops the plan:
// in some instance it is known to be false, or cannot be evaluated. A condition that is unknown passes, as it does
// while planning. Each rule is reported once, for the first such instance.
func (q *Query) FailedConditions(m *Module, n depend.Node) hcl.Diagnostics {
	rules := n.Conditions()
	if len(rules) == 0 || m.StandsIn() { // there may turn out to be no such module instance
		return nil
	}
	if n.Kind == depend.Variable && q.Variable(m, n.Name).Diagnostics.HasErrors() {
		return nil
	}
	var diags hcl.Diagnostics
	scopes := q.Scopes(m, n)
	for _, rule := range rules {
		for _, s := range scopes {
			if s.Instance != nil && (s.Instance.StandsIn() || q.judgesAGuess(s.Instance, rule)) {
				continue
			}
			if problems := q.judge(s, rule, conditionSummary(n, rule)); len(problems) > 0 {
				diags = append(diags, problems...)
				break
			}
		}
	}
	return diags
}

// FailedAsserts gives a warning for each assert of the module's check blocks that is known to be false:
// the engine plans all the same. One that cannot be evaluated is an error.
func (q *Query) FailedAsserts(m *Module) hcl.Diagnostics {
	if m.StandsIn() {
		return nil
	}
	const summary = "Check block assertion failed"
	var diags hcl.Diagnostics
	for _, check := range m.Config.Checks {
		for _, rule := range check.Asserts {
			for _, problem := range q.judge(m.Scope(), rule, summary) {
				if problem.Summary == summary {
					problem.Severity = hcl.DiagWarning
				}
				diags = append(diags, problem)
			}
		}
	}
	return diags
}

// judgesAGuess reports whether a postcondition is about an object that its provider has not seen, and may fill in.
func (q *Query) judgesAGuess(i *Instance, rule *config.Condition) bool {
	return rule.Kind == "postcondition" && !isBuiltinData(i) && q.Object(i).Predicted &&
		slices.ContainsFunc(rule.Condition.Variables(), func(t hcl.Traversal) bool { return t.RootName() == "self" })
}

func conditionSummary(n depend.Node, rule *config.Condition) string {
	switch n.Kind {
	case depend.Variable:
		return "Invalid value for variable"
	case depend.Output:
		return "Module output value precondition failed"
	default:
		return "Resource " + rule.Kind + " failed"
	}
}

func (q *Query) judge(s Scope, rule *config.Condition, summary string) hcl.Diagnostics {
	if rule.Condition == nil {
		return nil
	}
	r := q.Eval(s, rule.Condition)
	value, _ := r.Value.Unmark()
	if r.Diagnostics.HasErrors() || !value.IsKnown() {
		return r.Diagnostics
	}
	switch verdict, err := convert.Convert(value, cty.Bool); {
	case err != nil || verdict.IsNull():
		return failure(rule.Condition.Range(), "Invalid condition result", "A condition must be true or false.")
	case verdict.True():
		return nil
	}
	detail := q.errorMessage(s, rule)
	if s.Instance != nil && s.Instance.Block.Keyed() {
		detail += " (in " + s.Instance.String() + ")"
	}
	return failure(rule.Condition.Range(), summary, "%s", detail)
}

func (q *Query) errorMessage(s Scope, rule *config.Condition) string {
	if rule.Message != nil {
		message := q.Eval(s, rule.Message).Value
		if message.ContainsMarked() {
			return "Its error message holds a sensitive value, and is left out."
		}
		if text, err := convert.Convert(message, cty.String); err == nil && text.IsKnown() && !text.IsNull() {
			return strings.TrimSpace(text.AsString())
		}
	}
	return "The condition is false."
}
