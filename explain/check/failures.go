package check

import "planx/eval/depend"

// failures tells which declarations have an error, and which wait for those.
type failures struct {
	failed map[depend.Node]bool
	above  map[depend.Node][]depend.Node
	// taken is how many of the checker's findings it has taken in.
	taken int
}

// failedAbove lists the declarations with an error that a node waits for, in the order of their findings.
func (c *checker) failedAbove(n depend.Node) []depend.Node { return c.failuresSoFar().above[n] }

// failsOrWaits reports whether a node has an error, or waits for one.
func (c *checker) failsOrWaits(n depend.Node) bool {
	return c.failuresSoFar().failed[n] || len(c.failedAbove(n)) > 0
}

func (c *checker) failuresSoFar() *failures {
	f := &c.failures
	if f.failed == nil {
		f.failed, f.above = map[depend.Node]bool{}, map[depend.Node][]depend.Node{}
	}
	for ; f.taken < len(c.found); f.taken++ {
		if e := c.found[f.taken]; e.Severity == Error && e.node.Module != nil && !f.failed[e.node] {
			f.failed[e.node] = true
			for _, waiting := range c.Graph.Downstream(e.node)[1:] {
				f.above[waiting] = append(f.above[waiting], e.node)
			}
		}
	}
	return f
}
