package blametest

import (
	"bytes"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"planx/explain/check"
	"planx/internal/testkit/cases"
	"planx/internal/testkit/generated"
	"planx/internal/testkit/live"
	"planx/internal/testkit/opened"
	"planx/project"
)

// runAsTyped has a shell split a suggested command, and the engine run it.
func runAsTyped(t *testing.T, engine *live.Runner, dir, command string) {
	t.Helper()
	split, err := exec.Command(live.Program(t, "sh"), "-c", `printf '%s\n' `+command).Output()
	words := strings.Split(strings.TrimSuffix(string(split), "\n"), "\n")
	if err != nil || len(words) < 3 || words[0] != engine.Product || words[1] != "apply" {
		t.Fatalf("%s: the shell gives %q and %v", command, words, err)
	}
	engine.Apply(t, dir, words[2:]...)
}

// attempt is a plan in a directory, with what planx says when it is piped in.
type attempt struct {
	live.Planned
	dir    string
	report *check.Report
}

func plan(t *testing.T, engine *live.Runner, dir string) attempt {
	t.Helper()
	planned := engine.Plan(t, dir)
	q := query(t, project.Options{Dir: dir, Engine: engine.Flag(), Stdin: bytes.NewReader(planned.Input())})
	return attempt{planned, dir, check.Run(q, nil)}
}

// tryCommands runs each suggested command on a copy, after which a plan must get past its cause.
// It returns those plans.
func tryCommands(t *testing.T, engine *live.Runner, a attempt) (after []attempt) {
	t.Helper()
	for _, cause := range a.report.Causes {
		for _, command := range cause.TwoStep {
			dir := copyOf(t, a.dir)
			t.Log(command)
			runAsTyped(t, engine, dir, command)
			next := plan(t, engine, dir)
			refused := refusedIn(t, next.Log)
			for _, f := range cause.Findings {
				// The engine gives no address, and the same line may be blocked in another instance for another cause.
				same := func(other *check.Finding) bool { return other.Address == f.Address && other.Argument == f.Argument }
				_, stillRefused := refused[place(f.Range)]
				if stillRefused && len(f.Behind) == 0 && (slices.ContainsFunc(next.report.Findings(), same) || !strings.Contains(f.Address, "[")) {
					t.Errorf("%s is still blocked after %s", f.Address, command)
				}
			}
			after = append(after, next)
		}
	}
	return after
}

func TestTwoStepCommandsOfTheCasesWork(t *testing.T) {
	live.Providers(t, "local", "null", "random", "time", "tls")
	commands := 0
	for n, c := range cases.All(t) {
		if len(c.Blocked) == 0 || !live.Full() && n%8 != 0 {
			continue
		}
		t.Run(c.Name, func(t *testing.T) {
			engine, dir := c.Live(t)
			commands += len(tryCommands(t, engine, plan(t, engine, dir)))
		})
	}
	t.Logf("%d commands", commands)
}

// Following planx's commands brings a configuration up. On the way, planx must read each failed plan
// as the engine does, with and without schemas. In the end the state hides what the first plan met,
// and Fresh must find just that again.
func TestTwoStepCommandsBringUpWhatFreshThenWarnsOf(t *testing.T) {
	live.Providers(t, generated.Providers()...)
	engines, commands, hidden := live.Engines(t), 0, 0
	for seed := range seeds(3, 60) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			files, engine := generated.New(seed, generated.Options{}), engines[seed%uint64(len(engines))]
			showOnFailure(t, files)
			dir := live.Dir(t, files)
			engine.Init(t, dir)
			a := plan(t, engine, dir)
			first := refusedIn(t, a.Log)
			if first.invalid() {
				t.Skip(first)
			}
			for steps := 0; a.Failed; steps++ {
				sameRefusals(t, refusedIn(t, a.Log), predicted(a.report.Findings()))
				bare := opened.With(t, project.Options{Dir: a.dir, Engine: engine.Flag(), Stdin: bytes.NewReader(a.Input())})
				sameRefusals(t, refusedIn(t, a.Log), predicted(check.Run(bare.Evaluator.Query(t.Context()), nil).Findings()))
				after := tryCommands(t, engine, a)
				if len(after) == 0 || steps == 20 {
					t.Fatalf("after %d steps, no command helps with %q", steps, refusedIn(t, a.Log))
				}
				a, commands = after[int(seed)%len(after)], commands+len(after)
			}
			engine.Apply(t, a.dir)
			settled := engine.Plan(t, a.dir)
			q := query(t, project.Options{Dir: a.dir, Engine: engine.Flag(), Stdin: bytes.NewReader(settled.Input()), Fresh: true})
			sameRefusals(t, first, predicted(check.Run(q, nil).Findings()))
			hidden += len(first)
		})
	}
	t.Logf("%d commands; the states hid %d blocked places", commands, hidden)
}
