package project

import (
	"context"
	"fmt"
	"os"
	"slices"

	"planx/eval"
	"planx/eval/profile"
	"planx/eval/provider"
	"planx/explain/present"
	"planx/planread"
	"planx/planread/config"
	"planx/planread/engine"
)

// Open reads the plan that the options name, and the sources beside it.
func Open(ctx context.Context, o Options) (*Project, error) {
	if err := o.check(); err != nil {
		return nil, err
	}
	o, err := o.enterUnit()
	if err == nil {
		o, err = o.withSettings(o.PlanFile != "" || o.Stdin != nil)
	}
	if err != nil {
		return nil, err
	}
	sources := loadAhead(o)
	in, err := readInput(ctx, o)
	if err == nil && in.Saved != nil {
		in.Plan, err = showSaved(ctx, o, in.Saved)
	}
	if err != nil {
		return nil, err
	}
	return (&Project{Options: o, Input: in}).open(ctx, sources)
}

// Plan runs the user's engine with the given arguments, and opens the result. A plan that fails opens too.
// When ctx ends, the engine gets one interrupt and is waited for.
func Plan(ctx context.Context, o Options, args []string, progress func(engine.Progress)) (*Project, error) {
	if err := o.check(); err != nil {
		return nil, err
	}
	if _, err := o.settings(); err != nil { // a mistake there should not cost a whole plan
		return nil, err
	}
	e, err := o.planner()
	if err != nil {
		return nil, err
	}
	arguments, err := engine.ParseArguments(o.Environ, o.Variables, args)
	if err != nil {
		return nil, err
	}
	in, err := e.Plan(ctx, o.place(), arguments, progress)
	if err != nil {
		return nil, err
	}
	o.Variables = slices.DeleteFunc(arguments.Variables, func(flag config.VarFlag) bool { return flag.Ambient != "" })
	o.PreferDisk = true
	if o, err = o.enterUnit(); err != nil { // only now is there a working copy
		return nil, err
	}
	if o, err = o.withSettings(true); err != nil {
		return nil, err
	}
	return (&Project{Options: o, Input: in, justPlanned: true}).open(ctx, loadAhead(o))
}

// check finds the faults in the options that need no input, so that nobody waits for a plan to hear of them.
func (o *Options) check() error {
	if o.Dir == "" {
		o.Dir = "."
	}
	if o.Engine != "" {
		if _, err := profile.Parse(o.Engine); err != nil {
			return err
		}
	}
	if info, err := os.Stat(o.Dir); o.Files == nil && (err != nil || !info.IsDir()) {
		return fmt.Errorf("%s is not a directory", o.Dir)
	}
	return nil
}

// open completes a project that has its options and input.
func (p *Project) open(ctx context.Context, sources loader) (*Project, error) {
	if err := p.chooseProfile(ctx); err != nil {
		return nil, err
	}
	if p.Options.unit != nil {
		p.Profile = p.Profile.RunBy("terragrunt")
	}
	return p.assemble(ctx, sources, nil)
}

// assemble completes a project that has its options, input and profile.
func (p *Project) assemble(ctx context.Context, sources loader, shared *providers) (_ *Project, err error) {
	p.use(shared)
	defer func() {
		if err != nil {
			p.Close()
		}
	}()
	if p.Plan = p.Input.Plan; p.Plan == nil && p.Input.Log != nil {
		p.Plan = p.Input.Log.Listing()
	}
	inputs, err := p.inputs(ctx, sources)
	if err != nil {
		return nil, err
	}
	shown := present.Options{Plan: p.Input.Plan, ShowSensitive: p.Options.ShowSensitive}
	if inputs.Config != nil {
		evaluator := eval.New(inputs)
		p.Config, p.Evaluator, p.unassumed = inputs.Config, evaluator, evaluator
		shown.Evaluator = evaluator
	}
	p.Presenter = present.New(shown)
	p.noteInput()
	p.noteSources()
	p.noteUnit()
	p.noteSettings()
	p.orderNotices()
	if err := p.assume(ctx); err != nil {
		return nil, err
	}
	return p, nil
}

// inputs gathers what the evaluator needs. With a plan alone, the result has no Config.
func (p *Project) inputs(ctx context.Context, sources loader) (eval.Inputs, error) {
	in := eval.Inputs{Profile: p.Profile, Workspace: p.workspace()}
	var err error
	if in.Config, err = p.chooseSources(sources); err == nil {
		err = p.Options.checkGenerated(in.Config)
	}
	if err != nil {
		return eval.Inputs{}, p.goOnWithPlanAlone(err)
	}
	values, err := p.variables(sources, in.Config)
	if err != nil {
		// With a log, the engine has met the same fault, and its error is the answer.
		if len(p.Options.Variables) > 0 && p.Input.Log == nil {
			return eval.Inputs{}, err
		}
		p.unreadableVariables = err
		return eval.Inputs{}, p.goOnWithPlanAlone(err)
	}
	in.Variables, in.UnusedValues = values.Assignments, values.Unused
	p.withheld = p.addUnitInputs(in.Config.Root, in.Variables)
	in.Basis = p.inputBasis()
	if in.Config != p.planned { // a saved plan holds just the modules that it was made from
		if in.Config, err = p.followModuleSources(ctx, in); err != nil {
			return eval.Inputs{}, err
		}
	}
	if log := p.Input.Log; log != nil && log.FromText {
		p.Input = &planread.Input{Log: log.Located(in.Config)}
	}
	if err := p.addProviders(&in); err != nil {
		return eval.Inputs{}, err
	}
	isStale, err := p.compareWithPlan(ctx, in)
	if err != nil {
		return eval.Inputs{}, p.goOnWithPlanAlone(err)
	}
	in.Basis = p.basis(isStale)
	return in, ctx.Err()
}

func (p *Project) workspace() string {
	switch o := p.Options; {
	case o.Workspace != "" || o.Files != nil:
		return o.Workspace
	case p.Input.Saved != nil && p.Input.Saved.Workspace != "":
		return p.Input.Saved.Workspace
	default:
		return config.Workspace(o.workDir(), o.dataDir(), o.Environ)
	}
}

// inputBasis is what the engine printed, as it is.
func (p *Project) inputBasis() eval.Basis {
	basis := eval.OnPlan(p.Input.Plan)
	if p.Input.Plan == nil && p.Input.Log != nil {
		basis = eval.OnLog(p.Plan, p.Input.Log.Actions())
	}
	if len(p.withheld) > 0 {
		basis = eval.Withheld(basis, p.withheld)
	}
	return basis
}

// basis is the input, with the changes that staleness and the options make to it.
func (p *Project) basis(stale bool) eval.Basis {
	basis := p.inputBasis()
	if stale {
		basis = eval.Stale(basis)
	}
	if p.Options.Fresh {
		basis = eval.Fresh(basis)
	}
	if p.Options.UnknownInputs {
		basis = eval.UnknownInputs(basis)
	}
	return basis
}

func (p *Project) addProviders(in *eval.Inputs) error {
	if o := p.Options; p.providers == nil && o.Files == nil {
		lock, err := config.ReadLock(o.workDir())
		if err != nil && o.Providers {
			return err
		}
		schemas, pool, err := provider.Open(provider.Options{
			Dir: o.workDir(), DataDir: o.dataDir(), Lock: lock, SchemaFile: o.path(o.SchemaFile), Start: o.Providers, Cache: o.SchemaCache,
			Overrides: provider.DevOverrides(o.Environ, p.Profile.Product == profile.OpenTofu), DataStore: p.Profile.DataStore,
		})
		if err != nil {
			return err
		}
		p.use(&providers{schemas: schemas, pool: pool})
	}
	var pool *provider.Pool // a nil pool still has the built-in provider's functions
	if p.providers != nil {
		in.Schemas, pool = p.providers.schemas, p.providers.pool
	}
	in.Providers = pool
	return nil
}
