package compare_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"planx/eval"
	"planx/explain/compare"
	"planx/internal/testkit/opened"
	"planx/planread/addr"
	"planx/planread/plan"
)

func paths(differences []compare.Difference) string {
	var texts []string
	for _, d := range differences {
		texts = append(texts, "<"+addr.PathText(d.Path)+">")
	}
	return strings.Join(texts, " ")
}

func TestValuesGivesEveryDifferingPath(t *testing.T) {
	q := opened.Sources(t, map[string]string{"main.tf": `resource "terraform_data" "new" {}`}).Evaluator.Query(t.Context())
	value := func(text string) cty.Value {
		expr, _ := eval.ParseExpression(strings.ReplaceAll(text, "?", "terraform_data.new.id"))
		return q.Eval(q.Root().Scope(), expr).Value
	}
	for _, c := range []struct {
		rules               compare.Rules
		before, after, want string
	}{
		{compare.Rules{}, `{a = 1, b = [1, 2], c = 3}`, `{a = 2, b = [1, 3], d = 3}`, "<a> <b[1]> <c> <d>"},
		{compare.Rules{}, `{a = [1]}`, `{a = [1, 2]}`, "<a>"},
		{compare.Rules{}, `[?, tolist(["a"]), null]`, `[?, ["a"], tostring(null)]`, ""},
		{compare.Rules{}, `[?, 1]`, `["a", ?]`, "<[0]> <[1]>"},
		{compare.Rules{}, `{a = sensitive({key = 1})}`, `{a = {key = 2}}`, "<a>"},
		{compare.Rules{}, `sensitive(1)`, `1`, ""},
		{compare.Rules{Marks: true}, `[sensitive(1)]`, `[1]`, "<[0]>"},
		{compare.Rules{Types: true}, `{a = tolist(["a"]), b = 1}`, `{a = ["a"], b = 1}`, "<a>"},
		{compare.Rules{Refines: true}, `[?, 1, toset([?, "a"])]`, `["a", ?, toset(["a"])]`, "<[1]>"},
		{compare.Rules{OnlySet: true}, `{id = "x", port = 80, zone = "a"}`, `{port = "80", zone = null}`, ""},
		{compare.Rules{OnlySet: true}, `{tags = tomap({a = 1, b = 2})}`, `{tags = {a = 1}}`, "<tags.b>"},
	} {
		before, after := value(c.before), value(c.after)
		if got := paths(slices.Collect(c.rules.Values(before, after))); got != c.want {
			t.Errorf("%+v: %s and %s differ at %q, want %q", c.rules, c.before, c.after, got, c.want)
		}
		if same := c.rules.Same(before, after); same != (c.want == "") {
			t.Errorf("%+v: Same(%s, %s) = %t", c.rules, c.before, c.after, same)
		}
	}
}

func TestEvaluationsListsWhatComesGoesAndChanges(t *testing.T) {
	evaluate := func(sizes, count string) *eval.Query {
		return opened.Sources(t, map[string]string{"main.tf": fmt.Sprintf(`
			resource "terraform_data" "host" {
			  for_each = %s
			  input    = { size = each.value, disk = each.value * 10, name = each.key }
			}
			resource "terraform_data" "same" {}
			resource "terraform_data" "blocked" { count = %s }`, sizes, count),
		}).Evaluator.Query(t.Context())
	}
	before, after := evaluate(`{a = 1, b = 1, c = 1}`, "1"), evaluate(`{b = 2, c = 1, d = 1}`, "length(terraform_data.same.id)")
	var got []string
	for c := range (compare.Rules{}).Evaluations(before, after) {
		words := []string{compare.Absent: "absent", compare.Present: "present", compare.Undecided: "undecided"}
		got = append(got, fmt.Sprint(c.Address, " ", words[c.Before.Presence], " ", words[c.After.Presence], " ", paths(c.Differences)))
	}
	want := []string{
		`terraform_data.blocked[0] present undecided `,
		`terraform_data.host["a"] present absent `,
		`terraform_data.host["b"] present present <input.disk> <input.size>`,
		`terraform_data.host["d"] absent present `,
	}
	if !slices.Equal(got, want) {
		t.Errorf("got\n%s", strings.Join(got, "\n"))
	}

	hosts := func(q *eval.Query) []*eval.Instance {
		return q.InstancesOrStandIn(q.Root().Resource(addr.Resource{Type: "terraform_data", Name: "host"}))
	}
	var sides []string
	for _, pair := range compare.ByKey(hosts(before), hosts(after)) {
		sides = append(sides, fmt.Sprint(pair.Before != nil, pair.After != nil))
	}
	if want := []string{"true false", "true true", "true true", "false true"}; !slices.Equal(sides, want) {
		t.Errorf("ByKey pairs %q", sides)
	}
}

func TestPlansIgnoresWhatNeitherTouches(t *testing.T) {
	entry := func(name string, action plan.Action, after string) *plan.Change {
		r := addr.Resource{Type: "t", Name: name}
		return &plan.Change{Address: r.String(), Resource: r, Action: action, After: plan.Value{Data: plan.Raw(after)}}
	}
	before := &plan.Plan{Changes: []*plan.Change{
		entry("idle", plan.NoOp, `{"a":1}`), entry("spelling", plan.Update, `{"a":1}`), entry("values", plan.Update, `{"a":1,"b":1}`), entry("gone", plan.Delete, ``),
	}}
	after := &plan.Plan{Changes: []*plan.Change{
		entry("idle", plan.NoOp, `{"a":2}`), entry("spelling", plan.Update, `{"a": 1.0}`), entry("values", plan.Update, `{"a":2,"b":2}`),
	}}
	changes, err := compare.Rules{}.Plans(before, after)
	if err != nil || len(changes) != 2 {
		t.Fatal(changes, err)
	}
	if changes[0].Address.Resource.Name != "gone" || paths(changes[1].Differences) != "<a> <b>" {
		t.Errorf("got %+v", changes)
	}
}
