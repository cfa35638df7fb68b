package differential

import (
	"testing"

	"planx/eval/profile"
	"planx/internal/testkit/live"
)

const builtinProvider = `
terraform {
  required_providers {
    terraform = { source = "terraform.io/builtin/terraform" }
  }
}
`

// assertion is an output whose plan fails unless the condition holds.
func assertion(condition string) string {
	return `
output "asserted" {
  value = 1
  precondition {
    condition     = ` + condition + `
    error_message = "It does not hold."
  }
}`
}

// Each configuration plans exactly on the releases that have the behaviour.
// These are the behaviours of blocks, which no single expression shows.
func TestProfilesPredictWhatPlans(t *testing.T) {
	eachEngine(t, func(t *testing.T, engine *live.Runner, p *profile.Profile) {
		hasData := p.Product == profile.OpenTofu || engine.Version[:4] != "1.3."
		for _, c := range []struct {
			name   string
			when   bool // the case means something on this release
			plans  bool
			config string
		}{
			{"TofuWorkspace", true, p.TofuWorkspace, `output "o" { value = tofu.workspace }`},
			{"Enabled", hasData, p.Enabled, "resource \"terraform_data\" \"r\" {\n lifecycle { enabled = false }\n}"},
			{"Ephemeral", true, p.Ephemeral, "variable \"n\" {\n default = 1\n ephemeral = true\n}"},
			{"EphemeralCount", p.Ephemeral, p.EphemeralCount,
				"variable \"n\" {\n default = 1\n ephemeral = true\n}\nresource \"terraform_data\" \"r\" { count = var.n }"},
			{"ForEachChecksElementTypeFirst", hasData, !p.ForEachChecksElementTypeFirst,
				`resource "terraform_data" "r" { for_each = toset(range(0)) }`},
			{"EmptyModulesHaveInstances", true, p.EmptyModulesHaveInstances,
				"module \"m\" {\n source = \"./empty\"\n count = 2\n}" + assertion("length(module.m) == 2")},
			{"OutputTypes", true, p.OutputTypes, "output \"o\" {\n type = string\n value = 1\n}"},
			{"BuiltinProviderFunctions", true, p.BuiltinProviderFunctions,
				builtinProvider + `output "o" { value = provider::terraform::encode_expr(1) }`},
			{"BuiltinProviderSkipsUnknowns", p.BuiltinProviderFunctions, p.BuiltinProviderSkipsUnknowns,
				builtinProvider + `output "o" { value = provider::terraform::encode_expr([uuid()]) }`},
			{"ProviderFunctionsInTemplates", p.BuiltinProviderFunctions, p.ProviderFunctionsInTemplates,
				builtinProvider + `output "o" { value = templatefile("encode.tftpl", {}) }`},
			{"TryCatchesUndeclaredProviders", p.ProviderFunctions, p.TryCatchesUndeclaredProviders,
				`output "o" { value = try(provider::absent::f(), 1) }`},
		} {
			if !c.when {
				continue
			}
			dir := live.Dir(t, map[string]string{
				"main.tf": c.config, "empty/main.tf": "", "encode.tftpl": "${provider::terraform::encode_expr(1)}",
			})
			plans := engine.Run(t, dir, "get").Status == 0 && engine.Run(t, dir, "plan").Status == 0
			if plans != c.plans {
				t.Errorf("%s: the engine plans: %t; the profile predicts %t", c.name, plans, c.plans)
			}
		}
	})
}
