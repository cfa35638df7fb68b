package review_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// scenario is a generated root module in which some lines have a second version.
type scenario struct {
	files map[string][]*line
	edits []*line
}

// line is absent in the version whose text is empty.
type line struct {
	file, base, edited string
}

// with gives the files with some edits made, and the number of each line that is there.
func (s *scenario) with(made ...*line) (map[string]string, map[*line]int) {
	files, numbers := map[string]string{}, map[*line]int{}
	for name, lines := range s.files {
		var texts []string
		for _, l := range lines {
			text := l.base
			if slices.Contains(made, l) {
				text = l.edited
			}
			if text != "" {
				texts = append(texts, text)
				numbers[l] = len(texts)
			}
		}
		files[name] = strings.Join(texts, "\n") + "\n"
	}
	return files, numbers
}

type generator struct {
	*rand.Rand
	scenario
	file       string
	candidates []*line
	texts      []string // expressions of type string that the root module can use
	resources  []string // instances that always exist
}

func (g *generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g *generator) write(text string) {
	for part := range strings.SplitSeq(text, "\n") {
		g.files[g.file] = append(g.files[g.file], &line{g.file, part, part})
	}
}

func (g *generator) editable(base, edited string) {
	l := &line{g.file, base, edited}
	if g.files[g.file] = append(g.files[g.file], l); base != edited {
		g.candidates = append(g.candidates, l)
	}
}

// optional writes a line that an edit adds or removes.
func (g *generator) optional(text string) {
	if g.IntN(2) == 0 {
		g.editable(text, "")
	} else {
		g.editable("", text)
	}
}

func (g *generator) flag(format string) {
	on := g.IntN(2) == 0
	g.editable(fmt.Sprintf(format, on), fmt.Sprintf(format, !on))
}

func (g *generator) text() string {
	a, b := g.pick(g.texts...), g.pick(g.texts...)
	return g.pick(a, a, a,
		fmt.Sprintf(`"${%s}-${%s}"`, a, b), fmt.Sprintf("(var.on ? %s : %s)", a, b), fmt.Sprintf("(var.on %s local.on ? %s : %s)", g.pick("&&", "||"), a, b),
		fmt.Sprintf("upper(%s)", a), fmt.Sprintf("substr(%s, 0, 1)", a), fmt.Sprintf("coalesce(%s, %s)", a, b), fmt.Sprintf(`lookup(var.sizes, "b", %s)`, a))
}

func generate(seed int) *scenario {
	g := &generator{Rand: rand.New(rand.NewPCG(uint64(seed), 13)), scenario: scenario{files: map[string][]*line{}}}
	g.variables()
	g.data()
	g.module()
	g.file = "main.tf"
	g.locals()
	for n := range 4 + g.IntN(4) {
		g.resource(fmt.Sprint("r", n))
		switch n {
		case 1:
			g.lookup()
		case 2:
			g.call()
		}
	}
	g.Shuffle(len(g.candidates), func(a, b int) { g.candidates[a], g.candidates[b] = g.candidates[b], g.candidates[a] })
	g.edits = g.candidates[:1+g.IntN(5)]
	return &g.scenario
}

func (g *generator) variables() {
	g.file = "variables.tf"
	g.write("variable \"names\" { type = list(string) }\nvariable \"sizes\" { type = map(string) }\nvariable \"on\" { type = bool }")
	for _, name := range []string{"tier", "zone", "owner"} {
		g.editable(fmt.Sprintf(`variable %q { default = "%[1]s-1" }`, name), fmt.Sprintf(`variable %q { default = "other-%[1]s" }`, name))
		g.texts = append(g.texts, "var."+name)
	}
	g.file = "terraform.tfvars"
	g.write("names = [\n  \"ant\",")
	g.optional(`  "bee",`)
	g.write(`  "cat",`)
	g.editable(`  "dog",`, `  "doe",`)
	g.write("]\nsizes = {")
	g.editable(`  a = "small"`, `  a = "large"`)
	g.optional(`  b = "medium"`)
	g.write("  c = \"tiny\"\n}")
	g.flag("on = %t")
	g.optional(`tier = "gold"`)
	g.editable(`zone = "north"`, `zone = "south"`)
	g.file = "site.auto.tfvars"
	g.write("# The site's own values.")
	g.optional(`zone = "west"`)
}

func (g *generator) data() {
	g.file = "apps.yaml"
	g.write("web:")
	g.editable("  image: web-1", "  image: web-2")
	g.write("  ports:\n    - 80")
	g.optional("    - 443")
	g.write("api:\n  ports: [8080]")
	g.editable("  image: api-1", "  image: api-2")
	g.file = "boot.tftpl"
	g.editable("# Boots.", "# Boots once.")
	g.write("start ${name}")
	g.optional("sleep 1")
	g.file = "other.tfstate"
	g.write(`{"version": 4, "serial": 1, "lineage": "l", "outputs": {"name": {"value": "remote", "type": "string"}}}`)
}

func (g *generator) module() {
	g.file = "unit/main.tf"
	g.write("variable \"name\" { type = string }\nvariable \"settings\" {\n  type = object({")
	g.editable("    days = optional(number, 7)", "    days = optional(number, 14)")
	g.write("  })\n  default = {}\n}\nresource \"terraform_data\" \"inner\" {")
	g.editable(fmt.Sprintf("  %s = [var.name, var.settings.days]", "input"), "  input = [var.name, var.settings.days, true]")
	g.optional("  triggers_replace = var.name")
	g.write("}\noutput \"id\" { value = terraform_data.inner.id }\noutput \"name\" { value = var.name }")
}

func (g *generator) locals() {
	g.write("locals {\n  apps = yamldecode(file(\"${path.module}/apps.yaml\"))")
	g.flag("  on = %t")
	g.texts = append(g.texts, "var.sizes.a", "var.names[1]", "local.apps.web.image", `templatefile("boot.tftpl", { name = "x" })`)
	for n := range 3 {
		g.editable(fmt.Sprintf("  v%d = %s", n, g.text()), fmt.Sprintf("  v%d = %s", n, g.pick(`"fixed"`, g.text())))
		g.texts = append(g.texts, fmt.Sprint("local.v", n))
	}
	g.write("  tags = merge({")
	g.editable(`    team = "shop"`, `    team = "ops"`)
	g.write(`    kind = "app"`)
	g.optional(`    cost = "42"`)
	g.write("  }, var.on ? { team = var.owner } : {})\n}")
}

func (g *generator) resource(name string) {
	g.write(fmt.Sprintf(`resource "terraform_data" %q {`, name))
	own := `"one"`
	switch g.IntN(8) {
	case 0:
		g.write("  count = length(var.names)")
		own = "var.names[count.index]"
	case 1:
		g.write("  for_each = " + g.pick("var.sizes", "toset(var.names)", "{ for p in local.apps.web.ports : p => tostring(p) }"))
		own = "each.value"
	case 2:
		g.write("  count = var.on " + g.pick("&&", "||") + " local.on ? 1 : 0")
	default:
		defer func() {
			g.resources = append(g.resources, "terraform_data."+name)
			g.texts = append(g.texts, "terraform_data."+name+g.pick(".id", ".output.value", ".input.value"))
		}()
	}
	g.write("  input = {")
	g.editable("    value = "+g.text(), "    value = "+g.text())
	g.write("    own = " + g.pick(own, own, "local.tags"))
	g.optional("    extra = " + g.text())
	g.write("  }")
	if g.IntN(2) == 0 {
		g.write("  triggers_replace = " + g.pick(own, g.text(), g.text(), g.text(), g.text(), g.text(), "timestamp()"))
	}
	g.write("  lifecycle {")
	if len(g.resources) > 0 && g.IntN(4) == 0 {
		g.optional("    replace_triggered_by = [" + g.pick(g.resources...) + g.pick("", ".id") + "]")
	} else if g.IntN(6) == 0 {
		g.optional("    ignore_changes = [input]")
	}
	g.write("  }\n}")
}

// lookup writes a data source that is deferred while a resource has a change.
func (g *generator) lookup() {
	g.write("data \"terraform_remote_state\" \"other\" {\n  backend = \"local\"\n  config = { path = \"other.tfstate\" }")
	g.write("  depends_on = [terraform_data." + g.pick("r0", "r1") + "]\n}")
	g.texts = append(g.texts, "data.terraform_remote_state.other.outputs.name")
}

func (g *generator) call() {
	g.write("module \"unit\" {\n  source = \"./unit\"")
	g.editable("  name = "+g.text(), "  name = "+g.text())
	g.optional("  settings = { days = 30 }")
	g.write("}")
	g.texts = append(g.texts, "module.unit.id", "module.unit.name")
}
