package rewrite

import (
	"maps"

	"planx/rewrite/rule"
)

// lastResort gives the candidates that free the first finding by a rule which is asked only when all else fails.
// They are few, and are tried even where the search has used up its budget.
func (s *search) lastResort() (found []*candidate) {
	spent := s.budget
	defer func() { s.budget = spent }()
	s.budget = &budget{}
	s.seen, s.own, s.upstream = maps.Clone(s.refuted), mostTries, mostUpstreamTries
	base := &candidate{result: s.start, standing: s.findings}
	for _, p := range rule.LastResort(s.start, s.findings) {
		c := &candidate{proposals: []*rule.Proposal{p}, upstream: p.Upstream(s.start.Config)}
		if s.try(base, c) && c.freesFirst {
			found = append(found, c)
		}
	}
	return found
}
