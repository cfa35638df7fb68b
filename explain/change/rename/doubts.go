package rename

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"planx/explain/change"
	"planx/planread/addr"
	"planx/planread/config"
	"planx/planread/plan"
)

// objections are the checks that can put a pair in doubt, strongest first. Each returns its reason, or "" if it has none.
var objections = []func(*hearing, *pair) string{
	(*hearing).isRefused,
	(*hearing).isOutdated,
	(*hearing).isMeantToGo,
	(*hearing).isAnotherObject,
	(*hearing).hasOtherNeighbours,
	(*hearing).skipsCommands,
	(*hearing).hasOtherUsers,
	(*hearing).swapsKeys,
	(*hearing).isNextVersion,
	(*hearing).hasRivals,
	(*hearing).mayChangeProvider,
}

// doubts returns the first objection to each pair that has one.
func (s *search) doubts() map[*pair]string {
	h, doubts := s.hear(), map[*pair]string{}
	for _, p := range s.pairs() {
		p.edited = s.objects.differenceOf(p.to, p.from).arguments
		for _, objection := range objections {
			if doubt := objection(h, p); doubt != "" {
				doubts[p] = doubt
				break
			}
		}
	}
	return doubts
}

// isRefused doubts a move that the engine would refuse.
func (h *hearing) isRefused(p *pair) string {
	engine := h.search.query.Profile
	switch {
	case p.to.instance == nil:
		return "planx does not find the new instance in the sources"
	case p.from.address.Resource.Type != p.to.address.Resource.Type && !engine.MovesAcrossTypes:
		return engine.String() + " cannot move an object to another resource type"
	case p.from.address.Resource.Type != p.to.address.Resource.Type && engine.Command() == "terraform" && !h.movesWithItsBlock(p):
		return engine.String() + " fails on a move to another resource type, unless the whole block moves and keeps its keys"
	}
	return ""
}

// movesWithItsBlock reports whether all objects of a pair's old block go to one new block that gets no others, under the same keys.
func (h *hearing) movesWithItsBlock(p *pair) bool {
	objects := h.search.objects
	from := objects.plan.Block(p.from.destroyed.ModuleAddress, p.from.address.Resource)
	to := objects.plan.Block(p.to.created.ModuleAddress, p.to.address.Resource)
	id := [2]*plan.Block{from, to}
	if _, known := h.wholeBlocks[id]; !known {
		h.wholeBlocks[id] = len(from.Changes) == len(to.Changes) && !slices.ContainsFunc(from.Changes, func(c *plan.Change) bool {
			o := objects.departures[c.Address]
			return o == nil || o.pair == nil || o.pair.to.created != to.Change(c.Key)
		})
	}
	return h.wholeBlocks[id]
}

// isOutdated doubts a pair if the state on disk has changed at either of its addresses since the plan was made.
func (h *hearing) isOutdated(p *pair) string {
	id, exists := h.onDisk[cmp.Or(p.from.destroyed.PreviousAddress, p.from.destroyed.Address)]
	planned := change.TopLevelTexts(p.from.value, "id")
	_, isTaken := h.onDisk[p.to.created.Address]
	isSameObject := exists && (id == "" || len(planned) == 0 || planned[0] == id)
	isInTheWay := isTaken && p.to.created.Address != p.from.destroyed.PreviousAddress
	if len(h.onDisk) > 0 && (!isSameObject || isInTheWay) {
		return "the state has changed since this plan was made, so plan again"
	}
	return ""
}

// isMeantToGo doubts a pair whose old object someone has marked for removal or replacement.
func (h *hearing) isMeantToGo(p *pair) string {
	m, address := h.search.query.Config.Root, p.from.address.WithoutKeys()
	for depth := 0; m != nil; depth++ {
		for _, removed := range m.Removed {
			if target, err := addr.OfTraversal(removed.From); err == nil && target.In(address.Module[:depth]).Contains(address.Target()) {
				return "a removed block says that the old object is meant to go"
			}
		}
		if depth == len(address.Module) {
			break
		}
		m = m.Called(address.Module[depth].Name)
	}
	if p.from.tainted && !h.movesWithModule(p, true) {
		return "the old object is tainted, so it would be replaced all the same"
	}
	return ""
}

// isAnotherObject doubts a pair whose values differ by more than an edit.
func (h *hearing) isAnotherObject(p *pair) string {
	d := h.search.objects.differenceOf(p.to, p.from)
	switch {
	case d.isNone() || h.movesWithModule(p, true):
		return ""
	case d.decisive != "" && d.isKnown:
		return isAnother(d)
	case d.decisive != "":
		return d.decisive + " comes from something that is new, so it may belong to another object, or be replaced all the same"
	case h.movesWithModule(p, false):
		return ""
	case !h.named[p]:
		return "it has no name of its own to show that it is the same object, edited"
	case d.changed > d.same && !spellsOwnName(p.to):
		return "more of it differs than is the same"
	}
	return ""
}

// spellsOwnName reports whether a's address shares a word with one of its names, as aws_sqs_queue.orders with "orders.fifo".
func spellsOwnName(a *arrival) bool {
	return slices.ContainsFunc(a.values.leaves.list, func(l leaf) bool {
		return l.field.names && spellsOnly(l, a.address, addr.Instance{})
	})
}

func isAnother(d difference) string {
	return d.decisive + " differs in a way that makes it another object, or replaces it all the same"
}

// hasOtherNeighbours doubts a pair if other objects whose address changes in the same way turn out to be new, not moved.
func (h *hearing) hasOtherNeighbours(p *pair) string {
	for _, r := range h.renamings.byPair[p] {
		switch {
		case !r.isContradicted():
		case slices.Contains(r.conflicts, p.to):
			return isAnother(h.search.objects.differenceOf(p.to, p.from))
		default:
			return isNoMove(r.conflicts[0])
		}
	}
	isStayersWitness := func(u *user) bool { return u.arrival == nil }
	if other := h.otherOwner(p); other != nil && !slices.ContainsFunc(h.testimonies[p.to].witnesses, isStayersWitness) {
		return isNoMove(other)
	}
	return ""
}

func isNoMove(neighbour *arrival) string {
	return neighbour.address.String() + ", whose address changes in the same way, is a new object and no move"
}

// otherOwner finds an unpaired arrival whose block name changes by the same words as p's, and whose values change with it.
// If the bucket exports is replaced by a different bucket, invoices, then exports_expiry does not become invoices_expiry.
func (h *hearing) otherOwner(p *pair) *arrival {
	gone, come, swaps := swappedWords(p.from.address.Resource.Name, p.to.address.Resource.Name)
	if !swaps {
		return nil
	}
	id, objects := [2]string{gone, come}, h.search.objects
	if found, known := h.otherOwners[id]; known {
		return found
	}
	h.otherOwners[id] = nil
	firstWord, _, _ := strings.Cut(come, "_")
	for _, a := range h.unpaired[firstWord] {
		name, has := withWords(a.address.Resource.Name, come, gone)
		former := a.address
		former.Resource.Name = name
		if o := objects.departures[former.String()]; has && o != nil && o.pair == nil && objects.differenceOf(a, o).spellsAddress {
			h.otherOwners[id] = a
			break
		}
	}
	return h.otherOwners[id]
}

// skipsCommands doubts a pair whose new object has a provisioner, which a move would skip. The state does not say which command
// ran, so it takes the same block, a renamed module, or a real object with a unique name to show that this one has run.
func (h *hearing) skipsCommands(p *pair) string {
	if !runsCommands(p.to) {
		return ""
	}
	isSameBlock := blockOf(p.from.address) == blockOf(p.to.address) && h.swappedKey(p) == nil
	isRealObject := !p.to.family.standIn && h.named[p]
	if isSameBlock || isRealObject || h.movesWithModule(p, false) {
		return ""
	}
	return "its provisioner would never run, and the state does not say that the old object ran the same command"
}

// runsCommands reports whether an arrival has a provisioner that runs when it is created.
func runsCommands(a *arrival) bool {
	if a.instance == nil {
		return false
	}
	r := a.instance.Block.Resource
	if r.Syntax == nil || len(r.Extra) == 0 {
		return len(r.Extra) > 0
	}
	onDestroy := 0
	for _, block := range r.Syntax.Body.Blocks {
		if block.Type != "provisioner" {
			continue
		}
		if when := block.Body.Attributes["when"]; when == nil || hcl.ExprAsKeyword(when.Expr) != "destroy" {
			return true
		}
		onDestroy++
	}
	return onDestroy == 0 // the provisioner is in an override file
}

// hasOtherUsers doubts a pair if the new object is used, and by nothing that is known to have used the old one.
func (h *hearing) hasOtherUsers(p *pair) string {
	t := h.testimonies[p.to]
	switch {
	case t.opponent != nil && len(t.witnesses) == 0, t.opponent != nil && p.to.makesUp():
		return t.opponent.name + " uses it where it used another object than the old one"
	case t.first == nil || len(t.witnesses) > 0:
		return ""
	case !p.to.makesUp() && h.movesWithModule(p, false):
		return ""
	}
	return t.first.name + " uses it, and nothing shows that this used the old one"
}

// swapsKeys doubts a move from one key of for_each to another, which is also how one person leaves and another joins.
func (h *hearing) swapsKeys(p *pair) string {
	r := h.swappedKey(p)
	if r == nil {
		return ""
	}
	namedOthers, isNamed := r.named, h.search.objects.isNamedInPlan(p)
	if isNamed && p.standsAlone() {
		namedOthers--
	}
	isVouchedFor := slices.ContainsFunc(h.testimonies[p.to].witnesses, func(u *user) bool {
		if u.arrival == nil {
			return !p.to.makesUp() // an object that stays would read a rotated password in the same way
		}
		return h.search.objects.isNamedInPlan(u.arrival.pair)
	})
	allKeysChange := h.rekeyed[blockOf(p.from.address)] > 1
	showsItself := !p.to.makesUp() && (isNamed || allKeysChange)
	if namedOthers > 0 || isVouchedFor || showsItself {
		return ""
	}
	return "one key of for_each goes and another comes, and no name shows that they mean the same thing"
}

// isNextVersion doubts a move such as key_2024 to key_2025, which is how a value is rotated.
func (h *hearing) isNextVersion(p *pair) string {
	isNamedThing := h.named[p] && !p.to.makesUp()
	if isNamedThing || h.movesWithModule(p, true) {
		return ""
	}
	if isRenumbered(p.from.address, p.to.address) {
		return "the addresses differ only by a number, as when a value is rotated or a step is run again"
	}
	return ""
}

// hasRivals doubts a pair if another object may fit as well: one that the plan leaves out, or an unpaired arrival.
func (h *hearing) hasRivals(p *pair) string {
	if h.unlisted[familyName(p.to.address.Resource)] {
		return "the plan failed or was targeted, and leaves out other objects of this type that may fit as well"
	}
	rival := h.rivals[p.from]
	if rival != nil && p.ground == onValues && len(h.testimonies[p.to].witnesses) == 0 && !h.movesWithModule(p, false) {
		return rival.address.String() + " has the same values too"
	}
	return ""
}

// mayChangeProvider doubts a move to a block with an aliased provider, since a plan does not say which configuration
// a destroyed object had. In another region or account the engine would lose the object.
func (h *hearing) mayChangeProvider(p *pair) string {
	from, to := p.from.address, p.to.address
	if blockOf(from) == blockOf(to) || p.to.family.standIn || p.to.family.generator {
		return ""
	}
	m, provider := p.to.instance.Block.Module.Config, p.to.instance.Block.Resource.Provider
	if isAliased(m, provider) && len(p.to.values.leaves.at(p.to.family.root.child("region"))) == 0 {
		return "it uses an aliased provider, and the plan does not say that the old object used the same one"
	}
	return ""
}

// isAliased follows a provider reference up through the module calls that pass it on.
func isAliased(m *config.Module, provider config.ProviderRef) bool {
	for ; m.Call != nil; m = m.Parent {
		if passed, found := m.Call.Providers[provider.String()]; found {
			provider = passed
		}
	}
	return provider.Alias != ""
}
