package trace_test

import (
	"slices"
	"strings"
	"testing"

	"planx/explain/trace"
	"planx/internal/testkit/live"
	"planx/internal/testkit/opened"
	"planx/project"
)

// unknowns gives local.a, local.b and local.c as text that is not null, and one unknown of each other sort.
const unknowns = `
resource "terraform_data" "a" {}
resource "terraform_data" "b" {}
resource "terraform_data" "c" {}
resource "null_resource" "maybe" {}
resource "random_shuffle" "list" { input = ["x"] }
resource "terraform_data" "map" { input = tomap({ k = "x" }) }
resource "terraform_data" "object" { input = { name = "x", size = 1 } }
resource "terraform_data" "tuple" { input = [] }
locals {
  a      = terraform_data.a.id
  b      = terraform_data.b.id
  c      = terraform_data.c.id
  maybe  = null_resource.maybe.id
  list   = random_shuffle.list.result
  map    = terraform_data.map.output
  object = terraform_data.object.output
  tuple  = terraform_data.tuple.output
  flag   = local.c == "x"
}
`

// expectBlame takes the names of the resources that each expression should be blamed on.
func expectBlame(t *testing.T, engine string, wants map[string]string) {
	t.Helper()
	for source, want := range wants {
		dir := live.Dir(t, map[string]string{"main.tf": unknowns + "locals { asked = " + source + " }"})
		p := opened.With(t, project.Options{Dir: dir, Engine: engine, SchemaFile: opened.SchemaFile(t)})
		x, err := trace.Why(p.Evaluator.Query(t.Context()), "local.asked")
		if err != nil {
			t.Fatal(err)
		}
		var names []string
		for _, o := range x.Origins {
			names = append(names, o.Instance.Block.Resource.Addr.Name)
		}
		if slices.Sort(names); strings.Join(names, " ") != want || x.Verdict != trace.Unknown {
			t.Errorf("%s: verdict %d, origins %q; want %s", source, x.Verdict, names, want)
		}
	}
}

func TestTemplateThatPlanxLacksBlamesNoVariable(t *testing.T) {
	dir := live.Dir(t, map[string]string{"main.tf": unknowns + `variable "path" {}
locals { asked = templatefile(var.path, { a = local.a }) }`})
	x := must(trace.Why(opened.With(t, project.Options{Dir: dir, Engine: "tofu"}).Evaluator.Query(t.Context()), "local.asked"))
	if x.Verdict != trace.Unavailable || len(x.Origins) > 0 {
		t.Errorf("verdict %d, with %d origins", x.Verdict, len(x.Origins))
	}
}

func TestFallbackOfTryIsBlamedOnlyIfItMayBeTaken(t *testing.T) {
	for _, engine := range []string{"tofu", "terraform@1.5.7"} {
		expectBlame(t, engine, map[string]string{
			`try(local.list[0], local.b)`:                  "b list",
			`try(local.map.k, local.list[0], local.b)`:     "b list map",
			`try({ (local.a) = 1 }.k, local.b)`:            "a b",
			`try({ k = 1 }[local.a], local.b)`:             "a b",
			`try([local.object][*].name, local.b)`:         "b object",
			`try(upper(local.maybe), local.b)`:             "b maybe",
			`try(tonumber(local.a), local.b)`:              "a b",
			`try(toset(jsondecode(local.a)), local.b)`:     "a b",
			`try(merge({}, jsondecode(local.a)), local.b)`: "a b",
			`try(local.list[0], local.a, local.b)`:         "a list",
			`try(local.maybe, local.b)`:                    "maybe",
			`try({ k = [local.maybe] }, local.b)`:          "maybe",
			`try(try(local.list[0], "x"), local.b)`:        "list",
			`try(zipmap(["k"], [local.a]), local.b)`:       "a",
			`try(local.maybe == null ? 1 : 0, local.b, 2)`: map[bool]string{true: "maybe", false: "b maybe"}[engine == "tofu"],
		})
	}
}

func TestTryOverWhatPlanxLacks(t *testing.T) {
	for source, want := range map[string]trace.Verdict{
		`try(jsondecode(file("absent")).k, local.a)`:       trace.Possibly,
		`try(local.list[0], jsondecode(file("absent")).k)`: trace.Unknown,
		`try(jsondecode(file("absent")).k, "x")`:           trace.Unavailable,
	} {
		p := opened.Sources(t, map[string]string{"main.tf": unknowns + "locals { asked = " + source + " }"})
		if x, err := trace.Why(p.Evaluator.Query(t.Context()), "local.asked"); err != nil || x.Verdict != want {
			t.Errorf("%s: %+v, %v", source, x, err)
		}
	}
}

func TestTemplateNeedsOnlyWhatItUses(t *testing.T) {
	expectBlame(t, "tofu", map[string]string{
		`templatestring("$${one.x}", { one = { x = local.a, y = local.b }, other = { x = local.c } })`: "a",
	})
}

func TestFormatOfUntypedNullIsAnOriginOnEarlyReleases(t *testing.T) {
	dir := live.Dir(t, map[string]string{"main.tf": `locals { asked = format("%v", null) }`})
	x, err := trace.Why(opened.With(t, project.Options{Dir: dir, Engine: "tofu@1.9.1"}).Evaluator.Query(t.Context()), "local.asked")
	if err != nil || len(x.Origins) != 1 || x.Origins[0].Address != "format()" || !x.Origins[0].Recurs() {
		t.Errorf("%+v, %v", x, err)
	}
}

func TestNestedSplatOfSingleValues(t *testing.T) {
	expectBlame(t, "tofu", map[string]string{
		`[{ name = local.a, tags = [local.b] }][*][*].tags`:              "b",
		`[{ one = { x = local.a, y = local.b } }][*].one[*].y`:           "b",
		`[{ many = [{ x = local.a, y = local.b }] }][*].many[*].x`:       "a",
		`flatten({ name = local.a, tags = [local.b] }[*][*].tags)`:       "b",
		`length(local.maybe[*]) + length({ name = local.a }[*].name[*])`: "maybe",
	})
}

func TestLengthNeedsNoElements(t *testing.T) {
	expectBlame(t, "tofu", map[string]string{
		`length(sort(local.flag ? [local.a] : []))`:                   "c",
		`length(sort(toset([local.a, "x"])))`:                         "a",
		`length(local.flag ? local.tuple : ["x"])`:                    "c",
		`length(local.flag ? local.list : ["x"])`:                     "c list",
		`length(local.flag ? (true ? local.tuple : ["x"]) : ["x"])`:   "c",
		`length([for v in local.list : local.a if v != local.maybe])`: "list maybe",
	})
	expectBlame(t, "terraform@1.5.7", map[string]string{
		`length(sort(local.flag ? [local.a] : []))`: "a c",
		`length(local.flag ? local.tuple : ["x"])`:  "c tuple",
	})
}

func TestElementOfUnknownCollectionNeedsOnlyWhatCanLandThere(t *testing.T) {
	expectBlame(t, "tofu", map[string]string{
		`[for v in [local.a, local.b] : v if local.flag][1]`:                               "b c",
		`[for i, v in [local.a, local.b] : v if i == 0 || local.flag][0]`:                  "a c",
		`{ for k, v in merge(local.map, { x = local.a, y = local.b }) : k => v }.x`:        "a map",
		`{ for k, v in merge(local.map, { x = local.a, y = local.b }) : lower(k) => v }.x`: "a b map",
		`merge(merge(local.object, { name = local.a }), { name = "x" })`:                   "object",
	})
}
