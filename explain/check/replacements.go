package check

import (
	"strings"

	"planx/explain/trace"
	"planx/planread/addr"
	"planx/planread/plan"
)

// replacements warns of each instance that is replaced only because an argument is unknown: it may turn out the same.
func (c *checker) replacements() {
	if !c.HasPlan() || c.UnknownInputs() {
		return
	}
	for _, change := range c.Plan.Changes {
		if change.Action.Replaces() && change.Deposed == "" && change.After.MayBeUnknown() && c.Err() == nil {
			c.replacement(change)
		}
	}
}

func (c *checker) replacement(change *plan.Change) {
	module, err := addr.ParseModule(change.ModuleAddress)
	if err != nil {
		return
	}
	s, err := c.FindScope(addr.Target{Module: module, Kind: addr.KindResource, Resource: change.Resource, Key: change.Key})
	if err != nil {
		return
	}
	x := c.tracer.Change(s.Instance)
	if x.Verdict != trace.Unknown || x.Chain[0].Trace == nil || len(x.Chain[0].Named) == 0 {
		return
	}
	name := strings.TrimPrefix(addr.FormatPath(x.Chain[0].Named[0][:1]), ".")
	f := &Finding{
		Severity: Warning, Kind: ReplacedByUnknown, Address: change.Address, Argument: name, Range: x.Chain[0].Range,
		Message: "an instance is replaced only because " + name + " is not known until apply", Explanation: x, Block: s.Instance.Block, Scope: s,
	}
	if argument := f.Block.Body().Attributes[f.Argument]; argument != nil {
		f.Expr, f.Range = argument.Expr, argument.Expr.Range()
	}
	c.add(&entry{Finding: f, node: f.Block.Node(), cause: "replacement " + firstChange(x.Chain)})
}

// firstChange identifies the end of a chain, whichever instance it is in.
func firstChange(chain []trace.Link) string {
	if last := chain[len(chain)-1]; last.Range.Filename != "" {
		return last.Range.String()
	}
	return chain[len(chain)-1].Address
}
