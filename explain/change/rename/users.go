package rename

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/zclconf/go-cty/cty"

	"planx/eval"
	"planx/explain/compare"
	"planx/internal/ctyval"
	"planx/planread/addr"
	"planx/planread/config"
	"planx/planread/plan"
)

// user is an object or an output with an unknown value, which may come from an arrival. If it held a departure's id or
// password where it now reads an arrival's, it is a witness: evidence that the two are the same object.
type user struct {
	name    string
	family  *family
	isKeyed bool
	// value evaluates its arguments in a snapshot.
	value func(*eval.Query) cty.Value
	// arrival is set if the user is itself an arrival. Otherwise held returns its old values, as heldIfSame does.
	arrival *arrival
	held    func() *leafSet
}

// former returns the values that the user had, or nil if it is no witness.
func (u *user) former() *leafSet {
	switch {
	case u.arrival == nil:
		return u.held()
	case u.arrival.pair != nil:
		return &u.arrival.pair.from.leaves
	default:
		return nil
	}
}

func (s *search) allUsers() []*user {
	if s.users != nil {
		return s.users
	}
	arrivals := map[*plan.Change]*arrival{}
	for _, a := range s.objects.arrivals {
		arrivals[a.created] = a
	}
	s.users = []*user{}
	for _, c := range s.objects.plan.Changes {
		if c.Resource.Mode != addr.Managed || !c.After.MayBeUnknown() {
			continue
		}
		if a := arrivals[c]; a != nil && a.planned.isClosed() {
			continue
		}
		if i, _ := compare.Find(s.query, c.Instance()); i != nil {
			s.users = append(s.users, s.resourceUser(c, i, arrivals[c]))
		}
	}
	outputs := newFamily(standInType)
	for _, name := range slices.Sorted(maps.Keys(s.objects.plan.Outputs)) {
		if o := s.objects.plan.Outputs[name]; o.After.MayBeUnknown() && s.query.Config.Root.Outputs[name] != nil {
			s.users = append(s.users, outputUser(outputs, o))
		}
	}
	return s.users
}

func (s *search) resourceUser(c *plan.Change, i *eval.Instance, a *arrival) *user {
	u := &user{name: c.Address, family: s.objects.family(familyName(c.Resource)), isKeyed: keysOf(c.Instance()) != nil, arrival: a}
	u.value = func(q *eval.Query) cty.Value {
		if same := q.SameInstance(i); same != nil {
			return q.Configuration(same).Value
		}
		return cty.DynamicVal
	}
	u.held = sync.OnceValue(func() *leafSet { return heldIfSame(u.family, c.Before.Data, c.After.Data) })
	return u
}

func outputUser(f *family, o *plan.OutputChange) *user {
	// It counts as an object with the one argument "value".
	asObject := func(v plan.Value) plan.Raw {
		if len(v.Data) == 0 {
			return nil
		}
		return slices.Concat(plan.Raw(`{"value":`), v.Data, plan.Raw("}"))
	}
	u := &user{name: "output." + o.Name, family: f}
	u.value = func(q *eval.Query) cty.Value {
		return cty.ObjectVal(map[string]cty.Value{"value": q.Output(q.Root(), o.Name).Value})
	}
	u.held = sync.OnceValue(func() *leafSet { return heldIfSame(f, asObject(o.Before), asObject(o.After)) })
	return u
}

// heldIfSame returns the leaves of before, or nil if after replaces one of its strings. An account that keeps its address and
// gets another user name is no witness for the password in it.
func heldIfSame(f *family, before, after plan.Raw) *leafSet {
	held, planned := leavesOf(f, before), leavesOf(f, after)
	isReplaced := fieldSet{}
	for _, l := range held.list {
		if l.isText() && !planned.has(l) {
			isReplaced[l.field] = true
		}
	}
	for _, l := range planned.list {
		if isReplaced[l.field] && !held.has(l) {
			return nil
		}
	}
	return &held
}

// use is a part of a user that is made from the values of some arrivals.
type use struct {
	user    *user
	sources []*arrival
	field   *field
	leaves  []leaf
	isKnown bool
	// readsSeveral says that the user reads several instances of a block that this part reads.
	readsSeveral bool
}

// isAsHeld reports whether the user held exactly this value before. Bools and small numbers could match by chance,
// so they count only if they come from a random_integer.
func (u use) isAsHeld() bool {
	former := u.user.former()
	isDrawn := len(u.sources) == 1 && u.sources[0].address.Resource.Type == "random_integer"
	isTelling := func(l leaf) bool { return l.isText() || len(l.text) >= shortestID || isDrawn }
	if former == nil || !u.isKnown || !slices.ContainsFunc(u.leaves, isTelling) {
		return false
	}
	return !slices.ContainsFunc(u.leaves, func(l leaf) bool { return !former.has(l) })
}

// shortestID is the length from which a number is taken for an id.
const shortestID = 5

// uses finds where the watched arrivals' values end up in users. Each arrival in supposed gets its departure's values.
// It tracks the values with a cty mark, which never leaves this snapshot.
func (s *search) uses(users []*user, supposed map[*arrival]*stored, isWatched func(*arrival) bool) (found []use) {
	q := s.restoring(supposed, func(a *arrival, from *stored, value cty.Value) cty.Value {
		if !isWatched(a) || !value.IsKnown() {
			return value
		}
		attributes := ctyval.Attributes(value)
		for _, l := range ownLeaves(a, from) {
			if attribute, has := attributes[l.field.argument]; has {
				attributes[l.field.argument] = attribute.Mark(a)
			}
		}
		return cty.ObjectVal(attributes)
	})
	for _, u := range users {
		if value := u.value(q); value.ContainsMarked() {
			first := len(found)
			eachArgument(u.family, value, func(f *field, v cty.Value) { found = appendUses(found, u, f, v) })
			noteSeveral(found[first:])
		}
	}
	return found
}

// noteSeveral sets readsSeveral in the uses of one user.
func noteSeveral(uses []use) {
	first, several := map[*config.Resource]*arrival{}, map[*config.Resource]bool{}
	for _, u := range uses {
		for _, a := range u.sources {
			block := a.instance.Block.Resource
			first[block] = cmp.Or(first[block], a)
			several[block] = several[block] || first[block] != a
		}
	}
	for n, u := range uses {
		uses[n].readsSeveral = slices.ContainsFunc(u.sources, func(a *arrival) bool { return several[a.instance.Block.Resource] })
	}
}

// ownLeaves lists the top-level attributes that the provider computed for o and that no other object shares, such as its id.
func ownLeaves(a *arrival, o *stored) (own []leaf) {
	for _, l := range o.leaves.list {
		isProviders := a.planned.loose.covers(l.field) && !a.sets(sourceName(a.address.Resource, l.field))
		if isProviders && len(a.family.holders[l]) == 1 && l.field.parent == a.family.root {
			own = append(own, l)
		}
	}
	return own
}

func appendUses(uses []use, u *user, f *field, v cty.Value) []use {
	v, marks := v.Unmark()
	found := use{user: u, field: f, isKnown: true}
	for mark := range marks {
		if a, isArrival := mark.(*arrival); isArrival {
			found.sources = append(found.sources, a)
		}
	}
	switch {
	case found.sources != nil:
		flatten(f, v, func(l leaf) { found.leaves = append(found.leaves, l) }, func(*field) { found.isKnown = false })
		return append(uses, found)
	case v.IsKnown() && !v.IsNull() && v.CanIterateElements():
		eachPart(f, v, func(f *field, part cty.Value) { uses = appendUses(uses, u, f, part) })
	}
	return uses
}

// heldInstead lists the stored objects whose value the user held in the place where it now gets supposed's value through a.
// It finds a value alone or inside a text, but not through a hash.
func (u use) heldInstead(a *arrival, supposed *stored) (held []*stored) {
	former := u.user.former()
	if former == nil {
		return nil
	}
	for _, own := range ownLeaves(a, supposed) {
		for _, l := range u.leaves {
			prefix, suffix, found := strings.Cut(l.text, own.text)
			if !found {
				continue
			}
			for _, text := range former.at(l.field) {
				text, hasPrefix := strings.CutPrefix(text, prefix)
				text, hasSuffix := strings.CutSuffix(text, suffix)
				if holders := a.family.holders[leaf{own.field, text}]; hasPrefix && hasSuffix && len(holders) == 1 {
					held = append(held, holders[0])
				}
			}
		}
	}
	return held
}

// isByOrder reports whether u may depend on a's position among its block's instances, as in a list of them all.
// The order of new keys says nothing about the old ones.
func (u use) isByOrder(a *arrival) bool {
	if keysOf(a.address) == nil || !u.field.positional && len(u.sources) == 1 {
		return false
	}
	return u.readsSeveral || !u.user.isKeyed
}
