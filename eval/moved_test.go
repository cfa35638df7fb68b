package eval_test

import (
	"testing"

	"planx/eval"
	"planx/internal/testkit/live"
	"planx/planread/addr"
)

func TestMovedFollowsBlocksOfEveryModule(t *testing.T) {
	move := func(from, to string) string { return "moved {\n  from = " + from + "\n  to   = " + to + "\n}\n" }
	dir := live.Dir(t, map[string]string{
		"main.tf": "module \"new\" {\n  source = \"./child\"\n  count  = 2\n}\n" +
			move("module.old", "module.new") + move("t.a", "t.b") + move("t.b[0]", `t.c["x"]`) + move("t.loop", "t.loop"),
		"child/main.tf": move("t.inner", "t.renamed"),
	})
	q := eval.New(inputs(dir, defaultEngine)).Query(t.Context())
	for from, want := range map[string]string{
		"t.a[0]":                   `t.c["x"]`,
		"t.a[1]":                   "t.b[1]",
		"t.ab":                     "t.ab",
		"t.loop":                   "t.loop",
		"module.old[1].t.inner[3]": "module.new[1].t.renamed[3]",
		"module.older.t.inner":     "module.older.t.inner",
	} {
		target := must(addr.Parse(from))
		if got := q.Moved(addr.Instance{Module: target.Module, Resource: target.Resource, Key: target.Key}).String(); got != want {
			t.Errorf("%s ends at %s, want %s", from, got, want)
		}
	}
}
