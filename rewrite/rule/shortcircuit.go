package rule

import (
	"fmt"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"planx/explain/trace"
)

// knownSideFirst works because a conditional, and alltrue, stop at what decides them.
func knownSideFirst(s *site) []*Proposal {
	if !s.lost(trace.NoShortCircuit) {
		return nil
	}
	const title = "let the known side decide first"
	if e, ok := s.step.Expr.(*hclsyntax.BinaryOpExpr); ok {
		known, unknown := e.LHS, e.RHS
		if !s.value(known).IsKnown() {
			known, unknown = unknown, known
		}
		form := "%s ? %s : false"
		if e.Op == hclsyntax.OpLogicalOr {
			form = "%s ? true : %s"
		}
		other := s.clause(unknown)
		if !staticType(s.module(), unknown).Equals(cty.Bool) {
			other = "tobool(" + s.text(unknown) + ")" // the operator converted it
		}
		p := exact(title, s.replaceWithOperation(e, fmt.Sprintf(form, s.clause(known), other)))
		s.argueMarks(p, unknown)
		if known == e.RHS && !s.neverFails(known) {
			// On engines that stop at the left side, that may be what keeps the right one from failing.
			p.assuming(Nulls, "%s never fails", s.name(known, "the known side"))
		}
		if s.errorsAreCaught(e) {
			p.assuming(Nulls, "%s neither fails nor is null", s.name(unknown, "the other side"))
		}
		return only(p)
	}
	call := s.step.Call("alltrue")
	if call == nil || call.ExpandFinal {
		return nil
	}
	list, ok := definition(s.module(), call.Args[0]).(*hclsyntax.TupleConsExpr)
	if !ok || impure(list) {
		// anytrue looks at all its elements before it gives up.
		flag := freeVariable("flag", s.text(call))
		text := fmt.Sprintf("!anytrue([for %s in %s : !%s])", flag, s.text(call.Args[0]), flag)
		return only(exact(title, s.replaceWithOperation(call, text)).assuming(Nulls, "no element is null"))
	}
	var known, unknown []string
	for _, element := range list.Exprs {
		if s.everywhere(element, cty.Value.IsKnown) {
			known = append(known, s.text(element))
		} else {
			unknown = append(unknown, s.text(element))
		}
	}
	return only(exact(title, replace(call.Args[0].Range(), "["+strings.Join(append(known, unknown...), ", ")+"]")))
}
