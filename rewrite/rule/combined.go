package rule

import (
	"fmt"
	"slices"

	"planx/internal/english"
	"planx/planread/config"
	"planx/rewrite/edit"
)

// combined makes one rule's proposals for several places at once, as far as they do not overlap.
func combined(c *config.Config, proposals []*Proposal) *Proposal {
	var all *Proposal
	places := 0
	for _, p := range proposals {
		if p.Upstream(c) {
			continue
		}
		if all == nil {
			first := *p
			all, places = &first, 1
			continue
		}
		edits := slices.Clone(all.Edits)
		for _, e := range p.Edits {
			if !slices.Contains(edits, e) {
				edits = append(edits, e)
			}
		}
		if len(edits) == len(all.Edits) || overlap(edits) {
			continue
		}
		places++
		all.Edits, all.Excluded, all.Site = edits, all.Excluded|p.Excluded, all.Site+"+"+p.Site
		all.Assumption, all.Notes = JoinClauses(all.Assumption, p.Assumption), JoinNotes(all.Notes, p.Notes)
		all.OldKeys, all.Fragile, all.drawback = slices.Concat(all.OldKeys, p.OldKeys), all.Fragile || p.Fragile, all.drawback+p.drawback
		if p.Safety.Rank() > all.Safety.Rank() {
			all.Safety = p.Safety
		}
	}
	if places < 2 {
		return nil
	}
	all.Title += fmt.Sprintf(", and likewise in %s", english.Counted(places-1, "more place"))
	return all
}

func overlap(edits []edit.Edit) bool {
	for n, a := range edits {
		for _, b := range edits[:n] {
			if a.File == b.File && a.Start < b.End && b.Start < a.End {
				return true
			}
		}
	}
	return false
}
