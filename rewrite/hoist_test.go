package rewrite_test

import (
	"strings"
	"testing"

	"planx/explain/check"
	"planx/internal/testkit/live"
	"planx/internal/testkit/opened"
	"planx/project"
	"planx/rewrite"
)

// OpenTofu 1.10.0 has the fault and the built-in provider's functions, so planx can evaluate both sides with no provider.
func TestHoistKeepsEveryIteratorApart(t *testing.T) {
	const source = `
terraform {
  required_providers {
    terraform = { source = "terraform.io/builtin/terraform" }
  }
}
locals {
  wall_inner = "taken"
  groups     = { a = [1, 2], b = [3] }
}
resource "some_firewall" "wall" {
  REPEAT
  dynamic "outer" {
    for_each = OUTER
    iterator = group
    content {
      dynamic "inner" {
        for_each = [for n in [1, 2] : provider::terraform::encode_expr([n, USES])]
        content { text = inner.value }
      }
    }
  }
}
`
	for name, c := range map[string]struct{ repeat, outer, uses, reference string }{
		"nothing":                  {"", "local.groups", "0", "local.wall_inner_2\n"},
		"the iterator":             {"", "local.groups", "group.key, group.value", "local.wall_inner_2[group.key]"},
		"the whole iterator":       {"", "local.groups", "group", "local.wall_inner_2[group.key]"},
		"a set of objects":         {"", "toset([{ k = 1 }, { k = 2 }])", "group.value.k", "local.wall_inner_2[jsonencode(group.key)]"},
		"count":                    {"count = 2", "local.groups", "count.index", "local.wall_inner_2[count.index]\n"},
		"each through an iterator": {"for_each = local.groups", "each.value", "group.value", "local.wall_inner_2[each.key][group.key]"},
	} {
		t.Run(name, func(t *testing.T) {
			files := map[string]string{"main.tf": strings.NewReplacer("REPEAT", c.repeat, "OUTER", c.outer, "USES", c.uses).Replace(source)}
			blocks := func(files map[string]string) (all []string) {
				q := opened.With(t, project.Options{Dir: live.Dir(t, files), Engine: "tofu@1.11.5"}).Evaluator.Query(t.Context())
				instances, _ := q.Instances(q.Blocks(q.Root())[0])
				for _, i := range instances {
					if v := q.Configuration(i).Value; v.IsWhollyKnown() {
						all = append(all, v.GoString())
					}
				}
				return all
			}
			solution := solve(t, opened.With(t, project.Options{Dir: live.Dir(t, files), Engine: "tofu@1.10.0"}), rewrite.Options{})
			if len(solution.Applied) != 1 || solution.Remaining.Count(check.Error) > 0 {
				t.Fatal(describe(solution))
			}
			fixed := patched(files, solution.Applied[0])
			if !strings.Contains(fixed["main.tf"], "for_each = "+c.reference) {
				t.Errorf("it should read %s:\n%s", c.reference, fixed["main.tf"])
			}
			if want, got := strings.Join(blocks(files), "\n"), strings.Join(blocks(fixed), "\n"); want == "" || got != want {
				t.Errorf("the blocks are\n%s\nand were\n%s", got, want)
			}
		})
	}
}

func TestProviderFunctionScopeIsJudgedAndFixedAsTheEngineHasIt(t *testing.T) {
	const prelude = `
terraform {
  required_providers {
    time = { source = "hashicorp/time" }
  }
}
resource "tls_private_key" "k" { algorithm = "ED25519" }
variable "none" { default = [] }
variable "unset" {
  type    = string
  default = null
}
`
	dynamic := func(repeat, forEach string) string {
		return "resource \"tls_cert_request\" \"x\" {\n" + repeat + "\nprivate_key_pem = tls_private_key.k.private_key_pem\n" +
			"dynamic \"subject\" {\nfor_each = " + forEach + "\ncontent { common_name = subject.value }\n}\n}"
	}
	for name, source := range map[string]string{
		"a local in parentheses":             `locals { a = (YEAR) }`,
		"parentheses over several lines":     "output \"a\" {\nvalue = (\ntrue\n? YEAR\n: 1\n)\n}",
		"a count in parentheses":             `resource "terraform_data" "a" { count = (YEAR - 2029) }`,
		"parentheses inside an expression":   `locals { a = 1 + (YEAR) }`,
		"parentheses in an argument":         `resource "terraform_data" "a" { input = (YEAR) }`,
		"an arm that is not taken":           dynamic("", `false ? [YEAR] : []`),
		"a for over nothing":                 dynamic("", `[for n in var.none : YEAR]`),
		"a block with no instances":          dynamic("count = var.unset == null ? 0 : 1", `[provider::time::rfc3339_parse(var.unset).year]`),
		"count.index":                        dynamic("count = 2", `[YEAR + count.index]`),
		"a for_each that is not used within": dynamic(`for_each = toset(["a"])`, `[YEAR]`),
	} {
		t.Run(name, func(t *testing.T) {
			engine := live.Engine(t, "tofu-1.9.1")
			live.Providers(t, "time", "tls")
			t.Parallel()
			dir := live.Dir(t, map[string]string{"main.tf": prelude + strings.ReplaceAll(source, "YEAR", `provider::time::rfc3339_parse("2030-05-01T00:00:00Z").year`) + "\n"})
			engine.Init(t, dir)
			solution := solve(t, opened.With(t, project.Options{Dir: dir, Engine: engine.Flag(), SchemaFile: opened.SchemaFile(t)}), rewrite.Options{})
			if planned := engine.Plan(t, dir); planned.Failed != (len(solution.Applied) > 0) {
				t.Fatalf("the engine says %q, and planx:\n%s", planned.Errors, describe(solution))
			}
			if err := solution.Patch.Write(dir); err != nil {
				t.Fatal(err)
			}
			engine.Apply(t, dir)
		})
	}
}
