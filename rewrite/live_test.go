package rewrite_test

import (
	"bytes"
	"fmt"
	"maps"
	"math/rand/v2"
	"path"
	"slices"
	"strings"
	"testing"

	"planx/explain/check"
	"planx/internal/testkit/generated"
	"planx/internal/testkit/live"
	"planx/internal/testkit/opened"
	"planx/planread/plan"
	"planx/planread/planlog"
	"planx/project"
	"planx/rewrite"
)

// batch is many configurations as the modules of one root, so that the engine runs once for all.
type batch struct {
	*testing.T
	engine *live.Runner
	dir    string
}

func newBatch(t *testing.T, engine *live.Runner, configurations []map[string]string) batch {
	b, root := batch{t, engine, t.TempDir()}, ""
	for n, files := range configurations {
		root += fmt.Sprintf("module \"c%d\" { source = \"./c%[1]d\" }\noutput \"c%[1]d\" { value = module.c%[1]d }\n", n)
		b.write(n, files)
	}
	live.Write(t, b.dir, map[string]string{"main.tf": root})
	engine.Init(t, b.dir)
	return b
}

func (b batch) write(n int, files map[string]string) {
	placed := map[string]string{}
	for name, text := range files {
		placed[path.Join(fmt.Sprint("c", n), name)] = text
	}
	live.Write(b, b.dir, placed)
}

func (b batch) open(planned live.Planned) *project.Project {
	return opened.With(b, project.Options{Dir: b.dir, Engine: b.engine.Flag(), Stdin: bytes.NewReader(planned.Input()), SchemaFile: opened.SchemaFile(b)})
}

// bringUp applies the origins first, as often as it takes, and then the rest.
func (b batch) bringUp() {
	for range 20 {
		planned := b.engine.Plan(b, b.dir)
		if !planned.Failed {
			b.engine.Apply(b, b.dir)
			return
		}
		var targets []string
		for _, cause := range check.Run(b.open(planned).Evaluator.Query(b.Context()), nil).Causes {
			for _, command := range cause.TwoStep {
				if strings.Contains(command, "-target") {
					targets = append(targets, strings.Fields(strings.ReplaceAll(command, "'", ""))[2:]...)
				}
			}
		}
		if len(targets) == 0 {
			b.Fatalf("no two-step command helps with %q", planned.Errors)
		}
		b.engine.Apply(b, b.dir, targets...)
	}
	b.Fatal("the originals do not come up")
}

// changes lists what a plan would do to each configuration.
func (b batch) changes(planned live.Planned) map[string][]string {
	p, err := plan.Parse(planned.JSON)
	if err != nil {
		b.Fatalf("%v: %q", err, planned.Errors)
	}
	changes := b.errors(planned)
	for _, change := range p.Changes {
		if name := strings.Split(change.Address, ".")[1]; change.Action != plan.NoOp {
			changes[name] = append(changes[name], change.Action.String()+" "+change.Address)
		}
	}
	for name, output := range p.Outputs {
		if output.Action != plan.NoOp {
			changes[name] = append(changes[name], "an output changes")
		}
	}
	return changes
}

// errors lists, for each configuration, the summaries of its errors with the headers of their blocks.
func (b batch) errors(planned live.Planned) map[string][]string {
	log, errors := &planlog.Log{}, map[string][]string{}
	for line := range bytes.Lines(planned.Log) {
		if _, err := log.Add(line); err != nil {
			b.Fatal(err)
		}
	}
	for _, d := range log.Diagnostics {
		if d.IsError() && (d.Range == nil || d.Snippet == nil) {
			b.Fatal(d.Summary, d.Detail)
		} else if d.IsError() {
			name, _, _ := strings.Cut(d.Range.Filename, "/")
			errors[name] = append(errors[name], d.Summary+" in "+d.Snippet.Context)
		}
	}
	return errors
}

// offered is a blocked configuration with all that planx offers for it.
type offered struct {
	seed  uint64
	files map[string]string
	fixes []*rewrite.Fix
	// solved is the source after all fixes, if planx says that nothing is blocked then.
	solved map[string]string
}

func offer(t *testing.T, engine *live.Runner, seed uint64) offered {
	o := offered{seed: seed, files: generated.New(seed, generated.Options{})}
	p := opened.With(t, project.Options{Dir: live.Dir(t, o.files), Engine: engine.Flag(), SchemaFile: opened.SchemaFile(t)})
	q := p.Evaluator.Query(t.Context())
	for _, cause := range check.Run(q, nil).Causes {
		if cause.Findings[0].Severity == check.Error {
			o.fixes = append(o.fixes, rewrite.Advise(q, cause).Fixes...)
		}
	}
	if len(o.fixes) == 0 {
		return o
	}
	if s := solve(t, p, acceptAll); len(s.Remaining.Causes) == 0 && len(s.Remaining.Undecided) == 0 {
		o.solved = patched(o.files, &rewrite.Fix{Patch: s.Patch})
	}
	return o
}

// onlyValid drops the few originals that the engine's validation refuses, as it sees no types where a plan does.
func onlyValid(t *testing.T, engine *live.Runner, all []offered) (valid []offered) {
	var originals []map[string]string
	for _, o := range all {
		originals = append(originals, o.files)
	}
	b := newBatch(t, engine, originals)
	errors := b.errors(engine.Plan(t, b.dir))
	for n, o := range all {
		if !slices.ContainsFunc(errors[fmt.Sprint("c", n)], isOtherError) {
			valid = append(valid, o)
		}
	}
	return valid
}

func isOtherError(text string) bool {
	return !strings.HasPrefix(text, "Invalid count argument") && !strings.HasPrefix(text, "Invalid for_each argument")
}

func TestFixesOfGeneratedConfigurationsHoldOnTheEngine(t *testing.T) {
	live.Providers(t, generated.Providers()...)
	engines, size := live.Engines(t), 4
	batches := []*live.Runner{engines[0]}
	if live.Full() {
		batches, size = slices.Concat(engines, engines, engines), 21
	}
	seed, tally := uint64(0), map[string]int{}
	for n, engine := range batches {
		t.Run(fmt.Sprint(n, "-", engine.Name), func(t *testing.T) {
			var all []offered
			for ; len(all) < size; seed++ {
				if o := offer(t, engine, seed); len(o.fixes) > 0 {
					all = append(all, o)
				}
			}
			all = onlyValid(t, engine, all)
			var originals, solved []map[string]string
			for _, o := range all {
				if originals = append(originals, o.files); o.solved != nil {
					solved = append(solved, o.solved)
				}
			}
			tally["configurations"] += len(all)
			tally["solved"] += len(solved)
			if len(solved) > 0 {
				engine.Apply(t, newBatch(t, engine, solved).dir) // in one step, from nothing
			}
			b := newBatch(t, engine, originals)
			b.eachFix(all, b.errors, b.freesItsBlocks)
			b.bringUp()
			b.eachFix(all, b.changes, func(o offered, fix *rewrite.Fix, changed []string) { b.changesNothing(o, fix, changed, tally) })
		})
	}
	if t.Log(tally); tally[string(rewrite.Exact)]+tally[string(rewrite.Assumes)] == 0 {
		t.Error("no fix was compared with its original")
	}
}

// eachFix plans the first fix of every configuration, then the second, and so on, and has each outcome judged.
func (b batch) eachFix(all []offered, read func(live.Planned) map[string][]string, judge func(offered, *rewrite.Fix, []string)) {
	for round := 0; ; round++ {
		for n, o := range all {
			if b.write(n, o.files); round < len(o.fixes) {
				b.write(n, patched(o.files, o.fixes[round]))
			}
		}
		if !slices.ContainsFunc(all, func(o offered) bool { return round < len(o.fixes) }) {
			return
		}
		outcomes := read(b.engine.Plan(b, b.dir))
		for n, o := range all {
			if round < len(o.fixes) {
				judge(o, o.fixes[round], outcomes[fmt.Sprint("c", n)])
			}
		}
	}
}

// freesItsBlocks judges a plan from nothing, in which other blocks may still be blocked.
func (b batch) freesItsBlocks(o offered, fix *rewrite.Fix, errors []string) {
	for _, text := range errors {
		// The log does not say in which module instance an error is.
		freed := slices.ContainsFunc(fix.Frees, func(address string) bool {
			return !strings.Contains(address, "[") && strings.HasSuffix(text, `"`+address[strings.LastIndex(address, ".")+1:]+`"`)
		})
		if freed || isOtherError(text) {
			b.Errorf("seed %d: after %s, the engine says: %s\n%s", o.seed, fix.Rule, text, fix.Patch.Diff(nil))
		}
	}
}

// changesNothing judges a plan on the state of the original. A fix that rekeys was made with no state, so it has no moved blocks.
func (b batch) changesNothing(o offered, fix *rewrite.Fix, changed []string, tally map[string]int) {
	switch tally[string(fix.Safety)]++; {
	case len(changed) == 0 || fix.Safety == rewrite.Rekeys:
	case fix.Safety == rewrite.Exact:
		b.Errorf("seed %d: an exact fix plans %q\n%s", o.seed, changed, fix.Patch.Diff(nil))
	default:
		// Generated values do break assumptions: a data source may well return a duplicate.
		tally["assumption broken"]++
		b.Logf("seed %d: %s plans %q. %s\n%s", o.seed, fix.Rule, changed, fix.Assumption, fix.Patch.Diff(nil))
	}
}

// growing writes a configuration whose for_each has a new id in its keys, once for some names and once for one more.
func growing(seed uint64) (before, after map[string]string) {
	r := rand.New(rand.NewPCG(seed, 1))
	pick := func(from ...string) string { return from[r.IntN(len(from))] }
	ids := pick(`values(random_id.r)[*].hex`, `[for name in local.names : random_id.r[name].hex]`, `[for r in random_id.r : "id-${r.hex}"]`,
		`concat(["fixed"], [for name in local.names : random_id.r[name].hex])`, `compact(concat(["", "fixed"], values(random_id.r)[*].hex))`)
	forEach := pick(`toset(IDS)`, `{ for id in IDS : id => upper(id) }`, `{ for n, id in IDS : "k/${id}" => { id = id } }`,
		`local.on ? toset(IDS) : []`, `zipmap(IDS, [for id in IDS : "v-${id}"])`, `setunion(["other"], IDS)`)
	block := pick("resource \"terraform_data\" \"x\" {\n  for_each = EACH\n  triggers_replace = [each.key, each.value]\n}\n",
		"module \"x\" {\n  source = \"../leaf\"\n  for_each = EACH\n  name = each.key\n}\n",
		"resource \"terraform_data\" \"x\" {\n  for_each = EACH\n  triggers_replace = each.key\n}\n"+
			"resource \"terraform_data\" \"y\" {\n  for_each = terraform_data.x\n  triggers_replace = [each.key, each.value.id]\n}\n")
	inner := "locals {\n  on = true\n}\n" + strings.ReplaceAll(block, "EACH", forEach)
	files := map[string]string{"leaf/main.tf": "variable \"name\" {}\nresource \"terraform_data\" \"leaf\" { triggers_replace = var.name }\n"}
	root := "resource \"random_id\" \"r\" {\n  for_each = toset(local.names)\n  byte_length = 8\n}\n"
	if r.IntN(2) == 0 {
		root += strings.NewReplacer("IDS", ids, "../leaf", "./leaf").Replace(inner)
	} else {
		root += "module \"m\" {\n  source = \"./m\"\n  ids = " + ids + "\n}\n"
		files["m/main.tf"] = "variable \"ids\" { type = list(string) }\n" + strings.ReplaceAll(inner, "IDS", "var.ids")
	}
	before, after = maps.Clone(files), files
	before["main.tf"] = root + `locals { names = ["b", "d"] }` + "\n"
	after["main.tf"] = root + `locals { names = ` + pick(`["a", "b", "d"]`, `["b", "c", "d"]`, `["b", "d", "e"]`) + " }\n"
	return before, after
}

func TestRekeyingAGrownStateDestroysNothing(t *testing.T) {
	live.Providers(t, "random")
	engines, size := live.Engines(t), 20
	if !live.Full() {
		engines, size = engines[:1], 4
	}
	for e, engine := range engines {
		t.Run(engine.Name, func(t *testing.T) {
			var before, after []map[string]string
			for n := range size {
				small, grown := growing(uint64(44 + e*size + n))
				before, after = append(before, small), append(after, grown)
			}
			b := newBatch(t, engine, before)
			b.bringUp()
			for n, files := range after {
				b.write(n, files)
			}
			solution := solve(t, b.open(engine.Plan(t, b.dir)), acceptAll)
			if err := solution.Patch.Write(b.dir); err != nil {
				t.Fatal(err)
			}
			// What planx declines to fix goes back to how it was.
			declined := map[string]bool{}
			for cause, advice := range solution.Advice {
				var n int
				if _, err := fmt.Sscanf(cause.Findings[0].Address, "module.c%d", &n); err != nil {
					t.Fatal(err)
				}
				t.Logf("%s: %s\n%s", cause.Findings[0].Address, advice.NoFix, after[n]["main.tf"]+after[n]["m/main.tf"])
				b.write(n, before[n])
				declined[fmt.Sprint("c", n)] = true
			}
			changes := b.changes(engine.Plan(t, b.dir))
			for name, changed := range changes {
				if n := slices.IndexFunc(changed, func(change string) bool { return !strings.HasPrefix(change, "create ") }); n >= 0 {
					t.Errorf("%s: %s\n%s", name, changed[n], solution.Patch.Diff(nil))
				}
			}
			if t.Logf("%d of %d fixed", size-len(declined), size); len(declined) > size/4 || len(changes) != size-len(declined) {
				t.Errorf("%d are declined, and %d get their new instance", len(declined), len(changes))
			}
			engine.Apply(t, b.dir)
		})
	}
}

func TestASecondRekeyingFindsWhatTheFirstMoved(t *testing.T) {
	const root = `
resource "random_id" "r" {
  for_each    = toset(local.names)
  byte_length = 8
}
module "m" {
  source   = "./m"
  for_each = toset(values(random_id.r)[*].hex)
  names    = local.names
}
`
	const inner = `
variable "names" {}
resource "random_id" "r" {
  for_each    = toset(var.names)
  byte_length = 8
}
resource "terraform_data" "x" {
  for_each         = toset(values(random_id.r)[*].hex)
  triggers_replace = each.key
}
`
	live.Providers(t, "random")
	withNames := func(names string) map[string]string {
		return map[string]string{"main.tf": root + "locals { names = " + names + " }\n", "m/main.tf": inner}
	}
	b := newBatch(t, live.Engine(t, "tofu"), []map[string]string{withNames(`["b"]`)})
	b.bringUp()
	b.write(0, withNames(`["a", "b"]`))
	solution := solve(t, b.open(b.engine.Plan(t, b.dir)), acceptAll)
	if err := solution.Patch.Write(b.dir); err != nil {
		t.Fatal(err)
	}
	changed := b.changes(b.engine.Plan(t, b.dir))["c0"]
	if len(changed) == 0 || slices.ContainsFunc(changed, func(change string) bool { return !strings.HasPrefix(change, "create ") }) {
		t.Errorf("the engine plans %q\n%s", changed, describe(solution))
	}
}

func TestRekeyingKeepsEachOfLikeObjectsWithItsElement(t *testing.T) {
	const text = `
resource "random_integer" "r" {
  for_each = local.users
  min      = each.value
  max      = each.value
}
resource "random_password" "p" {
  for_each = { for name, r in random_integer.r : "user-${r.id}" => true }
  length   = 8
}
`
	live.Providers(t, "random")
	withUsers := func(users string) map[string]string {
		return map[string]string{"main.tf": text + "locals { users = " + users + " }\n"}
	}
	b := newBatch(t, live.Engine(t, "tofu"), []map[string]string{withUsers(`{ b = 2, c = 1 }`)})
	b.bringUp()
	b.write(0, withUsers(`{ a = 3, b = 2, c = 1 }`))
	diff := solve(t, b.open(b.engine.Plan(t, b.dir)), acceptAll).Patch.Diff(nil)
	for old, key := range map[string]string{"user-2": "b", "user-1": "c"} {
		if move := fmt.Sprintf("[%q]\n+  to   = module.c0.random_password.p[%q]", old, key); !strings.Contains(diff, move) {
			t.Errorf("%s does not go to %s\n%s", old, key, diff)
		}
	}
}
