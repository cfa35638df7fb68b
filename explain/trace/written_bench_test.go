package trace_test

import (
	"fmt"
	"strings"
	"testing"

	"planx/explain/trace"
	"planx/internal/testkit/live"
	"planx/project"
)

// BenchmarkWhereWritten asks for whole collections, so that each element is followed. The time should grow linearly with PLANX_SIZE.
func BenchmarkWhereWritten(b *testing.B) {
	each := func(format string) string {
		var text strings.Builder
		for n := range live.Setting("PLANX_SIZE", 1000) {
			fmt.Fprintf(&text, format, n)
		}
		return text.String()
	}
	locals := map[string]string{
		"merged":  `{ for k, h in var.hosts : k => merge({ x = 1 }, h) }`,
		"set":     `[for n in var.names : upper(n)]`,
		"listed":  `[for n in tolist(var.names) : n]`,
		"yaml":    `[for v in values(yamldecode(file("s.yaml"))) : v.port]`,
		"flat":    `[for x in distinct(flatten([for h in var.hosts : [h.size]])) : x]`,
		"indexed": `[for k in keys(var.hosts) : var.hosts[k].size]`,
		"missing": `[for k, h in var.hosts : try(h.none, lookup(var.hosts, "${k}x", null))]`,
	}
	source := `variable "hosts" { type = map(object({ size = string, nets = set(string), n = optional(number, 2) })) }
variable "names" { type = set(string) }
resource "terraform_data" "host" {
  for_each = local.merged
  input    = each.value
}
resource "terraform_data" "name" {
  for_each = var.names
  input    = each.key
}
`
	addresses := []string{"terraform.tfvars:5"}
	for name, expr := range locals {
		source, addresses = source+"locals { "+name+" = "+expr+" }\n", append(addresses, "local."+name)
	}
	dir := live.Dir(b, map[string]string{
		"main.tf":          source,
		"s.yaml":           each("s%d:\n  port: 80\n"),
		"terraform.tfvars": "hosts = {\n" + each("h%[1]d = { size = \"s%[1]d\", nets = [\"a\"] }\n") + "}\nnames = [\n" + each("\"n%d\",\n") + "]\n",
	})
	p := must(project.Open(b.Context(), project.Options{Dir: dir, Engine: "tofu@1.11"}))
	defer p.Close()
	for _, address := range addresses {
		b.Run(address, func(b *testing.B) {
			for b.Loop() {
				must(trace.Why(p.Evaluator.Query(b.Context()), address))
			}
		})
	}
}
