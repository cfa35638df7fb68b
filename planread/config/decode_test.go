package config_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"planx/internal/testkit/live"
	"planx/planread/addr"
	"planx/planread/config"
)

const native = `
terraform {
  required_providers {
    cloud = { source = "registry.terraform.io/Acme/Cloud", configuration_aliases = [cloud.west] }
  }
}
provider "cloud" {
  alias    = "east"
  for_each = var.regions
}
variable "v" {
  type      = object({ a = optional(string, "x"), b = string })
  default   = { b = "$${literal}" }
  sensitive = true
}
resource "a_b" "r" {
  count      = var.n
  provider   = cloud.east[var.key]
  depends_on = [module.m]
  name       = var.name
  outer {
    dynamic "rule" {
      for_each = var.rules
      iterator = it
      content { port = it.value }
    }
  }
  lifecycle {
    ignore_changes       = [tags["k"], "name"]
    replace_triggered_by = [a_b.other.id]
    precondition {
      condition     = var.ok
      error_message = "no"
    }
  }
  provisioner "local-exec" {
    when    = destroy
    command = self.id
  }
}
check "c" {
  data "terraform_remote_state" "s" {}
  assert {
    condition     = var.ok
    error_message = "no"
  }
}
moved {
  from = a_b.old
  to   = a_b.r[0]
}
removed { from = a_b.gone }
import {
  to = a_b.r[each.key]
  id = var.id
}`

const asJSON = `{
"terraform": {"required_providers": {"cloud": {"source": "Acme/Cloud", "configuration_aliases": ["cloud.west"]}}},
"provider": {"cloud": [{"alias": "east", "for_each": "${var.regions}"}]},
"variable": {"v": {"type": "object({ a = optional(string, \"x\"), b = string })", "default": {"b": "${literal}"}, "sensitive": true}},
"resource": {"a_b": {"r": {
  "//": "a comment",
  "count": "${var.n}", "provider": "cloud.east[var.key]", "depends_on": ["module.m"], "name": "${var.name}",
  "outer": [{"dynamic": {"rule": {"for_each": "${var.rules}", "iterator": "it", "content": {"port": "${it.value}"}}}}],
  "lifecycle": {"ignore_changes": ["tags[\"k\"]", "name"], "replace_triggered_by": ["a_b.other.id"],
    "precondition": {"condition": "${var.ok}", "error_message": "no"}},
  "provisioner": [{"local-exec": {"when": "destroy", "command": "${self.id}"}}]}}},
"check": {"c": {"data": {"terraform_remote_state": {"s": {}}}, "assert": [{"condition": "${var.ok}", "error_message": "no"}]}},
"moved": [{"from": "a_b.old", "to": "a_b.r[0]"}],
"removed": {"from": "a_b.gone"},
"import": {"to": "a_b.r[each.key]", "id": "${var.id}"}}`

func jsonOf(t *testing.T, value cty.Value) string {
	t.Helper()
	text, err := ctyjson.SimpleJSONValue{Value: value}.MarshalJSON()
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestBothSyntaxesDecodeAlike(t *testing.T) {
	for name, source := range (files{"main.tf": native, "main.tf.json": asJSON}) {
		t.Run(name, func(t *testing.T) {
			c := load(t, files{name: source})
			refs := func(exprs ...config.Expr) (texts []string) {
				for _, expr := range exprs {
					for _, traversal := range expr.Variables() {
						texts = append(texts, c.Text(traversal.SourceRange()))
					}
				}
				return texts
			}
			m, r := c.Root, managed(c, "r")
			rule := r.Body.Blocks[0].Body.Blocks[0]
			equal(t, refs(r.Count, r.Provider.Key, r.Body.Attributes["name"].Expr, rule.Dynamic.ForEach, rule.Body.Attributes["port"].Expr, r.ReplaceTriggeredBy[0], r.Conditions[0].Condition),
				[]string{"var.n", "var.key", "var.name", "var.rules", "it.value", "a_b.other.id", "var.ok"})
			equal(t, refs(r.Extra...), []string{"self.id"})
			equal(t, []int{len(r.Body.Attributes), len(r.Body.Blocks), len(r.IgnoreChanges[0])}, []int{1, 1, 2})
			equal(t, []string{r.ProviderSource, r.Provider.Alias, rule.Type, rule.Dynamic.Iterator, r.IgnoreChanges[1][0].(hcl.TraverseAttr).Name, m.Providers[0].Alias},
				[]string{"acme/cloud", "east", "rule", "it", "name", "east"})
			equal(t, []string{c.Text(r.DependsOn[0].SourceRange()), c.Text(m.Moved[0].To.SourceRange()), c.Text(m.Removed[0].From.SourceRange())},
				[]string{"module.m", "a_b.r[0]", "a_b.gone"})
			equal(t, refs(m.Providers[0].ForEach, m.Imports[0].To, m.Imports[0].ID, m.Checks[0].Asserts[0].Condition),
				[]string{"var.regions", "a_b.r", "each.key", "var.id", "var.ok"})
			equal(t, jsonOf(t, m.Variables["v"].Default), `{"a":"x","b":"${literal}"}`)
			scoped := m.Resources[addr.Resource{Mode: addr.Data, Type: "terraform_remote_state", Name: "s"}]
			equal(t, []bool{m.Variables["v"].Sensitive, scoped.InCheck, scoped.ProviderSource == config.BuiltinProvider}, []bool{true, true, true})
		})
	}
}

func TestJSONRangesSurviveEscapes(t *testing.T) {
	c := load(t, files{"a.tf.json": "{\"locals\": {\n" + `"a": {"k": "é\n\u00e9\ud83d\ude00\"${f(\"x\", var.v)}"}}}`})
	var calls []string
	_ = hclsyntax.VisitAll(c.Root.Locals["a"].Expr, func(node hclsyntax.Node) hcl.Diagnostics {
		if call, ok := node.(*hclsyntax.FunctionCallExpr); ok {
			calls = append(calls, call.Range().String()+" "+c.Text(call.Range()))
		}
		return nil
	})
	equal(t, calls, []string{`a.tf.json:2,38-53 f(\"x\", var.v)`})
}

func TestOverrides(t *testing.T) {
	c := load(t, files{
		"main.tf": `
			resource "a_b" "r" {
				count = 1
				kept  = 1
				dynamic "rule" {
					for_each = []
					content {}
				}
				other {}
				lifecycle { ignore_changes = all }
			}`,
		"a_override.tf": "resource \"a_b\" \"r\" {\n count = 2\n rule {}\n lifecycle { replace_triggered_by = [a_b.x] }\n}",
		"override.tf":   `resource "a_b" "r" { count = 3 }`,
	})
	r := managed(c, "r")
	equal(t, c.Text(r.Count.Range()), "3")
	equal(t, slices.Collect(maps.Keys(r.Body.Attributes)), []string{"kept"})
	equal(t, fmt.Sprintln(len(r.Body.Blocks), r.Body.Blocks[1].Type, r.Body.Blocks[1].Dynamic, r.IgnoreAll, len(r.ReplaceTriggeredBy)), "2 rule <nil> true 1\n")
}

func TestConstantsMatchTheEngine(t *testing.T) {
	c := load(t, files{
		"main.tf": `
			variable "retyped" {
				type    = object({ a = optional(number, 1) })
				default = {}
			}
			variable "redefaulted" {
				type    = object({ a = optional(number, 1), b = string })
				default = { b = "base" }
			}
			variable "bare" {
				type    = list
				default = [1, "a"]
			}
			output "overridden" { value = "base" }`,
		"override.tf": `
			variable "retyped" { type = object({ a = optional(string, "two"), b = optional(string, "b") }) }
			variable "redefaulted" { default = { b = 2 } }
			output "overridden" { value = "override" }`,
		"json.tf.json": `{"variable": {"literal": {"default": {"${a}": "$${b}"}}}, "output": {
			"escapes": {"value": ["$${a}", "%%{b}", "$$c", "a\n${1 + 1}", "${true}", "%{if true}x%{endif}", "", null, 12345678901234567890123]},
			"keys": {"value": {"${1}": 1, "a.b": 2, "//": 3}}}}`,
	})
	engine := live.Engine(t, "tofu")
	var plan struct {
		Variables map[string]struct{ Value json.RawMessage }
		Outputs   map[string]struct{ After json.RawMessage } `json:"output_changes"`
	}
	if err := json.Unmarshal(engine.Plan(t, c.Dir).JSON, &plan); err != nil {
		t.Fatal(err)
	}
	for name, v := range c.Root.Variables {
		equal(t, jsonOf(t, v.Default), string(plan.Variables[name].Value))
	}
	for name, o := range c.Root.Outputs {
		value, _ := o.Expr.Value(nil)
		equal(t, jsonOf(t, value), string(plan.Outputs[name].After))
	}
}

func FuzzLoad(f *testing.F) {
	f.Add(native, asJSON)
	f.Add("resource \"a\" \"b\" {\n dynamic {\n lifecycle \"", `{"resource": [1, {"a": null}], "moved": {"to": "${"}}`)
	f.Fuzz(func(t *testing.T, native, asJSON string) {
		c, err := config.Load("fuzz", config.Options{FS: fstest.MapFS{
			"a.tf": {Data: []byte(native)}, "override.tf": {Data: []byte(native)}, "b.tf.json": {Data: []byte(asJSON)},
			"terraform.tfvars": {Data: []byte(native)},
		}})
		if err != nil {
			t.Fatal(err)
		}
		for _, d := range c.Diagnostics {
			if d.Subject == nil {
				t.Errorf("%v has no place", d)
			}
		}
		_, _ = c.Assignments(nil, nil) // must not panic
	})
}
