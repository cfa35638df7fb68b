package rename

import (
	"fmt"
	"slices"

	"planx/internal/english"
	"planx/planread/addr"
)

// class groups the unpaired arrivals that have the same known values, with the stored objects that fit those values.
type class struct {
	arrivals []*arrival
	// free are the unpaired departures, and taken the paired ones.
	free, taken []*stored
	// isCommon says that an object which stays fits too, so the values are settings and identify nothing.
	isCommon bool
}

func (c *class) isClosed() bool { return c.arrivals[0].values.isClosed() }

// isBlank reports whether none of the arrivals' known values comes from an argument that the sources set.
func (c *class) isBlank() bool {
	a := c.arrivals[0]
	return !slices.ContainsFunc(a.values.leaves.list, func(l leaf) bool { return a.sets(sourceName(a.address.Resource, l.field)) })
}

// isTelling reports whether the class's values help to identify an object, and are not common, blank or a generator's settings.
func (c *class) isTelling() bool { return !c.isCommon && !c.isBlank() && !c.arrivals[0].makesUp() }

func (s *search) classes() []*class {
	type identity struct {
		resourceType string
		fingerprint  uint64
	}
	var classes []*class
	known := map[identity]*class{}
	for _, a := range s.objects.arrivals {
		if a.pair != nil {
			continue
		}
		id := identity{a.address.Resource.Type, a.values.fingerprint()}
		if known[id] == nil {
			known[id] = classOf(a)
			classes = append(classes, known[id])
		}
		known[id].arrivals = append(known[id].arrivals, a)
	}
	return classes
}

func classOf(a *arrival) *class {
	c := &class{}
	for o := range a.family.holdersOf(a.values.leaves.list) {
		switch {
		case !a.values.fits(o):
		case o.destroyed == nil:
			c.isCommon = true
		case !canMove(o, a):
		case o.pair == nil:
			c.free = append(c.free, o)
		default:
			c.taken = append(c.taken, o)
		}
	}
	return c
}

// canMove reports whether some engine can move o to a: within one type and provider, or from null_resource to terraform_data.
func canMove(o *stored, a *arrival) bool {
	if o.address.Resource.Type == a.address.Resource.Type {
		return o.destroyed.Provider == a.created.Provider
	}
	return a.address.Resource.Type == standInType
}

// claims returns, for each free departure, how many arrivals it fits. Only the classes that counts accepts are included.
func claims(classes []*class, counts func(*class) bool) map[*stored]int {
	claimed := map[*stored]int{}
	for _, c := range classes {
		if counts(c) {
			for _, o := range c.free {
				claimed[o] += len(c.arrivals)
			}
		}
	}
	return claimed
}

// pairOnValues pairs an arrival and a departure that fit only each other. Unknown values are assumed to fit, and are
// checked once they are known, so a long chain of dependent objects is paired in one step.
func (s *search) pairOnValues(classes []*class) bool {
	// An arrival with unknown values does not block a wholly known one from pairing, since it may well depend on that one.
	byClosed := claims(classes, (*class).isClosed)
	byAny := claims(classes, func(c *class) bool { return c.isClosed() || !c.isBlank() })
	var proposed []*pair
	for _, c := range classes {
		if len(c.arrivals) != 1 || len(c.free) != 1 {
			continue
		}
		a, o := c.arrivals[0], c.free[0]
		isOnlyClaim := byAny[o] == 1 || c.isClosed() && byClosed[o] == 1
		if isOnlyClaim && (c.isTelling() || s.objects.namesake(a) == o) {
			proposed = append(proposed, &pair{from: o, to: a, ground: onValues})
		}
	}
	return s.settle(proposed)
}

// pairOnNames pairs an arrival with the only departure that has its name, though other values differ: a rename plus an edit.
func (s *search) pairOnNames(classes []*class) bool {
	byClosed := claims(classes, (*class).isClosed)
	var proposed []*pair
	for _, c := range classes {
		if len(c.free) > 0 {
			continue
		}
		for _, a := range c.arrivals {
			if o := s.objects.namesake(a); o != nil && o.isFree() && byClosed[o] == 0 && canMove(o, a) {
				proposed = append(proposed, &pair{from: o, to: a, ground: onName})
			}
		}
	}
	return s.settle(proposed)
}

// pairOnModules pairs the objects with the same address in two modules between which other objects move.
func (s *search) pairOnModules() bool {
	renamed := s.renamings()
	var proposed []*pair
	for _, a := range s.objects.arrivals {
		if a.pair != nil {
			continue
		}
		for r, o := range renamed.formers(a) {
			if r.anchor == nil || !o.isFree() || !canMove(o, a) {
				continue
			}
			if r.isWhole || s.objects.differenceOf(a, o).decisive == "" {
				proposed = append(proposed, &pair{from: o, to: a, ground: onModule, because: r.anchor.to.address.String()})
			}
		}
	}
	return s.settle(proposed)
}

// likeness is a part of an address that may tell apart objects with identical values.
type likeness struct {
	words string
	of    func(addr.Instance) string // "" for an address that lacks that part
}

var likenesses = []likeness{
	{"under the same name", func(i addr.Instance) string { return i.Resource.Name + fmt.Sprint(keysOf(i)) }},
	{"under the same keys", func(i addr.Instance) string {
		if keys := keysOf(i); keys != nil {
			return fmt.Sprint(keys)
		}
		return ""
	}},
}

// pairOnKeys pairs objects with identical values by the names and keys in their addresses. Failing that, it pairs
// the only object of a block that just gains or loses a key.
func (s *search) pairOnKeys(classes []*class) bool {
	for _, like := range likenesses {
		var proposed []*pair
		for _, c := range classes {
			if !c.isClosed() {
				continue
			}
			for _, p := range pairAlike(c, like) {
				// A key of for_each names its object. An index, or no key, says little.
				if c.isTelling() || textKeys(p.to.address) != nil {
					proposed = append(proposed, p)
				}
			}
		}
		if s.settle(proposed) {
			return true
		}
	}
	return s.settle(s.soleObjects(classes))
}

// pairAlike pairs each arrival of c with the departures whose address has the same part, as like picks it.
// It keeps at most two per arrival, which is enough for settle to see the ambiguity.
func pairAlike(c *class, like likeness) (proposed []*pair) {
	departures := map[string][]*stored{}
	for _, o := range c.free {
		if part := like.of(o.address); part != "" && len(departures[part]) < 2 {
			departures[part] = append(departures[part], o)
		}
	}
	for _, a := range c.arrivals {
		for _, o := range departures[like.of(a.address)] {
			proposed = append(proposed, &pair{from: o, to: a, ground: onKeys, because: like.words})
		}
	}
	return proposed
}

// soleObjects proposes the pairs in which a block had one object and gets one, with the same values.
func (s *search) soleObjects(classes []*class) (proposed []*pair) {
	had, gets := map[string][]*stored{}, map[string]int{}
	for _, f := range s.objects.families {
		for _, o := range f.stored {
			had[blockOf(o.address)] = append(had[blockOf(o.address)], o)
		}
	}
	for _, a := range s.objects.arrivals {
		gets[blockOf(a.address)]++
	}
	for _, c := range classes {
		for _, a := range c.arrivals {
			block := blockOf(a.address)
			if gets[block] != 1 || len(had[block]) != 1 || !c.isClosed() {
				continue
			}
			if o := had[block][0]; o.isFree() && a.values.fits(o) && canMove(o, a) {
				proposed = append(proposed, &pair{from: o, to: a, ground: onKeys, because: "and is the only object of its block"})
			}
		}
	}
	return proposed
}

// pairOnRecipes pairs a non-secret random_* resource with the only departure that has its settings. The pair is later doubted
// if something uses the new value and nothing is known to have used the old one.
func (s *search) pairOnRecipes(classes []*class) bool {
	var proposed []*pair
	for _, c := range classes {
		a := c.arrivals[0]
		isAlone := c.isOneToOne() && !c.isCommon && len(c.taken) == 0
		if isAlone && c.isClosed() && a.family.random && !a.holdsSecret {
			proposed = append(proposed, &pair{from: c.free[0], to: a, ground: onRecipe})
		}
	}
	return s.settle(proposed)
}

// blockOf names an object's block in the configuration. A null_resource and a terraform_data of one name are one block.
func blockOf(address addr.Instance) string {
	block := address.WithoutKeys()
	block.Resource.Type = familyName(block.Resource)
	return block.String()
}

// unsettled lists the arrivals and departures that fit each other, and that nothing pairs.
func (s *search) unsettled() (possible []*Move) {
	const mostListed = 9
	for _, c := range s.classes() {
		if len(c.free) == 0 || c.isBlank() && !c.isClosed() {
			continue
		}
		doubt := "nothing tells it from a new object with the same settings"
		if len(c.free) > 1 || len(c.arrivals) > 1 {
			doubt = fmt.Sprintf("nothing tells apart %s and %s with these values",
				english.Counted(len(c.free), "destroyed object"), english.Counted(len(c.arrivals), "new one"))
		}
		for n, a := range c.arrivals {
			departures := c.free
			if len(c.free)*len(c.arrivals) > mostListed {
				departures = c.free[min(n, len(c.free)):min(n+1, len(c.free))]
			}
			for _, o := range departures {
				if s.doubted[couple{o, a}] == nil {
					p := &pair{from: o, to: a, edited: s.objects.differenceOf(a, o).arguments}
					possible = append(possible, p.move(doubt))
				}
			}
		}
	}
	return possible
}
