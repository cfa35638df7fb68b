package rewrite

import (
	"slices"
	"strings"

	"planx/eval"
	"planx/explain/check"
	"planx/explain/trace"
	"planx/rewrite/rule"
)

const noRewriteKnown = "planx knows no rewrite for this."

func noFix(q *eval.Query, f *check.Finding, objection error) string {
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
	case rule.HangsOnApply(q, f):
		return "No rewrite exists, as far as planx can tell: the instances hang on the apply."
	}
	return noRewriteKnown
}

// waitsForOrder reports whether the unknown from o is due to waiting for a dependency, as with depends_on.
func waitsForOrder(o *trace.Origin) bool {
	return slices.ContainsFunc(o.Because, func(link trace.Link) bool { return link.Wait != nil })
}

// isHeldBack reports whether o is a data source whose read is deferred only because it waits for a dependency.
func isHeldBack(o *trace.Origin) bool { return o.Kind == trace.Deferred && waitsForOrder(o) }
