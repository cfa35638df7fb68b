// Package trial tries to refute a rewrite: it evaluates the sources before and after it, with samples put in for the
// unknowns, and compares every instance and argument that the edit can reach.
//
// It proves nothing. A rewrite that passes has only failed to show a difference.
package trial

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"planx/eval"
	"planx/eval/depend"
	"planx/explain/trace"
	"planx/planread/config"
	"planx/rewrite/rule"
)

// Terms are what a rewrite does not promise.
type Terms struct {
	Rekeys   bool
	Excluded rule.Case
	Lengths  rule.Lengths
	OldKeys  []rule.KeyTable
	// Traces are those of the findings that the rewrite is for.
	Traces []*trace.Step
}

// Outcome is what a trial found, short of a refutation.
type Outcome struct {
	// Samples names the kinds of value with which the blocked blocks could be compared.
	Samples []string
	// LostOrder is a clause, set if something no longer waits for what it did.
	LostOrder string
	// Outputs lists the outputs that new keys change. Those of a module may have readers in other configurations.
	Outputs []string
	Moves   []Move
	// Orphans lists the objects of the state that have no instance any more, with the rewrite or without it.
	Orphans []string
	// Unseen lists the blocks that the edit can reach, but that have no instances to compare under these inputs.
	Unseen []string
}

type trial struct {
	Terms
	before, after *eval.Query
	changes       *depend.Changes
	affected      []depend.Node
	// asked holds what the traces want of each unknown.
	asked map[string][]trace.Question
	// selected holds, by the name of an attribute, the keys that the edit's reach selects from one of that name.
	selected map[string][]trace.Question
	secrets  []cty.Value
	state    *state
	// instantiated says, for each block that was compared, whether it ever had an instance.
	instantiated map[string]bool
	outcome      *Outcome
}

func newTrial(before, after *eval.Query, terms Terms) *trial {
	t := &trial{Terms: terms, before: before, after: after, asked: map[string][]trace.Question{}, selected: map[string][]trace.Question{},
		instantiated: map[string]bool{}, outcome: &Outcome{}}
	t.changes = depend.Compare(before.Config, after.Config, after.Graph)
	for m := range after.Config.Root.All() {
		t.affected = append(t.affected, slices.DeleteFunc(slices.Clone(after.Nodes(m)), func(n depend.Node) bool { return !t.changes.Affects(n) })...)
	}
	for _, n := range t.affected {
		for _, e := range n.Expressions() {
			_ = hclsyntax.VisitAll(e, func(node hclsyntax.Node) hcl.Diagnostics { t.noteSelections(node); return nil })
		}
	}
	for _, start := range terms.Traces {
		start.Walk(func(s *trace.Step) bool {
			if t.noteSelections(s.Expr); s.Kind == trace.Born {
				t.asked[s.Name] = append(t.asked[s.Name], s.Question)
			}
			return true
		})
	}
	return t
}

// Run compares two snapshots. blocked are the blocks, in after, that the rewrite frees. An error says what differs.
func Run(before, after *eval.Query, blocked []*eval.Block, terms Terms) (*Outcome, error) {
	t := newTrial(before, after, terms)
	if err := t.keepsSecrets(blocked); err != nil {
		return nil, err
	}
	for _, b := range blocked {
		if x := after.Expansion(b); terms.Excluded&rule.Misses != 0 && x.Status == eval.Expanded && len(x.Keys) == 0 {
			return nil, fmt.Errorf("%s is there for when a lookup finds nothing, so that cannot be assumed away", b)
		}
	}
	moved := !terms.Rekeys || before.Plan == nil
	for _, style := range t.styles() {
		w := t.worlds(style)
		if err := w.compare(); err != nil {
			return nil, fmt.Errorf("with %s for the unknowns, %w", style.name, err)
		}
		if slices.ContainsFunc(blocked, func(b *eval.Block) bool { return !w.compared(b) }) {
			continue
		}
		t.outcome.Samples = slices.Compact(append(t.outcome.Samples, style.name))
		if !moved {
			if err := t.findMoves(style); err != nil {
				return nil, err
			}
			moved = true
		}
	}
	if !moved {
		if err := t.findMoves(styles()[0]); err != nil {
			return nil, err
		}
	}
	if terms.Rekeys && len(t.outcome.Samples) == 0 && terms.Excluded&rule.SecretKeys == 0 {
		return nil, errors.New("no sample gives the old instances, so the new ones cannot be compared with them")
	}
	// A length that is known tells nothing of the elements. A rekeying is asked this once it has its moved blocks.
	if !terms.Rekeys && terms.Excluded&rule.Duplicates != 0 {
		if err := KeepsObjects(before, after, terms); err != nil {
			return nil, err
		}
	}
	t.compareOrder()
	for _, name := range slices.Sorted(maps.Keys(t.instantiated)) {
		if !t.instantiated[name] {
			t.outcome.Unseen = append(t.outcome.Unseen, name)
		}
	}
	return t.outcome, after.Err()
}

func (w *worlds) compared(b *eval.Block) bool {
	same := w.new.SameBlock(b)
	return same != nil && w.pair(same).partners != nil
}

func (w *worlds) compare() error {
	for _, n := range w.affected {
		if _, existed := w.changes.Before(n); !existed {
			continue
		}
		for _, m := range w.new.Modules(n.Module) {
			if err := w.compareNode(m, n); err != nil {
				return err
			}
		}
	}
	return w.new.Err()
}

func (w *worlds) compareNode(m *eval.Module, n depend.Node) error {
	if b := m.Block(n); b != nil {
		return w.compareBlock(b)
	}
	original := w.partnerModule(m)
	if original == nil || m.StandsIn() {
		return nil
	}
	if n.Kind == depend.Provider {
		return w.compareProvider(original, m, n)
	}
	old, now := w.old.Declared(original, n), w.new.Declared(m, n)
	if now.Diagnostics.HasErrors() && old.Value.IsWhollyKnown() {
		return fmt.Errorf("%s fails: %s", n, now.Diagnostics[0].Summary)
	}
	if n.Kind != depend.Output || (m.Caller != nil && !w.Rekeys) || (strictness{types: true, marks: w.Excluded&rule.SecretKeys == 0}).same(old.Value, now.Value) {
		return nil
	}
	if !w.Rekeys {
		return fmt.Errorf("%s changes", n)
	}
	if !slices.Contains(w.outcome.Outputs, n.String()) {
		w.outcome.Outputs = append(w.outcome.Outputs, n.String())
	}
	return nil
}

func (w *worlds) compareProvider(original, m *eval.Module, n depend.Node) error {
	if earlier, _ := w.changes.Before(n); !w.sameValues(original.Scope(), m.Scope(), earlier.Expressions(), n.Expressions()) {
		return fmt.Errorf("an argument of %s changes", n)
	}
	return nil
}

// sameValues compares expressions with what an edit has made of them.
func (w *worlds) sameValues(oldScope, scope eval.Scope, old, now []config.Expr) bool {
	for k := range min(len(old), len(now)) {
		if !(strictness{}).same(w.old.Eval(oldScope, old[k]).Value, w.new.Eval(scope, now[k]).Value) {
			return false
		}
	}
	return true
}

// besideArguments lists the other expressions that decide what happens to an instance.
func besideArguments(r *config.Resource) []config.Expr {
	all := slices.Concat(r.ReplaceTriggeredBy, r.Extra)
	if r.Provider.Key != nil {
		all = append(all, r.Provider.Key)
	}
	return all
}

func (w *worlds) compareBlock(b *eval.Block) error {
	p := w.pair(b)
	if p.err != nil {
		return p.err
	}
	instances, known := w.new.Instances(b)
	planned := w.after.SameBlock(b)
	if planned != nil && known {
		if keys := w.after.Expansion(planned); keys.Status == eval.Expanded && len(keys.Keys) != len(instances) {
			return fmt.Errorf("%s has other instances during apply than in the plan", b)
		}
	}
	if name := b.Node().String(); known {
		w.instantiated[name] = w.instantiated[name] || len(instances) > 0
	}
	if w.Rekeys && w.new.ImportsInto(b) && slices.ContainsFunc(instances, func(i *eval.Instance) bool { return p.partners[i] != nil && p.partners[i].Key != i.Key }) {
		return fmt.Errorf("an import block goes by the old keys of %s", b)
	}
	if b.Resource == nil {
		return nil
	}
	for _, i := range instances {
		switch old := p.partners[i]; {
		case old == nil:
		case !w.sameArguments(old, i):
			return fmt.Errorf("an argument of %s changes", i)
		case !w.sameValues(old.Scope(), i.Scope(), besideArguments(old.Block.Resource), besideArguments(b.Resource)):
			return fmt.Errorf("a trigger, a provisioner or the provider of %s changes", i)
		}
		// The engine stops an apply in which an argument that was known turns out otherwise.
		applied := w.new.Configuration(i)
		if early := w.after.SameInstance(i); early != nil && applied.Value.IsWhollyKnown() && !(strictness{}).same(w.after.Configuration(early).Value, applied.Value) {
			return fmt.Errorf("an argument of %s is not the same during apply as in the plan", i)
		}
	}
	return nil
}
