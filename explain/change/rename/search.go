package rename

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"planx/eval"
	"planx/explain/change"
	"planx/explain/compare"
	"planx/internal/ctyval"
	"planx/planread/plan"
)

// ground is the kind of evidence on which a pair was made.
type ground int

const (
	onValues ground = iota // it alone has the same values
	onName                 // it alone has the same name, though other values differ
	onUser                 // what uses the new object holds the old one's values
	onModule               // other objects move between the same two modules
	onKeys                 // of several objects with the same values, it has the same keys
	onRecipe               // it is the only random value with its settings, and no secret
)

// pair is the assumption that a departure moves to an arrival.
type pair struct {
	from   *stored
	to     *arrival
	ground ground
	// because names the user or the other object, or says what the addresses share, where that is the ground.
	because string
	// edited names the arguments that differ. It is set when the pair is judged.
	edited []string
}

// standsAlone reports whether p rests on its own values, name or users, so that it can be evidence for other pairs.
func (p *pair) standsAlone() bool {
	return p.ground == onValues || p.ground == onName || p.ground == onUser
}

type couple struct {
	from *stored
	to   *arrival
}

// search pairs the departures and arrivals of one plan.
type search struct {
	query   *eval.Query // nil without the sources
	objects *inventory
	// doubted holds the pairs of earlier matches that met an objection. They are not made again.
	doubted map[couple]*Move
	users   []*user
}

func newSearch(q *eval.Query, objects *inventory) *search {
	s := &search{query: q, objects: objects, doubted: map[couple]*Move{}}
	for _, a := range objects.arrivals {
		if q != nil {
			a.instance, _ = compare.Find(q, a.address)
		}
		a.readPlan()
	}
	return s
}

// mostMatches limits how often run starts over, in case each doubted pair only uncovers another.
const mostMatches = 24

// run matches until nothing speaks against any pair. It starts over after each doubt, since other pairs may rest on
// the doubted one.
func (s *search) run() *Found {
	if len(s.objects.arrivals) == 0 {
		return &Found{}
	}
	settled := false
	for try := 0; try < mostMatches && !settled && s.query.Err() == nil; try++ {
		s.match()
		doubts := s.doubts()
		for p, doubt := range doubts {
			s.doubted[couple{p.from, p.to}] = p.move(doubt)
		}
		settled = len(doubts) == 0
	}
	var sure, possible []*Move
	for _, p := range s.pairs() {
		if settled {
			sure = append(sure, p.move(""))
		} else {
			possible = append(possible, p.move("it may rest on other moves that are in doubt"))
		}
	}
	var doubted []*Move
	for c, m := range s.doubted {
		if c.from.pair == nil && c.to.pair == nil {
			doubted = append(doubted, m)
		}
	}
	slices.SortFunc(doubted, func(a, b *Move) int { return a.To.Compare(b.To) })
	return s.found(sure, slices.Concat(possible, doubted, s.unsettled()))
}

// match makes all the pairs that it can. A weaker ground is tried only when the stronger ones give nothing more.
func (s *search) match() {
	for _, a := range s.objects.arrivals {
		if a.pair != nil {
			a.pair.from.pair, a.pair = nil, nil
		}
		a.values = a.planned
	}
	for progress := true; progress; {
		s.resolve()
		classes := s.classes()
		progress = s.pairOnValues(classes) ||
			s.pairOnNames(classes) ||
			s.pairOnUsers(classes) ||
			s.pairOnModules() ||
			s.pairOnKeys(classes) ||
			s.pairOnRecipes(classes)
	}
}

func (s *search) pairs() (pairs []*pair) {
	for _, a := range s.objects.arrivals {
		if a.pair != nil {
			pairs = append(pairs, a.pair)
		}
	}
	return pairs
}

// settle makes those of the proposed pairs that no other proposal contradicts. It reports whether there were any.
func (s *search) settle(proposed []*pair) (progress bool) {
	fromOf, toOf := map[*arrival]*stored{}, map[*stored]*arrival{}
	contested := map[any]bool{}
	for _, p := range proposed {
		if other := fromOf[p.to]; other != nil && other != p.from {
			contested[p.to] = true
		}
		if other := toOf[p.from]; other != nil && other != p.to {
			contested[p.from] = true
		}
		fromOf[p.to], toOf[p.from] = p.from, p.to
	}
	for _, p := range proposed {
		isFree := p.from.isFree() && p.to.pair == nil
		if isFree && !contested[p.from] && !contested[p.to] && s.doubted[couple{p.from, p.to}] == nil {
			p.from.pair, p.to.pair, progress = p, p, true
		}
	}
	return progress
}

// resolve evaluates the arguments that are still unknown, as if the pairs so far were moves.
func (s *search) resolve() {
	if s.query == nil {
		return
	}
	var restored *eval.Query
	for _, a := range s.objects.arrivals {
		if a.values.isClosed() {
			continue
		}
		if restored == nil {
			restored = s.restoring(nil, nil)
		}
		if same := restored.SameInstance(a.instance); same != nil {
			a.resolve(restored.Configuration(same).Value)
		}
	}
}

// restoring returns a query in which objects have their old values under their new addresses. Each arrival that is paired, or in
// supposed, has its departure's values, and what stays has the state's. adjust, if not nil, edits each such arrival.
func (s *search) restoring(supposed map[*arrival]*stored, adjust func(*arrival, *stored, cty.Value) cty.Value) *eval.Query {
	arrivals := make(map[*plan.Change]*arrival, len(s.objects.arrivals))
	for _, a := range s.objects.arrivals {
		arrivals[a.created] = a
	}
	view := func(q *eval.Query, i *eval.Instance, planned *eval.Object) cty.Value {
		a := arrivals[planned.Change]
		if a == nil {
			if planned.Change != nil && mayStay(planned.Change) {
				return asStored(q, i, planned.Value, planned.Change.Before)
			}
			return planned.Value
		}
		from := supposed[a]
		if a.pair != nil {
			from = a.pair.from
		}
		if from == nil {
			return planned.Value
		}
		value := asStored(q, i, planned.Value, from.value)
		if adjust != nil {
			value = adjust(a, from, value)
		}
		return value
	}
	return s.query.Viewing(view).Query(s.query.Context())
}

// mayStay reports whether an object that the plan changes is, or may with the right moves be, still the same object.
func mayStay(c *plan.Change) bool {
	switch {
	case c.Action == plan.Update:
		return true
	case !c.Action.Replaces():
		return false
	case c.Reason != plan.BecauseCannotUpdate:
		return c.Reason == plan.BecauseTriggered
	}
	before, after := change.Sides(c)
	return !slices.ContainsFunc(c.ReplacePaths(), func(path cty.Path) bool {
		stored, had := ctyval.At(before, path)
		planned, has := ctyval.At(after, path)
		return had && has && !ctyval.MayEqual(stored, planned)
	})
}

// asStored gives a planned object the attributes of a stored one, where that has them.
func asStored(q *eval.Query, i *eval.Instance, planned cty.Value, object plan.Value) cty.Value {
	value, err := q.Decode(i, object)
	if err != nil || !planned.IsKnown() {
		return planned
	}
	attributes := ctyval.Attributes(planned)
	for name, old := range ctyval.Attributes(value) {
		// The planned value may have a type that the state's JSON lost.
		current, has := attributes[name]
		if !has {
			continue
		}
		if isSame := current.IsWhollyKnown() && ctyval.SameData(current, old); !isSame {
			attributes[name] = old
		}
	}
	return cty.ObjectVal(attributes)
}

func (p *pair) move(doubt string) *Move {
	return &Move{
		From: p.from.address, To: p.to.address, Destroyed: p.from.destroyed, Created: p.to.created,
		Evidence: p.evidence(), Doubt: doubt, isEdited: len(p.edited) > 0,
	}
}
