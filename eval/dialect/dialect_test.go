package dialect_test

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"planx/eval/dialect"
	"planx/eval/funcs"
	"planx/eval/profile"
	"planx/internal/mark"
	"planx/internal/testkit/live"
)

// host gives each name a value, and notes what an evaluation asks of it.
type host struct {
	*dialect.Compiler
	t           *testing.T
	values      map[string]cty.Value
	left        int
	unavailable []string
}

func newHost(t *testing.T, engine string, o dialect.Options) *host {
	var err error
	if o.Profile, err = profile.Parse(engine); err != nil {
		t.Fatal(err)
	}
	return &host{Compiler: dialect.New(o), t: t, left: 5_000_000, values: map[string]cty.Value{
		"str":  cty.UnknownVal(cty.String),
		"bool": cty.UnknownVal(cty.Bool),
		"part": cty.ObjectVal(map[string]cty.Value{"a": cty.StringVal("k"), "b": cty.UnknownVal(cty.String)}),
	}}
}

func among(t *testing.T, files map[string]string) dialect.Options {
	return dialect.Options{Env: funcs.Env{Dir: live.Dir(t, files)}}
}

func parse(t *testing.T, source string) hclsyntax.Expression {
	t.Helper()
	expr, diags := hclsyntax.ParseExpression([]byte(source), "test", hcl.InitialPos)
	if diags.HasErrors() {
		t.Fatalf("%s: %s", source, diags)
	}
	return expr
}

func (h *host) eval(source string) (cty.Value, hcl.Diagnostics) {
	h.t.Helper()
	h.unavailable = nil
	return h.Value(parse(h.t, source), h)
}

// expect compares with want, which is an expression, "unknown", or "error: " and a part of the message.
func (h *host) expect(source, want string) {
	h.t.Helper()
	part, wantError := strings.CutPrefix(want, "error: ")
	wanted := cty.NilVal
	if !wantError && want != "unknown" {
		wanted, _ = h.eval(want)
	}
	switch got, diags := h.eval(source); {
	case wantError && diags.HasErrors() && strings.Contains(diags.Error(), part):
	case !diags.HasErrors() && (want == "unknown" && !got.IsKnown() || wanted != cty.NilVal && got.RawEquals(wanted)):
	default:
		h.t.Errorf("%s gives %#v and %v; want %s", source, got, diags, want)
	}
}

func (h *host) Resolve(ref *hclsyntax.ScopeTraversalExpr) (cty.Value, hcl.Diagnostics) {
	value, ok := h.values[ref.Traversal.RootName()]
	if !ok {
		h.t.Errorf("the host is asked for %s", ref.Traversal.RootName())
	}
	return h.Traverse(value, ref.Traversal[1:])
}

func (h *host) ProviderFunction(call *hclsyntax.FunctionCallExpr) (function.Function, error) {
	if strings.HasPrefix(call.Name, "provider::idle::") {
		return function.Function{}, &funcs.Unavailable{Reason: "not started"}
	}
	return function.Function{}, errors.New("no such provider")
}

func (h *host) Unavailable(call *hclsyntax.FunctionCallExpr, reason string) {
	h.unavailable = append(h.unavailable, fmt.Sprintf("%s in %s: %s", call.Name, call.Range().Filename, reason))
}

func (h *host) Spend(work int) bool {
	h.left -= work
	return h.left >= 0
}

// Package differential has the engines confirm such answers; this keeps them where none is installed.
func TestReleasesDiffer(t *testing.T) {
	engines := []string{"terraform@1.5.7", "terraform@1.7.5", "terraform@1.15.5", "tofu@1.9.1", "tofu@1.11.5"}
	const u, failure = "unknown", "error: "
	for source, wants := range map[string][]string{
		`length(bool ? ["a"] : ["b"])`:                 {"1", "1", "1", "1", "1"},
		`length(bool ? tolist(["a"]) : tolist(["b"]))`: {u, "1", "1", "1", "1"},
		`"p-${str}" != null`:                           {u, "true", "true", "true", "true"},
		`length(toset(["a", str])) > 0`:                {u, "true", "true", "true", "true"},
		`bool && false`:                                {u, u, "false", u, "false"},
		`false && part.missing`:                        {failure, failure, "false", failure, "false"},
		`try(part[lower("A")], "f")`:                   {u, `"k"`, `"k"`, `"k"`, `"k"`},
		`try(part, {}).a`:                              {u, u, u, u, u},
		`lookup(part, "a", "d")`:                       {`"k"`, `"k"`, `"k"`, `"k"`, `"k"`},
		`can(nonsensitive(uuid()))`:                    {"true", u, u, u, u},
		`nonsensitive("a")`:                            {failure, `"a"`, `"a"`, `"a"`, `"a"`},
		`issensitive(str)`:                             {failure, "error: added in Terraform 1.8.0", u, "false", u},
		`element(["a", "b"], -1)`:                      {failure, failure, `"b"`, failure, `"b"`},
		`try(provider::absent::f(), 1)`:                {failure, failure, "1", failure, failure},
	} {
		for i, engine := range engines {
			t.Run(engine, func(t *testing.T) { newHost(t, engine, dialect.Options{}).expect(source, wants[i]) })
		}
	}
}

func TestTryDoesNotSwallowWhatIsNotAvailable(t *testing.T) {
	for _, engine := range []string{"tofu", "terraform@1.5.7"} {
		h := newHost(t, engine, among(t, map[string]string{"reads.tftpl": `${file("absent")}`}))
		for source, call := range map[string]string{
			`try(file("absent"), "f")`:                  "file",
			`can(jsondecode(file("absent")).a)`:         "file",
			`try(templatefile("absent", {}), "f")`:      "templatefile",
			`try(templatefile("reads.tftpl", {}), "f")`: "templatefile",
			`can(plantimestamp())`:                      "plantimestamp",
			`try(provider::idle::f(1), "f")`:            "provider::idle::f",
		} {
			h.expect(source, "unknown")
			if len(h.unavailable) != 1 || !strings.HasPrefix(h.unavailable[0], call+" in test: ") {
				t.Errorf("%s, %s: the host is told %q", engine, source, h.unavailable)
			}
		}
	}
}

func TestTemplates(t *testing.T) {
	files := map[string]string{
		"list.tftpl":  "%{ for v in names ~}\r\n- ${upper(v)}\r\n%{ endfor ~}\r\n",
		"bare.tftpl":  "${a}",
		"outer.tftpl": `<${templatefile("bare.tftpl", { a = a })}>`,
		"down.tftpl":  `${n}%{ if n > 0 }${join("", [for m in range(n - 1, n) : templatefile("down.tftpl", { n = m }) if m >= 0])}%{ endif }`,
		"open.tftpl":  "${",
	}
	tofu, terraform := newHost(t, "tofu", among(t, files)), newHost(t, "terraform", among(t, files))
	for _, h := range []*host{tofu, terraform} {
		h.values["text"] = cty.StringVal("${a}!")
		h.expect(`templatefile("list.tftpl", { names = ["a", "b"] })`, `"- A\r\n- B\r\n"`)
		h.expect(`templatefile("bare.tftpl", { a = [1], unused = str })`, `[1]`)
		h.expect(`templatefile("bare.tftpl", { a = sensitive("x") })`, `sensitive("x")`)
		h.expect(`templatefile("bare.tftpl", { a = str })`, "unknown")
		h.expect(`templatefile("bare.tftpl", {})`, `error: does not contain key "a", referenced at bare.tftpl:1`)
		h.expect(`templatefile("bare.tftpl", [])`, "error: must be a map")
		h.expect(`templatefile("open.tftpl", {})`, "error: open.tftpl:1")
		h.expect(`templatestring(text, { a = 1 })`, `"1!"`)
	}
	tofu.expect(`templatefile("outer.tftpl", { a = 1 })`, `"<1>"`)
	tofu.expect(`templatefile("down.tftpl", { n = 3 })`, `"3210"`)
	tofu.expect(`templatestring("$${a}", { a = 1 })`, "1")
	terraform.expect(`templatefile("outer.tftpl", { a = 1 })`, "error: does not allow templatefile inside a template")
	terraform.expect(`templatestring("$${a}", { a = 1 })`, "error: direct reference")
}

func TestReferencesLeaveOutBoundNamesAndTypes(t *testing.T) {
	var names []string
	for _, ref := range dialect.References(parse(t, `[[for v in v : [v, w]], { key = x, (y) = convert(z, list(string)) }, v]`)) {
		names = append(names, ref.Traversal.RootName())
	}
	if want := []string{"v", "w", "x", "y", "z", "v"}; !slices.Equal(names, want) {
		t.Errorf("%q; want %q", names, want)
	}
}

func TestTreesAreNotChanged(t *testing.T) {
	const source = `{ for k, v in part : k => bool && v == "" ? [part][*].a : [try(upper(v), -1)] if k != "${k}-x" }`
	expr, h := parse(t, source), newHost(t, "terraform@1.5.7", dialect.Options{})
	if _, diags := h.Value(expr, h); diags.HasErrors() {
		t.Fatal(diags)
	}
	kinds := func(expr hclsyntax.Expression) (all []any) {
		_ = hclsyntax.VisitAll(expr, func(node hclsyntax.Node) hcl.Diagnostics {
			if all = append(all, reflect.TypeOf(node)); reflect.TypeOf(node) == reflect.TypeFor[*hclsyntax.BinaryOpExpr]() {
				all = append(all, node.(*hclsyntax.BinaryOpExpr).Op)
			}
			return nil
		})
		return all
	}
	if got, want := kinds(expr), kinds(parse(t, source)); !slices.Equal(got, want) {
		t.Errorf("the tree is now %v; it was %v", got, want)
	}
}

func TestCallOnValues(t *testing.T) {
	h := newHost(t, "terraform", among(t, nil))
	got, err := h.Call("templatestring", []cty.Value{cty.StringVal("${1 + 1}"), cty.EmptyObjectVal})
	if err != nil || !got.RawEquals(cty.StringVal("2")) {
		t.Errorf("templatestring gives %#v and %v", got, err)
	}
	if _, err := h.Call("file", []cty.Value{cty.StringVal("absent")}); !errors.As(err, new(*funcs.Unavailable)) {
		t.Errorf("a missing file gives %v", err)
	}
	if _, err := h.Call("upper", nil); err == nil {
		t.Error("upper takes no arguments")
	}
}

func TestConditionalOnLargeArmsGivesWhatHCLGives(t *testing.T) {
	h := newHost(t, "terraform@1.15.5", dialect.Options{})
	h.values["list"], h.values["numbers"] = cty.ListVal([]cty.Value{cty.StringVal("a")}), cty.ListVal([]cty.Value{cty.Zero})
	h.values["set"], h.values["map"] = cty.SetVal([]cty.Value{cty.StringVal("a")}), cty.MapValEmpty(cty.String)
	h.values["unknown"], h.values["secret"] = cty.UnknownVal(cty.List(cty.String)), h.values["list"].Mark(mark.Sensitive)
	elements := []string{`"a"`, "1", "true", "null", "str", "secret", "[]", `["a"]`, "[1, 2]", "{}", "{a = 1}", `{a = "x"}`, "{a = null}", "{b = [1]}"}
	arms := func(element, other string, n int) []string {
		var items []string
		for i := range n {
			items = append(items, fmt.Sprintf("k%d = %s", i, element))
		}
		return []string{"[" + strings.Repeat(element+", ", n) + other + "]", "{" + strings.Join(append(items, "z = "+other), ", ") + "}"}
	}
	for _, a := range elements {
		for _, b := range elements {
			others := slices.Concat(arms(b, b, 1), []string{"[]", "{}", "list", "numbers", "set", "map", "unknown", "secret"})
			for _, large := range arms(a, []string{a, b}[len(a+b)%2], 32) {
				for n, other := range others {
					source := fmt.Sprintf("%t ? %s : %s", (n+len(a))%3 > 0, large, other)
					got, diags := h.eval(source)
					if diags.HasErrors() && diags[0].Summary == "Expression cannot be evaluated" {
						continue // HCL panics
					}
					want, wantDiags := parse(t, source).Value(&hcl.EvalContext{Variables: h.values})
					if diags.HasErrors() != wantDiags.HasErrors() || !diags.HasErrors() && !got.RawEquals(want) {
						t.Fatalf("%s\ngives %#v, %v\nwant  %#v, %v", source, got, diags, want, wantDiags)
					}
				}
			}
		}
	}
}

// keeper remembers every part that it is offered.
type keeper struct {
	*host
	parts map[hclsyntax.Expression]cty.Value
}

func (k keeper) Kept(node hclsyntax.Expression, compute func() (cty.Value, hcl.Diagnostics)) (cty.Value, hcl.Diagnostics) {
	if _, ok := k.parts[node]; !ok {
		k.parts[node], _ = compute()
	}
	return k.parts[node], nil
}

func TestWhatEachTurnOfALoopSharesIsWorkedOutOnce(t *testing.T) {
	const source = `[for i in range(100) : [length([for i in range(100) : i]), [for j in [1] : abs(i + j)], keys({ (i) = 0 })]]`
	plain, keeping := newHost(t, "tofu", dialect.Options{}), newHost(t, "tofu", dialect.Options{})
	budget := plain.left
	want, _ := plain.eval(source)
	got, _ := keeping.Value(parse(t, source), keeper{keeping, map[hclsyntax.Expression]cty.Value{}})
	if !want.IsWhollyKnown() || !got.RawEquals(want) {
		t.Errorf("got %#v, want %#v", got, want)
	}
	if kept, all := budget-keeping.left, budget-plain.left; kept > all/10 {
		t.Errorf("it takes %d units of work, against %d with nothing kept", kept, all)
	}
}
