package trace

import (
	"github.com/zclconf/go-cty/cty"

	"planx/explain/change"
	"planx/internal/ctyval"
	"planx/planread/addr"
	"planx/planread/plan"
)

// counterpart finds the object that is created with the values of one that is destroyed, or the reverse.
// Of several it takes the one with the most similar address, and gives nil where that does not decide for both.
func (h *history) counterpart(c *plan.Change) *plan.Change {
	if !h.query.HasPlan() {
		return nil
	}
	if other := h.likeliest(c); other != nil && h.likeliest(other) == c {
		return other
	}
	return nil
}

func (h *history) likeliest(c *plan.Change) (best *plan.Change) {
	highest := -1
	for _, other := range h.query.Plan.Changes {
		destroyed, created := c, other
		if c.Action == plan.Create {
			destroyed, created = other, c
		}
		if other.Resource.Type != c.Resource.Type || destroyed.Action != plan.Delete || destroyed.Deposed != "" || created.Action != plan.Create {
			continue
		}
		similarity := 0
		for _, same := range []bool{other.ModuleAddress == c.ModuleAddress, other.Resource == c.Resource, other.Key == c.Key} {
			if same {
				similarity++
			}
		}
		switch {
		case similarity < highest || !recreates(change.Decoded(created.After), change.Decoded(destroyed.Before)):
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
		if previous, had := ctyval.Element(old, e.key); !had || !ctyval.MayEqual(previous, e.value) {
			return false
		}
		evidence = evidence || e.value.IsWhollyKnown()
	}
	return evidence
}

// renameNote suggests a moved block, where the engine would take one.
func (h *history) renameNote(destroyed, created *plan.Change) string {
	const opening = "This may be a rename, as one object is created with the values of one that is destroyed. If it is, "
	from, keyless := destroyed.Address, destroyed.Key == addr.NoKey
	// The engine moves an object by itself when count comes or goes, but not one that a moved block names.
	if previous := destroyed.PreviousAddress; previous+"[0]" == from || previous == from+"[0]" {
		from, keyless = previous, !keyless
	}
	// Two addresses with no key name whole blocks, and the engine moves none that is still declared.
	if keyless && created.Key == addr.NoKey && h.declares(destroyed) {
		return opening + "move " + from + " to " + created.Address + " with `" + h.query.Profile.Command() + " state mv`."
	}
	return opening + "add a moved block from " + from + " to " + created.Address + "."
}

func (h *history) declares(c *plan.Change) bool {
	steps, _ := addr.ParseModule(c.ModuleAddress)
	m, err := h.query.FindModule(steps)
	return err == nil && m.Resource(c.Resource) != nil
}

func (h *history) renameNotes(changes ...*plan.Change) []string {
	if len(changes) != 1 {
		return nil
	}
	switch other := h.counterpart(changes[0]); {
	case other == nil:
		return nil
	case other.Action == plan.Create:
		return []string{h.renameNote(changes[0], other)}
	default:
		return []string{h.renameNote(other, changes[0])}
	}
}
