package trial

import (
	"fmt"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"planx/eval"
	"planx/internal/ctyval"
	"planx/rewrite/rule"
)

// worlds are the original and the edited configuration, over one sample.
type worlds struct {
	*trial
	old, new *eval.Query
	pairings map[*eval.Block]*pairing
}

// pairing tells, for the instances of an edited block, which original ones they are.
type pairing struct {
	original *eval.Block
	// partners is nil where the original's instances are not known.
	partners map[*eval.Instance]*eval.Instance
	// guessed says that some instances are so alike that their partners could be swapped.
	guessed bool
	err     error
}

func (t *trial) worlds(style style) *worlds {
	w := &worlds{trial: t, pairings: map[*eval.Block]*pairing{}}
	s := t.sample(style)
	w.old = t.before.Supplying(s.supply).Query(t.before.Context())
	// An instance under a new key is still the same object, and has the attributes that it had.
	w.new = t.after.Supplying(func(i *eval.Instance, path cty.Path, unknown cty.Value) (cty.Value, bool) {
		if partner := w.partner(i); t.Rekeys && partner != nil {
			if v, ok := ctyval.At(w.old.Object(partner).Value, path); ok {
				v, _ = v.UnmarkDeep()
				return v, true
			}
		}
		return s.supply(i, path, unknown)
	}).Query(t.after.Context())
	return w
}

func (w *worlds) partner(i *eval.Instance) *eval.Instance {
	if !w.Rekeys {
		return w.old.SameInstance(i)
	}
	return w.pair(i.Block).partners[i]
}

func (w *worlds) partnerModule(m *eval.Module) *eval.Module {
	if m.Caller == nil {
		return w.old.Root()
	}
	if caller := w.partner(m.Caller); caller != nil {
		return caller.Child()
	}
	return nil
}

func (w *worlds) pair(b *eval.Block) *pairing {
	if p := w.pairings[b]; p != nil {
		return p
	}
	p := &pairing{}
	w.pairings[b] = p
	if m := w.partnerModule(b.Module); m != nil {
		p.original = m.Block(b.Node())
	}
	if p.original == nil {
		return p
	}
	old, known := w.old.Instances(p.original)
	if !known {
		// The engine refuses a sensitive collection, but it still says which instances were meant.
		if x := w.old.Expansion(p.original); x.Status == eval.Marked && !w.Rekeys && !(strictness{}).same(x.Value, w.new.Expansion(b).Value) {
			p.err = fmt.Errorf("the %s of %s changes", x.Argument, b)
		}
		return p
	}
	instances, known := w.new.Instances(b)
	if !known || len(instances) != len(old) {
		p.err = fmt.Errorf("%s gets another number of instances", b)
		return p
	}
	partners := map[*eval.Instance]*eval.Instance{}
	if slices.EqualFunc(old, instances, func(a, b *eval.Instance) bool { return a.Key == b.Key }) {
		for n, i := range instances {
			if !w.Rekeys || b.Repetition().ForEach == nil || w.keepsPlannedKeys(b) || w.sameElement(old[n], i) {
				partners[i] = old[n]
			}
		}
	}
	if w.Rekeys && len(partners) < len(instances) {
		p.guessed = w.match(old, instances, partners)
	}
	if p.partners = partners; len(partners) < len(instances) {
		p.err = fmt.Errorf("%s gets other instances", b)
	}
	return p
}

// keepsPlannedKeys reports whether a module call has keys that were known before the edit. What it is given may change
// its form, so only what is inside it is compared.
func (w *worlds) keepsPlannedKeys(b *eval.Block) bool {
	original := w.before.SameBlock(b)
	return b.Call != nil && original != nil && w.before.Expansion(original).Status == eval.Expanded
}

func (w *worlds) sameElement(old, i *eval.Instance) bool {
	element := w.old.EachValue(old)
	return element.IsWhollyKnown() && strictness{}.same(element, w.new.EachValue(i))
}

// sameArguments compares just the arguments that the original has, since an edit may add some to a module call.
func (w *worlds) sameArguments(old, i *eval.Instance) bool {
	expected, got := w.old.Configuration(old).Value, w.new.Configuration(i).Value
	if !expected.IsKnown() || !got.IsKnown() {
		return !expected.IsKnown()
	}
	// With no schema, planx cannot tell what the engine converts a value to.
	rules := strictness{types: w.old.Schema(old.Block) != nil, marks: w.Excluded&rule.SecretKeys == 0}
	for name, value := range expected.AsValueMap() {
		if other, ok := ctyval.Element(got, cty.StringVal(name)); !ok || !rules.same(value, other) {
			return false
		}
	}
	return true
}
