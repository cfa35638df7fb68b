package diagnose

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"planx/explain/trace"
	"planx/planread/addr"
)

// mostCulprits is how many culprits a diagnosis names.
const mostCulprits = 4

// together is the first trail with the culprits of all, in the order given. Unlike trace.Combine, it ranks nothing.
func together(trails ...*trace.Explanation) *trace.Explanation {
	all := *trails[0]
	all.Culprits = nil
	for _, trail := range trails {
		for _, c := range trail.Culprits {
			isNamed := slices.ContainsFunc(all.Culprits, func(other trace.Culprit) bool {
				return other.Range.Filename == c.Range.Filename && other.Range.Start.Line == c.Range.Start.Line
			})
			if !isNamed && len(all.Culprits) < mostCulprits {
				all.Culprits = append(all.Culprits, c)
			}
		}
	}
	return &all
}

// firstOnly is a trail with no culprit but the one that it leads to.
func firstOnly(trail *trace.Explanation) *trace.Explanation {
	first := *trail
	first.Culprits = first.Culprits[:min(len(first.Culprits), 1)]
	return &first
}

// endingAt is the trail of a mistake that needs no walk to find.
func endingAt(at hcl.Range, note string) *trace.Explanation {
	return &trace.Explanation{Verdict: trace.Error, Culprits: []trace.Culprit{{Range: at, Note: note, Value: cty.DynamicVal}}}
}

// slipAt is the trail of a misspelling that needs no walk to find.
func slipAt(slip Misspelling) *trace.Explanation {
	trail := endingAt(slip.Range, "did you mean "+addr.Quote(slip.Meant)+"?")
	c := &trail.Culprits[0]
	c.Kind, c.Written, c.Key = trace.NearMiss, slip.Written, slip.Meant
	return trail
}

// withEnd is a trail whose first culprit, and so its last line, is amended.
func withEnd(trail *trace.Explanation, amend func(*trace.Culprit)) *trace.Explanation {
	amended := *trail
	amended.Culprits, amended.Lines = slices.Clone(trail.Culprits), slices.Clone(trail.Lines)
	amend(&amended.Culprits[0])
	if last := len(amended.Lines) - 1; last >= 0 {
		amended.Lines[last].Range, amended.Lines[last].Note = amended.Culprits[0].Range, amended.Culprits[0].Note
	}
	return &amended
}

// completed adds the facts that the trail has found.
func (x *Diagnosis) completed() *Diagnosis {
	if x.Trail == nil {
		return x
	}
	x.Trail.Culprits, x.Misspelling = withoutBystanders(x.Trail.Culprits), nil
	for _, c := range x.Trail.Culprits {
		switch {
		case c.Kind == trace.NearMiss && x.Misspelling == nil:
			x.Misspelling = &Misspelling{Range: c.Range, Written: c.Written, Meant: c.Key}
		case c.Kind == trace.DroppedByType && x.Dropped == nil && c.Step.Variable != "":
			x.Dropped = &Dropped{Variable: c.Step.Scope.Module.Config.Variables[c.Step.Variable], Name: c.Key, Type: c.Range}
		}
	}
	return x
}

// withoutBystanders drops the further culprits that nobody would edit: what is written in no file, such as path.module,
// and the other arguments of a merge. All of those lack a key, but the likeliest is the one that was meant to have it.
func withoutBystanders(culprits []trace.Culprit) []trace.Culprit {
	if len(culprits) == 0 {
		return nil
	}
	first := culprits[0]
	others := slices.DeleteFunc(slices.Clone(culprits[1:]), func(c trace.Culprit) bool {
		lacksItToo := first.Kind == trace.LeftOut && c.Kind == trace.LeftOut && c.Key == first.Key
		return c.Kind == trace.Supplied || lacksItToo && c.Range.Filename != first.Range.Filename
	})
	return append(culprits[:1:1], others...)
}

// ledBy is a trail that leads to some of its culprits, in their order.
func ledBy(trail *trace.Explanation, culprits []trace.Culprit) *trace.Explanation {
	reordered := *trail
	reordered.Culprits, reordered.Lines = culprits, culprits[0].Lines()
	return &reordered
}
