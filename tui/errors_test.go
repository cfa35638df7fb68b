package tui

import (
	"testing"

	"planx/internal/testkit/live"
	"planx/project"
)

func onFiles(t *testing.T, files map[string]string) driver {
	t.Helper()
	return drive(t, project.Options{Dir: live.Dir(t, files), Engine: "tofu@1.11.5"})
}

func TestAnErrorOpensOnItsIterationAndLeadsToItsCulprit(t *testing.T) {
	t.Parallel()
	d := onFiles(t, map[string]string{
		"main.tf": `
variable "hosts" {}
locals { networks = { backend = 1, frontend = 2 } }
resource "terraform_data" "host" {
  for_each = var.hosts
  input    = [for name in each.value : local.networks[name]]
}`,
		"terraform.tfvars": "hosts = {\n  web = [\"frontend\"]\n  db  = [\"frontend\", \"bakcend\"]\n}",
	})
	d.shows(`✗ terraform_data.host["db"] name = "bakcend"`, `did you mean "backend"?`, "e edits terraform.tfvars:3")
	if file, line, err := d.browser.book.Location(t.Context(), d.browser.subject()); file != "terraform.tfvars" || line != 3 {
		t.Errorf("the editor would open %s:%d: %v", file, line, err)
	}
	d.press("v").shows(`✗ name = "bakcend" fails here`, `▾ value local.networks[name]`).lacks(`✗ name = "frontend"`)
	d.goTo(`host["web"]`).shows(`✗ ["db"] fails`).lacks(`["web"] fails`)
}

func TestAValidationUnfoldsIntoItsOperands(t *testing.T) {
	t.Parallel()
	d := onSources(t, `
variable "sizes" {
  default = [1, 70]
  validation {
    condition     = alltrue([for size in var.sizes : size < 10])
    error_message = "Too large."
  }
}`)
	d.press("v").shows("✗ validation alltrue(", "fails ⇒ false", "size = 70")
}

func TestATemplateUnfoldsIntoWhatItInterpolates(t *testing.T) {
	t.Parallel()
	d := onFiles(t, map[string]string{
		"main.tf":    `locals { motd = templatefile("motd.tftpl", { host = { name = "db" } }) }`,
		"motd.tftpl": "Welcome to ${host.name}\nin ${host.zone}\n",
	})
	d.press("v").shows("▾ template Welcome to", `host.name ⇒ "db"`, "host.zone error: Unsupported attribute")
}

func TestANeedlessReplacementQuotesItsOwnLine(t *testing.T) {
	t.Parallel()
	d := drive(t, demoOptions()).press("j", "l")
	d.shows("triggers_replace = ").lacks("triggers_replace = module.")
}
