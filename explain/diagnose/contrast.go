package diagnose

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"planx/eval"
	"planx/explain/trace"
)

// contrasted reorders the culprits of an expression that fails, or is false, in a scope. What also goes into it in
// another instance or iteration, where it is fine, is less likely to be the mistake than what differs.
func (d Diagnoser) contrasted(s eval.Scope, e hclsyntax.Expression, trail *trace.Explanation, isFine func(eval.Scope) bool) *trace.Explanation {
	if len(trail.Culprits) < 2 {
		return trail
	}
	others := d.siblingScopes(s)
	n := slices.IndexFunc(others, isFine)
	if n < 0 {
		return trail
	}
	shared := map[hcl.Range]bool{}
	for _, literal := range trace.Literals(d.tracer.Written(others[n], e, trace.Question{}).Trace) {
		shared[literal.Range] = true
	}
	isShared := func(c trace.Culprit) bool { return shared[c.Range] }
	own := slices.DeleteFunc(slices.Clone(trail.Culprits), isShared)
	if len(own) == 0 || !isShared(trail.Culprits[0]) {
		return trail
	}
	reordered := *trail
	reordered.Culprits = append(own, slices.DeleteFunc(slices.Clone(trail.Culprits), func(c trace.Culprit) bool { return !isShared(c) })...)
	reordered.Lines = own[0].Lines()
	return &reordered
}

// siblingScopes lists a few other scopes of the same expression, the closest first: the other iterations of its loop,
// the other instances of its block, or the other instances of its module.
func (d Diagnoser) siblingScopes(s eval.Scope) (scopes []eval.Scope) {
	const most = 20
	if it := s.Iteration; it != nil {
		if it.For != nil && !it.BindsTemplateVariable() {
			for _, other := range d.q.Iterations(it.Outer, it.For) {
				if len(scopes) < most && d.isKept(other) {
					scopes = append(scopes, other.Scope())
				}
			}
		}
		return scopes
	}
	modules := d.q.Modules(s.Module.Config)
	for _, m := range slices.Concat([]*eval.Module{s.Module}, modules[:min(len(modules), most)]) {
		if s.Instance == nil {
			scopes = append(scopes, m.Scope())
		} else {
			inner := d.q.Scopes(m, s.Instance.Block.Node())
			scopes = append(scopes, inner[:min(len(inner), most)]...)
		}
	}
	return scopes
}
