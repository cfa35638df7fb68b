package eval_test

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"planx/eval"
	"planx/eval/depend"
	"planx/eval/profile"
	"planx/internal/ctyval"
	"planx/internal/testkit/live"
	"planx/planread/addr"
	"planx/planread/config"
)

const defaultEngine = "tofu@1.11.5"

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func inputs(dir, engine string) eval.Inputs {
	release := must(profile.Parse(engine))
	return eval.Inputs{Config: must(config.Load(dir, config.Options{OpenTofuFiles: release.TofuFiles})), Profile: release}
}

// withSource evaluates a root module with no plan.
func withSource(t *testing.T, source string) *eval.Query {
	t.Helper()
	return eval.New(inputs(live.Dir(t, map[string]string{"main.tf": source}), defaultEngine)).Query(t.Context())
}

// edited varies the evaluator by swapping each pair of texts in main.tf.
func edited(t *testing.T, e *eval.Evaluator, swaps ...string) *eval.Evaluator {
	t.Helper()
	source := string(e.Config.Source("main.tf"))
	for pair := range slices.Chunk(swaps, 2) {
		if !strings.Contains(source, pair[0]) {
			t.Fatalf("%q is not in the source", pair[0])
		}
		source = strings.Replace(source, pair[0], pair[1], 1)
	}
	return e.WithConfig(must(e.Config.WithSources(map[string][]byte{"main.tf": []byte(source)})))
}

func read(name string) []byte { return must(os.ReadFile(name)) }

// shown spells a value's data, with ? for an unknown. It leaves out types and marks, as a plan's JSON does.
func shown(v cty.Value) string {
	var parts []string
	switch v, _ = v.Unmark(); {
	case !v.IsKnown():
		return "?"
	case v.IsNull():
		return "null"
	case v.Type() == cty.String:
		return fmt.Sprintf("%q", v.AsString())
	case v.Type() == cty.Number:
		return v.AsBigFloat().Text('g', -1)
	case v.Type() == cty.Bool:
		return fmt.Sprint(v.True())
	case ctyval.IsMapping(v.Type()):
		entries := v.AsValueMap()
		for _, key := range slices.Sorted(maps.Keys(entries)) {
			parts = append(parts, key+"="+shown(entries[key]))
		}
		return "{" + strings.Join(parts, " ") + "}"
	}
	for _, element := range v.AsValueSlice() {
		parts = append(parts, shown(element))
	}
	return "[" + strings.Join(parts, " ") + "]"
}

func result(q *eval.Query, text string) eval.Result {
	expr, diags := eval.ParseExpression(text)
	if diags.HasErrors() {
		panic(diags)
	}
	return q.Eval(q.Root().Scope(), expr)
}

// wantValues takes pairs of an expression and how its value is shown.
func wantValues(t *testing.T, e *eval.Evaluator, pairs ...string) {
	t.Helper()
	for pair := range slices.Chunk(pairs, 2) {
		if r := result(e.Query(t.Context()), pair[0]); shown(r.Value) != pair[1] || r.Diagnostics.HasErrors() {
			t.Errorf("%s is %s, want %s; %v", pair[0], shown(r.Value), pair[1], r.Diagnostics)
		}
	}
}

func instance(q *eval.Query, address string) *eval.Instance {
	return must(q.FindScope(must(addr.Parse(address)))).Instance
}

// eachNode visits every declaration in every module instance.
func eachNode(q *eval.Query, visit func(*eval.Module, depend.Node)) {
	for c := range q.Config.Root.All() {
		for _, m := range q.Modules(c) {
			for _, n := range q.Nodes(c) {
				visit(m, n)
			}
		}
	}
}

// allErrors evaluates everything.
func allErrors(q *eval.Query) hcl.Diagnostics {
	diags := slices.Clone(q.Config.Diagnostics)
	eachNode(q, func(m *eval.Module, n depend.Node) {
		diags = append(diags, q.FailedConditions(m, n)...)
		switch n.Kind {
		case depend.Variable:
			diags = append(diags, q.Variable(m, n.Name).Diagnostics...)
		case depend.Local:
			diags = append(diags, q.Local(m, n.Name).Diagnostics...)
		case depend.Output:
			diags = append(diags, q.Output(m, n.Name).Diagnostics...)
		case depend.Provider:
			for _, s := range q.Scopes(m, n) {
				for _, expr := range n.Expressions() {
					diags = append(diags, q.Eval(s, expr).Diagnostics...)
				}
			}
		default:
			b := m.Block(n)
			x := q.Expansion(b)
			if diags = append(diags, x.Diagnostics...); x.Status == eval.Marked || x.Status == eval.Undecided {
				diags = append(diags, &hcl.Diagnostic{Severity: hcl.DiagError, Summary: "Invalid " + x.Argument + " argument"})
			}
			for _, i := range q.InstancesOrStandIn(b) {
				if b.Resource != nil {
					diags = append(diags, q.Configuration(i).Diagnostics...)
				}
			}
		}
	})
	return diags
}
