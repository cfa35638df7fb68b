package rule

import (
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"planx/eval"
	"planx/explain/check"
	"planx/explain/trace"
	"planx/internal/ctyval"
	"planx/planread/addr"
	"planx/planread/config"
	"planx/rewrite/edit"
)

// site is one place in the sources that the traces of some findings lead through.
type site struct {
	*eval.Query
	finding *check.Finding
	// step is the first of steps, which has one for each instance and pass that was asked there.
	step    *trace.Step
	steps   []*trace.Step
	lengths Lengths
	// defersRead says that the place is only on the way to an argument of a data source.
	defersRead bool
	// aside says that the first finding does not pass here, so that an edit here is of use only combined with others.
	aside bool
}

// Lengths holds, by address, the lengths that the user has stated for unknown lists.
type Lengths map[string]int

// Propose asks every rule about every place behind the findings, which belong to one cause.
func Propose(q *eval.Query, findings []*check.Finding, lengths Lengths) []*Proposal {
	var proposals []*Proposal
	sites := sitesOf(q, findings, lengths)
	for _, r := range All() {
		var own []*Proposal
		ask := func(s *site, at hcl.Range, propose func(*site) []*Proposal) {
			for n, p := range propose(s) {
				if p != nil && editable(q.Config, p.Edits) {
					bypassed := s.bypassedLocals(p.Edits)
					p.Edits, p.Notes = append(p.Edits, keptComments(q.Config, p.Edits)...), slices.Concat(p.Notes, bypassed, s.overrides(), s.doubts(p))
					p.drawback += repetition * len(bypassed)
					p.Rule, p.Site = r.Name, fmt.Sprint(r.Name, n, at.Filename, q.Config.Text(at))
					if !s.aside {
						proposals = append(proposals, p)
					}
					if n == 0 {
						own = append(own, p)
					}
				}
			}
		}
		if r.atFinding != nil && !inJSON(q.Config, findings[0].Range.Filename) {
			ask(&site{Query: q, finding: findings[0]}, findings[0].Range, r.atFinding)
		}
		for _, s := range sites {
			if r.atStep != nil && (r.reveals || !s.defersRead) && (s.step.Expr == nil || !inJSON(q.Config, s.step.Range.Filename)) {
				ask(s, s.step.Range, r.atStep)
			}
		}
		if all := combined(q.Config, own); all != nil {
			proposals = append(proposals, all)
		}
	}
	return proposals
}

func sitesOf(q *eval.Query, findings []*check.Finding, lengths Lengths) []*site {
	type place struct {
		kind trace.StepKind
		at   hcl.Range
	}
	var sites []*site
	byPlace, seen := map[place]*site{}, map[*trace.Step]bool{}
	collect := func(f *check.Finding, start *trace.Step, defersRead bool) {
		start.Walk(func(step *trace.Step) bool {
			if seen[step] || step.Kind == trace.Blocked {
				return false
			}
			seen[step] = true
			s := byPlace[place{step.Kind, step.Range}]
			if s == nil {
				s = &site{Query: q, finding: f, step: step, lengths: lengths, defersRead: defersRead, aside: f != findings[0]}
				byPlace[place{step.Kind, step.Range}], sites = s, append(sites, s)
			} else if s.step.Loss == nil && step.Loss != nil {
				s.finding, s.step = f, step
			}
			s.steps = append(s.steps, step)
			return true
		})
	}
	for _, f := range findings {
		collect(f, f.Explanation.Trace, false)
	}
	for _, f := range findings {
		for _, o := range f.Explanation.Origins {
			for _, link := range o.Because {
				if link.Trace != nil && link.Instance.Block.Resource.Addr.Mode != addr.Managed {
					collect(f, link.Trace, true)
				}
			}
		}
	}
	return sites
}

func editable(c *config.Config, edits []edit.Edit) bool {
	return len(edits) > 0 && !slices.ContainsFunc(edits, func(e edit.Edit) bool { return c.Files[e.File] == nil || inJSON(c, e.File) })
}

// inJSON reports whether the expressions of a file are not written as planx would write them.
func inJSON(c *config.Config, name string) bool { return c.Files[name] != nil && c.Files[name].JSON }

// Upstream reports whether a proposal edits a downloaded module.
func (p *Proposal) Upstream(c *config.Config) bool {
	return slices.ContainsFunc(p.Edits, func(e edit.Edit) bool { return c.Files[e.File].Downloaded })
}

func (s *site) module() *config.Module { return s.step.Scope.Module.Config }

// lost reports whether the step is a loss of one of the kinds.
func (s *site) lost(kinds ...trace.LossKind) bool {
	return s.step.Loss != nil && slices.Contains(kinds, s.step.Loss.Kind)
}

// value is an expression's value at the first step, without its outermost marks.
func (s *site) value(e hclsyntax.Expression) cty.Value {
	v, _ := s.Eval(s.step.Scope, e).Value.Unmark()
	return v
}

// everywhere reports whether an expression's value passes a test at every step.
func (s *site) everywhere(e hclsyntax.Expression, test func(cty.Value) bool) bool {
	seen := map[eval.Scope]bool{}
	return !slices.ContainsFunc(s.steps, func(step *trace.Step) bool {
		if seen[step.Scope] {
			return false
		}
		seen[step.Scope] = true
		r := s.Eval(step.Scope, e)
		v, _ := r.Value.UnmarkDeep()
		return r.Diagnostics.HasErrors() || !test(v)
	})
}

func (s *site) fails(e hclsyntax.Expression) bool {
	return s.Eval(s.step.Scope, e).Diagnostics.HasErrors()
}

func isContainer(v cty.Value) bool { return v.IsKnown() && !v.IsNull() && v.CanIterateElements() }

func isOrdered(v cty.Value) bool {
	return isContainer(v) && ctyval.IsOrdered(v.Type())
}

// keysOf lists the keys or positions of a container, or the elements of a set, without marks. It is false unless they are known.
func keysOf(v cty.Value) (keys []cty.Value, ok bool) {
	if v, _ = v.UnmarkDeep(); !isContainer(v) || (v.Type().IsSetType() && !v.IsWhollyKnown()) {
		return nil, false
	}
	for key := range v.Elements() {
		keys = append(keys, key)
	}
	return keys, true
}

// origins lists where the unknowns below a step are born.
func origins(step *trace.Step) (found []*trace.Origin) {
	step.Walk(func(s *trace.Step) bool {
		if s.Origin != nil {
			found = append(found, s.Origin)
		}
		return s.Kind != trace.Blocked
	})
	return found
}

// around gives the site that has the scopes around the innermost loop of this one.
func (s *site) around() *site {
	outer, seen := &site{Query: s.Query, finding: s.finding}, map[eval.Scope]bool{}
	for _, step := range s.steps {
		if scope := step.Scope.Iteration.Outer; !seen[scope] {
			seen[scope], outer.steps = true, append(outer.steps, &trace.Step{Scope: scope})
		}
	}
	outer.step = outer.steps[0]
	return outer
}

// at gives the site of one step below this one.
func (s *site) at(step *trace.Step) *site {
	return &site{Query: s.Query, finding: s.finding, step: step, steps: []*trace.Step{step}}
}

// comesFromLookup reports whether an unknown below the site is the result of a data source.
func (s *site) comesFromLookup() bool {
	return slices.ContainsFunc(origins(s.step), func(o *trace.Origin) bool { return o.Kind == trace.Deferred })
}

// argueMarks weakens a rewrite of parts with something sensitive in them. Each construct and function has its own way
// with marks, so they may end up elsewhere.
func (s *site) argueMarks(p *Proposal, parts ...expression) *Proposal {
	if slices.ContainsFunc(parts, func(part expression) bool { return mayBeMarked(s.Query, s.step.Scope, part) }) {
		return p.assuming(0, markedElsewhere)
	}
	return p
}

const markedElsewhere = "it does no harm if other parts of the result are sensitive than before"
