package rule

import (
	"fmt"

	"planx/eval/english"

	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// statedLength spells out the elements of an unknown list.
func statedLength(s *site) []*Proposal {
	if s.step.Expr == nil || len(s.step.Causes) != 1 || s.value(s.step.Expr).IsKnown() {
		return nil
	}
	reference, ok := s.step.Expr.(*hclsyntax.ScopeTraversalExpr)
	length, stated := s.lengths[s.step.Causes[0].Name]
	if !ok || !stated {
		return nil
	}
	list := s.text(reference)
	text := fmt.Sprintf("tolist([for position in range(%d) : %s[position]])", length, list)
	switch {
	case s.value(reference).Type().IsSetType():
		text = fmt.Sprintf("tolist([for position in range(%d) : tolist(%s)[position]])", length, list)
	case s.Profile.AssumeFunctions && s.value(reference).Type().IsListType():
		text = fmt.Sprintf("assumelistlength(%s, %d, %d)", list, length, length)
	}
	p := exact("index "+list+" by position", replace(reference.Range(), text))
	return only(p.assuming(Nulls|Empties, "%s always has %s", list, english.Counted(length, "element")))
}
