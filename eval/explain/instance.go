package explain

import (
	"slices"
	"strings"

	"planx/eval"
	"planx/eval/english"
	"planx/planread/addr"
	"planx/planread/plan"
)

// whyRepeated explains a resource block whose instances are known. Its asker is then after those that change:
// the only one is answered for, and several are named.
func (w *walker) whyRepeated(b *eval.Block, instances []*eval.Instance) *Explanation {
	if !w.HasPlan() {
		return w.whyInstances(b)
	}
	changes := w.Plan.Block(b.Module.String(), b.Resource.Addr).Changes
	var notes []string
	for _, sort := range []struct {
		words string
		has   func(plan.Action) bool
	}{
		{"replaces", plan.Action.Replaces},
		{"removes", plan.Action.Removes},
		{"updates", func(a plan.Action) bool { return a == plan.Update }},
		{"defers", func(a plan.Action) bool { return a == plan.Read }},
	} {
		var keys []string
		for _, change := range changes {
			if sort.has(change.Action) && change.Deposed == "" {
				keys = append(keys, b.Name()+change.Key.String())
			}
		}
		if keys != nil {
			notes = append(notes, "The plan "+sort.words+" "+english.Listed(keys)+".")
		}
	}
	if len(changes) == 1 && notes != nil {
		if removed := w.whyRemoved(addr.Target{Module: b.Module.Addr, Kind: addr.KindResource, Resource: b.Resource.Addr, Key: changes[0].Key}); removed != nil {
			return removed
		}
		if len(instances) == 1 {
			return w.whyInstance(instances[0])
		}
	}
	x := w.whyInstances(b)
	if notes != nil {
		x.Notes = append(x.Notes, strings.Join(notes, " ")+" Ask about an instance to see why.")
	}
	return x
}

// whyInstance is whyChanged with all that a reader may want next.
func (w *walker) whyInstance(i *eval.Instance) *Explanation {
	x := w.whyChanged(i)
	if edited := x.Chain[0].edited; edited != nil {
		if argument := i.Block.Body().Attributes[pathText(edited[0][:1])]; argument != nil {
			x.Lines, x.Derived = w.derive(place{i.Scope(), argument.Expr}), true
		}
	}
	x.Notes = append(x.Notes, w.circumstances(i, x.Chain)...)
	return x
}

func (w *walker) whyChanged(i *eval.Instance) *Explanation {
	chain := w.chain(i)
	object := w.Object(i)
	x := w.explain(i.String(), object.Value, chain[0].Trace, true)
	if x.Trace == nil && !object.Value.IsWhollyKnown() {
		x.Verdict = Unknown
		if object.Gap != "" {
			x.Verdict, x.Notes = Unavailable, []string{"Its result is not available to planx: " + object.Gap + "."}
		}
	}
	x.Chain, x.Summary = chain, i.String()+" "+chain[0].Sentence
	if object.Predicted {
		x.Summary += " (predicted)"
	}
	return x
}

// circumstances says what else a reader should know of an instance's change.
func (w *walker) circumstances(i *eval.Instance, chain []Link) (notes []string) {
	if first := chain[len(chain)-1]; first.edited != nil {
		if lookups := w.lookups(first.Instance, first.edited); lookups != nil {
			notes = append(notes, "What changes in "+first.Address+" depends on "+english.Listed(lookups)+
				". Data sources are read anew for each plan, which does not hold what they gave before.")
		}
	}
	change := w.Object(i).Change
	if change == nil {
		return notes
	}
	if change.PreviousAddress != "" && change.PreviousAddress != change.Address {
		notes = append(notes, "It moves here from "+change.PreviousAddress+".")
	}
	if change.Importing {
		notes = append(notes, "It is imported, so what it is compared with is the real object.")
	}
	if slices.ContainsFunc(w.Plan.Block(change.ModuleAddress, change.Resource).Changes, func(c *plan.Change) bool { return c.Key == i.Key && c.Deposed != "" }) {
		notes = append(notes, "A replacement that did not finish left a deposed object here, which the plan removes.")
	}
	if change.Action == plan.Create {
		if predecessor := w.counterpart(change); predecessor != nil {
			notes = append(notes, w.renameNote(predecessor, change))
		}
	}
	return notes
}
