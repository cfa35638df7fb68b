package blametest

import (
	"bytes"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"

	"planx/explain/check"
	"planx/internal/testkit/generated"
	"planx/internal/testkit/live"
	"planx/planread"
	"planx/project"
)

func eachEngine(t *testing.T, test func(*testing.T, *live.Runner)) {
	live.Providers(t, generated.Providers()...)
	for _, release := range live.Releases() {
		t.Run(release.Flag(), func(t *testing.T) { test(t, live.Engine(t, release.Name)) })
	}
}

// refusals holds the places at which a plan fails, as FILE:LINE, with the reason where that is not an unknown.
type refusals map[string]string

// invalid reports whether there is an error of another kind: validation sees the output of a
// terraform_data with no type, which now and then makes the arms of a conditional inconsistent.
func (r refusals) invalid() bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(r)), func(reason string) bool { return reason != "" })
}

func place(at hcl.Range) string { return fmt.Sprint(at.Filename, ":", at.Start.Line) }

func refusedIn(t *testing.T, log []byte) refusals {
	t.Helper()
	in, err := planread.Read(bytes.NewReader(log))
	if err != nil {
		t.Fatal(err)
	}
	refused := refusals{}
	for _, d := range in.Log.Diagnostics {
		switch {
		case !d.IsError():
		case d.Range == nil:
			t.Fatalf("the engine fails: %s: %s", d.Summary, d.Detail)
		case strings.Contains(d.Detail, "cannot be determined until apply"):
			refused[place(*d.Range)] = ""
		default:
			refused[place(*d.Range)] = d.Summary + ": " + d.Detail
		}
	}
	return refused
}

// predicted holds the findings that the engine should report, which is only the first layer.
func predicted(findings []*check.Finding) refusals {
	refused := refusals{}
	for _, f := range findings {
		switch {
		case f.Severity != check.Error || len(f.Behind) > 0:
		case f.Kind == check.UnknownInstances:
			refused[place(f.Range)] = ""
		default:
			refused[place(f.Range)] = f.Message + ": " + f.Detail
		}
	}
	return refused
}

func sameRefusals(t *testing.T, engine, planx refusals) {
	t.Helper()
	if !maps.EqualFunc(engine, planx, func(a, b string) bool { return (a == "") == (b == "") }) {
		t.Errorf("the engine refuses %q, and planx predicts %q", engine, planx)
	}
}

// planTogether plans configurations as the modules of one root, which is far quicker than one by one.
// It gives what the engine refuses in each.
func planTogether(t *testing.T, engine *live.Runner, configurations []map[string]string) []refusals {
	t.Helper()
	dir, root := t.TempDir(), ""
	for n, files := range configurations {
		live.Write(t, path.Join(dir, fmt.Sprint("c", n)), files)
		root += fmt.Sprintf("module \"c%d\" { source = \"./c%[1]d\" }\n", n)
	}
	live.Write(t, dir, map[string]string{"main.tf": root})
	engine.Init(t, dir)
	log := engine.Run(t, dir, "plan", "-json").Stdout
	all, invalid := make([]refusals, len(configurations)), map[int]bool{}
	for n := range all {
		all[n] = refusals{}
	}
	for at, reason := range refusedIn(t, log) {
		var n int
		if _, err := fmt.Sscanf(at, "c%d/%s", &n, &at); err != nil {
			t.Fatalf("%s: %s", at, reason)
		}
		if all[n][at] = reason; reason != "" {
			invalid[n] = true
		}
	}
	if len(invalid) == 0 || len(configurations) == 1 {
		return all
	}
	// An error in validation stops the whole plan.
	rest := slices.Clone(configurations)
	for n := range invalid {
		rest[n] = map[string]string{"main.tf": ""}
	}
	all = planTogether(t, engine, rest)
	for n := range invalid {
		all[n] = planTogether(t, engine, configurations[n:n+1])[0]
	}
	return all
}

func TestBlockedSetWithNoPlanIsTheEngines(t *testing.T) {
	eachEngine(t, func(t *testing.T, engine *live.Runner) {
		total, blocked, places, invalid := 0, 0, 0, 0
		for batch := range slices.Chunk(slices.Collect(seeds(20, 525)), 25) {
			var configurations []map[string]string
			for _, seed := range batch {
				configurations = append(configurations, generated.New(seed, generated.Options{}))
			}
			for n, refused := range planTogether(t, engine, configurations) {
				if refused.invalid() {
					invalid++
				} else {
					total, blocked, places = total+1, blocked+min(1, len(refused)), places+len(refused)
				}
				t.Run(fmt.Sprint(batch[n]), func(t *testing.T) {
					showOnFailure(t, configurations[n])
					report := check.Run(query(t, project.Options{Dir: live.Dir(t, configurations[n]), Engine: engine.Flag()}), nil)
					sameRefusals(t, refused, predicted(report.Findings()))
				})
			}
		}
		t.Logf("%d configurations, of which %d are blocked, in %d places; %d more are invalid", total, blocked, places, invalid)
		if invalid > 1+total/50 {
			t.Error("too many are invalid")
		}
	})
}
