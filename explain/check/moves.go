package check

import (
	"planx/explain/change/rename"
	"planx/internal/english"
)

// ProbableMove is the kind of a finding that a destroyed object only changed its address.
const ProbableMove Kind = "probable-move"

// probableMoves warns of the renames that planx is sure of, with one finding for each moved block that they need.
func probableMoves(p *pass) (found []*Finding) {
	if !p.q.PlanIsCurrent() {
		return nil
	}
	for _, b := range rename.Find(p.q).Blocks {
		if len(b.Moves) == 0 || b != b.Moves[0].Blocks[0] {
			continue // it only completes another block
		}
		first := b.Moves[0]
		f := &Finding{
			Severity: Warning, Kind: ProbableMove, Address: first.From.String(), cause: "move",
			Message: "an object is destroyed and created again, and looks only renamed", Detail: rename.Advice(b.Moves),
		}
		if len(b.Moves) > 1 {
			f.Message = english.Counted(len(b.Moves), "object") + " are destroyed and created again, and look only renamed"
		}
		if s, err := p.q.FindScope(first.To.Target()); err == nil {
			f.Range = s.Instance.Block.DeclRange()
		}
		found = append(found, f)
	}
	return found
}
