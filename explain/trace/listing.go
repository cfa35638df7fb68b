package trace

import (
	"slices"
	"strings"

	"planx/eval"
	"planx/internal/english"
	"planx/planread/addr"
	"planx/planread/plan"
)

// listing gives the changes that the engine listed, in a plan or in a log. It is never nil.
func (w *walker) listing() *plan.Plan {
	switch {
	case w.HasPlan():
		return w.Plan
	case w.Listing() != nil:
		return w.Listing()
	}
	return &plan.Plan{}
}

// changesTo lists what happens to one key of a block: to its current object, and to deposed ones.
func changesTo(block *plan.Block, key addr.Key) []*plan.Change {
	start, _ := slices.BinarySearchFunc(block.Changes, key, func(c *plan.Change, key addr.Key) int { return c.Key.Compare(key) })
	end := start
	for end < len(block.Changes) && block.Changes[end].Key == key {
		end++
	}
	return block.Changes[start:end]
}

// listedChange gives the engine's entry for an instance that stays, or nil.
func (w *walker) listedChange(i *eval.Instance) *plan.Change {
	if !w.IsLogged(i) {
		return w.Object(i).Change
	}
	for _, change := range changesTo(w.listing().Block(i.Block.Module.String(), i.Block.Resource.Addr), i.Key) {
		if !change.Action.Removes() {
			return change
		}
	}
	return nil
}

// changesIn lists the changes inside a module instance, or inside all instances of a call.
func (w *walker) changesIn(module string) (changes []*plan.Change) {
	for _, change := range w.listing().Changes {
		if rest, inside := strings.CutPrefix(change.Address, module); inside && (rest[0] == '.' || rest[0] == '[') {
			changes = append(changes, change)
		}
	}
	return changes
}

// overview names the changes that a reader may want to ask about. It is nil if there are none.
func overview(changes []*plan.Change, name func(*plan.Change) string) []string {
	is := func(action plan.Action) func(plan.Action) bool {
		return func(a plan.Action) bool { return a == action }
	}
	var sentences []string
	for _, sort := range []struct {
		words string
		has   func(plan.Action) bool
	}{
		{"replaces", plan.Action.Replaces},
		{"destroys", is(plan.Delete)},
		{"forgets", is(plan.Forget)},
		{"updates", is(plan.Update)},
		{"defers", is(plan.Read)},
	} {
		var names []string
		for _, change := range changes {
			if sort.has(change.Action) && change.Deposed == "" {
				names = append(names, name(change))
			}
		}
		if names != nil {
			sentences = append(sentences, "The plan "+sort.words+" "+english.Listed(names)+".")
		}
	}
	if sentences == nil {
		return nil
	}
	return []string{strings.Join(sentences, " ") + " Ask about an instance to see why."}
}

func fullAddress(change *plan.Change) string { return change.Address }

// whyGone explains an address that only the state has: that of an output, or of an object that moves or is left over. For any other it gives nil.
func (w *walker) whyGone(address string) *Explanation {
	if name, ok := strings.CutPrefix(address, "output."); ok && w.listing().Outputs[name] != nil && w.listing().Outputs[name].Action == plan.Delete {
		return absent(address, Link{Address: address, Sentence: "is removed, because its block is no longer in the configuration"})
	}
	for _, change := range w.listing().Changes {
		if rest, inside := strings.CutPrefix(change.PreviousAddress, address); inside && (rest == "" || rest[0] == '.' || rest[0] == '[') {
			x := absent(address, Link{Address: change.PreviousAddress, Sentence: "moves to " + change.Address})
			x.Notes = overview([]*plan.Change{change}, fullAddress)
			return x
		}
	}
	if t, err := addr.Parse(address); err == nil && w.Plan != nil && t.Kind == addr.KindResource && t.Resource.Mode == addr.Managed && len(t.Path) == 0 &&
		w.Plan.Block(t.Module.String(), t.Resource).Object(t.Key) != nil {
		return absent(address, Link{Address: address, Sentence: "is in the state, but the sources do not give it: a full plan of them destroys it, unless it moves or is forgotten"})
	}
	return nil
}
