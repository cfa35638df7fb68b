package inspect_test

import (
	"slices"
	"strings"
	"testing"

	"planx/explain/inspect"
	"planx/internal/testkit/opened"
	"planx/planread/addr"
)

const source = `
variable "size" {
  default = 70
  validation {
    condition     = var.size < 10
    error_message = "Too large."
  }
}
variable "flag" {
  default   = true
  sensitive = true
}
locals {
  odd    = [for n in [1, 2] : n * 10 if n % 2 == 1]
  picked = var.flag ? "yes" : "no"
  hidden = sensitive(upper("pin"))
  port   = module.m["a"].port
}
module "m" {
  source   = "./m"
  for_each = { a = 1, b = 2 }
  size     = var.size + each.value
}
resource "terraform_data" "x" {
  count = 2
  input = module.m["b"].port
}`

func drill(t *testing.T) inspect.Drill {
	p := opened.Sources(t, map[string]string{"main.tf": source, "m/main.tf": `variable "size" {}` + "\n" + `output "port" { value = var.size }`})
	return inspect.Drill{Query: p.Evaluator.Query(t.Context()), Words: p.Presenter}
}

func target(t *testing.T, address string) addr.Target {
	t.Helper()
	parsed, err := addr.Parse(address)
	if err != nil {
		t.Fatal(err)
	}
	return parsed
}

func at(t *testing.T, d inspect.Drill, address string) *inspect.Item {
	t.Helper()
	it, err := d.At(target(t, address))
	if err != nil {
		t.Fatal(err)
	}
	return it
}

func TestItemsOpenIntoTheirParts(t *testing.T) {
	d := drill(t)
	for address, want := range map[string]string{
		"local.odd":        "result [10]; in [1, 2]; n = 1 kept 10; n = 2 dropped",
		"var.size":         "validation fails false",
		"terraform_data.x": "count 2; [0]; [1]",
		// Which arm was taken would give the condition away, and what is marked a step later is as secret.
		"local.picked": `if (sensitive); then "yes"; else "no"`,
		"local.hidden": "(sensitive)",
	} {
		var parts []string
		for _, part := range d.Parts(at(t, d, address)) {
			words := []string{part.Label, part.Note}
			if part.HasValue() {
				words = append(words, string(d.Words.Value(part.Value)))
			}
			parts = append(parts, strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == "" }), " "))
		}
		if got := strings.Join(parts, "; "); got != want {
			t.Errorf("%s opens into %s, want %s", address, got, want)
		}
	}
}

func TestAReferenceLeadsIntoItsOwnInstanceOfAModule(t *testing.T) {
	d := drill(t)
	if definition := d.Definition(at(t, d, "local.port")); definition == nil || definition.Address != `module.m["a"].output.port` {
		t.Errorf("got %+v", definition)
	}
}

func TestUsesKeepToTheirInstance(t *testing.T) {
	d := drill(t)
	for address, want := range map[string][]string{
		`module.m["a"].output.port`: {"local.port"},
		`module.m["b"].output.port`: {"terraform_data.x[0].input"},
		"var.size":                  {`module.m["a"].var.size`, `module.m["b"].var.size`},
	} {
		uses, err := d.UsesOf(target(t, address))
		var got []string
		for _, use := range uses {
			got = append(got, use.Address)
		}
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("%s is used by %q, want %q: %v", address, got, want, err)
		}
	}
}

func TestCompletion(t *testing.T) {
	d := drill(t)
	for text, want := range map[string]string{"1 + local.p": "local.picked local.port", `module.m["a"].p`: ".port", "var.flag.": ""} {
		if _, got := d.Complete(d.Query.Root().Scope(), text); strings.Join(got, " ") != want {
			t.Errorf("%s may become %q, want %s", text, got, want)
		}
	}
}
