package review

import (
	"cmp"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"planx/internal/ctyval"
	"planx/planread/addr"
	"planx/planread/plan"
)

// Cause is an edit plus the edits that merely accompany it: the declaration of what it uses, or references to what it renames.
type Cause struct {
	Edits []*Edit
	// Groups holds what the edits do. Its entries are copies, without the details that only other edits cause.
	Groups []*Group
	// Incidental lists the objects that other edits create, replace or destroy, and in which these edits only alter a value.
	Incidental []*Entry
}

// effect is what one edit does to a change.
type effect struct {
	// paths are where the edit alters the planned object. It is empty if the edit adds or removes the whole object.
	paths      []cty.Path
	incidental bool
	// isProviders says that the edit acts through the provider's configuration. Its paths are then the attributes that
	// no argument sets, and other edits are not credited with them.
	isProviders bool
}

// Changes lists the entries of the cause's groups.
func (c *Cause) Changes() (entries []*Entry) {
	for _, g := range c.Groups {
		entries = append(entries, g.Entries...)
	}
	return entries
}

func (a *attribution) causes() []*Cause {
	// Of edits that go together, the one that ranks first names the cause.
	ranked := slices.Clone(a.edits)
	slices.SortStableFunc(ranked, func(x, y *Edit) int { return cmp.Compare(x.rank(), y.rank()) })
	var causes []*Cause
	taken := map[*Edit]bool{}
	for _, e := range ranked {
		if taken[e] {
			continue
		}
		c, tied := causeOf(e), union(a.needed(e), a.needing(e))
		causes, taken[e] = append(causes, c), true
		for _, other := range ranked {
			if !taken[other] && (tied[other] || e.isRename() && other.role == refactoring && len(other.Changes) > 0) && isAmong(other.Changes, e) {
				c.Edits, taken[other] = append(c.Edits, other), true
			}
		}
	}
	slices.SortStableFunc(causes, func(x, y *Cause) int {
		if len(x.Groups) > 0 && len(y.Groups) > 0 {
			return cmp.Or(byHarm(x.Groups[0], y.Groups[0]), cmp.Compare(slices.Index(a.edits, x.Edits[0]), slices.Index(a.edits, y.Edits[0])))
		}
		return cmp.Or(cmp.Compare(len(y.Groups), len(x.Groups)), cmp.Compare(len(y.Incidental), len(x.Incidental)))
	})
	return causes
}

// isAmong reports whether e is among the causes of every one of changes.
func isAmong(changes []*Entry, e *Edit) bool {
	return !slices.ContainsFunc(changes, func(entry *Entry) bool { return !slices.Contains(entry.Edits, e) })
}

// rank is lowest for the edit that renames, adds or removes a block, and highest for one that only declares a value.
func (e *Edit) rank() int {
	switch in := cmp.Or(e.Now.In.Type, e.Base.In.Type); {
	case len(e.Path) > 0 || e.Base.In.String() == e.Now.In.String():
		return 1
	case in == "resource" || in == "module":
		return 0
	}
	return 2
}

func causeOf(e *Edit) *Cause {
	c := &Cause{Edits: []*Edit{e}}
	copies := map[*Entry]*Entry{}
	var own []*Entry
	for _, entry := range e.Changes {
		effect := e.effects[entry]
		if effect.incidental {
			c.Incidental = append(c.Incidental, entry)
			continue
		}
		copied := *entry
		copied.Details = e.ownDetails(entry)
		if entry.Change.PreviousAddress != "" && entry.Change.Action == plan.Update && (e.isRename() || e.role == refactoring) {
			copied.Details, copied.onlyMoves = nil, true
		}
		own, copies[entry] = append(own, &copied), &copied
	}
	for _, copied := range own {
		copied.Follows = cmp.Or(copies[copied.Follows], copied.Follows)
	}
	c.Groups = fold(own)
	return c
}

// ownDetails leaves out the details of a change that only other edits cause. Where that cannot be told, it keeps all.
func (e *Edit) ownDetails(entry *Entry) []Detail {
	isOthers := func(d Detail) bool {
		if effect, isEvaluated := e.effects[entry]; isEvaluated {
			isProviders := func(other *Edit) bool {
				return other != e && other.effects[entry].isProviders && other.effects[entry].covers(d)
			}
			return !d.Forces && (!effect.covers(d) || slices.ContainsFunc(entry.Edits, isProviders))
		}
		return slices.ContainsFunc(entry.Edits, func(other *Edit) bool { return other.effects[entry].covers(d) })
	}
	if len(entry.Edits) > 1 {
		if own := slices.DeleteFunc(slices.Clone(entry.Details), isOthers); len(own) > 0 {
			return own
		}
	}
	return slices.Clone(entry.Details)
}

// covers reports whether a detail lies at, under or above one of the effect's paths.
func (e effect) covers(d Detail) bool {
	return slices.ContainsFunc(e.paths, func(path cty.Path) bool {
		for n := range min(len(path), len(d.Path)) {
			name, isName := textOf(ctyval.StepKey(path[n]))
			switch step := d.Path[n]; {
			case !isName || isPosition(step):
				return true // the plan and the sources may order elements differently
			case step != name && step != "."+name && step != addr.StringKey(name).String():
				return false
			}
		}
		return true
	})
}
