// Package rename finds the objects that a plan destroys and creates again only because their address changed,
// and the moved blocks that keep them.
//
// It pairs destroyed objects with new ones, evaluates the sources as if those pairs were moves, so that unknown
// arguments get their old values, and repeats. A wrong move hands one person's password to another, so a move is sure
// only if something sets it apart from a new object with the same settings, and nothing speaks against it.
//
// Its sentences name addresses and arguments, never values or the keys inside them.
package rename

import (
	"slices"

	"planx/eval"
	"planx/planread/addr"
	"planx/planread/plan"
)

// Move pairs an object that the plan destroys with one that it creates.
type Move struct {
	From, To           addr.Instance
	Destroyed, Created *plan.Change
	// Evidence says what speaks for it. Doubt says what speaks against it, and is empty for a sure move.
	// Both are clauses in lower case.
	Evidence, Doubt string
	// Blocks are the moved blocks that make it, in their order. A sure move may share them with others.
	Blocks []*Block

	isEdited bool
}

// Sure reports whether the evidence settles the move.
func (m *Move) Sure() bool { return m.Doubt == "" }

// Found is all that may be a rename in a plan. It must not be changed.
type Found struct {
	// Moves are sure as a set: the evidence for one may rest on others. Both lists are in the order of From.
	Moves, Possible []*Move
	// Blocks make all the sure moves.
	Blocks []*Block

	byChange map[*plan.Change]*Move
}

// Of returns the move that a destroy or a creation is part of, or nil. Of several possible ones, it is the first.
func (f *Found) Of(c *plan.Change) *Move { return f.byChange[c] }

// Find looks for renames in q's plan. The result is computed once per snapshot.
func Find(q *eval.Query) *Found {
	type memoKey struct{}
	return eval.Memo(q, memoKey{}, func() *Found {
		switch {
		case !q.HasPlan():
			return &Found{}
		case !q.PlanIsCurrent():
			return unchecked(takeInventory(q.Plan, q.Moved), "the plan was made from other sources or values than these, so plan again")
		}
		return newSearch(q, takeInventory(q.Plan, q.Moved)).run()
	})
}

// FindInPlan is Find with no sources. Nothing can then be checked, so it gives only possible moves.
func FindInPlan(p *plan.Plan) *Found {
	stays := func(address addr.Instance) addr.Instance { return address }
	return unchecked(takeInventory(p, stays), "planx cannot check it without the sources")
}

// unchecked lists the pairs that the plan's own values suggest.
func unchecked(objects *inventory, doubt string) *Found {
	s := newSearch(nil, objects)
	s.match()
	var possible []*Move
	for _, p := range s.pairs() {
		p.edited = objects.differenceOf(p.to, p.from).arguments
		possible = append(possible, p.move(doubt))
	}
	return s.found(nil, append(possible, s.unsettled()...))
}

func (s *search) found(sure, possible []*Move) *Found {
	f := &Found{Moves: sure, Possible: possible, byChange: map[*plan.Change]*Move{}}
	byAddress := func(a, b *Move) int { return a.From.Compare(b.From) }
	slices.SortStableFunc(f.Moves, byAddress)
	slices.SortStableFunc(f.Possible, byAddress)
	for _, m := range slices.Backward(slices.Concat(f.Moves, f.Possible)) {
		f.byChange[m.Destroyed], f.byChange[m.Created] = m, m
	}
	if len(f.byChange) > 0 {
		speller := newSpeller(s.query, s.objects)
		f.Blocks = speller.together(f.Moves)
		for _, m := range f.Possible {
			m.Blocks = speller.alone(m)
		}
	}
	return f
}
