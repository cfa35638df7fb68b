package check

import (
	"slices"

	"github.com/hashicorp/hcl/v2"

	"planx/eval/depend"
)

// validationErrors adds what the engine refuses before it plans, though planning would not get there.
func (c *checker) validationErrors() {
	if c.PlanIsCurrent() || c.Config.Diagnostics.HasErrors() {
		return
	}
	done := map[hcl.Range]bool{}
	for n := range c.picked() {
		// Only what a call passes differs between the modules of one directory.
		if n.Kind == depend.CallEnd || done[n.Range()] && n.Kind != depend.Variable || c.edits != nil && !c.edits.Affects(n) {
			continue
		}
		done[n.Range()] = true
		for _, d := range c.ValidationErrors(n) {
			f := invalid(n.String(), d)
			at := slices.IndexFunc(c.found, func(e *entry) bool { return e.Range.Overlaps(f.Range) && e.Kind != UnknownInstances })
			if at < 0 {
				c.add(&entry{early: true, node: n, Finding: f})
			} else if e := c.found[at]; e.Kind == InvalidConfiguration {
				if e.early = true; e.Severity != Error { // it no longer rests on predictions
					e.Severity, e.Detail = Error, f.Detail
				}
			}
		}
	}
}
