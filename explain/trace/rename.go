package trace

import (
	"strings"

	"github.com/zclconf/go-cty/cty"

	"planx/internal/ctyval"
	"planx/planread/addr"
	"planx/planread/plan"
)

// counterpart finds the object that is created with the values of one that is destroyed, or the reverse.
// Of several it takes the one with the most similar address, and gives nil where that does not decide for both.
func (w *walker) counterpart(change *plan.Change) *plan.Change {
	if !w.HasPlan() {
		return nil
	}
	if other := w.likeliest(change); other != nil && w.likeliest(other) == change {
		return other
	}
	return nil
}

func (w *walker) likeliest(change *plan.Change) (best *plan.Change) {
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
		if previous, had := ctyval.Element(old, e.key); !had || !mayEqual(previous, e.value) {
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

// renamedModule gives the module in which all that is destroyed in another is created, if the successor of one object shows it.
func (w *walker) renamedModule(from string, changes []*plan.Change, one, successor *plan.Change) string {
	if successor == nil {
		return ""
	}
	to, inside := strings.CutSuffix(successor.Address, one.Address[len(from):])
	if !inside || one.Address[len(from)] == '[' && strings.HasSuffix(to, "]") {
		return ""
	}
	for _, change := range changes {
		created := w.Plan.Block(to+change.ModuleAddress[len(from):], change.Resource).Change(change.Key)
		if created == nil || created.Action != plan.Create {
			return ""
		}
	}
	return to
}
