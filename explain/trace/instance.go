package trace

import (
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"planx/eval"
	"planx/internal/ctyval"
	"planx/internal/english"
	"planx/planread/addr"
	"planx/planread/plan"
)

// whyRepeated explains a resource block whose instances are known. Its asker is then after those that change:
// the only one is answered for, and several are named.
func (w *walker) whyRepeated(b *eval.Block, instances []*eval.Instance) *Explanation {
	changes := w.listing().Block(b.Module.String(), b.Resource.Addr).Changes
	notes := overview(changes, func(c *plan.Change) string { return b.Name() + c.Key.String() })
	if len(changes) == 1 && notes != nil {
		if removed := w.whyRemoved(addr.Target{Module: b.Module.Addr, Kind: addr.KindResource, Resource: b.Resource.Addr, Key: changes[0].Key}); removed != nil {
			return removed
		}
		if len(instances) == 1 {
			return w.whyInstance(instances[0])
		}
	}
	x := w.whyInstances(b)
	x.Notes = append(x.Notes, notes...)
	return x
}

// whyInstance is whyChanged with all that a reader may want next.
func (w *walker) whyInstance(i *eval.Instance) *Explanation {
	x := w.whyChanged(i)
	older := w.Stale() && w.listedChange(i) != nil
	if edited := x.Chain[0].edited; edited != nil && !older {
		w.deriveArgument(x, i, slices.MaxFunc(edited, func(a, b cty.Path) int { return len(a) - len(b) }))
	}
	switch object := w.Object(i); {
	case older:
		x.Summary += " (as planned before the sources were edited)"
	case object.Predicted && object.Change == nil && w.PlanIsCurrent() && w.PlanSucceeded() && i.Block.Resource.Addr.Mode != addr.Ephemeral:
		const leftOut = "is left out of this plan, as by -target, -refresh-only or -destroy"
		if i.Block.Resource.Addr.Mode == addr.Data { // what it would wait for is not what this plan has pending
			x = absent(i.String(), Link{Address: i.String(), Instance: i, Sentence: leftOut})
			x.Verdict, x.Value = Unavailable, object.Value
			return x
		}
		x.Summary = i.String() + " " + leftOut + "; in a full one it" + strings.TrimPrefix(x.Summary, i.String())
	case w.Logged() != nil && !w.IsLogged(i) && i.Block.Resource.Addr.Mode == addr.Managed:
		x.Summary = i.String() + " is not in this log, which does not say whether it exists: the plan did not reach it, or left it alone"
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
	if object.Predicted && !w.IsLogged(i) {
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
	if unset := slices.DeleteFunc(slices.Clone(chain[0].edited), func(path cty.Path) bool { return i.Block.Sets(pathText(path[:1])) }); len(unset) > 0 && !w.Stale() {
		notes = append(notes, "The sources do not set "+listedPaths(unset)+": that was taken out of them, or the change is the provider's own.")
	}
	change := w.listedChange(i)
	if change == nil {
		return notes
	}
	if others := slices.DeleteFunc(change.ReplacePaths(), func(path cty.Path) bool {
		return !i.Block.Sets(pathText(path[:1])) || slices.ContainsFunc(chain[0].Named, func(named cty.Path) bool { return startsWith(named, path) || startsWith(path, named) })
	}); len(others) > 0 && !w.Object(i).Predicted {
		notes = append(notes, "The replacement is also forced by "+listedPaths(others)+".")
	}
	if change.PreviousAddress != "" && change.PreviousAddress != change.Address {
		notes = append(notes, "It moves here from "+change.PreviousAddress+".")
	}
	if change.Importing {
		notes = append(notes, "It is imported, so what it is compared with is the real object.")
	}
	if slices.ContainsFunc(changesTo(w.listing().Block(change.ModuleAddress, change.Resource), i.Key), func(c *plan.Change) bool { return c.Action.Removes() }) {
		notes = append(notes, "A replacement that did not finish left a deposed object here, which the plan removes.")
	}
	if change.Action == plan.Create {
		if predecessor := w.counterpart(change); predecessor != nil {
			notes = append(notes, w.renameNote(predecessor, change))
		}
	}
	return notes
}

// changeNote says why the plan changes a known attribute, if it does.
func (w *walker) changeNote(i *eval.Instance, path cty.Path) []string {
	if i.Block.Resource == nil {
		return nil
	}
	before, after, _ := w.sides(i)
	if object := w.Object(i); !w.PlanIsCurrent() || object.Predicted || object.Action != plan.Update && !object.Action.Replaces() || sameAt(before, after, []cty.Path{path}) {
		return nil
	}
	if value, _ := ctyval.At(after, path[:1]); value != cty.NilVal && len(path) > 1 && value.ContainsMarked() {
		return nil // which part of a secret changes is part of it
	}
	var sentences []string
	for _, link := range w.chainAt(i, path) {
		sentences = append(sentences, link.Address+" "+link.Sentence+".")
	}
	return []string{"The plan changes it: " + strings.Join(sentences, " ")}
}
