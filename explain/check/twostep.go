package check

import (
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"planx/eval"
	"planx/eval/depend"
	"planx/explain/trace"
)

// AddWaysAround completes the report of a Survey of q.
func (r *Report) AddWaysAround(q *eval.Query) {
	c := newChecker(q, nil)
	c.found = r.found
	for _, cause := range r.Causes {
		if first := cause.Findings[0]; first.Kind == UnknownInstances || first.Kind == UnknownImport {
			cause.Upgrade, cause.TwoStep = c.upgrade(cause), c.twoStep(cause)
		}
	}
}

// upgrade says which later release would free every block of a cause.
func (c *checker) upgrade(cause *Cause) string {
	var blocks []*eval.Block
	seen := map[depend.Node]bool{}
	for _, f := range cause.Findings {
		if f.Block == nil {
			return ""
		}
		if !seen[f.Block.Node()] && !f.Block.Module.StandsIn() {
			seen[f.Block.Node()], blocks = true, append(blocks, f.Block)
		}
	}
	if release := trace.FreedBy(c.Query, blocks...); release != "" {
		return "An upgrade alone would do: this is known from " + release + " on."
	}
	return ""
}

// twoStep gives the commands that make a cause's origins known, if an apply can do that now.
func (c *checker) twoStep(cause *Cause) []string {
	origins, ok := c.appliable(cause)
	if !ok {
		return nil
	}
	targeted, moved := targets(origins), c.pendingMoves()
	commands := []string{c.command("-target", slices.Concat(targeted, moved))}
	if excluded := c.excludable(); c.Profile.Exclude && len(excluded) > 0 && len(moved) == 0 {
		commands = append(commands, c.command("-exclude", excluded))
		// -exclude applies far more, so it goes first only where it takes fewer flags.
		if len(excluded) < len(targeted) {
			slices.Reverse(commands)
		}
	}
	return commands
}

func (c *checker) command(flag string, addresses []string) string {
	words := []string{c.Profile.Command(), "apply"}
	for _, address := range addresses {
		words = append(words, flag+"="+shellescape.Quote(address))
	}
	return strings.Join(words, " ")
}

// appliable lists the instances in which a cause's unknowns are born. It is false if applying them fails, or settles nothing.
func (c *checker) appliable(cause *Cause) (instances []*eval.Instance, ok bool) {
	ok = true
	seen := map[*eval.Instance]bool{}
	for _, f := range cause.Findings {
		f.Explanation.Trace.Walk(func(s *trace.Step) bool {
			if o := s.Origin; o != nil && (o.Instance == nil || o.Recurs()) {
				ok = false
			} else if o != nil && !seen[o.Instance] {
				seen[o.Instance], instances = true, append(instances, o.Instance)
			}
			return s.Kind != trace.Blocked
		})
	}
	ok = ok && !slices.ContainsFunc(c.found, func(e *entry) bool { return e.early && e.Severity == Error }) &&
		!slices.ContainsFunc(instances, func(i *eval.Instance) bool { return i.StandsIn() || c.failsOrWaits(i.Block.Node()) })
	return instances, ok && len(instances) > 0
}

// targets names single instances, or their block where it has several of them.
func targets(instances []*eval.Instance) []string {
	var addresses []string
	perBlock := map[*eval.Block]int{}
	for _, i := range instances {
		perBlock[i.Block]++
	}
	for _, i := range instances {
		switch perBlock[i.Block] {
		case 0:
		case 1:
			addresses = append(addresses, i.String())
		default:
			addresses, perBlock[i.Block] = append(addresses, i.Block.String()), 0
		}
	}
	return addresses
}

// pendingMoves lists both ends of each move, since the engine refuses a target that leaves one out.
func (c *checker) pendingMoves() (addresses []string) {
	if c.HasPlan() {
		for _, change := range c.Plan.Changes {
			if change.PreviousAddress != "" {
				addresses = append(addresses, change.PreviousAddress, change.Address)
			}
		}
	}
	return addresses
}

// excludable lists the blocks that fail first, if leaving those out lets the plan pass.
func (c *checker) excludable() (addresses []string) {
	for _, e := range c.errors() {
		switch {
		case len(e.Behind) > 0:
		case e.Block == nil || e.early || e.Address != e.node.String():
			return nil
		default:
			addresses = append(addresses, e.Address)
		}
	}
	return addresses
}
