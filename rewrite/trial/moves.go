package trial

import (
	"fmt"
	"maps"
	"slices"

	"planx/eval"
	"planx/explain/trace"
	"planx/planread/addr"
)

// Move takes an instance of the state to its new key. Both addresses are absolute.
type Move struct{ From, To string }

// findMoves lists the moves that keep every object of the state. It fails where it cannot tell them.
func (t *trial) findMoves(style style) error {
	t.state, style.fromState = stateOf(t.before), true
	if len(t.state.keys) == 0 {
		return nil
	}
	w := t.worlds(style)
	for _, n := range w.affected {
		for _, m := range w.new.Modules(n.Module) {
			if b := m.Block(n); b != nil && b.Repetition().ForEach != nil && (b.Call != nil || n.Resource.Mode == addr.Managed) {
				if err := w.moveBlock(b); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (w *worlds) moveBlock(b *eval.Block) error {
	p := w.pair(b)
	if p.original == nil {
		p = &pairing{original: b}
	}
	stored := maps.Clone(w.state.keys[p.original.String()])
	instances, known := w.new.Instances(b)
	if len(stored) == 0 || (!known && w.after.SameBlock(b) != nil && w.after.Expansion(w.after.SameBlock(b)).Status != eval.Expanded) {
		return nil
	}
	if p.partners == nil || p.guessed || p.err != nil {
		return fmt.Errorf("planx cannot tell which new key each instance of %s in the state should get", b)
	}
	rekeyed := false
	for _, i := range instances {
		old := p.partners[i]
		rekeyed = rekeyed || old.Key != i.Key
		if !stored[old.Key] {
			continue
		}
		delete(stored, old.Key)
		text, _ := old.Key.Text()
		switch {
		case old.Key == i.Key:
		case w.new.Instance(b, old.Key) != nil || p.original.String() != b.String():
			return fmt.Errorf("the old and the new addresses of %s overlap, which moved blocks cannot say", b)
		case w.holdsSecret(text):
			return fmt.Errorf("an old key of %s holds a sensitive value, which must not go into a moved block", b)
		default:
			w.outcome.Moves = append(w.outcome.Moves, Move{old.String(), i.String()})
		}
	}
	if !rekeyed {
		return nil
	}
	return w.orphan(b, stored)
}

// orphan notes the keys of the state that no instance had, unless one might have them after all.
func (w *worlds) orphan(b *eval.Block, keys map[addr.Key]bool) error {
	for _, key := range slices.SortedFunc(maps.Keys(keys), addr.Key.Compare) {
		if w.new.Instance(b, key) != nil || w.oldKeysMayReturn() {
			return fmt.Errorf("planx cannot tell which new key %s%s should get", b, key)
		}
		w.outcome.Orphans = append(w.outcome.Orphans, b.String()+key.String())
	}
	return nil
}

// oldKeysMayReturn reports whether an unknown key might turn out to be one that the state has, though no sample shows which.
func (w *worlds) oldKeysMayReturn() bool {
	movedEarlier := len(w.before.Config.Root.Moved) > len(w.before.Base().Config.Root.Moved)
	return movedEarlier || slices.ContainsFunc(w.Traces, func(start *trace.Step) bool {
		return start.Find(func(s *trace.Step) bool {
			return s.Kind == trace.Lacking || (s.Origin != nil && s.Origin.Kind == trace.Deferred)
		}) != nil
	})
}
