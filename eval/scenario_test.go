package eval_test

import (
	"encoding/json"
	"flag"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/zclconf/go-cty/cty"

	"planx/eval"
	"planx/explain/verify"
	"planx/internal/mark"
	"planx/internal/testkit/live"
	"planx/planread/addr"
	"planx/planread/config"
	"planx/planread/plan"
)

var record = flag.Bool("record", false, "save what the first engine of each scenario prints")

// A scenario is a txtar file in testdata. Its comment may have the lines "engines:", "providers:", "args:" and "env:",
// and the files under before/ are applied first. Only the engine can know an output whose name starts with read_.
type scenario struct {
	name           string
	settings       map[string][]string
	before, config fstest.MapFS
}

// A recording is what an engine printed for a scenario.
type recording struct {
	Engine string          `json:"engine"`
	State  json.RawMessage `json:"state"` // before the plan
	Plan   json.RawMessage `json:"plan"`
}

func scenarios() []scenario {
	var all []scenario
	for _, file := range must(filepath.Glob("testdata/*.txtar")) {
		all = append(all, scenarioNamed(strings.TrimSuffix(filepath.Base(file), ".txtar")))
	}
	return all
}

func scenarioNamed(name string) scenario {
	archive := txtar.Parse(read("testdata/" + name + ".txtar"))
	s := scenario{name, map[string][]string{}, fstest.MapFS{}, fstest.MapFS{}}
	for _, release := range live.Releases() {
		s.settings["engines"] = append(s.settings["engines"], release.Name)
	}
	for line := range strings.Lines(string(archive.Comment)) {
		key, words, _ := strings.Cut(line, ": ")
		s.settings[key] = strings.Fields(words)
	}
	for _, file := range archive.Files {
		if name, ok := strings.CutPrefix(file.Name, "before/"); ok {
			s.before[name] = &fstest.MapFile{Data: file.Data}
		} else {
			s.config[name] = &fstest.MapFile{Data: file.Data}
		}
	}
	return s
}

func (s scenario) file() string { return "testdata/" + s.name + ".json" }

func (s scenario) recorded() (r recording) {
	if err := json.Unmarshal(read(s.file()), &r); err != nil {
		panic(err)
	}
	return r
}

func (s scenario) run(t *testing.T, engine *live.Runner) recording {
	if names := s.settings["providers"]; names != nil {
		live.Providers(t, names...)
	}
	var before fs.FS
	if len(s.before) > 0 {
		before = s.before
	}
	dir, engine := t.TempDir(), engine.WithEnv(s.settings["env"]...)
	engine.Prepare(t, dir, before, s.config)
	state := engine.Must(t, dir, "show", "-json")
	planned := engine.Plan(t, dir, s.settings["args"]...)
	if planned.Failed {
		t.Fatal(planned.Errors)
	}
	return recording{engine.Flag(), state, planned.JSON}
}

// inputs has all that the engine was given, and no plan.
func (s scenario) inputs(t *testing.T, engine string) eval.Inputs {
	dir := t.TempDir()
	live.Install(t, dir, s.config)
	var flags []config.VarFlag
	for _, arg := range s.settings["args"] {
		name, text, _ := strings.Cut(arg, "=")
		flags = append(flags, config.VarFlag{File: name == "-var-file", Text: text})
	}
	in := inputs(dir, engine)
	in.Variables, in.Workspace = must(in.Config.Assignments(s.settings["env"], flags)), config.Workspace(dir, "", s.settings["env"])
	return in
}

// opened evaluates a scenario over its recorded plan.
func opened(t *testing.T, name string) *eval.Evaluator {
	s := scenarioNamed(name)
	in := s.inputs(t, s.recorded().Engine)
	in.Basis = eval.OnPlan(must(plan.Parse(s.recorded().Plan)))
	return eval.New(in)
}

func TestScenariosOnRecordings(t *testing.T) {
	for _, s := range scenarios() {
		t.Run(s.name, func(t *testing.T) { s.check(t, s.recorded()) })
	}
}

func TestScenariosOnEngines(t *testing.T) {
	for _, s := range scenarios() {
		for n, name := range s.settings["engines"] {
			t.Run(s.name+"/"+name, func(t *testing.T) {
				t.Parallel()
				r := s.run(t, live.Engine(t, name))
				if *record && n == 0 {
					if err := os.WriteFile(s.file(), append(must(json.Marshal(r)), '\n'), 0o600); err != nil {
						t.Fatal(err)
					}
				}
				s.check(t, r)
			})
		}
	}
}

// check requires that planx agrees with the plan, and that it can predict the plan from the state alone.
func (s scenario) check(t *testing.T, r recording) {
	in, p := s.inputs(t, r.Engine), must(plan.Parse(r.Plan))
	withPlan := in
	withPlan.Basis, withPlan.Variables = eval.OnPlan(p), maps.Clone(in.Variables)
	maps.DeleteFunc(withPlan.Variables, func(name string, _ config.Assignment) bool { return !in.Config.Root.Variables[name].Ephemeral })
	report := must(verify.Run(t.Context(), eval.New(withPlan)))
	for _, e := range slices.Concat(report.Differences, report.Unevaluated, report.Unplanned) {
		t.Errorf("%s: %s: %#v against %#v", e.Address, e.Reason, e.Evaluated, e.Planned)
	}
	if report.Matched == 0 {
		t.Error("nothing was compared")
	}

	if len(s.before) > 0 {
		in.Basis = eval.OnPlan(must(plan.Parse([]byte(`{"format_version":"1.2","errored":true,"planned_values":{},"resource_changes":[],"prior_state":` + string(r.State) + "}"))))
		in.Basis = eval.Stale(in.Basis)
	}
	q := eval.New(in).Query(t.Context())
	if diags := allErrors(q); diags.HasErrors() {
		t.Error(diags.Errs())
	}
	for name, change := range p.Outputs {
		got, want := q.Output(q.Root(), name).Value, must(change.After.Decode(cty.DynamicPseudoType))
		if !strings.HasPrefix(name, "read_") {
			wantAlike(t, "output."+name, got, want)
		} else if got.IsWhollyKnown() || !want.IsWhollyKnown() {
			t.Errorf("output.%s is %s without the plan, and %s in it", name, shown(got), shown(want))
		}
	}
	wantPredicted(t, q, p)
}

func wantPredicted(t *testing.T, q *eval.Query, p *plan.Plan) {
	deferred := map[string]bool{}
	for _, change := range p.Changes {
		if change.Action.Removes() || change.Resource.Mode == addr.Ephemeral {
			continue
		}
		i := instance(q, change.Address)
		switch object := q.Object(i); {
		case change.Resource.Mode == addr.Data:
			if deferred[change.Address] = change.Reason != "read_because_check_nested"; deferred[change.Address] {
				if d := q.Deferral(i); d == nil || d.UnknownArguments != (change.Reason == "read_because_config_unknown") {
					t.Errorf("%s has the deferral %+v, and the engine says %s", i, d, change.Reason)
				}
			}
		case change.Importing != (object.Gap != ""):
			t.Errorf("%s: imported %t, with the gap %q", i, change.Importing, object.Gap)
		case change.Importing:
		case object.Action != change.Action:
			t.Errorf("%s is predicted as %s, and planned as %s", i, object.Action, change.Action)
		default:
			for name, want := range must(change.After.Decode(object.Value.Type())).AsValueMap() {
				wantAlike(t, change.Address+"."+name, object.Value.GetAttr(name), want)
			}
		}
	}
	for _, object := range p.Prior {
		if object.Resource.Mode == addr.Data && !deferred[object.Address] {
			if d := q.Deferral(instance(q, object.Address)); d != nil {
				t.Errorf("the engine read %s, which has the deferral %+v", object.Address, d)
			}
		}
	}
}

func wantAlike(t *testing.T, address string, got, want cty.Value) {
	t.Helper()
	if shown(got) != shown(want) || mark.Within(got, mark.Sensitive) != mark.Within(want, mark.Sensitive) {
		t.Errorf("%s is predicted as %#v, and planned as %#v", address, got, want)
	}
}
