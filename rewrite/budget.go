package rewrite

import "planx/explain/trace"

const (
	// mostTries is how many edited configurations one search evaluates.
	mostTries = 120
	// mostUpstreamTries is the same for downloaded modules, which are large.
	mostUpstreamTries = 12
	// mostWork bounds all the searches for one cause, at a second or two. It counts the declarations of each
	// configuration that is tried and the steps of its traces, so that the result does not depend on the machine.
	mostWork = 150_000
	// fewestTries are made for a cause whatever they cost.
	fewestTries = 8
)

// budget is what has gone into the searches for one cause.
type budget struct {
	tries, work int
	// cutShort says that a proposal was left untried.
	cutShort bool
}

func (b *budget) spent() bool { return b.tries >= fewestTries && b.work >= mostWork }

// charge adds the cost of evaluating c to the budget.
func (b *budget) charge(c *candidate) {
	b.tries++
	for m := range c.result.Config.Root.All() {
		b.work += len(m.Variables) + len(m.Locals) + len(m.Resources) + len(m.Outputs)
	}
	for _, f := range c.standing {
		f.Explanation.Trace.Walk(func(*trace.Step) bool { b.work++; return true })
	}
}
