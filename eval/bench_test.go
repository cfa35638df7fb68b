package eval_test

import (
	"bytes"
	"flag"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"planx/eval"
	"planx/eval/verify"
	"planx/planread/plan"
	"planx/testdata/large"
	"planx/testdata/live"
)

var (
	benchRoot       = flag.String("root", "", "an initialised root module with a plan.json, for the benchmarks against the engine")
	benchExpression = flag.String("expression", "length(module.service)", "what BenchmarkAgainstConsole evaluates")
)

func largeDir(b *testing.B, instances int) string {
	root, dir := large.Root{Instances: instances}, b.TempDir()
	if err := root.Write(dir); err != nil {
		b.Fatal(err)
	}
	live.Write(b, dir, map[string]string{"plan.json": string(root.Plan())})
	return dir
}

func BenchmarkVerify(b *testing.B) {
	dir := largeDir(b, 10_000)
	in := inputs(dir, defaultEngine)
	in.Plan = must(plan.Parse(read(filepath.Join(dir, "plan.json"))))
	for b.Loop() {
		must(verify.Run(b.Context(), eval.New(in)))
	}
}

func BenchmarkEverythingWithoutAPlan(b *testing.B) {
	in := inputs(largeDir(b, 10_000), defaultEngine)
	in.Variables = must(in.Config.Assignments(nil, nil))
	for b.Loop() {
		if diags := allErrors(eval.New(in).Query(b.Context())); diags.HasErrors() {
			b.Fatal(diags)
		}
	}
}

func BenchmarkAgainstConsole(b *testing.B) {
	race(b, 1000, []string{"eval", "--plan", "plan.json", *benchExpression}, []string{"console"}, *benchExpression)
}

func BenchmarkAgainstPlan(b *testing.B) {
	race(b, 10_000, []string{"verify", "--plan", "plan.json"}, []string{"plan", "-lock=false"}, "")
}

// race reports how many times as fast as the engine the planx program is, in wall time and in processor time.
func race(b *testing.B, instances int, ours, theirs []string, typed string) {
	engine, dir := live.Engine(b, "tofu"), *benchRoot
	if dir == "" {
		dir = largeDir(b, instances)
		engine.Init(b, dir)
		live.Write(b, dir, map[string]string{"plan.json": string(engine.Plan(b, dir).JSON)})
	} else {
		engine = engine.Offline(b)
	}
	program := filepath.Join(b.TempDir(), "planx")
	var wall, processor [2]time.Duration
	run := func(side int, cmd *exec.Cmd) {
		var stderr bytes.Buffer
		cmd.Stderr = &stderr
		start := time.Now()
		if err := cmd.Run(); err != nil {
			b.Fatalf("%s: %v\n%s", cmd, err, &stderr)
		}
		wall[side] += time.Since(start)
		processor[side] += cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	}
	if out, err := exec.Command("go", "build", "-o", program, "planx").CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, out)
	}
	for b.Loop() {
		planx := exec.Command(program, ours...)
		planx.Dir = dir
		run(0, planx)
		rival := engine.Command(b.Context(), dir, theirs...)
		rival.Stdin = strings.NewReader(typed + "\n")
		run(1, rival)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(wall[0].Seconds()*1000/float64(b.N), "planx-ms")
	b.ReportMetric(wall[1].Seconds()*1000/float64(b.N), "engine-ms")
	b.ReportMetric(float64(wall[1])/float64(wall[0]), "times-as-fast")
	b.ReportMetric(float64(processor[1])/float64(processor[0]), "times-less-cpu")
}
