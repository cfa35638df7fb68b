package trace_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/rogpeppe/go-internal/txtar"

	"planx/explain/trace"
	"planx/internal/testkit/live"
	"planx/internal/testkit/opened"
	"planx/planread/addr"
	"planx/project"
)

// described writes culprits as testdata/written.txtar does.
func described(t *testing.T, dir string, culprits []trace.Culprit) string {
	t.Helper()
	var texts []string
	for _, c := range culprits {
		source := must(os.ReadFile(filepath.Join(dir, c.Range.Filename)))
		text, _, _ := strings.Cut(string(c.Range.SliceBytes(source)), "\n")
		text = strings.TrimSuffix(text, "\r")
		if line := strings.Count(string(source[:c.Range.Start.Byte]), "\n") + 1; line != c.Range.Start.Line {
			t.Errorf("%s is on line %d", c.Range, line)
		}
		if c.Range.Filename != "main.tf" {
			text = c.Range.Filename + " " + text
		}
		if c.Decides {
			text = "? " + text
		}
		if c.Note != "written here" {
			text += " (" + c.Note + ")"
		}
		texts = append(texts, text)
	}
	return strings.Join(texts, " | ")
}

func TestWhereValuesAreWritten(t *testing.T) {
	archive := must(txtar.ParseFile("testdata/written.txtar"))
	for style, saved := range map[string]func(name, text string) string{
		"plain": func(_, text string) string { return text },
		"from Windows": func(name, text string) string {
			if slices.Contains([]string{".tf", ".tfvars", ".yaml"}, filepath.Ext(name)) { // in any other file, the mark is data
				text = "\ufeff" + text
			}
			return strings.ReplaceAll(text, "\n", "\r\n")
		},
	} {
		files := map[string]string{}
		for _, file := range archive.Files {
			files[file.Name] = saved(file.Name, string(file.Data))
		}
		dir := live.Dir(t, files)
		q := opened.With(t, project.Options{Dir: dir, Engine: "tofu@1.11"}).Evaluator.Query(t.Context())
		for line := range strings.Lines(string(archive.Comment)) {
			address, want, ok := strings.Cut(strings.TrimSpace(line), " => ")
			if !ok {
				continue
			}
			x, err := trace.Why(q, address)
			if err != nil {
				t.Errorf("%s, %s: %v", style, address, err)
			} else if got := described(t, dir, x.Culprits); got != want {
				t.Errorf("%s, %s\n got %s\nwant %s", style, address, got, want)
			}
		}
	}
}

func TestElementsFromOneLiteralAreTwoEntries(t *testing.T) {
	dir := live.Dir(t, map[string]string{"main.tf": `
locals {
  name  = "a"
  other = local.name
  names = [
    local.name,
    local.other,
  ]
  keyed = { for n in local.names : n => n }
}`})
	q := opened.With(t, project.Options{Dir: dir, Engine: "tofu@1.11"}).Evaluator.Query(t.Context())
	loop, tracer := q.Root().Config.Locals["keyed"].Expr.(*hclsyntax.ForExpr), trace.NewTracer(q)
	var lines []int
	for _, it := range q.Iterations(q.Root().Scope(), loop) {
		lines = append(lines, tracer.WrittenElement(it).Culprits[0].Range.Start.Line)
	}
	if !slices.Equal(lines, []int{6, 7}) {
		t.Errorf("the culprits are on the lines %v", lines)
	}
}

func TestAttributesLeadToArgumentsBlocksAndDefaults(t *testing.T) {
	dir := live.Dir(t, map[string]string{"main.tf": `
provider "aws" {
  default_tags { tags = { Owner = "payments", Team = "core" } }
}
resource "aws_vpc" "main" { tags = { Team = "own" } }
locals { parts = ["first", "second"] }
data "cloudinit_config" "init" {
  part { content = "fixed" }
  dynamic "part" {
    for_each = local.parts
    content { content = part.value }
  }
}
resource "terraform_data" "echo" { input = { size = "small" } }
resource "terraform_data" "assumed" { input = "overridden" }
`})
	p := opened.With(t, project.Options{
		Dir: dir, Engine: "tofu@1.11", SchemaFile: opened.SchemaFile(t), Assume: []string{`terraform_data.assumed.input="x"`},
	})
	q := p.Evaluator.Query(t.Context())
	for address, want := range map[string]string{
		"aws_vpc.main.tags_all.Owner":                 `"payments"`,
		"aws_vpc.main.tags_all.Team":                  `"own"`,
		"data.cloudinit_config.init.part[0].content":  `"fixed"`,
		"data.cloudinit_config.init.part[2].content":  `"second"`,
		"data.cloudinit_config.init.part[0].filename": "part (does not set filename)",
		"terraform_data.echo.output.size":             `"small"`,
		"terraform_data.echo.id":                      `resource "terraform_data" "echo" (set by the provider)`,
		"terraform_data.assumed.input":                `input = "overridden" (assumed)`,
	} {
		target := must(addr.Parse(address))
		x := trace.NewTracer(q).WrittenArgument(must(q.FindScope(target)).Instance, target.Path)
		if got := described(t, dir, x.Culprits); got != want {
			t.Errorf("%s\n got %s\nwant %s", address, got, want)
		}
	}
}
