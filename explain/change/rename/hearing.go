package rename

import (
	"slices"
	"strings"

	"planx/explain/compare"
	"planx/planread/addr"
	"planx/planread/plan"
)

// hearing holds the facts about all pairs of one match, which the objections use to judge each pair.
type hearing struct {
	search    *search
	renamings *renamings
	// named holds the pairs whose name no other object of the state has.
	named       map[*pair]bool
	testimonies map[*arrival]testimony
	// rivals holds, for a paired departure, an unpaired arrival that has turned out to have the same values.
	rivals map[*stored]*arrival
	// unpaired holds the arrivals with no pair, under each word of their block's name.
	unpaired map[string][]*arrival
	// unlisted holds the families of which the plan leaves out a creation or a destroy.
	unlisted map[string]bool
	// rekeyed counts, for each block whose old objects are all destroyed, the pairs that get another for_each key.
	rekeyed map[string]int
	// onDisk holds the id of each object in the state of a local backend, by address. It is empty if there is none to read.
	onDisk map[string]string

	// These cache answers that many pairs share.
	wholeBlocks map[[2]*plan.Block]bool
	otherOwners map[[2]string]*arrival
}

func (s *search) hear() *hearing {
	h := &hearing{
		search: s, renamings: s.renamings(), unlisted: s.unlisted(), onDisk: s.onDisk(),
		named: map[*pair]bool{}, wholeBlocks: map[[2]*plan.Block]bool{}, otherOwners: map[[2]string]*arrival{},
	}
	h.renamings.findConflicts()
	needUsers := map[*arrival]bool{}
	for _, p := range s.pairs() {
		h.named[p] = s.objects.namesake(p.to) == p.from
		if !h.speaksForItself(p) {
			needUsers[p.to] = true
		}
	}
	h.testimonies = s.testimonies(needUsers)
	h.countRekeyed()
	h.indexUnpaired()
	return h
}

func (s *search) onDisk() map[string]string {
	ids := map[string]string{}
	local, _ := s.query.Config.LocalState(s.query.Workspace) // a state that cannot be read says nothing against the plan
	for _, object := range local {
		ids[object.Instance.String()] = object.ID
	}
	return ids
}

func (h *hearing) countRekeyed() {
	h.rekeyed = map[string]int{}
	for _, p := range h.search.pairs() {
		if h.swappedKey(p) != nil {
			h.rekeyed[blockOf(p.from.address)]++
		}
	}
	for _, f := range h.search.objects.families {
		for _, o := range f.stored {
			if len(h.rekeyed) > 0 && o.destroyed == nil {
				delete(h.rekeyed, blockOf(o.address))
			}
		}
	}
}

func (h *hearing) indexUnpaired() {
	h.rivals, h.unpaired = map[*stored]*arrival{}, map[string][]*arrival{}
	for _, c := range h.search.classes() {
		for _, a := range c.arrivals {
			for word := range strings.SplitSeq(a.address.Resource.Name, "_") {
				h.unpaired[word] = append(h.unpaired[word], a)
			}
		}
		if c.isClosed() {
			for _, o := range c.taken {
				h.rivals[o] = c.arrivals[0]
			}
		}
	}
}

// speaksForItself reports whether p's name is evidence enough, so that its users need not be examined.
func (h *hearing) speaksForItself(p *pair) bool {
	return (h.named[p] || isLabelled(p.to)) && !p.to.makesUp() && h.swappedKey(p) == nil
}

// isLabelled reports whether a is a terraform_data whose input is a string that exactly one stored object has.
func isLabelled(a *arrival) bool {
	return a.family.standIn && slices.ContainsFunc(a.values.leaves.list, func(l leaf) bool {
		return l.field == a.family.root.child("input") && l.isText() && len(a.family.holders[l]) == 1 && a.planned.leaves.has(l)
	})
}

// swappedKey returns the renaming of a key of for_each that a pair follows, or nil.
func (h *hearing) swappedKey(p *pair) *renaming {
	if at := slices.IndexFunc(h.renamings.byPair[p], (*renaming).swapsNames); at >= 0 {
		return h.renamings.byPair[p][at]
	}
	return nil
}

// movesWithModule reports whether another pair shows that p's module is renamed. With wholly, the whole module must move.
func (h *hearing) movesWithModule(p *pair, wholly bool) bool {
	sameName := p.from.address.Resource.Name == p.to.address.Resource.Name && p.from.address.Key == p.to.address.Key
	return sameName && slices.ContainsFunc(h.renamings.byPair[p], func(r *renaming) bool {
		return !r.isOfKey() && r.anchor != nil && r.anchor != p && (r.isWhole || !wholly)
	})
}

// unlisted finds the families in which the sources make an object come or go, and the plan does not list that.
func (s *search) unlisted() map[string]bool {
	q, families := s.query, map[string]bool{}
	for i := range compare.Instances(q) {
		r := i.Block.Resource.Addr
		if r.Mode != addr.Managed || s.objects.families[familyName(r)] == nil {
			continue
		}
		block := q.Plan.Block(i.Block.Module.String(), r)
		isUnlisted := block.Change(i.Key) == nil && block.Object(i.Key) == nil
		if i.StandsIn() { // planx does not know the block's keys, which only matters if the plan failed
			isUnlisted = !q.PlanSucceeded()
		}
		if isUnlisted {
			families[familyName(r)] = true
		}
	}
	for _, object := range q.Plan.Prior {
		if object.Resource.Mode != addr.Managed || q.Plan.Block(object.ModuleAddress, object.Resource).Change(object.Key) != nil {
			continue
		}
		if _, presence := compare.Find(q, object.Instance()); presence == compare.Absent && object.Deposed == "" {
			families[familyName(object.Resource)] = true
		}
	}
	return families
}
