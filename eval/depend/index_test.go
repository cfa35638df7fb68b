package depend_test

import (
	"fmt"
	"slices"
	"testing"

	"planx/eval/depend"
	"planx/eval/ref"
)

func TestIndexSaysWhoUsesWhat(t *testing.T) {
	root := load(t, map[string]string{
		"main.tf": `
variable "names" {}
resource "a_thing" "x" {
  count = length(var.names)
  dynamic "part" {
    for_each = [for var in var.names : var.names]
    content { n = part.value }
  }
}
module "m" {
  source = "./child"
  v      = upper(a_thing.x[0].id)
}
locals {
  one   = module.m.first
  other = module.m.second
  whole = module.m
}`,
		"child/main.tf": `
variable "v" {}
output "first" { value = var.v }
output "second" { value = 2 }`,
	})
	var graph depend.Graph
	uses := func(n depend.Node) (found []string) {
		for _, r := range graph.Uses(n) {
			found = append(found, fmt.Sprintf("%s %s depth %d", r.In, r.Argument, len(r.Around)))
		}
		return found
	}
	// The second var.names in the loop is an attribute of the iterator.
	if got, want := uses(depend.Node{Module: root, Kind: depend.Variable, Name: "names"}), []string{"a_thing.x count depth 2", "a_thing.x part depth 2"}; !slices.Equal(got, want) {
		t.Errorf("var.names is used by %q, want %q", got, want)
	}
	if got, want := uses(depend.Node{Module: root.Called("m"), Kind: depend.Output, Name: "first"}), []string{"local.one  depth 1", "local.whole  depth 1"}; !slices.Equal(got, want) {
		t.Errorf("the output is used by %q, want %q", got, want)
	}

	var bound []string
	for _, r := range graph.Index(root).All {
		if r.Kind == ref.Iterator {
			bound = append(bound, fmt.Sprint(r.Name, " ", r.Loop != nil, " ", r.Dynamic != nil))
		}
		if found, ok := graph.Index(root).Find(r.Expr); !ok || found.In != r.In || found.Parent() != r.Parent() {
			t.Errorf("the reference at %s is not found where it stands", r.Range)
		}
	}
	if want := []string{"var true false", "part false true"}; !slices.Equal(bound, want) {
		t.Errorf("the iterators are %q, want %q", bound, want)
	}
}
