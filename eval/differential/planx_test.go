package differential

import (
	"encoding/json"
	"fmt"
	"math/big"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"planx/eval/dialect"
	"planx/eval/funcs"
	"planx/eval/profile"
	"planx/internal/ctyval"
	"planx/internal/mark"
)

// probes ask what is known of a value V that may be unknown: whether it is
// null, its length, its bounds, its prefix and its type.
const probes = `[V != null, try(length(V), "-"), try(length(V) > 0, "-"), try(length(V) < 3, "-"), try(V >= 0, "-"), ` +
	`try(V < 4, "-"), V == "", try(startswith(V, "a"), "-"), can(V[0]), can(V.a), can(V.z), can(!V), can(upper(V)), can(upper(V[0]))]`

// outcome is what can be seen of an expression in a plan, as text.
type outcome struct {
	failed bool
	value  string // with ? for an unknown and sensitiveSign before what is sensitive
	ty     string // only of a wholly known value
	probes string
	detail string // of the error; not compared
}

func (o outcome) agrees(other outcome) bool {
	o.detail = other.detail
	return o == other
}

func (o outcome) String() string {
	if o.failed {
		return "error: " + o.detail
	}
	return o.value + " " + o.ty + " " + o.probes
}

// world evaluates expressions in planx, over the inputs.
type world struct {
	t        *testing.T
	compiler *dialect.Compiler
	values   map[string]cty.Value
	missed   bool // planx said that it cannot tell
}

func newWorld(t *testing.T, p *profile.Profile, dir string) *world {
	env := funcs.Env{Dir: dir, PlanTime: time.Now()}
	w := &world{t: t, compiler: dialect.New(dialect.Options{Profile: p, Env: env})}
	w.values = map[string]cty.Value{"passing": cty.True.Mark(mark.Ephemeral)}
	for _, in := range inputs {
		value, diags := w.value(in.source)
		if diags.HasErrors() {
			t.Fatalf("input %s: %s", in.name, diags)
		}
		w.values[in.name] = value
	}
	return w
}

func (w *world) value(source string) (cty.Value, hcl.Diagnostics) {
	expr, diags := hclsyntax.ParseExpression([]byte(source), "", hcl.InitialPos)
	if diags.HasErrors() {
		w.t.Fatalf("%s: %s", source, diags)
	}
	return w.compiler.Value(expr, w)
}

func (w *world) Resolve(ref *hclsyntax.ScopeTraversalExpr) (cty.Value, hcl.Diagnostics) {
	return w.compiler.Traverse(w.values[ref.Traversal[1].(hcl.TraverseAttr).Name], ref.Traversal[2:])
}

func (w *world) ProviderFunction(call *hclsyntax.FunctionCallExpr) (function.Function, error) {
	return function.Function{}, fmt.Errorf("no function %s", call.Name)
}

func (w *world) Unavailable(*hclsyntax.FunctionCallExpr, string) { w.missed = true }
func (w *world) Spend(int) bool                                  { return true }

// observe evaluates an expression. It reports false if the two sides cannot be
// compared on it: it reads a missing file, is past planx's limits, or gives an
// infinity, which no plan can hold.
func (w *world) observe(source string) (outcome, bool) {
	w.missed = false
	value, diags := w.value(source)
	if diags.HasErrors() {
		return outcome{failed: true, detail: diags.Error()}, !w.missed && diags[0].Summary != "Evaluation limit reached"
	}
	for _, part := range cty.DeepValues(value) {
		if part, _ = part.Unmark(); part.Type() == cty.Number && part.IsKnown() && !part.IsNull() && part.AsBigFloat().IsInf() {
			return outcome{}, false
		}
	}
	w.values["probed"] = value
	probed, diags := w.value(probesOf("local.probed"))
	if diags.HasErrors() {
		return outcome{failed: true, detail: diags.Error()}, true
	}
	probed, _ = probed.UnmarkDeep()
	o := outcome{value: describe(value), probes: describe(probed)}
	if value.IsWhollyKnown() {
		ty, err := json.Marshal(cty.Tuple([]cty.Type{value.Type()}))
		if err != nil {
			w.t.Fatal(err)
		}
		o.ty = string(ty)
	}
	return o, !w.missed
}

// describe writes a value with no more than a plan's JSON keeps of it.
func describe(v cty.Value) string {
	if v.HasMark(mark.Sensitive) {
		v, _ = v.UnmarkDeep()
		return sensitiveSign + describe(v)
	}
	switch v, _ = v.Unmark(); {
	case !v.IsKnown():
		return "?"
	case v.IsNull():
		return "null"
	case v.Type() == cty.String:
		return strconv.Quote(string([]rune(v.AsString()))) // JSON replaces invalid UTF-8
	case v.Type() == cty.Number:
		return describeNumber(v.AsBigFloat())
	case v.Type() == cty.Bool:
		return fmt.Sprint(v.True())
	case ctyval.IsMapping(v.Type()):
		named := map[string]string{}
		for key, element := range v.Elements() {
			named[key.AsString()] = describe(element)
		}
		return fmt.Sprint(named)
	}
	var elements []string
	for _, element := range v.Elements() {
		elements = append(elements, describe(element))
	}
	return fmt.Sprint(elements)
}

// describeNumber rounds, since a plan file stores some numbers as float64.
func describeNumber(n *big.Float) string {
	if n.Sign() == 0 {
		return "0"
	}
	return n.Text('g', 14)
}

const sensitiveSign = "§"

func probesOf(reference string) string { return strings.ReplaceAll(probes, "V", reference) }
