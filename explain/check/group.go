package check

import (
	"cmp"
	"slices"
	"strings"

	"planx/eval"
	"planx/eval/depend"
	"planx/explain/trace"
	"planx/planread/addr"
)

// causeOf identifies what an explanation ends at, whichever instance that is in.
func causeOf(x *trace.Explanation) string {
	if len(x.Lines) == 0 {
		return ""
	}
	end := x.Lines[len(x.Lines)-1].Step
	o := end.Origin
	if o == nil || o.Instance == nil {
		return end.Range.String()
	}
	for _, link := range o.Because {
		if link.Wait != nil && (link.Wait.Link == eval.ByDependsOn || link.Wait.Link == eval.ByModuleDependsOn) {
			return link.Wait.Range.String() // all the reads that one depends_on defers
		}
	}
	return o.Instance.Block.Node().String() + addr.FormatPath(o.Path[:1])
}

// markHidden notes which errors the engine meets first, and so hide a finding from it.
func (c *checker) markHidden() {
	const mostNamed = 10
	var early []string
	byNode := map[depend.Node][]*entry{}
	for _, e := range c.errors() {
		if e.early {
			early = append(early, cmp.Or(e.Address, e.Range.Filename))
		} else {
			byNode[e.node] = append(byNode[e.node], e)
		}
	}
	for _, e := range c.found {
		if e.early {
			continue
		}
		e.Behind = slices.Clone(early)
		for _, n := range c.failedAbove(e.node) {
			if byNode[n] != nil {
				e.Behind = append(e.Behind, nearest(byNode[n], e).Address)
			}
		}
		e.Behind = slices.Compact(e.Behind)
		e.Behind = e.Behind[:min(mostNamed, len(e.Behind))]
		if e.Severity == Error && len(e.Behind) == 0 && e.Block != nil && e.Block.Module.StandsIn() {
			e.Severity, e.Detail = Warning, "That holds if its module has instances, which planx cannot tell."
		}
	}
}

// nearest picks, among the findings of one block, the one in the same module instance as e, or else the first.
func nearest(candidates []*entry, e *entry) *entry {
	for _, other := range candidates {
		if other.Scope.Module != nil && strings.HasPrefix(e.Address, other.Scope.Module.Qualify("")) {
			return other
		}
	}
	return candidates[0]
}

// group sorts the findings into causes.
func (c *checker) group() {
	rank := func(e *entry) int {
		if e.Severity != Error {
			return 2
		}
		return min(1, len(e.Behind))
	}
	slices.SortStableFunc(c.found, func(a, b *entry) int {
		// A replacement comes before those that follow from it.
		return cmp.Or(rank(a)-rank(b), len(a.Explanation.Chain)-len(b.Explanation.Chain))
	})
	byCause := map[string]*Cause{}
	for _, e := range c.found {
		cause := byCause[e.cause]
		if cause == nil {
			cause = &Cause{Upgrade: e.upgrade}
			byCause[e.cause], c.report.Causes = cause, append(c.report.Causes, cause)
		}
		cause.Findings = append(cause.Findings, e.Finding)
	}
}
