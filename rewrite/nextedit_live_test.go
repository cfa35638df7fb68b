package rewrite_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"planx/explain/check"
	"planx/internal/testkit/live"
	"planx/rewrite"
)

// settings is the file that a next edit changes.
func settings(names string, on bool) map[string]string {
	return map[string]string{"settings.tf": fmt.Sprintf("variable \"names\" { default = %s }\nvariable \"on\" { default = %t }\n", names, on)}
}

// blockedByIDs writes a configuration in which the ids of named resources reach a count or a for_each, in the root or
// through modules. var.on picks which of two resources has the ids.
func blockedByIDs(seed uint64) map[string]string {
	r := rand.New(rand.NewPCG(seed, 5))
	pick := func(from ...string) string { return from[r.IntN(len(from))] }
	root := `resource "terraform_data" "r" { for_each = toset(var.names) }
resource "terraform_data" "spare" { for_each = toset(var.on ? [] : var.names) }
`
	ids := pick(`values(terraform_data.r)[*].id`, `[for name in var.names : terraform_data.r[name].id]`, `[for r in terraform_data.r : "id-${r.id}"]`,
		`concat(["fixed"], [for r in terraform_data.r : r.id])`, `[for name in var.names : var.on ? terraform_data.r[name].id : terraform_data.spare[name].id]`,
		`values({ for name, r in terraform_data.r : name => r.id })`, `flatten([for r in terraform_data.r : [r.id]])`)
	repetition := pick(`for_each = toset(IDS)`, `for_each = toset(IDS)`, `for_each = { for id in IDS : id => upper(id) }`, `for_each = toset(compact(IDS))`,
		`for_each = { for pair in setproduct(IDS, ["read", "write"]) : "${pair[0]}/${pair[1]}" => pair }`, `for_each = zipmap(IDS, IDS)`,
		`for_each = setunion(["other"], IDS)`, `for_each = { for id in IDS : "k/${id}" => { id = id } }`, `count = length(compact(IDS)) > 0 ? 1 : 0`)
	trigger := pick("each.key", "each.value", "[each.key, each.value]")
	if strings.HasPrefix(repetition, "count") {
		trigger = "1"
	}
	block := "resource \"terraform_data\" \"x\" {\n  " + repetition + "\n  triggers_replace = " + trigger + "\n}\n"
	const variable = "variable \"ids\" { type = list(string) }\n"
	call := func(ids string) string { return "module \"m\" {\n  source = \"./m\"\n  ids = " + ids + "\n}\n" }
	files := settings(`["b", "d"]`, true)
	switch inModule := variable + strings.ReplaceAll(block, "IDS", "var.ids"); r.IntN(4) {
	case 0:
		files["main.tf"] = root + strings.ReplaceAll(block, "IDS", ids)
	case 1:
		files["main.tf"] = root + "locals {\n  ids = " + ids + "\n}\n" + strings.ReplaceAll(block, "IDS", "local.ids")
	case 2:
		files["main.tf"], files["m/main.tf"] = root+call(ids), inModule
	default:
		files["main.tf"], files["m/main.tf"], files["m/m/main.tf"] = root+call(ids), variable+call("var.ids"), inModule
	}
	return files
}

// warns reports whether a solution says that a later edit moves instances to other keys.
func warns(s *rewrite.Solution) bool {
	return slices.ContainsFunc(s.Applied, func(fix *rewrite.Fix) bool {
		return slices.ContainsFunc(fix.Notes, func(note string) bool { return strings.Contains(note, "existing instances") })
	})
}

func TestFixesSurviveTheNextEditOnTheEngine(t *testing.T) {
	engines, perPlan, batches := live.Engines(t), 4, 1
	if live.Full() {
		perPlan, batches = 30, 10
	}
	seed, tally := uint64(live.Setting("PLANX_SEED", 0)), map[string]int{}
	for n := range batches {
		engine := engines[n%len(engines)]
		t.Run(fmt.Sprint(n, "-", engine.Name), func(t *testing.T) {
			var solutions []*rewrite.Solution
			var fixed []map[string]string
			for ; len(fixed) < perPlan; seed++ {
				files := blockedByIDs(seed)
				p, _ := checked(t, engine, files)
				s := solve(t, p, acceptAll)
				if len(s.Applied) == 0 || s.Remaining.Count(check.Error) > 0 {
					tally["not fixed"]++
					continue
				}
				files = maps.Clone(files)
				for _, change := range s.Patch {
					files[change.Name] = string(change.After)
				}
				if solutions, fixed = append(solutions, s), append(fixed, files); warns(s) {
					tally["say that instances would move"]++
				}
			}
			b := newBatch(t, engine, fixed)
			engine.Apply(t, b.dir)
			// A flipped flag may change any instance, as it does in the original.
			b.afterEdit(settings(`["a", "b", "d"]`, true), solutions, "create ")
			b.afterEdit(settings(`["d"]`, true), solutions, "delete ")
			b.afterEdit(settings(`["b", "d"]`, false), solutions, "")
			tally["fixes"] += len(fixed)
		})
	}
	t.Log(tally)
}

// afterEdit plans one edit of each configuration, which must need just changes that start with a word.
func (b batch) afterEdit(edited map[string]string, solutions []*rewrite.Solution, action string) {
	for n := range solutions {
		b.write(n, edited)
	}
	planned := b.engine.Plan(b, b.dir)
	errors := b.errors(planned)
	changes := errors
	if !planned.Failed {
		changes = b.changes(planned)
	}
	for n, s := range solutions {
		name := fmt.Sprint("c", n)
		touches := slices.ContainsFunc(changes[name], func(change string) bool { return !strings.HasPrefix(change, action) })
		if len(errors[name]) > 0 || touches && !warns(s) || !planned.Failed && len(changes[name]) == 0 {
			b.Errorf("with %s the engine plans %q after\n%s", edited["settings.tf"], changes[name], describe(s))
		}
	}
}
