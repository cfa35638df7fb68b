package rewrite

import (
	"fmt"
	"slices"
	"strings"

	"planx/eval"
	"planx/explain/check"
	"planx/explain/trace"
	"planx/internal/ctyval"
	"planx/planread/addr"
	"planx/rewrite/edit"
	"planx/rewrite/rule"
)

// mostRounds is how many fixes one solution may be made of.
const mostRounds = 200

// Solve applies the best accepted fix to one cause after another, also to those that a fix uncovers, until none is left.
func Solve(q *eval.Query, report *check.Report, o Options) (*Solution, error) {
	q, lengths, restated := withoutExamples(q)
	if restated {
		report = check.Run(q, nil)
	}
	wanted, err := o.chooser(report)
	if err != nil {
		return nil, err
	}
	solution := &Solution{Remaining: report}
	original, sources := q.Config.Source, map[string][]byte{}
	failed := map[identity]int{}
	for progress := true; progress && len(solution.Applied) < mostRounds; {
		progress, solution.Advice = false, map[*check.Cause]Advice{}
		// A search that has failed is costly, so it is made again only after the others.
		for _, cause := range slices.SortedStableFunc(slices.Values(solution.Remaining.Causes), func(a, b *check.Cause) int {
			return failed[identityOf(a.Findings[0])] - failed[identityOf(b.Findings[0])]
		}) {
			if !wanted(cause) {
				continue
			}
			advice := adviser{accepts: o.accepts, lengths: lengths}.advise(q, cause)
			n := slices.IndexFunc(advice.Fixes, o.accepts)
			if n < 0 {
				solution.Advice[cause] = advice.detached()
				failed[identityOf(cause.Findings[0])]++
				continue
			}
			fix := advice.Fixes[n]
			for _, change := range fix.Patch {
				sources[change.Name] = change.After
			}
			q, fix.result = fix.result, nil
			solution.Applied, solution.Remaining = append(solution.Applied, fix), carriedOver(solution.Remaining, check.Survey(q, nil), fix)
			progress = true
			break
		}
	}
	for _, cause := range solution.Remaining.Causes {
		solution.Skipped = append(solution.Skipped, firstOfEachSort(solution.Advice[cause].Fixes)...)
	}
	if len(solution.Applied) > 0 {
		solution.Remaining.AddWaysAround(q)
	}
	solution.Patch = edit.NewPatch(original, sources)
	return solution, q.Err()
}

func (o Options) accepts(fix *Fix) bool {
	return !fix.Upstream && (fix.Safety == Exact || slices.Contains(o.Accept, fix.Safety))
}

// firstOfEachSort keeps the best fix that can be written, and the one for a downloaded module.
func firstOfEachSort(fixes []*Fix) []*Fix {
	return slices.CompactFunc(slices.Clone(fixes), func(a, b *Fix) bool { return a.Upstream == b.Upstream })
}

// chooser tells which causes to work on: all errors, or those with a finding at or under the address.
func (o Options) chooser(report *check.Report) (func(*check.Cause) bool, error) {
	if o.Address == "" {
		// A fix that lets a read happen leaves planx unsure of what is blocked behind it, so that is only a warning.
		uncovered := func(f *check.Finding) bool {
			return f.Kind == check.UnknownInstances && len(f.Behind) == 0 && !slices.ContainsFunc(report.Findings(), func(earlier *check.Finding) bool {
				return identityOf(earlier) == identityOf(f) && len(earlier.Behind) == 0
			})
		}
		return func(cause *check.Cause) bool {
			return cause.Findings[0].Severity == check.Error || uncovered(cause.Findings[0])
		}, nil
	}
	under := func(address, prefix string) bool {
		return address == prefix || strings.HasPrefix(address, prefix+".") || strings.HasPrefix(address, prefix+"[")
	}
	wanted := func(cause *check.Cause) bool {
		return slices.ContainsFunc(cause.Findings, func(f *check.Finding) bool {
			return under(f.Address+"."+f.Argument, o.Address) || fmt.Sprintf("%s:%d", f.Range.Filename, f.Range.Start.Line) == o.Address
		})
	}
	if !slices.ContainsFunc(report.Causes, wanted) {
		return nil, fmt.Errorf("nothing at %s is blocked or needlessly replaced; `planx check` lists what is", o.Address)
	}
	return wanted, nil
}

// carriedOver is the report after a fix. It keeps the errors that no fix is for, since a check of an edit looks only at what that can reach.
func carriedOver(before, after *check.Report, fix *Fix) *check.Report {
	after.Causes = slices.DeleteFunc(after.Causes, func(cause *check.Cause) bool {
		// The plan still has the replacements that the fix does away with.
		return cause.Findings[0].Kind == check.ReplacedByUnknown && (slices.Contains(fix.Frees, cause.Findings[0].Address) ||
			!slices.ContainsFunc(before.Findings(), func(f *check.Finding) bool { return f.Address == cause.Findings[0].Address }))
	})
	for _, cause := range before.Causes {
		if kind := cause.Findings[0].Kind; (kind == check.EngineError || kind == check.UnexplainedFailure || kind == check.InvalidConfiguration) &&
			!slices.ContainsFunc(after.Findings(), func(f *check.Finding) bool { return identityOf(f) == identityOf(cause.Findings[0]) }) {
			after.Causes = append(after.Causes, cause)
		}
	}
	return after
}

// withoutExamples drops the assumptions about what only an apply can supply, since the engine will not have them.
// Of a list, it keeps the length as the user's word.
func withoutExamples(q *eval.Query) (_ *eval.Query, lengths rule.Lengths, restated bool) {
	if len(q.Assumptions()) == 0 {
		return q, nil, false
	}
	lengths = rule.Lengths{}
	plain := q.Base().Query(q.Context())
	kept := slices.DeleteFunc(slices.Clone(q.Assumptions()), func(a eval.Assumption) bool {
		x, err := trace.Why(plain, a.Target.String())
		if err != nil || x.Verdict != trace.Unknown {
			return false
		}
		if v, _ := a.Value.Unmark(); v.IsKnown() && !v.IsNull() && ctyval.IsSequence(v.Type()) {
			if t := a.Target; t.Kind == addr.KindResource || len(t.Path) == 0 {
				lengths[t.String()] = v.LengthInt()
			}
		}
		return true
	})
	if len(kept) == 0 {
		return plain, lengths, true
	}
	return q.Assuming(kept...).Query(q.Context()), lengths, true
}
