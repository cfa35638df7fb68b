package rewrite_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"
	"testing"

	"planx/explain/check"
	"planx/internal/testkit/generated"
	"planx/internal/testkit/live"
	"planx/internal/testkit/opened"
	"planx/project"
	"planx/rewrite"
)

func under(dir string, files map[string]string) map[string]string {
	moved := map[string]string{}
	for name, text := range files {
		moved[path.Join(dir, name)] = text
	}
	return moved
}

// sharedFix is an exact fix of a generated module, made for a caller that gives it unknowns.
type sharedFix struct {
	seed   uint64
	module generated.Shared
	fix    *rewrite.Fix
	// fixed is the module's files with the fix.
	fixed map[string]string
}

func checked(t *testing.T, engine *live.Runner, files map[string]string) (*project.Project, *check.Report) {
	p := opened.With(t, project.Options{Dir: live.Dir(t, files), Engine: engine.Flag(), SchemaFile: opened.SchemaFile(t)})
	return p, check.Survey(p.Evaluator.Query(t.Context()), nil)
}

func exactFixesOfSharedModule(t *testing.T, engine *live.Runner, seed uint64) (found []sharedFix) {
	module := generated.NewShared(seed)
	files := under("m", module.Files)
	maps.Copy(files, module.Caller(generated.Unknown, map[string]string{"m": "./m"}))
	p, report := checked(t, engine, files)
	if report.Count(check.Error) == 0 {
		return nil
	}
	solution, err := rewrite.Solve(p.Evaluator.Query(t.Context()), report, rewrite.Options{})
	if err != nil {
		t.Fatal(err)
	}
	// Each fix is judged with those that came before it.
	fixed := module.Files
	for _, fix := range solution.Applied {
		next := maps.Clone(fixed)
		for _, change := range fix.Patch {
			if name, inModule := strings.CutPrefix(change.Name, "m/"); inModule {
				next[name] = string(change.After)
			}
		}
		if !maps.Equal(next, fixed) {
			found, fixed = append(found, sharedFix{seed, module, fix, next}), next
		}
	}
	return found
}

// readers put a module's outputs where their types and marks show.
const readers = `
resource "terraform_data" "equal" { input = nonsensitive(sensitive(module.before == module.after)) }
resource "terraform_data" "before" { input = module.before }
resource "terraform_data" "after" { input = module.after }
`

// unseenCallers gives, by name, the callers that the original takes. Each calls it as "before", and the fixed module as "after".
func (f sharedFix) unseenCallers(t *testing.T, engine *live.Runner) map[string]map[string]string {
	callers := map[string]map[string]string{}
	for name, way := range map[string]generated.Arguments{"known": generated.Known, "defaults": generated.Defaults, "nulls": generated.Nulls, "sensitive": generated.Sensitive} {
		original := under("m", f.module.Files)
		maps.Copy(original, f.module.Caller(way, map[string]string{"m": "./m"}))
		if _, report := checked(t, engine, original); report.Count(check.Error) == 0 {
			callers[name] = f.module.Caller(way, map[string]string{"before": "../before", "after": "../after"})
			callers[name]["readers.tf"] = readers
		}
	}
	return callers
}

func TestNoExactFixChangesACallerThatPlanxIsNotShown(t *testing.T) {
	engines, perPlan, wanted := live.Engines(t), 4, 4
	if live.Full() {
		perPlan, wanted = 25, 500
	}
	seed, judged, calls := uint64(live.Setting("PLANX_SEED", 0)), 0, 0
	for n := 0; judged < wanted; n++ {
		engine := engines[n%len(engines)]
		t.Run(fmt.Sprint(n, "-", engine.Name), func(t *testing.T) {
			var fixes []sharedFix
			for ; len(fixes) < perPlan; seed++ {
				fixes = append(fixes, exactFixesOfSharedModule(t, engine, seed)...)
			}
			fixesJudged, callsJudged := judgeWithUnseenCallers(t, engine, fixes)
			judged, calls = judged+fixesJudged, calls+callsJudged
		})
		if n > wanted {
			t.Fatal("the engine refuses nearly all the originals")
		}
	}
	t.Logf("%d exact fixes under %d callers, up to seed %d", judged, calls, seed)
}

// judgeWithUnseenCallers plans all fixes, with all their callers, in one root.
func judgeWithUnseenCallers(t *testing.T, engine *live.Runner, fixes []sharedFix) (fixesJudged, callsJudged int) {
	dir, calls := t.TempDir(), map[int]string{}
	for n, f := range fixes {
		home := fmt.Sprint("c", n)
		live.Write(t, dir, under(home+"/before", f.module.Files))
		live.Write(t, dir, under(home+"/after", f.fixed))
		for name, files := range f.unseenCallers(t, engine) {
			live.Write(t, dir, under(home+"/"+name, files))
			calls[n] += fmt.Sprintf("module \"%s_%s\" { source = \"./%[1]s/%[2]s\" }\n", home, name)
		}
	}
	writeRoot := func() {
		live.Write(t, dir, map[string]string{"main.tf": strings.Join(slices.Sorted(maps.Values(calls)), "")})
	}
	writeRoot()
	engine.Init(t, dir)
	planned := engine.Plan(t, dir)
	// An error may hide others, so the modules that have one are left out until the rest plan.
	for planned.Failed {
		failures := failuresByModule(t, planned)
		if len(failures) == 0 {
			t.Fatalf("the engine fails with %q", planned.Errors)
		}
		for n, files := range failures {
			if !slices.ContainsFunc(files, func(name string) bool { return !strings.Contains(name, "/after/") }) {
				t.Errorf("seed %d: %s breaks a caller, in %q\n%s", fixes[n].seed, fixes[n].fix.Rule, files, fixes[n].fix.Patch.Diff(nil))
			}
			delete(calls, n)
		}
		writeRoot()
		planned = engine.Plan(t, dir)
	}
	for caller, difference := range differencesByCaller(t, planned) {
		var n int
		if _, err := fmt.Sscanf(caller, "c%d_", &n); err != nil {
			t.Fatal(err)
		}
		if callsJudged++; difference != "" {
			t.Errorf("seed %d: after %s, %s\n%s", fixes[n].seed, fixes[n].fix.Rule, difference, fixes[n].fix.Patch.Diff(nil))
		}
	}
	return len(calls), callsJudged
}

// failuresByModule lists the files that have errors.
func failuresByModule(t *testing.T, planned live.Planned) map[int][]string {
	failures := map[int][]string{}
	for line := range strings.Lines(string(planned.Log)) {
		var message struct {
			Diagnostic struct {
				Severity string
				Range    struct{ Filename string }
			}
		}
		if err := json.Unmarshal([]byte(line), &message); err != nil || message.Diagnostic.Severity != "error" {
			continue
		}
		var n int
		name := message.Diagnostic.Range.Filename
		if _, err := fmt.Sscanf(name, "c%d/", &n); err != nil {
			t.Fatalf("an error in no module: %s", line)
		}
		failures[n] = append(failures[n], name)
	}
	return failures
}

// differencesByCaller compares what is planned for the two calls of each caller: instances, values and marks.
func differencesByCaller(t *testing.T, planned live.Planned) map[string]string {
	var plan struct {
		Changes []struct {
			Address string
			Change  map[string]any
		} `json:"resource_changes"`
	}
	if err := json.Unmarshal(planned.JSON, &plan); err != nil {
		t.Fatal(err)
	}
	changes, differences := map[string]map[string]any{}, map[string]string{}
	for _, c := range plan.Changes {
		changes[c.Address] = c.Change
	}
	twinOf := strings.NewReplacer(".before", ".after", ".after", ".before")
	for address, change := range changes {
		caller := strings.Split(address, ".")[1]
		difference := differences[caller]
		if after, _ := change["after"].(map[string]any); strings.HasSuffix(address, ".equal") && after["input"] == false {
			difference = "the outputs of " + caller + " are not equal to what they were"
		} else if !reflect.DeepEqual(change, changes[twinOf.Replace(address)]) {
			difference = fmt.Sprintf("%s is %v, and its twin %v", address, change, changes[twinOf.Replace(address)])
		}
		differences[caller] = difference
	}
	return differences
}
