package rewrite_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"planx/internal/testkit/live"
	"planx/internal/testkit/opened"
	"planx/rewrite"
)

// gatedModule calls a module whose one resource is there only where v is given.
func gatedModule(v string) string {
	return "module \"m\" {\nsource = \"./m\"\nv = " + v + "\n}\n# m/main.tf\nvariable \"v\" {}\n" + source("", `count = var.v != "" ? 1 : 0`)
}

// fromModule feeds gatedModule from a module with a counted id.
func fromModule(v, repetition, count string) string {
	return "module \"id\" {\nsource = \"./id\"\n" + repetition + "\n}\n" + gatedModule(v) + "# id/main.tf\nvariable \"n\" { default = 1 }\n" +
		"resource \"random_id\" \"r\" {\ncount = " + count + "\nbyte_length = 4\n}\n" + `output "id" { value = join("", random_id.r[*].hex) }` + "\n"
}

// A fix is made while var.other is false. No assumption that it may state fails when that is true.
var otherInputs = map[string]string{
	"an element lacks the attribute": source(`all = [for v in [{ a = { ids = [local.a] }, b = {} }[var.other ? "b" : "a"]] : length(try(v.ids, []))]`, `count = sum(local.all)`),
	"an index is negative":           source(`all = [[local.a]]; at = var.other ? -1 : 0`, `count = length(try(local.all[local.at], []))`),
	"an index is a conditional":      source(`all = [[local.a]]`, `count = can(local.all[var.other ? 1 : 0]) ? 1 : 0`),
	"a key is a number": source(`k = [0, "a"][var.other ? 0 : 1]`, `count = can(terraform_data.q[local.k]) ? 1 : 0`,
		`for_each = { 0 = 1, a = 2 }`),
	"two known parts have an element in common": source(`more = var.other ? ["m"] : ["n"]`,
		`count = length(distinct(concat(["m"], local.more, [local.a])))`),
	"an element is switched off": source("", `count = length(compact(["m", var.other ? "" : local.a]))`),
	"a variable is left blank": "module \"m\" {\nsource = \"./m\"\nv = local.a\n}\nmodule \"n\" {\nsource = \"./m\"\nv = var.other ? \"\" : \"k\"\n}\n# m/main.tf\nvariable \"v\" {}\n" +
		source("", `count = length(compact(["m", var.v]))`),
	"a loop goes over null":                source(`all = var.other ? null : [local.a]`, `for_each = try({ for n, v in local.all : n => v }, {})`),
	"a module is switched off":             fromModule(`join("", module.id[*].id)`, `count = var.other ? 0 : 1`, "1"),
	"a module with a flag is switched off": fromModule(`try(module.id[0].id, "")`, `count = var.other ? 0 : 1`, "var.n"),
	"each module has a flag":               fromModule(`join("", module.id[*].id)`, "count = 1\nn = var.other ? 0 : 1", "var.n"),
	"a module is picked by a variable":     source(`k = var.other ? "j" : "k"`) + fromModule(`try(module.id[local.k].id, "")`, `for_each = toset([for k in ["k"] : k if local.k != ""])`, "var.n"),
	"a module lacks a key":                 fromModule(`try(module.id["k"].id, "")`, `for_each = toset(var.other ? [] : ["k"])`, "1"),
	"a resource lacks a key":               source("", `for_each = toset(var.other ? [] : ["k"])`) + gatedModule(`try(terraform_data.p["k"].id, "")`),
	"a second instance is missing":         source("", `count = var.other ? 1 : 2`) + gatedModule(`try(terraform_data.p[1].id, "")`),
	"a loop chooses a blank":               source(`ids = [for id in [local.a] : var.other ? "" : id]`) + gatedModule(`local.ids[0]`),
	"an entry is missing":                  source(`ids = { for k, id in { k = local.a } : k => id if !var.other }`) + gatedModule(`lookup(local.ids, "k", "")`),
	"a null is pushed into and stored": source(`m = local.flag ? { a = null } : { a = "s" }; n = !local.flag ? { a = null } : { a = "s" }`,
		`for_each = merge(local.m, local.n)`, `count = var.other ? 1 : 0; triggers_replace = [local.m, local.n]`),
	"a member of a set is switched off":       source("", `count = length(distinct(compact(["m-${local.a}", var.other ? "" : local.b])))`),
	"the entry that anytrue needs is missing": source(`all = merge({ j = "" }, var.other ? {} : { k = local.a })`, `count = anytrue([for v in values(local.all) : v != ""]) ? 1 : 0`),
	"the collection that has the old keys is switched off": source(`ids = var.other ? null : [local.a]`,
		`for_each = local.ids != null ? { for id in local.ids : id => 1 } : {}; triggers_replace = each.key`),
}

func TestFixesHoldOnTheEngineUnderOtherInputs(t *testing.T) {
	live.Providers(t, "random")
	names := slices.Sorted(maps.Keys(otherInputs))
	withInput := func(files map[string]string, other bool) map[string]string {
		files["unknowns.tf"], files["inputs.tf"] = unknowns, fmt.Sprintf("variable \"other\" { default = %t }\n", other)
		return files
	}
	var all []offered
	var originals []map[string]string
	for n, name := range names {
		files := opened.Files(otherInputs[name])
		o := offered{seed: uint64(n), files: withInput(files, true)}
		if o.fixes = fixesFor(t, "", otherInputs[name]+"# inputs.tf\nvariable \"other\" { default = false }\n").Fixes; len(o.fixes) == 0 {
			t.Errorf("%s: there is no fix", name)
		}
		all, originals = append(all, o), append(originals, o.files)
	}
	b := newBatch(t, live.Engine(t, "tofu"), originals)
	b.bringUp()
	b.eachFix(all, b.changes, func(o offered, fix *rewrite.Fix, changed []string) {
		// Dropping a try assumes that nothing fails, which these inputs are there to break. It must not come first.
		if len(changed) > 0 && (fix.Safety == rewrite.Exact || !strings.Contains(fix.Rule, "drop-try") || fix == o.fixes[0]) {
			t.Errorf("%s: %s plans %q. %s\n%s", names[o.seed], fix.Rule, changed, fix.Assumption, fix.Patch.Diff(nil))
		}
	})
}
