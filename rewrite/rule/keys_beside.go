package rule

import (
	"fmt"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"planx/explain/trace"
	"planx/planread/config"
)

// arrivesUnchanged reports whether the finding's for_each is the site's collection, which names only hand on.
func (s *site) arrivesUnchanged() bool {
	step := s.finding.Explanation.Trace
	for ; !s.isSite(step); step = step.Causes[0] {
		switch step.Expr.(type) {
		case nil, *hclsyntax.ScopeTraversalExpr, *hclsyntax.ParenthesesExpr, *hclsyntax.ObjectConsExpr:
		default:
			return false
		}
		if len(step.Causes) != 1 || step.Scope.Iteration != nil || (step.Variable != "" && fillsIn(step.Scope.Module.Config.Variables[step.Variable])) {
			return false
		}
	}
	return step.Scope.Iteration == nil && elementOnTheWay(s.finding.Explanation.Trace, step) == nil
}

// fillsIn reports whether the type of a variable adds attributes to what it is given.
func fillsIn(v *config.Variable) bool {
	return !v.Type.Equals(v.Type.WithoutOptionalAttributesDeep())
}

// rekeyedBeside hands the new collection from module to module beside the old one, which all other readers keep.
func (s *site) rekeyedBeside(k keying) *Proposal {
	made := k.text
	r := &relay{site: s, suffix: "_keyed", sameData: true,
		declaration: "description = \"The same as %s, under keys that are known while planning.\"\ntype = any\ndefault = null",
		source:      func(step *trace.Step) (string, bool) { return made, s.isSite(step) }}
	var ok bool
	if k.text, ok = r.from(s.finding.Explanation.Trace); !ok {
		return nil
	}
	if r.threaded { // a conditional would need both to have one type
		k.text = fmt.Sprintf("[%s, %s][%[1]s != null ? 0 : 1]", k.text, s.text(s.finding.Expr))
		k.oldKey = ""
	}
	p := s.rekeyed(k, copied)
	if p != nil {
		p.Edits, p.Notes = append(r.edits, p.Edits...), append(p.Notes, "The new collection is a copy, so a later change has to be made in both.")
	}
	return p
}
