package check

import (
	"fmt"

	"planx/eval"
	"planx/explain/trace"
	"planx/planread/addr"
)

// refusedInstances finds each count, for_each and enabled that the engine refuses as unknown or secret.
// It also notes the blocks that planx cannot decide, and what the blocks need of unknown inputs.
func refusedInstances(p *pass) (found []*Finding) {
	for n := range p.picked() {
		if _, expr := eval.RepeatedBy(n.Repetition()); expr == nil || p.asPlanned(n) {
			continue
		}
		for _, m := range p.q.Modules(n.Module) {
			if f := p.refusedExpansion(m.Block(n)); f != nil {
				found = append(found, f)
			}
		}
	}
	return found
}

// plannedAsWritten reports whether the plan shows that the engine took the block's count or for_each as it is now.
func plannedAsWritten(q *eval.Query, b *eval.Block) bool {
	if !q.HasPlan() || q.Stale() || b.Module.StandsIn() || len(q.PlannedKeys(b)) == 0 {
		return false
	}
	if q.PlanIsCurrent() {
		return true
	}
	_, known := q.Instances(b)
	return known
}

func (p *pass) refusedExpansion(b *eval.Block) *Finding {
	if plannedAsWritten(p.q, b) {
		return nil
	}
	x := p.q.Expansion(b)
	if x.Status == eval.Expanded || x.Status == eval.Invalid { // an invalid one is an error of its expression
		return nil
	}
	why := p.tracer.Instances(b)
	f := &Finding{
		Severity: Error, Kind: UnknownInstances, Address: b.String(), Argument: x.Argument, Message: trace.Refusal(x),
		Range: x.Expr.Range(), Explanation: why, Block: b, Scope: b.Module.Scope(), Expr: x.Expr, node: b.Node(), cause: causeOf(why),
	}
	why.Address, why.Summary = b.String()+"."+x.Argument, b.String()+": "+f.Message
	inputs, others := p.splitOrigins(why)
	switch {
	case x.Status == eval.Marked:
		f.Kind = SensitiveInstances
	case len(inputs) > 0:
		if p.needs.note(b, inputs); len(others) == 0 {
			return nil
		}
		f.Severity, f.Detail = Warning, "Knowing the inputs is not enough here, unless their values decide otherwise."
	case why.Verdict == trace.Possibly:
		f.Severity, f.Detail = Warning, why.Doubt()
	case why.Verdict != trace.Unknown:
		return p.undecidedExpansion(f)
	}
	return p.weighedAgainstPlan(f)
}

// weighedAgainstPlan adds what a plan that does not have the finding says about it. It is nil if the plan refutes it.
func (p *pass) weighedAgainstPlan(f *Finding) *Finding {
	q, b := p.q, f.Block
	if p.plannedWithout(b) {
		isComplete := q.Plan.Complete != nil && *q.Plan.Complete
		if f.Severity == Warning || isComplete {
			return nil // the engine knew more than its JSON says, and found no instances
		}
		f.Severity, f.Detail = Warning, "The plan succeeded without this block. If -target or -exclude left it out, a full plan fails here."
		return f
	}
	if q.Fresh() && q.Plan != nil && b.Resource != nil && len(q.Plan.Block(b.Module.String(), b.Resource.Addr).Prior) > 0 {
		f.Detail = "It plans only while the state holds what it needs, and fails in a new environment."
	}
	return f
}

// plannedWithout reports whether a plan that succeeded has no instance of a block that planx finds blocked in the same sources.
func (p *pass) plannedWithout(b *eval.Block) bool {
	if !p.q.PlanSucceeded() || p.q.Stale() {
		return false
	}
	base := p.q.Base().Query(p.q.Context())
	same := base.SameBlock(b)
	return same != nil && base.Expansion(same).Status != eval.Expanded
}

// undecidedExpansion handles a block that hangs on what is unavailable to planx. It gives a warning if the engine may
// not have that value either. A block that only follows a blocked block or an error needs no word.
func (p *pass) undecidedExpansion(f *Finding) *Finding {
	unavailable := f.Explanation.Trace.Find(func(s *trace.Step) bool { return s.Kind == trace.Lacking })
	if _, known := p.q.Instances(f.Block); known || unavailable == nil || f.Block.Module.StandsIn() {
		return nil
	}
	dataSource, wait := p.possibleWait(f.Explanation, map[*eval.Instance]bool{})
	if dataSource == nil {
		p.undecided = append(p.undecided, Undecided{Address: f.Address, Argument: f.Argument, Gap: unavailable})
		return nil
	}
	f.Severity, f.cause = Warning, wait.Range.String()
	f.Detail = fmt.Sprintf("That holds if %s is changed as it is imported, which only its provider can say. %s waits for it, through %s at %s:%d.",
		wait.Pending.Address, dataSource, linkName(wait.Link), wait.Range.Filename, wait.Range.Start.Line)
	return f
}

// possibleWait finds a data source behind an unavailable value that is deferred if an import changes a resource.
func (p *pass) possibleWait(x *trace.Explanation, seen map[*eval.Instance]bool) (*eval.Instance, eval.Wait) {
	for _, step := range x.Gaps {
		i := step.Scope.Instance
		if step.Kind != trace.Lacking || !isDataSource(i) || seen[i] {
			continue
		}
		seen[i] = true
		if waits := p.q.PossibleWaits(i); len(waits) > 0 {
			return i, waits[0]
		}
		if earlier, wait := p.possibleWait(p.tracer.Argument(i, nil), seen); earlier != nil {
			return earlier, wait
		}
	}
	return nil, eval.Wait{}
}

func isDataSource(i *eval.Instance) bool {
	if i == nil || i.Block.Resource == nil {
		return false
	}
	mode := i.Block.Resource.Addr.Mode
	return mode == addr.Data || mode == addr.Ephemeral // which is deferred by the same rules
}

func linkName(link eval.Link) string {
	switch link {
	case eval.ByReference:
		return "the reference"
	case eval.ByCondition:
		return "the condition"
	default:
		return "the depends_on"
	}
}
