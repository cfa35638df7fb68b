package rewrite

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"planx/explain/check"
	"planx/explain/trace"
)

const noRewriteKnown = "planx knows no rewrite for this."

func noFix(f *check.Finding, objection error) string {
	x := f.Explanation
	switch {
	case objection != nil:
		return "planx found a rewrite, but its own check refuted it: " + objection.Error() + "."
	case x.Turning != nil && strings.HasSuffix(x.Turning.Range.Filename, ".json"):
		return "planx does not rewrite JSON files."
	case f.Kind == check.ReplacedByUnknown:
		return "planx knows no rewrite that keeps " + f.Argument + " as the state has it."
	case f.Kind != check.UnknownInstances, slices.ContainsFunc(x.Origins, waitsForOrder):
	case x.Turning != nil && x.Turning.Kind == trace.Born:
		return "No rewrite exists while nothing tells the keys or length of " + x.Turning.Name + ". For a list whose length you know, give `planx fix` an example with --assume."
	case x.Turning == nil || (x.Turning.Loss.Kind.Inherent() && x.Turning.Call("setunion", "setsubtract", "setintersection") == nil) || groupsByUnknown(x.Turning) || parsesUnknown(x.Turning):
		return "No rewrite exists, as far as planx can tell: the instances hang on the apply."
	}
	return noRewriteKnown
}

// waitsForOrder reports whether only an ordering defers the read that an unknown comes from.
func waitsForOrder(o *trace.Origin) bool {
	return slices.ContainsFunc(o.Because, func(link trace.Link) bool { return link.Wait != nil })
}

func groupsByUnknown(turning *trace.Step) bool {
	loop, ok := turning.Expr.(*hclsyntax.ForExpr)
	return ok && loop.Group
}

// parsesUnknown reports whether the shape comes out of a text that no expression made.
func parsesUnknown(turning *trace.Step) bool {
	if turning.Loss.Kind != trace.Collapse || turning.Call("split", "jsondecode", "yamldecode", "csvdecode") == nil {
		return false
	}
	return turning.Find(func(step *trace.Step) bool {
		_, template := step.Expr.(*hclsyntax.TemplateExpr)
		return template || step.Call("format", "templatefile", "templatestring") != nil
	}) == nil
}
