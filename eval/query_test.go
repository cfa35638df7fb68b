package eval_test

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"planx/eval"
	"planx/eval/depend"
	"planx/eval/profile"
	"planx/internal/testkit/large"
	"planx/planread/plan"
)

// chain has the locals l0 to lN, each made from the one before by the format.
func chain(first string, n int, format string) string {
	var source strings.Builder
	source.WriteString("locals {\n l0 = " + first + "\n")
	for i := range n {
		fmt.Fprintf(&source, " l%d = %s\n", i+1, fmt.Sprintf(format, fmt.Sprint("local.l", i)))
	}
	return source.String() + "}\n"
}

func TestLongChainOfLocals(t *testing.T) {
	source := chain("0", eval.DepthLimit+10, "%s + 1")
	q := withSource(t, source)
	if r := result(q, fmt.Sprint("try(local.l", eval.DepthLimit+10, ", 0)")); !strings.Contains(fmt.Sprint(r.Diagnostics), "too long") {
		t.Errorf("past the limit: got %#v", r)
	}
	wantValues(t, eval.New(q.Inputs), fmt.Sprint("local.l", eval.DepthLimit-1), fmt.Sprint(eval.DepthLimit-1))
}

func TestEachLocalIsEvaluatedOnce(t *testing.T) {
	wantValues(t, withSource(t, chain("1", 200, "%[1]s * %[1]s")).Evaluator, "local.l200", "1")
}

func TestCyclesEnd(t *testing.T) {
	for _, source := range []string{
		local("local.x"),
		local("terraform_data.x.input") + thing("input = local.x"),
		local("length(terraform_data.x)") + thing("count = local.x"),
		local("data.a_b.x.id") + "data \"a_b\" \"x\" { depends_on = [terraform_data.x] }\n" + thing("count = local.x"),
	} {
		q := withSource(t, source)
		if r := result(q, "local.x"); r.Value.IsKnown() || len(q.Graph.Cycles(q.Config.Root)) != 1 {
			t.Errorf("got %#v and the cycles %v for\n%s", r, q.Graph.Cycles(q.Config.Root), source)
		}
	}
}

func TestWorkLimit(t *testing.T) {
	q := withSource(t, "locals {\n n = range(1000)\n x = try([for a in local.n : [for b in local.n : [for c in local.n : [a, b] if false]]], 0)\n}")
	if r := q.Local(q.Root(), "x"); r.Value.IsKnown() || !strings.Contains(fmt.Sprint(r.Diagnostics), "Too much work") {
		t.Errorf("got %v", r.Diagnostics)
	}
	if r := result(q, "[local.x, length(local.n)]"); shown(r.Value) != "[? 1000]" || r.Diagnostics.HasErrors() {
		t.Errorf("an error stays where it is, but got %#v", r)
	}
}

func TestInstanceLimit(t *testing.T) {
	if diags := allErrors(withSource(t, thing("count = 1e12"))); !strings.Contains(fmt.Sprint(diags), "at most 1000000 instances") {
		t.Errorf("got %v", diags)
	}
}

// interrupting is a provider whose every function gives 1, after it has run.
type interrupting func()

func (run interrupting) Function(context.Context, string, string, *profile.Profile) (function.Function, error) {
	return function.New(&function.Spec{Type: function.StaticReturnType(cty.Number), Impl: func([]cty.Value, cty.Type) (cty.Value, error) {
		run()
		return cty.NumberIntVal(1), nil
	}}), nil
}

// Nothing is kept once a query is cancelled, so this would take 2^200 steps if it went on.
func TestCancelledQueryStopsAndLeavesNothingBehind(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	in := withSource(t, "terraform {\n required_providers {\n p = { source = \"a/p\" }\n}\n}\n"+
		chain("provider::p::f()", 200, "%[1]s * %[1]s")+thing("count = local.l200")).Inputs
	in.Providers = interrupting(cancel)
	e := eval.New(in)
	q := e.Query(ctx)
	if r := result(q, "length(terraform_data.x)"); r.Value.IsKnown() || q.Err() == nil {
		t.Errorf("got %#v", r)
	}
	_ = allErrors(q) // its answers mean nothing now, but it must end
	wantValues(t, e, "length(terraform_data.x)", "1")
}

func TestConcurrentQueriesAgree(t *testing.T) {
	root, dir := large.Root{Instances: 150, Blocked: true}, t.TempDir()
	if err := root.Write(dir); err != nil {
		t.Fatal(err)
	}
	in := inputs(dir, defaultEngine)
	in.Basis = eval.OnPlan(must(plan.Parse(root.Plan())))
	everything := func(e *eval.Evaluator) string {
		var all strings.Builder
		q := e.Query(t.Context())
		eachNode(q, func(m *eval.Module, n depend.Node) {
			if b := m.Block(n); b != nil {
				fmt.Fprintln(&all, b, shown(q.BlockValue(b)), q.Skipped(n), q.GapAt(n))
			}
		})
		return all.String()
	}
	want, shared := everything(eval.New(in)), eval.New(in)
	var group sync.WaitGroup
	for _, e := range []*eval.Evaluator{shared, shared, shared, shared.Assuming(), shared.WithConfig(in.Config)} {
		group.Go(func() {
			if got := everything(e); got != want || !strings.Contains(got, "peering") {
				t.Errorf("got\n%.2000s\nwant\n%.2000s", got, want)
			}
		})
	}
	group.Wait()
}

func TestInstancesShareOnlyWhatIsTheSameInAll(t *testing.T) {
	q := withSource(t, `
locals { rows = [for i in range(20) : { cells = [for j in range(20) : { n = 100 * i + j }] }] }
resource "terraform_data" "x" {
  count = 3
  input = [
    element(local.rows[*].cells[0].n, count.index),
    element(local.rows[*].cells[*].n, count.index)[1],
    [for row in local.rows : row.cells[count.index].n][1],
    [for row in local.rows : sum(row.cells[*].n)][count.index],
  ]
}`)
	wantValues(t, q.Evaluator, "terraform_data.x[*].input", "[[0 1 100 190] [100 101 101 2190] [200 201 102 4190]]")
}

func TestASplatIsNotBuiltForEachInstance(t *testing.T) {
	allocations := func(count int) float64 {
		in := withSource(t, fmt.Sprintf(`resource "terraform_data" "a" { count = %d }`, count)+"\n"+
			thing(fmt.Sprintf("count = %d\ninput = element(terraform_data.a[*].id, count.index)", count))).Inputs
		return testing.AllocsPerRun(1, func() { _ = allErrors(eval.New(in).Query(t.Context())) })
	}
	if few, many := allocations(100), allocations(1000); many > 12*few {
		t.Errorf("ten times the instances take %.0f times the allocations", many/few)
	}
}
