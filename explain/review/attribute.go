package review

import (
	"slices"
	"sync"

	"planx/eval"
	"planx/explain/compare"
	"planx/internal/crash"
	"planx/planread/addr"
	"planx/planread/plan"
)

// attribution asks, of each edit and each change that it may reach: does leaving this edit out alter the change, or
// does making it alone? The first finds edits that are needed together, and the second those of which either is enough.
type attribution struct {
	*history
	review *Review
	reach  reach
	// all and none are the worlds with every edit made, and with none that can be evaluated.
	all, none *eval.Evaluator
	targets   []target
	// reached holds, for each edit, the nodes that wait for it. reachedBy counts the evaluated edits that reach each node.
	reached   map[*Edit]map[nodeKey]bool
	reachedBy map[nodeKey]int
	// dataBehind says whether a resource waits for any data source.
	dataBehind map[nodeKey]bool
}

// target is a change that an edit may cause.
type target struct {
	*Entry
	address addr.Instance
	node    nodeKey
}

var sameOutcome = compare.Rules{Marks: true}.SameOutcome

func (r *Review) attribute(h *history) {
	a := &attribution{history: h, review: r, reach: newReach(h.earlier, h.q.Config), reached: map[*Edit]map[nodeKey]bool{}, reachedBy: map[nodeKey]int{}}
	a.dataBehind = map[nodeKey]bool{}
	a.all = h.q.Counterfactual(h.q.Config, h.variables.present)
	a.none = a.worldOr(a.all, func(*Edit) bool { return false }).Evaluator
	for _, e := range r.Entries {
		if address := e.Change.Instance(); e.Change.Deposed == "" && e.Change.Action != plan.Invoke {
			a.targets = append(a.targets, target{e, address, keyOfInstance(address)})
		}
	}
	for _, e := range h.edits {
		// An edit is tried together with those that need it, or that it needs.
		var seeds []nodeKey
		for other := range union(a.needed(e), a.needing(e)) {
			seeds = append(seeds, h.seeds(other)...)
		}
		a.reached[e] = a.reach.from(seeds)
		for n := range a.reached[e] {
			if e.role == evaluated {
				a.reachedBy[n]++
			}
		}
	}
	var group crash.Group
	for _, e := range h.edits {
		if e.role == evaluated {
			group.Go(func() { a.try(e) })
		}
	}
	group.Wait()
	for _, e := range h.edits {
		for _, entry := range e.Changes {
			entry.Edits = append(entry.Edits, e)
		}
	}
	a.infer()
	a.explainRest()
	r.Edits, r.Causes, r.Caveats = h.edits, a.causes(), h.caveats
}

// worldOr falls back on another snapshot where the root would have no file at all.
func (a *attribution) worldOr(fallback *eval.Evaluator, made func(*Edit) bool) *eval.Query {
	q, err := a.world(made)
	if err != nil {
		return fallback.Query(a.q.Context())
	}
	return q
}

// needed gives an edit with all that it cannot be made without.
func (a *attribution) needed(e *Edit) map[*Edit]bool {
	return closure(e, func(e *Edit) (needs []*Edit) {
		for _, need := range e.Needs {
			needs = append(needs, a.byEdit[need])
		}
		return needs
	})
}

// needing gives an edit with all that cannot be made without it.
func (a *attribution) needing(e *Edit) map[*Edit]bool {
	return closure(e, func(e *Edit) []*Edit {
		return slices.DeleteFunc(slices.Clone(a.edits), func(other *Edit) bool { return !slices.Contains(other.Needs, e.Edit) })
	})
}

func closure(start *Edit, next func(*Edit) []*Edit) map[*Edit]bool {
	found := map[*Edit]bool{}
	for pending := []*Edit{start}; len(pending) > 0; pending = pending[1:] {
		if e := pending[0]; !found[e] {
			found[e], pending = true, append(pending, next(e)...)
		}
	}
	return found
}

// trial holds the worlds in which one edit is tried, each made when it is first needed. It is for one goroutine.
type trial struct {
	all, none      *eval.Query
	without, alone func() *eval.Query
}

func (a *attribution) trialOf(e *Edit) trial {
	needed, needing := a.needed(e), a.needing(e)
	return trial{
		all: a.all.Query(a.q.Context()), none: a.none.Query(a.q.Context()),
		without: sync.OnceValue(func() *eval.Query { return a.worldOr(a.all, func(other *Edit) bool { return !needing[other] }) }),
		alone:   sync.OnceValue(func() *eval.Query { return a.worldOr(a.none, func(other *Edit) bool { return needed[other] }) }),
	}
}

func (a *attribution) try(e *Edit) {
	t := a.trialOf(e)
	e.effects = map[*Entry]effect{}
	providers := providerTrial{trial: t, differs: map[nodeKey]bool{}}
	for _, target := range a.targets {
		if !a.reached[e][target.node] || a.q.Err() != nil {
			continue
		}
		// Where no other edit reaches, the two questions are one.
		isSole := a.reachedBy[target.node] == 1
		switch {
		case isSole && !sameOutcome(compare.OutcomeAt(t.none, target.address), compare.OutcomeAt(t.all, target.address)),
			!isSole && t.alters(e, target):
			e.Changes = append(e.Changes, target.Entry)
		case a.reconfigures(e, providers, target) && a.isProvidersDoing(t.none, target):
			e.Changes = append(e.Changes, target.Entry)
			e.Inferred = "the provider's configuration changes, and only the provider knows what that does"
		}
	}
	if len(e.Changes) == 0 && a.q.Err() == nil {
		e.Idle = a.whyIdle(e, t)
	}
}

// alters asks both questions of a change that other edits reach too, and notes what the edit does to it.
func (t trial) alters(e *Edit, target target) bool {
	outcome := func(q *eval.Query) compare.Outcome { return compare.OutcomeAt(q, target.address) }
	planned := outcome(t.all)
	before, after := outcome(t.without()), planned
	if sameOutcome(before, after) {
		if before, after = outcome(t.none), outcome(t.alone()); sameOutcome(before, after) {
			return false
		}
	}
	var found effect
	if before.Presence == compare.Present && after.Presence == compare.Present {
		for d := range (compare.Rules{Marks: true}).Values(before.Value, after.Value) {
			found.paths = append(found.paths, d.Path)
		}
	}
	if planned.Action == plan.Create || planned.Action.Replaces() {
		sameAction := func(a, b compare.Outcome) bool { return a.Presence == b.Presence && a.Action == b.Action }
		isNeeded := !sameAction(outcome(t.without()), planned)
		found.incidental = !isNeeded && (!sameAction(outcome(t.alone()), planned) || sameAction(outcome(t.none), planned))
	}
	e.effects[target.Entry] = found
	return true
}

// persists reports whether the object would change with no evaluated edit made at all.
func persists(none *eval.Query, t target) bool {
	outcome := compare.OutcomeAt(none, t.address)
	if t.Change.Action.Removes() {
		return outcome.Presence != compare.Present
	}
	return outcome.Presence == compare.Present && outcome.Action != plan.NoOp
}
