package stale_test

import (
	"bytes"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"planx/internal/testkit/cases"
	"planx/internal/testkit/live"
	"planx/internal/testkit/opened"
	"planx/project"
)

// notice opens sources with a plan or a log, and returns what planx says of their age.
func notice(t *testing.T, dir string, input []byte) (text string, stale bool) {
	t.Helper()
	p := opened.With(t, project.Options{Dir: dir, Stdin: bytes.NewReader(input)})
	for _, n := range p.Notices {
		if n.Kind == project.NewerSources {
			text += n.Text
		}
	}
	return text, p.Evaluator.Stale()
}

func TestNewerFilesAloneAreNoEvidence(t *testing.T) {
	for n, c := range cases.All(t) {
		if n%4 != 0 && !live.Full() {
			continue
		}
		dir := t.TempDir()
		live.Install(t, dir, c.Config) // as a fresh checkout has them
		for _, input := range [][]byte{c.Input(), c.Log} {
			if text, stale := notice(t, dir, input); stale {
				t.Errorf("%s: %s", c.Name, text)
			}
		}
	}
}

var planned = map[string]string{
	"main.tf": `variable "size" { default = 2 }
resource "terraform_data" "a" { input = "one" }
resource "terraform_data" "b" {
  for_each = toset(local.zones)
  input    = upper(local.name)
}
resource "terraform_data" "c" {
  count = var.size
  input = terraform_data.a.id
}
resource "terraform_data" "d" { input = yamldecode(file("${path.module}/data.yaml")).owner }
resource "terraform_data" "e" { input = terraform.workspace }
module "m" {
  source = "./m"
  v      = 1
}
output "o" { value = module.m.sum }
`,
	"locals.tf":   "locals {\n  name = \"web\"\n  zones = [\"a\", \"b\"]\n}\n",
	"data.yaml":   "owner: ops\n",
	"m/main.tf":   "variable \"v\" {}\noutput \"sum\" { value = var.v + 1 }\nresource \"terraform_data\" \"x\" { input = local.id }\n",
	"m/locals.tf": "resource \"terraform_data\" \"y\" {}\n",
	"m/id.tf":     "locals { id = terraform_data.y.id }\n",
}

// TestEditsAreFoundWhateverTheirTime dates every file before the plan.
func TestEditsAreFoundWhateverTheirTime(t *testing.T) {
	edits := []struct{ file, old, new, want string }{
		{"main.tf", `"one"`, `"two"`, "terraform_data.a.input"},
		{"main.tf", "a.id", "a.output", "terraform_data.c.input"},
		{"main.tf", "default = 2", "default = 3", "var.size"},
		{"main.tf", "v      = 1", "v = 2", "module.m.v"},
		{"main.tf", "upper(", "lower(", `terraform_data.b["a"].input`},
		{"main.tf", "count = var.size", "count = var.size\ndepends_on = [module.m]", "terraform_data.c.depends_on"},
		{"locals.tf", `"web"`, `"api"`, `terraform_data.b["a"].input`},
		{"locals.tf", `, "b"`, ``, "terraform_data.b.for_each"},
		{"locals.tf", `locals {`, `locals {{`, "locals.tf:1"},
		{"data.yaml", "ops", "dev", "terraform_data.d.input"},
		{"m/main.tf", "+ 1", "+ 2", "output.o"},
		{"m/id.tf", "", "", "local.id at m/main.tf:3"},
		{"m/locals.tf", "", "", "module.m.terraform_data.y"},
		{"main.tf", "module \"m\"", "# a comment changes no plan\nmodule \"m\"", ""},
	}
	for _, name := range []string{"tofu", "terraform-1.5.7"} {
		engine := live.Engine(t, name).WithEnv("TF_WORKSPACE=elsewhere")
		dir := live.Dir(t, planned)
		engine.Init(t, dir)
		plan := engine.Plan(t, dir).JSON
		for _, edit := range edits {
			files := maps.Clone(planned)
			files[edit.file] = strings.Replace(files[edit.file], edit.old, edit.new, 1)
			dir := live.Dir(t, files)
			if edit.old == "" {
				_ = os.Remove(filepath.Join(dir, edit.file)) // the notice shows if it failed
			}
			if err := live.Backdate(dir); err != nil {
				t.Fatal(err)
			}
			if text, stale := notice(t, dir, plan); stale != (edit.want != "") || !strings.Contains(text, edit.want) {
				t.Errorf("%s, with %q in %s: want %q, got %q", name, edit.new, edit.file, edit.want, text)
			}
		}
	}
}
