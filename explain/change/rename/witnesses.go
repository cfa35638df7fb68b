package rename

import (
	"slices"
	"strings"
)

// pairOnUsers pairs an arrival with the departure whose values its users held.
func (s *search) pairOnUsers(classes []*class) bool {
	classOf, supposed := map[*arrival]*class{}, map[*arrival]*stored{}
	for _, c := range classes {
		for n, a := range c.arrivals {
			if len(c.free) > 0 {
				classOf[a], supposed[a] = c, c.free[n%len(c.free)]
			}
		}
	}
	if s.query == nil || len(supposed) == 0 {
		return false
	}
	isSupposed := func(a *arrival) bool { return classOf[a] != nil }
	var proposed, joint []*pair
	var unclear []*user
	for _, u := range s.uses(s.allUsers(), supposed, isSupposed) {
		a := u.sources[0]
		if u.user.arrival != nil && u.user.arrival.pair == nil {
			joint = append(joint, u.jointly(a, supposed[a], classOf[a])...)
			continue
		}
		var held []*stored
		if len(u.sources) == 1 && (!u.isByOrder(a) || classOf[a].isOneToOne()) {
			held = u.heldInstead(a, supposed[a])
		}
		for _, o := range held {
			if o.isFree() && a.values.fits(o) && canMove(o, a) {
				proposed = append(proposed, &pair{from: o, to: a, ground: onUser, because: u.user.name})
			}
		}
		if len(held) == 0 && u.user.former() != nil && (len(unclear) == 0 || unclear[len(unclear)-1] != u.user) {
			unclear = append(unclear, u.user)
		}
	}
	return s.settle(proposed) || s.settle(s.tryEveryOrder(unclear, classes)) || s.settle(joint)
}

// jointly handles a user that is itself an unpaired arrival, because its name depends on a: "logs-${random_id.suffix.hex}".
// It pairs a with each departure whose value would make that name equal to the name of a destroyed object.
func (u use) jointly(a *arrival, supposed *stored, c *class) (proposed []*pair) {
	const mostTried = 64
	if len(u.sources) > 1 || len(u.leaves) != 1 || len(c.free) > mostTried {
		return nil
	}
	for _, own := range ownLeaves(a, supposed) {
		prefix, suffix, found := strings.Cut(u.leaves[0].text, own.text)
		if !found || prefix+suffix == "" {
			continue
		}
		for _, o := range c.free {
			for _, text := range o.leaves.at(own.field) {
				holders := u.user.family.holders[leaf{u.field, prefix + text + suffix}]
				if len(holders) == 1 && holders[0].isFree() && u.user.arrival.values.fits(holders[0]) {
					proposed = append(proposed, &pair{from: o, to: a, ground: onUser, because: u.user.name})
				}
			}
		}
	}
	return proposed
}

func (c *class) isOneToOne() bool { return len(c.arrivals) == 1 && len(c.free) == 1 }

// mostTwins is the most arrivals or departures of a class for which every way to pair them is tried.
const mostTwins = 4

// tryEveryOrder tries every pairing within small classes, for users that hash or mix what they read. It proposes a pair if
// that departure, and no other, gives a user the value that it held.
func (s *search) tryEveryOrder(users []*user, classes []*class) (proposed []*pair) {
	if len(users) == 0 {
		return nil
	}
	classOf, orders, tries := map[*arrival]*class{}, map[*class][][]int{}, 0
	for _, c := range classes {
		if size := max(len(c.arrivals), len(c.free)); len(c.free) > 0 && size <= mostTwins {
			orders[c] = permutations(size)
			tries = max(tries, len(orders[c]))
			for _, a := range c.arrivals {
				classOf[a] = c
			}
		}
	}
	type question struct {
		user  *user
		field *field
		about *arrival
	}
	var asked []question
	answers := map[question][]*stored{}
	for try := range tries {
		supposed := map[*arrival]*stored{}
		for c, all := range orders {
			for n, position := range all[try%len(all)] {
				if n < len(c.arrivals) && position < len(c.free) {
					supposed[c.arrivals[n]] = c.free[position]
				}
			}
		}
		for _, u := range s.uses(users, supposed, func(a *arrival) bool { return supposed[a] != nil }) {
			for _, a := range u.sources {
				q := question{u.user, u.field, a}
				isTelling := !u.isByOrder(a) || classOf[a].isOneToOne()
				if isTelling && !slices.Contains(answers[q], supposed[a]) && u.isAsHeld() {
					asked, answers[q] = append(asked, q), append(answers[q], supposed[a])
				}
			}
		}
	}
	for _, q := range asked {
		if len(answers[q]) == 1 {
			proposed = append(proposed, &pair{from: answers[q][0], to: q.about, ground: onUser, because: q.user.name})
		}
	}
	return proposed
}

// permutations lists every order of the numbers below n.
func permutations(n int) [][]int {
	if n == 0 {
		return [][]int{nil}
	}
	var all [][]int
	for _, shorter := range permutations(n - 1) {
		for at := range n {
			all = append(all, slices.Insert(slices.Clone(shorter), at, n-1))
		}
	}
	return all
}

// testimony is what the users of an arrival say about its pair.
type testimony struct {
	// first is any user. witnesses are those that held the departure's values, and opponent one that held another's.
	first, opponent *user
	witnesses       []*user
}

// testimonies collects what the users of each paired arrival in about say for or against its pair.
func (s *search) testimonies(about map[*arrival]bool) map[*arrival]testimony {
	heard := map[*arrival]testimony{}
	if len(about) == 0 {
		return heard
	}
	for _, u := range s.uses(s.allUsers(), nil, func(a *arrival) bool { return about[a] }) {
		isAsHeld := u.isAsHeld()
		for _, a := range u.sources {
			t := heard[a]
			if t.first == nil {
				t.first = u.user
			}
			switch {
			case isAsHeld:
				t.witnesses = append(t.witnesses, u.user)
			case len(u.sources) == 1 && !u.isByOrder(a):
				if slices.ContainsFunc(u.heldInstead(a, a.pair.from), func(o *stored) bool { return o != a.pair.from }) {
					t.opponent = u.user
				}
			}
			heard[a] = t
		}
	}
	return heard
}
