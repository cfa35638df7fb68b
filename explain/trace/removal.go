package trace

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"planx/eval"
	"planx/planread/addr"
	"planx/planread/plan"
)

// whyRemoved explains an address at or under which the plan destroys or forgets all that there is. For any other it gives nil.
func (w *walker) whyRemoved(t addr.Target) *Explanation {
	changes := w.removalsAt(t)
	if changes == nil {
		return nil
	}
	change := changes[max(0, slices.IndexFunc(changes, func(c *plan.Change) bool { return c.Deposed == "" }))]
	link, instances := w.removal(change)
	x := absent(t.String(), link)
	if instances != nil {
		x = w.whyInstances(instances)
		x.Address, x.Summary, x.Chain = t.String(), link.Address+" "+link.Sentence, []Link{link}
	}
	alike := !slices.ContainsFunc(changes, func(c *plan.Change) bool {
		return c.Action != change.Action || c.Deposed == "" && c.Reason != change.Reason
	})
	switch successor := w.counterpart(change); {
	case !alike:
		x.Notes = append(x.Notes, overview(changes, fullAddress)...)
	case t.Kind == addr.KindModule:
		x.Summary = "all in " + t.String() + " " + link.Sentence
		if to := w.renamedModule(t.String(), changes, change, successor); to != "" {
			x.Notes = append(x.Notes, "This may be a rename, as the same objects are created in "+to+". If it is, add a moved block from "+t.String()+" to "+to+".")
		}
	case successor != nil:
		x.Notes = append(x.Notes, w.renameNote(change, successor))
	}
	return x
}

// absent is the answer for what has no value after the apply.
func absent(address string, link Link) *Explanation {
	return &Explanation{Address: address, Value: cty.NullVal(cty.DynamicPseudoType), Summary: link.Address + " " + link.Sentence, Chain: []Link{link}}
}

func (w *walker) removalsAt(t addr.Target) (changes []*plan.Change) {
	switch t.Kind {
	case addr.KindResource:
		if len(t.Path) > 0 && slices.Contains([]string{"count", "for_each", "enabled", "lifecycle"}, pathText(t.Path[:1])) {
			return nil
		}
		block := w.listing().Block(t.Module.String(), t.Resource)
		m, err := w.FindModule(t.Module)
		declared := err == nil && m.Resource(t.Resource) != nil
		if changes = changesTo(block, t.Key); !declared && t.Key == addr.NoKey {
			changes = block.Changes
		} else if declared && block.Change(t.Key) == nil && w.Instance(m.Resource(t.Resource), t.Key) != nil {
			return nil // only deposed objects go
		}
	case addr.KindModule:
		if len(t.Path) == 0 && w.lacksModule(t.Module) {
			changes = w.changesIn(t.String())
		}
	default:
	}
	if len(changes) == 0 || slices.ContainsFunc(changes, func(c *plan.Change) bool { return !c.Action.Removes() }) {
		return nil
	}
	return changes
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
		link.Sentence = "has a deposed object that " + link.Sentence + ", as a replacement that did not finish left it behind"
		return link, nil
	}
	if change.Reason == "delete_because_no_move_target" {
		link.Sentence += ", because a moved block takes " + change.PreviousAddress + " to this address, which the configuration does not have"
		return link, nil
	}
	if change.Reason == "" && change.Action == plan.Delete {
		if link.Sentence += ", and the plan gives no reason, as when it is made with -destroy"; !w.HasPlan() {
			link.Sentence = "or a deposed object of it is destroyed: a log gives no reason for either that or -destroy"
		}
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
	case w.Instance(b, change.Key) == nil:
		return w.withoutKey(link, b, change.Key, "its block")
	default:
		link.Sentence, link.Range = link.Sentence+", though the sources still have it: the plan was made with -destroy, or from other sources or variables", b.DeclRange()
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
