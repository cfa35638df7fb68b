package stale

import (
	"planx/internal/ctyval"
	"planx/planread/config"
	"planx/planread/plan"
)

// SameVariable reports whether a plan was made with the value that a root variable is given now.
// It is true where the plan does not tell.
func SameVariable(p *plan.Plan, decl *config.Variable, given config.Assignment) bool {
	_, recorded := p.Variables[decl.Name]
	if !recorded || decl.Ephemeral {
		return true
	}
	planned, err := p.DecodedVariable(decl.Name)
	if err != nil || ctyval.SameData(planned, given.Value) {
		return true
	}
	// A plan has each value as it was supplied: "5" from the environment, and 5 from a file.
	before, beforeErr := ctyval.Conform(planned, decl.Type, decl.Defaults)
	now, nowErr := ctyval.Conform(given.Value, decl.Type, decl.Defaults)
	return beforeErr == nil && nowErr == nil && ctyval.SameData(before, now)
}
