package rewrite_test

import (
	"strings"
	"testing"
)

func TestNoFixRepeatsAPlannedValueOrAPieceOfASecret(t *testing.T) {
	const call = "module \"m\" {\nsource = \"./m\"\nv = %s\n}\n# m/main.tf\n"
	for name, text := range map[string]string{
		"a key that picks the tested value": strings.Replace(call, "%s", `{ (lower("PLANNED")) = local.a }`, 1) + "variable \"v\" {}\n" +
			source(`k = lower("PLANNED")`, `count = var.v[local.k] != "" ? 1 : 0`),
		"the word in a sensitive text": strings.Replace(call, "%s", `{ "PLANNED-${local.a}" = 1 }`, 1) + "variable \"v\" { sensitive = true }\n" +
			source("", `for_each = nonsensitive(var.v)`),
	} {
		t.Run(name, func(t *testing.T) {
			fixes := fixesFor(t, "", text).Fixes
			if len(fixes) == 0 {
				t.Error("there is no fix")
			}
			for _, fix := range fixes {
				if shown := fix.Title + fix.Assumption + strings.Join(fix.Notes, "") + fix.Patch.Diff(nil); strings.Contains(shown, "planned") {
					t.Error(shown)
				}
			}
		})
	}
}

func TestWhatIsPassedBesideASensitiveTextIsSensitive(t *testing.T) {
	fixes := fixesFor(t, "", "module \"m\" {\nsource = \"./m\"\nv = jsonencode({ n = 1, id = local.a })\n}\n# m/main.tf\n"+
		"variable \"v\" { sensitive = true }\n"+source("", `count = nonsensitive(jsondecode(var.v).n)`)).Fixes
	if len(fixes) == 0 || !strings.Contains(fixes[0].Patch.Diff(nil), "+  sensitive   = true") {
		t.Errorf("the new variable is not sensitive in any of %d fixes", len(fixes))
	}
}
