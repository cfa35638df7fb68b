package blametest

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"planx/explain/check"
	"planx/internal/testkit/generated"
	"planx/internal/testkit/live"
	"planx/project"
)

// refusedInValidation lists the places of the errors that the engine's validate finds.
func refusedInValidation(t *testing.T, engine *live.Runner, dir string) []string {
	t.Helper()
	var result struct {
		Diagnostics []struct {
			Severity string
			Range    struct {
				Filename string
				Start    struct{ Line int }
			}
		}
	}
	if err := json.Unmarshal(engine.Run(t, dir, "validate", "-json").Stdout, &result); err != nil {
		t.Fatal(err)
	}
	places := map[string]bool{}
	for _, d := range result.Diagnostics {
		if d.Severity == "error" {
			places[fmt.Sprint(d.Range.Filename, ":", d.Range.Start.Line)] = true
		}
	}
	return slices.Sorted(maps.Keys(places))
}

// errorsWithNoInstances checks a module that is called with a count of 0, where only validation can find anything.
// The sources are spoiled after init, which on some engines evaluates locals.
func errorsWithNoInstances(t *testing.T, engine *live.Runner, spoil func(string) string, modules ...map[string]string) (ofEngine, ofPlanx []string) {
	t.Helper()
	files := map[string]string{}
	for n, module := range modules {
		files["main.tf"] += fmt.Sprintf("module \"c%d\" {\n  source = \"./c%[1]d\"\n  count = 0\n}\n", n)
		for name, source := range module {
			files[fmt.Sprintf("c%d/%s", n, name)] = source
		}
	}
	dir := live.Dir(t, files)
	engine.Init(t, dir)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		files[name] = spoil(files[name])
	}
	live.Write(t, dir, files)
	ofEngine = refusedInValidation(t, engine, dir)
	for _, f := range check.Run(query(t, project.Options{Dir: dir, Engine: engine.Flag()}), nil).Findings() {
		ofPlanx = append(ofPlanx, place(f.Range))
	}
	slices.Sort(ofPlanx)
	return ofEngine, slices.Compact(ofPlanx)
}

const declarations = `
variable "any" { default = "x" }
variable "object" {
  type    = object({ a = string })
  default = { a = "x" }
}
variable "list" {
  type    = list(string)
  default = []
}
resource "random_id" "one" { byte_length = 1 }
resource "random_id" "counted" {
  count       = 1
  byte_length = 1
}
resource "random_id" "keyed" {
  for_each    = toset(["a"])
  byte_length = 1
}
module "one" { source = "./m" }
module "counted" {
  source = "./m"
  count  = 1
}
resource "tls_private_key" "installs_the_provider" { algorithm = "RSA" }
locals { known = { a = "x" } }
`

func TestValidationErrorsAreTheEngines(t *testing.T) {
	expressions := `var.object.nope; var.any.nope; upper(var.list); local.known.nope; nosuch(1); true ? 1 : nosuch(1); [for x in var.list : x.nope];
		each.key; try(each.key, 1); count.index; path.nope; 1 + "a"; { a = 1 }[terraform.workspace]; upper(random_id.one);
		random_id.one.nope; try(random_id.one.nope, 1); random_id.one.hex.nope; random_id.one.keepers.a; random_id.one[0];
		random_id.counted[0].nope; random_id.counted[*].nope; random_id.counted.hex; random_id.keyed.a.hex; random_id.keyed["a"].hex[0];
		module.one.nope; try(module.one.nope, 1); module.one.out.nope; module.counted.out; module.counted[0].nope; module.counted[*].out`
	blocks := []string{
		`resource "terraform_data" "%s" { nope = 1 }`, `resource "random_id" "%s" {}`, `resource "random_id" "%s" { byte_length = var.list }`,
		`resource "terraform_data" "%s" { for_each = ["a"] }`, `resource "terraform_data" "%s" { for_each = sensitive(toset(var.list)) }`,
		`resource "terraform_data" "%s" { for_each = toset(var.list) }`, `resource "terraform_data" "%s" { count = var.list }`,
	}
	for _, elements := range []string{"[]", "var.list", "[1]"} {
		blocks = append(blocks, `resource "tls_cert_request" "%s" {
  private_key_pem = "x"
  dynamic "subject" {
    for_each = `+elements+`
    content { common_name = local.nope }
  }
}`)
	}
	for expression := range strings.SplitSeq(expressions, ";") {
		blocks = append(blocks, `resource "terraform_data" "%s" { input = `+strings.TrimSpace(expression)+` }`)
	}
	probes := ""
	for n, block := range blocks {
		probes += fmt.Sprintf(block+"\n", fmt.Sprint("probe", n))
	}
	live.Providers(t, "tls")
	eachEngine(t, func(t *testing.T, engine *live.Runner) {
		want, got := errorsWithNoInstances(t, engine, strings.NewReplacer("# probes", probes).Replace,
			map[string]string{"main.tf": declarations + "# probes", "m/main.tf": `output "out" { value = { a = "x" } }`})
		if !slices.Equal(got, want) || len(want) < len(blocks)/2 {
			t.Errorf("the engine refuses %v, and planx %v", want, got)
		}
	})
}

var calls = regexp.MustCompile(`\b(length|keys|values|lower|tolist|toset|distinct|flatten)\(`)

// swapCalls puts other functions in place of some, which makes errors of many kinds, and often none.
func swapCalls(source string) string {
	swaps, n := []string{"length(", "keys(", "lower(", "tolist(", "flatten("}, len(source)
	return calls.ReplaceAllStringFunc(source, func(call string) string {
		if n++; n%6 != 0 {
			return call
		}
		return swaps[n/6%len(swaps)]
	})
}

func TestValidationInventsNoError(t *testing.T) {
	eachEngine(t, func(t *testing.T, engine *live.Runner) {
		refused, found := 0, 0
		for batch := range slices.Chunk(slices.Collect(seeds(20, 500)), 25) {
			var modules []map[string]string
			for _, seed := range batch {
				modules = append(modules, generated.New(seed, generated.Options{Secrets: seed%4 == 0}))
			}
			want, got := errorsWithNoInstances(t, engine, swapCalls, modules...)
			refused += len(want)
			for _, at := range want {
				if slices.Contains(got, at) {
					found++
				}
			}
			// The engine reports no error behind another, so a module is judged as a whole, and then alone.
			for n, module := range modules {
				inside := func(at string) bool { return strings.HasPrefix(at, fmt.Sprintf("c%d/", n)) }
				if !slices.ContainsFunc(got, inside) || slices.ContainsFunc(want, inside) {
					continue
				}
				if want, got := errorsWithNoInstances(t, engine, swapCalls, module); len(want) == 0 {
					t.Errorf("seed %d: planx alone refuses %s, in\n%s", batch[n], got, swapCalls(module[strings.TrimPrefix(strings.Split(got[0], ":")[0], "c0/")]))
				}
			}
		}
		t.Logf("planx finds %d of the engine's %d errors", found, refused)
		if refused == 0 || found*10 < refused*9 {
			t.Error("that is too few")
		}
	})
}
