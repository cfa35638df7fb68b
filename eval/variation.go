package eval

import (
	"maps"

	"github.com/zclconf/go-cty/cty"

	"planx/eval/profile"
	"planx/internal/ctyval"
	"planx/internal/mark"
	"planx/planread/config"
	"planx/planread/plan"
)

// asPlanned takes back what the inputs say in spite of their plan. It is false if there is nothing of the kind.
func asPlanned(in Inputs) (Inputs, bool) {
	if in.Plan == nil {
		return in, false
	}
	given, unknown := in.Variables, in.UnknownInputs
	in.Variables, in.UnknownInputs = maps.Clone(given), false
	maps.DeleteFunc(in.Variables, func(name string, assigned config.Assignment) bool {
		raw, inPlan := in.Plan.Variables[name]
		decl := in.Config.Root.Variables[name]
		if !assigned.Explicit || !inPlan || decl == nil || decl.Ephemeral {
			return false
		}
		planned, err := raw.Decode(cty.DynamicPseudoType)
		return err != nil || !ctyval.SameData(planned, assigned.Value)
	})
	return in, unknown || len(in.Variables) < len(given)
}

// vary makes a snapshot that differs from e, and so from what the plan was made from.
func (e *Evaluator) vary(in Inputs) *Evaluator {
	next := snapshot(in)
	next.base, next.planned, next.assumptions, next.supply = e.Base(), e.planned, e.assumptions, e.supply
	if next.planned == nil {
		next.planned = e
	}
	if in.Config == e.Config {
		next.Graph, next.fromSources = e.Graph, e.fromSources
	}
	if in.Profile == e.Profile && next.guessing == e.guessing {
		next.compiler = e.compiler
	}
	return next
}

// Base is the snapshot before any edit, assumption or change of engine.
func (e *Evaluator) Base() *Evaluator {
	if e.base != nil {
		return e.base
	}
	return e
}

// WithConfig evaluates edited sources over the same plan. Arguments that the edit changes become predictions.
func (e *Evaluator) WithConfig(c *config.Config) *Evaluator {
	in := e.Inputs
	in.Config = c
	return e.vary(in)
}

// WithProfile evaluates the same sources as another engine would.
func (e *Evaluator) WithProfile(p *profile.Profile) *Evaluator {
	in := e.Inputs
	in.Profile = p
	return e.vary(in)
}

// original asks the snapshot that the plan was made from. It is for variations only.
func (q *Query) original() *Query {
	if q.plannedQuery == nil {
		q.plannedQuery = q.planned.Query(q.ctx)
	}
	return q.plannedQuery
}

// editedArguments gives the arguments that evaluate otherwise than when the plan was made. One that is gone is null.
func (q *Query) editedArguments(i *Instance) map[string]cty.Value {
	if q.planned == nil {
		return nil
	}
	edited := ctyval.Attributes(q.Configuration(i).Value)
	if old := q.original().SameInstance(i); old != nil {
		for name, before := range ctyval.Attributes(q.original().Configuration(old).Value) {
			if now, set := edited[name]; !set {
				edited[name] = cty.NullVal(before.Type())
			} else if now.RawEquals(before) {
				delete(edited, name)
			}
		}
	}
	return edited
}

// revised is a planned instance under edits to its arguments.
func (q *Query) revised(i *Instance, change *plan.Change, prior *plan.Object, edited map[string]cty.Value) *Object {
	forced := change.Action.Replaces() && change.Reason != "replace_because_cannot_update"
	if isBuiltinData(i) { // of this one planx knows all that its provider does
		var object *Object
		if prior == nil || forced {
			object = q.predictCreate(i)
			object.Action = change.Action
		} else if object = q.predictUpdate(i, prior); object.Action.Replaces() && change.Action.Replaces() {
			object.Action = change.Action
		}
		object.Change = change
		return object
	}
	object := q.fromPlan(i, &Object{Action: change.Action, Change: change}, change.After)
	if object.Gap != "" {
		return object
	}
	all := ctyval.Attributes(object.Value)
	for name, value := range edited {
		planned, exists := all[name]
		if exists && prior != nil && !change.Action.Replaces() {
			value = keepIgnored(i.Block.Resource, name, planned, value)
		}
		if exists && q.Schema(i.Block) == nil && ctyval.IsKnownScalar(planned) && ctyval.IsKnownScalar(value) {
			value = ctyval.TypedLike(value, planned)
		}
		if !value.IsNull() && (!exists || !ctyval.Fulfils(planned, value)) {
			all[name], object.Predicted = withMarks(value, exists && planned.HasMark(mark.Sensitive), false), true
		}
	}
	if object.Value = cty.ObjectVal(all); object.Predicted && object.Action == plan.NoOp {
		object.Action = plan.Update
	}
	return object
}
