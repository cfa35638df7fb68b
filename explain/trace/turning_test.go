package trace_test

import (
	"strings"
	"testing"

	"planx/explain/trace"
	"planx/internal/testkit/live"
	"planx/internal/testkit/opened"
	"planx/project"
)

func TestTurningPointIsOneWithoutWhichTheBlockIsFree(t *testing.T) {
	const secret = "variable \"s\" {\n default = \"a\"\n sensitive = true\n}\n"
	// Each argument, with the start of the expression that the caret falls on.
	for argument, want := range map[string]string{
		`count = length(compact(["x", local.a]))`:                                        "compact(",
		`for_each = { (join("-", compact(["x", local.a]))) = 1 }`:                        "(join(",
		`for_each = { (join("-", distinct(["x", local.a]))) = 1 }`:                       "(join(",
		`for_each = toset([join("-", sort([local.b, local.a]))])`:                        "toset(",
		`for_each = toset(compact(["x", local.a]))`:                                      "toset(",
		`for_each = toset([for x in [local.maybe] : x if x != null])`:                    "toset(",
		`for_each = { (try({ k = local.a }, {}).k) = 1 }`:                                "(try(",
		`for_each = { (try({ k = "x", v = local.a }, {}).k) = 1 }`:                       "try(",
		`for_each = { (jsondecode(jsonencode({ k = local.a })).k) = 1 }`:                 "(jsondecode(",
		`for_each = { (jsondecode(jsonencode({ k = "x", v = local.a })).k) = 1 }`:        "jsondecode(",
		`for_each = { (join("", local.flag ? ["a"] : ["b"])) = 1 }`:                      "(join(",
		`count = local.maybe == null ? 0 : 1`:                                            "local.maybe == null",
		`count = local.maybe == null ? 0 : length(split(",", local.maybe))`:              "split(",
		`count = local.maybe == null ? 0 : tonumber(local.maybe)`:                        "",
		`for_each = { for n in compact([var.s, "b"]) : n => 1 }`:                         "compact(",
		`for_each = toset(split(",", local.a))`:                                          "split(",
		`for_each = var.s == "a" ? { a = 1 } : {}`:                                       "var.s ==",
		`for_each = { for n in ["a"] : n => n if n != (var.s != "" ? var.s : "b") }`:     "{ for n",
		`for_each = { for n in ["a"] : n => n if contains(compact([var.s, "b"]), n) }`:   "{ for n",
		`for_each = { for n in ["a"] : n => n if n != join("", compact([var.s, "b"])) }`: "{ for n",
	} {
		dir := live.Dir(t, map[string]string{"main.tf": unknowns + secret + `resource "terraform_data" "x" { ` + argument + " }"})
		p := opened.With(t, project.Options{Dir: dir, Engine: "tofu@1.11", SchemaFile: opened.SchemaFile(t)})
		x := must(trace.Why(p.Evaluator.Query(t.Context()), "terraform_data.x"))
		got := ""
		for _, line := range x.Lines {
			if line.Role == trace.Turn {
				got = line.Expression
			}
		}
		if !strings.HasPrefix(got, want) || want == "" && got != "" {
			t.Errorf("%s\nthe caret is on %q, want %q", argument, got, want)
		}
	}
}
