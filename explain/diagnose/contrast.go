package diagnose

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"planx/eval"
	"planx/explain/trace"
)

// contrasted reorders the culprits of e, which fails or is false in s. A literal that e also uses in another instance or
// iteration for which isFine holds is less likely to be the mistake, so it moves to the back.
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
	return ledBy(trail, append(own, slices.DeleteFunc(slices.Clone(trail.Culprits), func(c trace.Culprit) bool { return !isShared(c) })...))
}

// siblingScopes lists a few other scopes of the same expression, the closest first: the other iterations of its loop,
// the other instances of its block, or the other instances of its module.
func (d Diagnoser) siblingScopes(s eval.Scope) (scopes []eval.Scope) {
	const most = 20
	if it := s.Iteration; it != nil {
		if it.For != nil && !it.BindsTemplateVariable() {
			for _, other := range d.iterations(it.Outer, it.For) {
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

// manyEntries is the number of entries from which it is unlikely that they all have the same mistake.
const manyEntries = 3

// Reconsider compares the diagnoses of one expression in its several instances and iterations, and prefers one mistake to many.
func Reconsider(alike []*Diagnosis) {
	blameTheAccess(alike)
	blameWhatIsShared(alike)
}

// blameWhatIsShared handles missing-key errors that have different first culprits, but all share a later one, as when many
// entries name the same key that one map lacks. The shared culprit is then the likeliest, and moves to the front.
func blameWhatIsShared(alike []*Diagnosis) {
	firsts, named := map[hcl.Range]bool{}, map[string]int{}
	identity := func(c trace.Culprit) string { return c.Range.String() + c.Note }
	for _, x := range alike {
		if x.Kind != MissingKey || x.Trail == nil || len(x.Trail.Culprits) == 0 {
			return
		}
		firsts[x.Trail.Culprits[0].Range] = true
		for _, c := range x.Trail.Culprits {
			named[identity(c)]++
		}
	}
	for _, x := range alike {
		shared := slices.IndexFunc(x.Trail.Culprits, func(c trace.Culprit) bool { return named[identity(c)] == len(alike) })
		if len(firsts) < 2 || shared <= 0 {
			continue
		}
		culprits := []trace.Culprit{x.Trail.Culprits[shared]}
		if len(firsts) <= manyEntries {
			culprits = append(culprits, x.Trail.Culprits[0])
		}
		x.Trail = ledBy(x.Trail, culprits)
		x.completed()
	}
}

// blameTheAccess handles the same apparent typo in many entries: the entries are right, and the access is misspelt.
func blameTheAccess(alike []*Diagnosis) {
	entries := map[string]map[hcl.Range]bool{}
	for _, x := range alike {
		if x.slipInAccess != nil {
			meant := x.slipInAccess.Meant
			if entries[meant] == nil {
				entries[meant] = map[hcl.Range]bool{}
			}
			entries[meant][x.Misspelling.Range] = true
		}
	}
	for _, x := range alike {
		if x.slipInAccess != nil && len(entries[x.slipInAccess.Meant]) >= manyEntries {
			x.Trail = slipAt(*x.slipInAccess)
			x.completed()
		}
	}
}
