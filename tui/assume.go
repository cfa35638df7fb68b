package tui

import (
	"context"
	"errors"
	"slices"

	"planx/eval/project"
)

// assume takes ADDRESS = EXPR, in place of any earlier assumption about that address.
func (s *session) assume(text string) {
	p := s.project
	s.replace(replacement{slot: loading, label: "assuming", make: func(ctx context.Context) (*project.Project, error) {
		added, err := p.Evaluator.Query(ctx).ParseAssumption(text)
		if err != nil {
			return nil, err
		}
		return p.Assuming(ctx, append(assumptionsBut(p, added.Target.String()), text)...)
	}})
}

// unassume takes back the assumption about any of some addresses, or all with an empty one.
func (s *session) unassume(addresses ...string) {
	p := s.project
	s.replace(replacement{slot: loading, label: "assuming", make: func(ctx context.Context) (*project.Project, error) {
		if addresses[0] == "" {
			return p.Assuming(ctx)
		}
		kept := assumptionsBut(p, addresses...)
		if len(kept) == len(p.Options.Assume) {
			return nil, errors.New("nothing is assumed about " + addresses[0])
		}
		return p.Assuming(ctx, kept...)
	}})
}

func assumptionsBut(p *project.Project, addresses ...string) []string {
	var kept []string
	for _, a := range p.Evaluator.Assumptions() {
		if !slices.Contains(addresses, a.Target.String()) {
			kept = append(kept, a.Text)
		}
	}
	return kept
}
