package project

import (
	"context"
	"slices"

	"planx/explain/change"
	"planx/explain/compare"
	"planx/internal/english"
	"planx/planread/plan"
)

// The notices of a prediction.
const (
	Predicted    NoticeKind = "predicted"
	NotPredicted NoticeKind = "not-predicted"
)

// IsPredicted reports whether Plan is planx's prediction, and not the engine's plan in Input.
func (p *Project) IsPredicted() bool { return p.Input.Plan != nil && p.Plan != p.Input.Plan }

// WhatIf gives the project with, as its Plan, what the engine would plan for the variables, the assumptions and the sources
// that it has now. Where those are the plan's own, it is the same project. It shares p's providers, so only p is to be closed.
func (p *Project) WhatIf(ctx context.Context) *Project {
	if p.Plan == nil || p.Plan.StateOnly || p.IsPredicted() {
		return p
	}
	next := *p
	next.Notices = slices.Clone(p.Notices)
	isAsked := len(p.Options.Variables)+len(p.Options.Assume) > 0
	e := p.Evaluator
	switch {
	case e != nil && (e.PlanIsCurrent() || e.Fresh() || e.UnknownInputs()):
	case e == nil && isAsked:
		next.warn(NotPredicted, "The changes and counts are the plan's own. Without its sources, planx cannot follow the variables that are given.")
	case p.Input.Plan == nil && isAsked && len(p.Plan.Changes) > 0:
		next.note(NotPredicted, "The changes and counts are those of the log, whatever is given or assumed here. A prediction needs the state, which only a plan holds.")
	case e == nil || p.Input.Plan == nil:
	case destroysAll(p.Plan):
		next.warn(NotPredicted, "The changes and counts are the plan's own, which was made with -destroy.")
	case p.Config.Diagnostics.HasErrors():
		next.warn(NotPredicted, "The changes and counts are the plan's own. planx predicts nothing from sources that it cannot load.")
	default:
		// Newer sources alone are no reason to speak of a prediction, if it comes out as the plan.
		prediction := compare.Predict(e.Forecast().Query(ctx))
		if ctx.Err() == nil && (prediction.Differs || len(prediction.Undecided) > 0 || isAsked && !e.Stale()) {
			next.adopt(prediction)
		}
	}
	return &next
}

// destroysAll reports whether a plan is one of -destroy. In any other, the engine gives a reason for each object that goes.
func destroysAll(p *plan.Plan) bool {
	return slices.ContainsFunc(p.Changes, func(c *plan.Change) bool { return c.Action == plan.Delete && c.Reason == "" && c.Deposed == "" })
}

func (p *Project) adopt(prediction *compare.Prediction) {
	planned := "has " + change.New(p.Plan, change.Filter{}).Root.Counts.String()
	if p.Failed() {
		planned = "failed"
	}
	p.note(Predicted, "These changes are predicted, not planned. The plan itself %s.", planned)
	p.Plan = prediction.Plan
	if names := prediction.Undecided; len(names) > 0 {
		p.warn(Predicted, "planx cannot tell the instances of %s, so the counts have those of the plan.", english.Listed(names))
	}
	if names := prediction.Unread; len(names) > 0 {
		p.warn(Predicted, "Only the engine can read %s now. What is made from that counts as changed.", english.Listed(names))
	}
	if names := prediction.Doubtful; len(names) > 0 {
		p.warn(Predicted, "Only the provider knows whether a change to %s forces a replacement. It counts as an update.", english.Listed(names))
	}
}
