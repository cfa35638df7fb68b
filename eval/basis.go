package eval

import (
	"planx/planread/addr"
	"planx/planread/config"
	"planx/planread/plan"
)

// Basis is what an evaluation rests on besides the sources. It gives each block its keys, each resource instance its
// object and each root variable its value.
//
// It is [Nothing], or what an engine printed ([OnPlan], [OnLog]), or one of these with changes: [Stale], [Fresh],
// [UnknownInputs], and those of the methods that vary an [Evaluator]. A basis with changes wraps another, and answers
// only what it changes.
type Basis interface {
	// keys lists a block's instances in order. It is false if they are not known.
	keys(q *Query, b *Block) ([]addr.Key, bool)
	// object gives a resource instance's attributes, before any assumption.
	object(q *Query, i *Instance) *Object
	// recorded gives the plan's change to an instance, and the object that the state has for it. Either may be nil.
	recorded(q *Query, i *Instance) (*plan.Change, *plan.Object)
	// input gives the value supplied for a root variable. It is cty.NilVal where the default applies.
	input(q *Query, decl *config.Variable) Result
	// declared returns the final value of a variable, a local or an output: computed, unless this basis alters it.
	declared(q *Query, m *Module, kind addr.Kind, name string, computed Result) Result
	// under is the basis that this one changes, or nil.
	under() Basis
}

// layer finds the outermost basis of a type among b and those under it.
func layer[T Basis](b Basis) (T, bool) {
	for ; b != nil; b = b.under() {
		if found, ok := b.(T); ok {
			return found, true
		}
	}
	var none T
	return none, false
}

func restsOn[T Basis](b Basis) bool {
	_, found := layer[T](b)
	return found
}

// document returns the plan or state at the bottom of a basis, or nil.
func document(b Basis) *plan.Plan {
	if bottom, ok := layer[onPlan](b); ok {
		return bottom.plan
	}
	if bottom, ok := layer[onState](b); ok {
		return bottom.state
	}
	return nil
}

// HasPlan reports whether the values are based on a plan, and not on a state, a log or an emptied state.
func (e *Evaluator) HasPlan() bool { return restsOn[onPlan](e.Basis) && !e.Fresh() }

// PlanIsCurrent reports whether the plan was made from exactly these sources and inputs, with no edit or assumption since.
func (e *Evaluator) PlanIsCurrent() bool {
	_, unchanged := e.Basis.(onPlan)
	return unchanged
}

// PlanSucceeded reports whether the plan is known not to have failed. Some engines do not say.
func (e *Evaluator) PlanSucceeded() bool {
	return e.HasPlan() && !e.Plan.Errored && e.Base().Profile.MarksErroredPlans
}

// Stale reports whether the sources have changed since the plan or the log was made.
func (e *Evaluator) Stale() bool { return restsOn[stale](e.Basis) }

// Fresh reports whether the state is taken to be empty.
func (e *Evaluator) Fresh() bool { return restsOn[fresh](e.Basis) }

// UnknownInputs reports whether every root variable is taken to be unknown.
func (e *Evaluator) UnknownInputs() bool { return restsOn[unknownInputs](e.Basis) }

// Listing returns the changes that the log lists, if the evaluation is based on a log alone. Otherwise it is nil.
func (e *Evaluator) Listing() *plan.Plan {
	if log, ok := layer[onLog](e.Basis); ok && !e.Fresh() {
		return log.listing
	}
	return nil
}

// Logged returns what a log says that the engine does to each instance that it reached, by address.
// It is nil just where Listing is.
func (e *Evaluator) Logged() map[string]plan.Action {
	if log, ok := layer[onLog](e.Basis); ok && !e.Fresh() {
		return log.actions
	}
	return nil
}

// IsLogged reports whether a log is all that planx has on what happens to an instance.
func (e *Evaluator) IsLogged(i *Instance) bool {
	actions := e.Logged()
	if actions == nil {
		return false
	}
	_, logged := actions[i.String()]
	return logged
}
