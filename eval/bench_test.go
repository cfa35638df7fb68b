package eval_test

import (
	"path/filepath"
	"testing"

	"planx/eval"
	"planx/explain/verify"
	"planx/internal/testkit/large"
	"planx/internal/testkit/live"
	"planx/planread/plan"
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
	in.Basis = eval.OnPlan(must(plan.Parse(read(filepath.Join(dir, "plan.json")))))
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
