package project

import (
	"context"

	"planx/eval/check"
)

// Check finds all that blocks the plan, with the sources or, failing those, without.
func (p *Project) Check(ctx context.Context) *check.Report {
	if p.Evaluator == nil {
		return check.WithoutSources(p.Input.Plan, p.Input.Log)
	}
	return check.Run(p.Evaluator.Query(ctx), p.Input.Log)
}
