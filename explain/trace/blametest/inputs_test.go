package blametest

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"planx/explain/check"
	"planx/explain/trace"
	"planx/internal/ctyval"
	"planx/internal/testkit/generated"
	"planx/internal/testkit/live"
	"planx/project"
)

// subject is a module with what planx says of its inputs.
type subject struct {
	files  map[string]string
	engine string
	types  map[string]cty.Type
	needs  []check.Need
}

func newSubject(t *testing.T, engine *live.Runner, files map[string]string) *subject {
	q := query(t, project.Options{Dir: live.Dir(t, files), Engine: engine.Flag(), UnknownInputs: true})
	s := &subject{files: files, engine: engine.Flag(), types: map[string]cty.Type{}}
	for _, input := range check.Run(q, nil).Inputs {
		s.types[input.Name], s.needs = q.Variable(q.Root(), input.Name).Value.Type(), append(s.needs, input.Needs...)
	}
	return s
}

// caller is a configuration that calls the module with random values, in which the parts that hide picks are unknown.
func (s *subject) caller(seed uint64, hide func(address string) bool) map[string]string {
	r := rand.New(rand.NewPCG(seed, 0))
	root := "resource \"terraform_data\" \"new\" {}\nlocals { unknown = jsondecode(terraform_data.new.id) }\nmodule \"subject\" {\nsource = \"./subject\"\n"
	for _, name := range slices.Sorted(maps.Keys(s.types)) {
		root += name + " = " + written(sample(r, s.types[name]), "var."+name, hide) + "\n"
	}
	files := map[string]string{"main.tf": root + "}\n"}
	for name, source := range s.files {
		files[path.Join("subject", name)] = source
	}
	return files
}

func written(v cty.Value, address string, hide func(address string) bool) string {
	if hide(address) {
		return "local.unknown"
	}
	if v.Type().IsPrimitiveType() {
		return string(hclwrite.TokensForValue(v).Bytes())
	}
	var parts []string
	for key, element := range v.Elements() {
		if ctyval.IsMapping(v.Type()) {
			parts = append(parts, key.AsString()+" = "+written(element, address+"."+key.AsString(), hide))
		} else {
			parts = append(parts, written(element, fmt.Sprintf("%s[%d]", address, len(parts)), hide))
		}
	}
	if ctyval.IsMapping(v.Type()) {
		return "{ " + strings.Join(parts, ", ") + " }"
	}
	return "[" + strings.Join(parts, ", ") + "]"
}

// beyond says how many steps a need's address goes on past a part's: 0 for that very part. It is false if they part ways.
func beyond(need check.Need, address string) (int, bool) {
	steps := func(address string) []string {
		return strings.FieldsFunc(address, func(c rune) bool { return strings.ContainsRune(`.[]"`, c) })
	}
	wanted, given := steps(need.Address), steps(address)
	for n := range min(len(wanted), len(given)) {
		if wanted[n] != "*" && wanted[n] != given[n] {
			return 0, false
		}
	}
	return len(wanted) - len(given), true
}

// cleared reports whether planx says that a part may be unknown.
func (s *subject) cleared(address string) bool {
	return !slices.ContainsFunc(s.needs, func(need check.Need) bool {
		steps, related := beyond(need, address)
		return related && (steps >= 0 || need.Part == trace.Whole)
	})
}

// blockedBy looks for values with which the module is blocked when only the needed part is unknown.
func (s *subject) blockedBy(t *testing.T, need check.Need) map[string]string {
	for seed := range uint64(30) {
		files := s.caller(seed, func(address string) bool {
			steps, related := beyond(need, address)
			return related && steps == 0
		})
		if s.blocked(t, files) {
			return files
		}
	}
	return nil
}

func (s *subject) blocked(t *testing.T, caller map[string]string) bool {
	return check.Run(query(t, project.Options{Dir: live.Dir(t, caller), Engine: s.engine}), nil).Count(check.Error) > 0
}

// confirm has the engine plan each module with all that is cleared unknown, and refuse it with each
// needed part unknown. It returns the needs for which it found no values to show that.
func confirm(t *testing.T, engine *live.Runner, subjects []*subject) (unproven []check.Need) {
	var callers []map[string]string
	var blocked []bool
	for _, s := range subjects {
		for seed := range uint64(3) {
			callers, blocked = append(callers, s.caller(seed, s.cleared)), append(blocked, false)
		}
		for _, need := range s.needs {
			if files := s.blockedBy(t, need); files != nil {
				callers, blocked = append(callers, files), append(blocked, true)
			} else {
				unproven = append(unproven, need)
			}
		}
	}
	for n, refused := range planTogether(t, engine, callers) {
		if refused.invalid() || blocked[n] != (len(refused) > 0) {
			t.Run("caller", func(t *testing.T) {
				showOnFailure(t, callers[n])
				t.Errorf("the engine refuses %q; by the inputs, blocked should be %t", refused, blocked[n])
			})
		}
	}
	return unproven
}

func TestInputsOfAWrittenModule(t *testing.T) {
	files := map[string]string{"main.tf": `
variable "create" { type = bool }
variable "name" { type = string }
variable "tags" { type = map(string) }
variable "subnets" { type = list(string) }
variable "zones" { type = set(string) }
variable "key" { type = string }
variable "rules" { type = list(object({ port = number, source = string })) }
variable "logs" { type = object({ enabled = bool, bucket = string }) }

resource "terraform_data" "main" {
  count = var.create ? 1 : 0
  input = [var.name, var.logs.bucket]
}
resource "terraform_data" "tag" { for_each = merge(var.tags, { Name = var.name }) }
resource "terraform_data" "route" { count = length(var.subnets) }
resource "terraform_data" "gateway" { for_each = var.zones }
resource "terraform_data" "grant" { count = var.key != null ? 1 : 0 }
resource "terraform_data" "rule" { for_each = { for r in var.rules : r.port => r.source... } }
resource "terraform_data" "log" { count = var.logs.enabled ? 1 : 0 }
`}
	want := []string{
		"var.create value", "var.key nullness", "var.logs.enabled value", "var.rules length", "var.rules[*].port value",
		"var.subnets length", "var.tags keys", "var.zones value",
	}
	eachEngine(t, func(t *testing.T, engine *live.Runner) {
		s := newSubject(t, engine, files)
		var got []string
		for _, need := range s.needs {
			got = append(got, need.Address+" "+need.Part.String())
		}
		if !slices.Equal(got, want) {
			t.Errorf("the needs are %q; want %q", got, want)
		}
		if unproven := confirm(t, engine, []*subject{s}); len(unproven) > 0 {
			t.Errorf("nothing shows %v", unproven)
		}
	})
}

func TestInputsOfGeneratedModules(t *testing.T) {
	eachEngine(t, func(t *testing.T, engine *live.Runner) {
		inputs, cleared, needs, unproven := 0, 0, 0, 0
		for batch := range slices.Chunk(slices.Collect(seeds(5, 100)), 5) {
			var subjects []*subject
			for _, seed := range batch {
				s := newSubject(t, engine, generated.New(seed, generated.Options{Inputs: true}))
				if s.blocked(t, s.caller(0, func(string) bool { return false })) {
					continue // by its own resources, whatever the inputs
				}
				for name := range s.types {
					if inputs++; s.cleared("var." + name) {
						cleared++
					}
				}
				subjects, needs = append(subjects, s), needs+len(s.needs)
			}
			unproven += len(confirm(t, engine, subjects))
		}
		// As with origins, some needs stand where no values lead.
		if t.Logf("%d inputs, of which %d are cleared; %d needs, of which %d were not shown", inputs, cleared, needs, unproven); unproven*10 > needs {
			t.Error("that is more than a tenth")
		}
	})
}
