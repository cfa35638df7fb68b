package rewrite

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"planx/eval"
	"planx/eval/check"
	"planx/eval/explain"
	"planx/eval/rewrite/rule"
)

// mostAlternatives is how many fixes Advise gives for one cause, beside one for a downloaded module.
const mostAlternatives = 3

// Advise finds the fixes for one cause of a check of q.
func Advise(q *eval.Query, cause *check.Cause) Advice {
	advice := advise(q, cause.Findings, nil, func(found []*Fix) bool { return len(found) >= mostAlternatives })
	for _, fix := range advice.Fixes {
		fix.result, fix.report = nil, nil // only Solve goes on from them, and they hold a whole evaluation
	}
	return advice
}

// advise verifies candidates that free the first finding, the best first, until it has enough that can be written.
func advise(q *eval.Query, findings []*check.Finding, lengths rule.Lengths, enough func([]*Fix) bool) Advice {
	first := findings[0]
	switch first.Kind {
	case check.EngineError, check.InvalidConfiguration, check.UnexplainedFailure, check.FailedAssertion:
		return Advice{}
	default:
	}
	s := &search{start: q, findings: findings, lengths: lengths}
	var own, upstream []*Fix
	var objection error
	for _, c := range s.run() {
		if (c.upstream && len(upstream) > 0) || (!c.upstream && (enough(own) || repeats(own, c))) {
			continue
		}
		switch fix, err := s.verify(c); {
		case err == nil && c.upstream:
			upstream = append(upstream, fix)
		case err == nil:
			own = append(own, fix)
		case objection == nil:
			objection = err
		}
	}
	// Verifying may have weakened one.
	slices.SortStableFunc(own, func(a, b *Fix) int { return a.Safety.Rank() - b.Safety.Rank() })
	advice := Advice{Fixes: append(own, upstream...)}
	if len(advice.Fixes) == 0 {
		advice.NoFix = noFix(first, objection)
	}
	return advice
}

// repeats reports whether a candidate starts with the rule that one of the fixes starts with, and so is no real alternative.
func repeats(fixes []*Fix, c *candidate) bool {
	return slices.ContainsFunc(fixes, func(fix *Fix) bool { return fix.firstRule == c.proposals[0].Rule })
}

func noFix(f *check.Finding, objection error) string {
	x := f.Explanation
	switch {
	case objection != nil:
		return "planx found a rewrite, but its own check refuted it: " + objection.Error() + "."
	case x.Turning != nil && strings.HasSuffix(x.Turning.Range.Filename, ".json"):
		return "planx does not rewrite JSON files."
	case f.Kind == check.ReplacedByUnknown:
		return "No rewrite makes " + f.Argument + " known and the same as in the state."
	case f.Kind != check.UnknownInstances, slices.ContainsFunc(x.Origins, waitsForOrder):
	case x.Turning != nil && x.Turning.Kind == explain.Born:
		return "No rewrite exists while nothing tells the keys or length of " + x.Turning.Name + ". For a list whose length you know, give `planx fix` an example with --assume."
	case x.Turning == nil || (x.Turning.Loss.Kind.Inherent() && x.Turning.Call("setunion", "setsubtract", "setintersection") == nil) || groupsByUnknown(x.Turning) || parsesUnknown(x.Turning):
		return "No rewrite exists: which instances there are really hangs on the apply."
	}
	return "planx knows no rewrite for this."
}

// waitsForOrder reports whether only an ordering defers the read that an unknown comes from.
func waitsForOrder(o *explain.Origin) bool {
	return slices.ContainsFunc(o.Because, func(link explain.Link) bool { return link.Wait != nil })
}

func groupsByUnknown(turning *explain.Step) bool {
	loop, ok := turning.Expr.(*hclsyntax.ForExpr)
	return ok && loop.Group
}

// parsesUnknown reports whether the shape comes out of a text that no expression made.
func parsesUnknown(turning *explain.Step) bool {
	if turning.Loss.Kind != explain.Collapse || turning.Call("split", "jsondecode", "yamldecode", "csvdecode") == nil {
		return false
	}
	return turning.Find(func(step *explain.Step) bool {
		_, template := step.Expr.(*hclsyntax.TemplateExpr)
		return template || step.Call("format", "templatefile", "templatestring") != nil
	}) == nil
}
