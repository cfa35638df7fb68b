// Package eval rebuilds the scopes in which an engine evaluated a configuration, over the values of its plan.
//
// Every object is computed when it is first asked for, once. A value that planx cannot supply, or that
// failed, is unknown here just like one that waits for apply: the result that it came from says which,
// and package trace tells them apart. Nothing here prints or runs a program.
package eval

import (
	"context"
	"sync"

	"github.com/zclconf/go-cty/cty/function"

	"planx/eval/depend"
	"planx/eval/dialect"
	"planx/eval/funcs"
	"planx/eval/profile"
	"planx/planread/config"
	"planx/planread/plan"
	"planx/planread/schema"
)

// ProviderFunctions finds the functions of providers.
type ProviderFunctions interface {
	Function(ctx context.Context, providerSource, name string, p *profile.Profile) (function.Function, error)
}

// Inputs is all that an evaluation depends on. Only Config and Profile are required.
type Inputs struct {
	Config  *config.Config
	Profile *profile.Profile
	Plan    *plan.Plan
	// Logged says, where there is a log but no plan, what the engine does to each instance that it reached.
	Logged map[string]plan.Action
	// Listing holds that log's changes, with their reasons.
	Listing *plan.Plan
	// Variables are the root's, from files, flags and the environment. The plan's win over all but explicit ones.
	Variables map[string]config.Assignment
	Workspace string
	Schemas   *schema.Set
	Providers ProviderFunctions
	// Stale says that a source is newer than the plan, so the sources decide which instances there are.
	Stale bool
	// Fresh evaluates as if the state were empty. The plan still supplies variables and what data sources read.
	Fresh bool
	// UnknownInputs makes every root variable unknown, as a caller might, to learn which a module needs known.
	UnknownInputs bool
}

// Evaluator is an immutable snapshot of sources, plan, profile and assumptions, safe for concurrent use.
type Evaluator struct {
	Inputs
	// Graph is the order in which the engine visits Config.
	Graph *depend.Graph

	root        *Module
	compiler    *dialect.Compiler
	guessing    bool
	base        *Evaluator // the snapshot that New made, if this is a variation of it
	planned     *Evaluator // the snapshot that the plan was made from, if this is another
	assumptions []Assumption
	supply      Supplier
	view        view
	marksEchoes bool
	validating  bool

	*fromSources
	modules    table[*config.Module, cell[[]*Module]]
	skipped    table[depend.Node, cell[bool]]
	passed     cell[map[depend.Node]bool]
	gaps       table[depend.Node, cell[string]]
	imports    table[*config.Import, cell[map[string]bool]]
	validation cell[*Evaluator]
	parts      sync.Map // part to cty.Value
}

// fromSources is what follows from the sources alone, and so is shared by all snapshots of the same ones.
type fromSources struct {
	shapes    table[*config.Module, cell[[]depend.Node]]
	waits     table[depend.Node, cell[[]dependence]]
	managed   table[depend.Node, cell[[]depend.Node]]
	varies    table[*config.Attribute, cell[bool]]
	attrNames func() *attributeNames
}

// New makes a snapshot. It evaluates nothing yet.
func New(in Inputs) *Evaluator {
	e := snapshot(in)
	if planned, differs := asPlanned(in); differs {
		e.planned = snapshot(planned)
		e.planned.Graph, e.planned.compiler = e.Graph, e.compiler
	}
	return e
}

func snapshot(in Inputs) *Evaluator {
	e := &Evaluator{Inputs: in, Graph: &depend.Graph{}, fromSources: &fromSources{}}
	if e.Workspace == "" {
		e.Workspace = "default"
	}
	e.guessing = lacksSchemas(in)
	env := funcs.Env{Dir: in.Config.Dir}
	if in.Plan != nil {
		env.PlanTime = in.Plan.Timestamp
	}
	e.compiler = dialect.New(dialect.Options{Profile: in.Profile, Env: env, GuessedTypes: e.guessing})
	e.root = &Module{Config: in.Config.Root}
	e.attrNames = sync.OnceValue(func() *attributeNames { return findAttributeNames(in.Config.Root) })
	return e
}

func lacksSchemas(in Inputs) bool {
	asked := map[string]bool{}
	for m := range in.Config.Root.All() {
		for _, r := range m.Resources {
			if !asked[r.ProviderSource] && in.Schemas.Resource(r.ProviderSource, r.Addr) == nil {
				return true
			}
			asked[r.ProviderSource] = true
		}
	}
	return false
}

// Root is the root module's only instance.
func (e *Evaluator) Root() *Module { return e.root }

// Compiler evaluates expressions and calls functions as the engine does.
func (e *Evaluator) Compiler() *dialect.Compiler { return e.compiler }

// GuessesTypes reports whether the schema of a provider in use is missing.
func (e *Evaluator) GuessesTypes() bool { return e.guessing }

// HasPlan reports whether planned changes stand behind the values.
func (e *Evaluator) HasPlan() bool { return e.Plan != nil && !e.Plan.StateOnly && !e.Fresh }

// PlanIsCurrent reports whether the plan was made from just what this snapshot evaluates.
func (e *Evaluator) PlanIsCurrent() bool { return e.HasPlan() && !e.Stale && e.planned == nil }

// PlanSucceeded reports whether the plan is known not to have failed. Some engines do not say.
func (e *Evaluator) PlanSucceeded() bool {
	return e.HasPlan() && !e.Plan.Errored && e.Base().Profile.MarksErroredPlans
}
