package rewrite

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"golang.org/x/sync/errgroup"

	"planx/eval"
	"planx/explain/check"
	"planx/explain/trace"
	"planx/rewrite/rule"
)

const (
	// mostAlternatives is how many fixes Advise gives for one cause, beside one for a downloaded module.
	mostAlternatives = 3
	// mostPlaces is how many turning points of one cause are looked at.
	mostPlaces = 20
	// mostSearches is how often a search is made while all that it finds is refuted.
	mostSearches = 3
)

// Advise finds the fixes for one cause of a check of q.
func Advise(q *eval.Query, cause *check.Cause) Advice {
	return adviser{accepts: func(fix *Fix) bool { return !fix.Upstream }, alternatives: true}.advise(q, cause).detached()
}

// AdviseAll is Advise for each cause, on all cores.
func AdviseAll(q *eval.Query, causes []*check.Cause) map[*check.Cause]Advice {
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	found := make([]func() Advice, len(causes))
	for n, cause := range causes {
		found[n] = sync.OnceValue(func() Advice { return Advise(q.Query(q.Context()), cause) })
		workers.Go(func() error {
			defer func() { _ = recover() }() // a panic is raised again below, for the caller
			found[n]()
			return nil
		})
	}
	all := map[*check.Cause]Advice{}
	for n, cause := range causes {
		all[cause] = found[n]()
	}
	return all
}

// detached lets go of the evaluations behind the fixes.
func (a Advice) detached() Advice {
	for _, fix := range a.Fixes {
		fix.result = nil
	}
	return a
}

// adviser says what to look for.
type adviser struct {
	accepts func(*Fix) bool
	// alternatives says to go on after the first fix that is accepted.
	alternatives bool
	lengths      rule.Lengths
}

// advise goes on to the other findings of a cause while none has a fix that is accepted: the same unknowns may block
// them in another way. With no such fix, it gives the first that has any, or else why the first finding has none.
func (a adviser) advise(q *eval.Query, cause *check.Cause) Advice {
	var best Advice
	spending := &budget{}
	tried := map[hcl.Range]bool{}
	for n, f := range cause.Findings {
		at := f.Range
		if f.Explanation.Turning != nil {
			at = f.Explanation.Turning.Range
		}
		// The other replacements only follow from the first.
		if tried[at] || len(tried) == mostPlaces || (n > 0 && f.Kind == check.ReplacedByUnknown) {
			continue
		}
		tried[at] = true
		advice := a.freeFirst(q, cause.Findings[n:], spending)
		if slices.ContainsFunc(advice.Fixes, a.accepts) {
			return advice
		}
		if n == 0 || (len(best.Fixes) == 0 && len(advice.Fixes) > 0) {
			best = advice
		}
	}
	if spending.cutShort && best.NoFix == noRewriteKnown {
		best.NoFix = fmt.Sprintf("planx stopped looking for a rewrite after %d edits, none of which frees this.", spending.tries)
	}
	return best
}

func (a adviser) enough(found []*Fix) bool {
	return len(found) >= mostAlternatives || !a.alternatives && slices.ContainsFunc(found, a.accepts)
}

// freeFirst verifies candidates that free the first finding, the best first, until it has enough that can be written.
func (a adviser) freeFirst(q *eval.Query, findings []*check.Finding, spending *budget) Advice {
	first := findings[0]
	switch first.Kind {
	case check.EngineError, check.InvalidConfiguration, check.UnexplainedFailure, check.FailedAssertion, check.PreventedDestroy:
		return Advice{}
	default:
	}
	s := &search{start: q, findings: findings, lengths: a.lengths, budget: spending, refuted: map[[sha256.Size]byte]bool{}}
	var own, upstream []*Fix
	var objection error
	for range mostSearches {
		refuted := len(s.refuted)
		for _, c := range s.run() {
			if (c.upstream && len(upstream) > 0) || (!c.upstream && (a.enough(own) || repeats(own, c))) {
				continue
			}
			switch fix, err := s.verify(c); {
			case err != nil:
				objection, s.refuted[c.id] = cmp.Or(objection, err), true
			case c.upstream:
				upstream = append(upstream, fix)
			default:
				own = append(own, fix)
			}
		}
		if len(own)+len(upstream) > 0 || len(s.refuted) == refuted {
			break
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

const noRewriteKnown = "planx knows no rewrite for this."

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
