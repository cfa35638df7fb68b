package explain

import (
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"planx/eval"
	"planx/planread/addr"
	"planx/planread/plan"
)

// whyRemoved explains an address at or under which the plan destroys or forgets all that there is. For any other it gives nil.
func (w *walker) whyRemoved(t addr.Target) *Explanation {
	change := w.removalAt(t)
	if change == nil {
		return nil
	}
	link, instances := w.removal(change)
	x := &Explanation{Value: cty.NullVal(cty.DynamicPseudoType)}
	if instances != nil {
		x = w.whyInstances(instances)
	}
	x.Address, x.Summary, x.Chain = t.String(), link.Address+" "+link.Sentence, []Link{link}
	if t.Kind == addr.KindModule {
		x.Summary = "all in " + t.String() + " " + link.Sentence
	} else if successor := w.counterpart(change); successor != nil {
		x.Notes = append(x.Notes, w.renameNote(change, successor))
	}
	return x
}

func (w *walker) removalAt(t addr.Target) *plan.Change {
	if !w.HasPlan() || len(t.Path) > 0 {
		return nil
	}
	var changes []*plan.Change
	switch t.Kind {
	case addr.KindResource:
		block := w.Plan.Block(t.Module.String(), t.Resource)
		if one := block.Change(t.Key); one != nil {
			changes = []*plan.Change{one}
		} else if m, err := w.FindModule(t.Module); t.Key == addr.NoKey && (err != nil || m.Resource(t.Resource) == nil) {
			changes = block.Changes
		}
	case addr.KindModule:
		if !w.lacksModule(t.Module) {
			return nil
		}
		for _, change := range w.Plan.Changes {
			if rest, inside := strings.CutPrefix(change.Address, t.String()); inside && (rest[0] == '.' || rest[0] == '[') {
				changes = append(changes, change)
			}
		}
	default:
	}
	if len(changes) == 0 || slices.ContainsFunc(changes, func(c *plan.Change) bool { return !c.Action.Removes() }) {
		return nil
	}
	return changes[0]
}

// lacksModule is false for a call that is named with no key, as long as it is declared.
func (w *walker) lacksModule(address addr.Module) bool {
	if len(address) == 0 {
		return false
	}
	last := address[len(address)-1]
	parent, err := w.FindModule(address[:len(address)-1])
	return err != nil || parent.Call(last.Name) == nil || last.Key != addr.NoKey && w.Instance(parent.Call(last.Name), last.Key) == nil
}

// removal finds the outermost part of an object's address that the sources no longer have.
// Where that is a key, it also gives the block that lacks it.
func (w *walker) removal(change *plan.Change) (Link, *eval.Block) {
	link := Link{Address: change.Address, Sentence: "is destroyed"}
	if change.Action == plan.Forget {
		link.Sentence = "leaves the state without being destroyed"
	}
	if change.Deposed != "" {
		link.Sentence += ", as a replacement that did not finish left this object behind"
		return link, nil
	}
	if change.Reason == "delete_because_no_move_target" {
		link.Sentence += ", because a moved block takes " + change.PreviousAddress + " to this address, which the configuration does not have"
		return link, nil
	}
	steps, _ := addr.ParseModule(change.ModuleAddress)
	m := w.Root()
	for _, step := range steps {
		name, call := m.Qualify("module."+step.Name), m.Call(step.Name)
		if call == nil {
			link.Sentence += ", because " + name + " is no longer in the configuration"
			return link, nil
		}
		if w.Instance(call, step.Key) == nil {
			return w.withoutKey(link, call, step.Key, name)
		}
		if m = w.Instance(call, step.Key).Child(); m == nil {
			link.Sentence += ", and planx cannot tell why, as " + name + " is not installed"
			return link, nil
		}
	}
	switch b := m.Resource(change.Resource); {
	case b == nil:
		link.Sentence += ", because its block is no longer in the configuration"
	case change.Reason != "" && w.Instance(b, change.Key) == nil:
		return w.withoutKey(link, b, change.Key, "its block")
	default:
		link.Sentence, link.Range = link.Sentence+", though the sources still have it: the plan was made with -destroy, or from other sources", b.DeclRange()
	}
	return link, nil
}

// withoutKey ends the link of an object whose key a block no longer gives.
func (w *walker) withoutKey(link Link, b *eval.Block, key addr.Key, name string) (Link, *eval.Block) {
	argument, expr := eval.RepeatedBy(b.Repetition())
	switch {
	case expr == nil:
		link.Sentence, link.Range = link.Sentence+", because "+name+" no longer has count or for_each", b.DeclRange()
		return link, nil
	case !b.Admits(key):
		link.Sentence += ", because " + name + " now has " + argument + ", which gives its instances other addresses"
	case b.Call != nil:
		link.Sentence += ", because the " + argument + " of " + name + " no longer gives this instance"
	default:
		link.Sentence += ", because " + argument + " no longer gives this instance"
	}
	link.Range = expr.Range()
	return link, b
}

// counterpart finds the object that is created with the values of one that is destroyed, or the reverse.
// Of several it takes the one with the most similar address, and gives nil where that does not decide.
func (w *walker) counterpart(change *plan.Change) (best *plan.Change) {
	highest := -1
	for _, other := range w.Plan.Changes {
		destroyed, created := change, other
		if change.Action == plan.Create {
			destroyed, created = other, change
		}
		if other.Resource.Type != change.Resource.Type || destroyed.Action != plan.Delete || destroyed.Deposed != "" || created.Action != plan.Create {
			continue
		}
		similarity := 0
		for _, same := range []bool{other.ModuleAddress == change.ModuleAddress, other.Resource == change.Resource, other.Key == change.Key} {
			if same {
				similarity++
			}
		}
		switch {
		case similarity < highest || !recreates(decoded(created.After), decoded(destroyed.Before)):
		case similarity == highest:
			best = nil
		default:
			best, highest = other, similarity
		}
	}
	return best
}

// recreates reports whether a planned object has known values, and none that sets it apart from an old one.
func recreates(planned, old cty.Value) bool {
	evidence := false
	for _, e := range entries(planned) {
		if e.value.IsNull() {
			continue
		}
		if previous, had := eval.Element(old, e.key); !had || !mayEqual(previous, e.value) {
			return false
		}
		evidence = evidence || e.value.IsWhollyKnown()
	}
	return evidence
}

// renameNote suggests a moved block, where the engine would take one.
func (w *walker) renameNote(destroyed, created *plan.Change) string {
	const opening = "This may be a rename, as one object is created with the values of one that is destroyed. If it is, "
	from, keyless := destroyed.Address, destroyed.Key == addr.NoKey
	// The engine moves an object by itself when count comes or goes, but not one that a moved block names.
	if previous := destroyed.PreviousAddress; previous+"[0]" == from || previous == from+"[0]" {
		from, keyless = previous, !keyless
	}
	// Two addresses with no key name whole blocks, and the engine moves none that is still declared.
	if keyless && created.Key == addr.NoKey && w.declares(destroyed) {
		return opening + "move " + from + " to " + created.Address + " with `" + w.Profile.Command() + " state mv`."
	}
	return opening + "add a moved block from " + from + " to " + created.Address + "."
}

func (w *walker) declares(change *plan.Change) bool {
	steps, _ := addr.ParseModule(change.ModuleAddress)
	m, err := w.FindModule(steps)
	return err == nil && m.Resource(change.Resource) != nil
}
