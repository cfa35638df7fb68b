package planread_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"planx/internal/testkit/live"
	"planx/planread"
	"planx/planread/config"
	"planx/planread/planlog"
)

var failing = map[string]string{
	"main.tf": `variable "n" {
  default = "x"
  validation {
    condition     = length(var.n) > 3
    error_message = "The name is too short, which is a message that is long enough for the engine to wrap. Error: no."
  }
}
resource "terraform_data" "net" {}
module "m" {
  source   = "./m"
  for_each = toset(["a", "é"])
  k        = each.key
}
data "terraform_remote_state" "dns" {
  backend = "local"
  config  = { path = "absent.tfstate" }
}
resource "terraform_data" "long" {
  for_each = toset([
    terraform_data.net.id,
  ])
}
`,
	"m/main.tf": "variable \"k\" {}\r\nlocals {\r\n  m = { a = 1 }\r\n\tv = \"é ${local.m[var.k]}\"\r\n}\r\n",
}

// TestTextSaysWhatTheLogSays has the engine print one failure in both forms.
func TestTextSaysWhatTheLogSays(t *testing.T) {
	engines := []string{"tofu"}
	if live.Full() {
		engines = append(engines, "terraform", "terraform-1.5.7")
	}
	for _, name := range engines {
		engine, dir := live.Engine(t, name), live.Dir(t, failing)
		engine.Init(t, dir)
		sources, err := config.Load(dir, config.Options{})
		if err != nil {
			t.Fatal(err)
		}
		read := func(text string) *planlog.Log {
			in, err := planread.Read(strings.NewReader(text))
			if err != nil {
				t.Fatalf("%s: %v\n%s", name, err, text)
			}
			return in.Log.Located(sources)
		}
		printed := func(flag string) string {
			out, _ := engine.Command(t.Context(), dir, "plan", flag).CombinedOutput() // the plan fails
			return string(out)
		}
		log, coloured, plain := read(printed("-json")), printed("-input=false"), printed("-no-color")
		for form, text := range map[string]string{
			"coloured":           coloured,
			"coloured in a job":  prefixed("2026-03-02T09:15:08.1Z ", "$ make plan\n"+coloured+"Error: Process completed with exit code 1."),
			"plain":              plain,
			"plain under a tool": prefixed("09:15:08.123 ", plain+"make: *** [plan] Error 1\nError: Process completed with exit code 1."),
		} {
			exact := strings.HasPrefix(form, "coloured") // only colours show the columns
			if diff := cmp.Diff(said(log, exact), said(read(text), exact)); diff != "" {
				t.Errorf("%s, %s: -log +text\n%s", name, form, diff)
			}
		}
	}
}

func said(log *planlog.Log, exact bool) []string {
	all := []string{log.Product, log.Summary}
	for _, c := range log.Changes {
		all = append(all, c.Address+" "+c.Action.String())
	}
	for _, d := range log.Diagnostics {
		line := fmt.Sprint(d.Severity, d.Summary, d.Address, strings.Fields(d.Detail))
		if d.Range != nil {
			line += fmt.Sprint(d.Range.Filename, d.Range.Start.Line, d.Snippet.Values)
		}
		if d.Range != nil && exact {
			line += fmt.Sprint(d.Range.Start, d.Range.End)
		}
		all = append(all, line)
	}
	slices.Sort(all)
	return all
}
