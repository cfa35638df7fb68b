package rename

import (
	"hash/maphash"
	"iter"
	"slices"
)

// fits reports whether o has every known leaf of the new object, and no other leaf except in fields that are unknown or loose.
func (v *values) fits(o *stored) bool {
	lacks := func(l leaf) bool { return !o.leaves.has(l) }
	return !slices.ContainsFunc(v.leaves.list, lacks) && !slices.ContainsFunc(o.leaves.list, v.drops)
}

// drops reports whether the new object is known to lack a leaf of an old one.
func (v *values) drops(old leaf) bool {
	return !v.leaves.has(old) && !v.loose.covers(old.field) && !v.open.covers(old.field)
}

func (v *values) isClosed() bool { return len(v.open) == 0 }

var seed = maphash.MakeSeed()

// fingerprint returns a hash that is equal for new objects with the same leaves, unknown fields and loose fields.
func (v *values) fingerprint() (sum uint64) {
	for _, l := range v.leaves.list {
		sum += maphash.Comparable(seed, l)
	}
	for f := range v.open {
		sum += maphash.Comparable(seed, f)
	}
	for f := range v.loose {
		sum -= 3 * maphash.Comparable(seed, f)
	}
	return sum
}

// holdersOf yields the stored objects that have all of leaves. It scans only the holders of the rarest leaf, to stay linear.
func (f *family) holdersOf(leaves []leaf) iter.Seq[*stored] {
	fewest := f.stored
	for _, l := range leaves {
		if holders := f.holders[l]; len(holders) < len(fewest) {
			fewest = holders
		}
	}
	return func(yield func(*stored) bool) {
		for _, o := range fewest {
			lacks := func(l leaf) bool { return !o.leaves.has(l) }
			if !slices.ContainsFunc(leaves, lacks) && !yield(o) {
				return
			}
		}
	}
}

// namesake returns the one object of the state that has all the names and triggers of a new one.
// It is nil if none or several do, and if the new object has no name of its own.
func (inv *inventory) namesake(a *arrival) *stored {
	if !a.values.isSearched {
		a.values.namesake, a.values.isSearched = inv.findNamesake(a), true
	}
	return a.values.namesake
}

func (inv *inventory) findNamesake(a *arrival) (found *stored) {
	var identity []leaf
	hasOwnName := false
	for _, l := range a.values.leaves.list {
		if (l.field.names || l.field.isTrigger) && a.sets(sourceName(a.address.Resource, l.field)) {
			identity = append(identity, l)
			hasOwnName = hasOwnName || inv.isOwnName(a, l)
		}
	}
	if !hasOwnName {
		return nil
	}
	for o := range a.family.holdersOf(identity) {
		if found != nil {
			return nil
		}
		found = o
	}
	return found
}

// isNamedInPlan reports whether p's objects share a unique name that the plan itself knows, without assuming any move.
// Only such a pair can vouch for others, since a name that is made from a moved value would vouch for that move.
func (inv *inventory) isNamedInPlan(p *pair) bool {
	isOwn := func(l leaf) bool { return inv.isOwnName(p.to, l) }
	return inv.namesake(p.to) == p.from && slices.ContainsFunc(p.to.planned.leaves.list, isOwn)
}

// isOwnName reports whether l is a name of a itself. In a terraform_data or null_resource, another object's id is not,
// since many objects may be triggered by that id. In a generator it is: nothing else says what the value is for.
func (inv *inventory) isOwnName(a *arrival, l leaf) bool {
	if !l.field.names || !l.isText() {
		return false
	}
	return a.family.generator || !a.family.standIn || !inv.ids()[l.text]
}

// difference is how a new object departs from an old one.
type difference struct {
	// arguments are those that differ or are still unknown, by name.
	arguments []string
	// same and changed count leaves. One that is only added counts as neither.
	same, changed int
	// decisive is an argument whose difference makes it another object, or "". Such an argument is a name, forces a
	// replacement, or refers to a third object. isKnown is false if it is unknown, and so only may differ.
	decisive string
	isKnown  bool
	// spellsAddress says that a changed value contains a word that only the old address has, such as a tenant's name.
	spellsAddress bool
}

func (d *difference) isNone() bool { return len(d.arguments) == 0 }

// refersToAnother reports whether a leaf of an object is the id of any object, or the name of just one other.
func (inv *inventory) refersToAnother(l leaf, o *stored) bool {
	bearer := inv.bearers()[l.text]
	return l.isText() && (inv.ids()[l.text] || bearer != nil && bearer != o)
}

func (inv *inventory) differenceOf(a *arrival, o *stored) (d difference) {
	v := &a.values
	note := func(f *field, decisive, isKnown bool) {
		name := sourceName(a.address.Resource, f)
		if !slices.Contains(d.arguments, name) {
			d.arguments = append(d.arguments, name)
		}
		if decisive && (d.decisive == "" || isKnown && !d.isKnown) {
			d.decisive, d.isKnown = name, isKnown
		}
	}
	for _, l := range o.leaves.list {
		isOpen := v.open.covers(l.field)
		switch {
		case v.leaves.has(l):
			d.same++
		case isOpen || !v.loose.covers(l.field):
			spelled := !isOpen && spellsOnly(l, o.address, a.address)
			d.changed++
			d.spellsAddress = d.spellsAddress || spelled
			note(l.field, l.field.forces || l.field.names || spelled || inv.refersToAnother(l, o), !isOpen)
		}
	}
	for _, l := range v.leaves.list {
		if !o.leaves.has(l) {
			note(l.field, l.field.forces, true)
		}
	}
	for f := range v.open {
		note(f, false, false)
	}
	slices.Sort(d.arguments)
	for _, name := range d.arguments {
		if f := a.family.root.child(name); d.decisive == "" && f.forces {
			d.decisive = name
		}
	}
	return d
}
