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

// together returns the first trail with the culprits of all trails, in the order given. Unlike trace.Combine, it does not rank.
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

// firstOnly returns a copy of trail with only its first culprit.
func firstOnly(trail *trace.Explanation) *trace.Explanation {
	first := *trail
	first.Culprits = first.Culprits[:min(len(first.Culprits), 1)]
	return &first
}

// endingAt returns a trail with no lines and one culprit, for a mistake whose position is already known.
func endingAt(at hcl.Range, note string) *trace.Explanation {
	return &trace.Explanation{Verdict: trace.Error, Culprits: []trace.Culprit{{Range: at, Note: note, Value: cty.DynamicVal}}}
}

// slipAt returns a trail whose only culprit is the misspelling, with a "did you mean" note.
func slipAt(slip Misspelling) *trace.Explanation {
	trail := endingAt(slip.Range, "did you mean "+addr.Quote(slip.Meant)+"?")
	c := &trail.Culprits[0]
	c.Kind, c.Written, c.Key = trace.NearMiss, slip.Written, slip.Meant
	return trail
}

// withEnd returns a copy of trail in which amend has changed the first culprit, and the last line matches it.
func withEnd(trail *trace.Explanation, amend func(*trace.Culprit)) *trace.Explanation {
	amended := *trail
	amended.Culprits, amended.Lines = slices.Clone(trail.Culprits), slices.Clone(trail.Lines)
	amend(&amended.Culprits[0])
	if last := len(amended.Lines) - 1; last >= 0 {
		amended.Lines[last].Range, amended.Lines[last].Note = amended.Culprits[0].Range, amended.Culprits[0].Note
	}
	return &amended
}

// completed sets x.Misspelling and x.Dropped from the trail's culprits, after dropping those that nobody would edit.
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

// withoutBystanders drops the culprits after the first that nobody would edit: values written in no file, such as path.module,
// and objects in other files that lack the same key, as all arguments of a merge do when its result lacks one.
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

// ledBy returns a copy of trail with the given culprits, and with the lines that lead to the first of them.
func ledBy(trail *trace.Explanation, culprits []trace.Culprit) *trace.Explanation {
	reordered := *trail
	reordered.Culprits, reordered.Lines = culprits, culprits[0].Lines()
	return &reordered
}
