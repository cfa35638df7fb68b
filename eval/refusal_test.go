package eval_test

import (
	"cmp"
	"slices"
	"strings"
	"testing"

	"planx/eval"
	"planx/internal/testkit/live"
)

// A refusal is a small root module, with the summary of planx's error for it, or "" if the engine plans it.
type refusal struct {
	want, root string
	child      string // child/main.tf
	only       string // the engines that it holds for, if not all
}

const (
	withEphemeral = "tofu terraform"
	unknownID     = "resource \"terraform_data\" \"new\" {}\nlocals { u = terraform_data.new.id }\n"
	secret        = "variable \"secret\" {\n default = \"hunter2\"\n sensitive = true\n}\n"
	fleeting      = "variable \"fleeting\" {\n default = 1\n ephemeral = true\n}\n"
)

func thing(body string) string { return "resource \"terraform_data\" \"x\" {\n" + body + "\n}\n" }
func call(body string) string  { return "module \"m\" {\n source = \"./child\"\n" + body + "\n}\n" }
func local(expr string) string { return "locals { x = " + expr + " }\n" }

func rule(kind, condition string) string {
	return kind + " {\n condition = " + condition + "\n error_message = \"Not so.\"\n}\n"
}

func lifecycle(body string) string { return "lifecycle {\n" + body + "\n}\n" }

func variable(body string) string { return "variable \"v\" {\n" + body + "\n}\n" }

var refusals = []refusal{
	{want: "Invalid count", root: thing("count = -1")},
	{want: "Invalid count", root: thing("count = 1.5")},
	{want: "Invalid count", root: thing("count = true")},
	{want: "Invalid count", root: thing("count = null")},
	{want: "Invalid count", root: unknownID + thing("count = length(local.u)")},
	{want: "Invalid count", root: fleeting + thing("count = var.fleeting"), only: "terraform"},
	{want: "Invalid for_each", root: thing("for_each = []")},
	{want: "Invalid for_each", root: thing(`for_each = tolist(["a"])`)},
	{want: "Invalid for_each", root: thing("for_each = null")},
	{want: "Invalid for_each", root: thing("for_each = toset([1])")},
	{want: "Invalid for_each", root: thing(`for_each = toset(["a", null])`)},
	{want: "Invalid for_each", root: secret + thing("for_each = toset([var.secret])")},
	{want: "Invalid for_each", root: secret + thing("for_each = { (var.secret) = 1 }")},
	{want: "Invalid for_each", root: unknownID + thing(`for_each = local.u == "" ? { a = 1 } : { a = 2 }`)},
	{want: "Invalid for_each", root: thing("for_each = setsubtract([1], [1])"), only: "tofu"},
	{root: thing("for_each = setsubtract([1], [1])"), only: "tofu-1.9.1 terraform terraform-1.5.7"},
	{want: "Invalid enabled", root: thing(lifecycle("enabled = 1")), only: "tofu"},
	{want: "Invalid enabled", root: thing(lifecycle("enabled = sensitive(true)")), only: "tofu"},
	{want: "Invalid enabled", root: thing(lifecycle("enabled = true")), only: "tofu-1.9.1 terraform"},

	{want: "Reference to undeclared local", root: local("try(local.nope, 1)")},
	{want: "Reference to undeclared input", root: local("true ? 1 : var.nope")},
	{want: "Reference to undeclared resource", root: local("can(terraform_data.nope.id)")},
	{want: "Missing resource instance key", root: thing("count = 1") + local("try(terraform_data.x.id, 1)")},
	{want: "Invalid index", root: thing("count = 1") + local("terraform_data.x[1]")},
	{root: thing("count = 1") + local("try(terraform_data.x[1].id, 1)")},
	{want: "Unsupported attribute", root: thing("") + local("terraform_data.x.nope")},
	{want: "Unsupported attribute", root: thing("") + local("try(terraform_data.x.nope, 1)")},
	{want: "Unsupported attribute", root: thing("count = 0") + local("try(terraform_data.x[0].nope, 1)")},
	{want: "Unsupported attribute", root: call("") + local("module.m.nope")},
	{want: "Invalid reference to each", root: thing("count = 1\ninput = each.key")},
	{want: "Invalid reference to count", root: thing("input = count.index")},
	{want: "Invalid reference to self", root: local("self.id")},
	{want: "Invalid reference", root: local("tofu.workspace"), only: "terraform"},
	{want: "Cycle", root: "locals {\n a = local.b\n b = try(local.a, 1)\n}"},
	{want: "Arguments do not fit", root: thing("nope = 1")},
	{want: "Arguments do not fit", root: thing("nope {}")},
	{want: "Missing required argument", root: "data \"terraform_remote_state\" \"x\" {}"},

	{want: "Missing required argument", root: call(""), child: variable("")},
	{want: "Unsupported argument", root: call("nope = 1"), child: variable("default = 1")},
	{want: "Invalid value for input", root: call("v = {}"), child: variable("type = object({ a = string })")},
	{want: "Invalid value for input", root: secret + call("v = { (var.secret) = [] }"), child: variable("type = map(string)")},
	{want: "Required variable not set", root: call("v = null"), child: variable("nullable = false")},
	{want: "Output refers to sensitive", root: secret + "output \"o\" { value = { a = upper(var.secret) } }"},
	{root: secret + call("v = var.secret"), child: variable("") + "output \"o\" { value = var.v }"},
	{want: "Ephemeral value not allowed", root: fleeting + "output \"o\" { value = [var.fleeting] }", only: withEphemeral},
	{want: "Ephemeral value not allowed", root: fleeting + thing("input = { a = var.fleeting }"), only: withEphemeral},
	{want: "Ephemeral value not allowed", root: fleeting + call("v = var.fleeting"), child: variable(""), only: withEphemeral},
	{want: "Ephemeral value not allowed", root: call(""), child: fleeting + "output \"o\" { value = var.fleeting }", only: withEphemeral},

	{want: "Invalid value for variable", root: variable("default = 1\n" + rule("validation", "var.v > 1"))},
	{want: "Invalid value for variable", root: call("count = 3\nv = count.index"), child: variable(rule("validation", "var.v < 2"))},
	{want: "Invalid value for variable", root: call("v = null"), child: variable("default = 1\nnullable = false\n" + rule("validation", "var.v != 1"))},
	{want: "Invalid condition result", root: variable("default = 1\n" + rule("validation", "var.v"))},
	{want: "Invalid function argument", root: variable("default = null\n" + rule("validation", "length(var.v) > 0"))},
	{root: unknownID + call("v = local.u"), child: variable(rule("validation", `var.v == "x"`))},
	{want: "Resource precondition failed", root: thing("count = 2\n" + lifecycle(rule("precondition", "count.index == 0")))},
	{root: variable("default = 0") + thing("count = var.v\n"+lifecycle(rule("precondition", "var.v > 0")))},
	{want: "Resource postcondition failed", root: thing("input = 1\n" + lifecycle(rule("postcondition", "self.input == 2")))},
	{root: thing("input = 1\n" + lifecycle(rule("postcondition", "self.output == 2")))},
	{want: "Module output value precondition", root: secret + "output \"o\" {\n value = 1\n" + rule("precondition", `var.secret == ""`) + "}"},
	{root: variable("default = 1") + "check \"c\" {\n" + rule("assert", "var.v == 2") + "}"},
}

func (r refusal) dir(t *testing.T) string {
	return live.Dir(t, map[string]string{"main.tf": r.root, "child/main.tf": cmp.Or(r.child, "\n")})
}

func (r refusal) holdsFor(engine string) bool {
	return r.only == "" || slices.Contains(strings.Fields(r.only), engine)
}

func TestRefusals(t *testing.T) {
	for _, r := range refusals {
		dir := r.dir(t)
		for _, release := range live.Releases() {
			if !r.holdsFor(release.Name) {
				continue
			}
			diags := allErrors(eval.New(inputs(dir, release.Flag())).Query(t.Context()))
			if diags.HasErrors() != (r.want != "") || r.want != "" && !strings.HasPrefix(diags[0].Summary, r.want) {
				t.Errorf("%s gives %v, want %q, for\n%s", release.Name, diags, r.want, r.root)
			}
			for _, d := range diags {
				if strings.Contains(d.Error(), "hunter2") {
					t.Errorf("the secret is in %v", d)
				}
			}
		}
	}
}

func TestRefusalsOnEngines(t *testing.T) {
	for _, release := range live.Releases() {
		t.Run(release.Name, func(t *testing.T) {
			t.Parallel()
			engine := live.Engine(t, release.Name)
			for _, r := range refusals {
				if !r.holdsFor(release.Name) {
					continue
				}
				dir := r.dir(t)
				if strings.Contains(r.root, "./child") {
					engine.Run(t, dir, "get")
				}
				if planned := engine.Run(t, dir, "plan", "-no-color"); (planned.Status != 0) != (r.want != "") {
					t.Errorf("want %q for\n%s\nand the engine says\n%s", r.want, r.root, planned.Stderr)
				}
			}
		})
	}
}
