package trace_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"planx/explain/trace"
	"planx/internal/testkit/live"
	"planx/internal/testkit/opened"
	"planx/project"
)

// program is a random root module in which local.asked is a text. Every text that it is made of is a token such as
// T012T, which stands in one place only.
type program struct {
	*rand.Rand
	files  map[string]string
	tokens int
	names  int
}

var token = regexp.MustCompile(`T\d{3}T`)

func newProgram(seed uint64) *program {
	p := &program{Rand: rand.New(rand.NewPCG(seed, 0)), files: map[string]string{
		"m/main.tf": "variable \"v\" {}\noutput \"v\" { value = var.v }\n",
	}}
	p.declare("locals { asked = %s }", p.text(3))
	return p
}

func (p *program) declare(format string, args ...any) {
	p.files["main.tf"] += fmt.Sprintf(format, args...) + "\n"
}

func (p *program) token() string {
	p.tokens++
	return fmt.Sprintf("T%03dT", p.tokens)
}

func (p *program) name() string {
	p.names++
	return fmt.Sprint("n", p.names)
}

func (p *program) oneOf(choices ...string) string { return choices[p.IntN(len(choices))] }

// expand picks a pattern, and fills in a text for each S, a list of three texts for each L,
// and a map with the keys a and b for each M.
func (p *program) expand(depth int, patterns ...string) string {
	expr := regexp.MustCompile(`\b[SLMBKN]\b`).ReplaceAllStringFunc(p.oneOf(patterns...), func(hole string) string {
		switch hole {
		case "S":
			return p.text(depth - 1)
		case "L":
			return p.list(depth - 1)
		case "M":
			return p.mapping(depth - 1)
		case "B":
			return p.oneOf("true", "false")
		case "K":
			return p.oneOf(`"a"`, `"b"`)
		}
		return p.oneOf("0", "1", "2")
	})
	switch name := p.name(); p.IntN(5) {
	case 0:
		p.declare("locals { %s = %s }", name, expr)
		return "local." + name
	case 1:
		p.declare("module %q {\n source = \"./m\"\n v = %s\n}", name, expr)
		return "module." + name + ".v"
	case 2:
		p.declare("module %q {\n source = \"./m\"\n for_each = { k = %s, other = %q }\n v = each.value\n}", name, expr, p.token())
		return "module." + name + `["k"].v`
	}
	return "(" + expr + ")"
}

func (p *program) text(depth int) string {
	if depth <= 0 {
		return `"` + p.token() + `"`
	}
	return p.expand(depth, "L[N]", "M[K]", "element(L, 4)", "lookup(M, K, S)", `lookup(M, "z", S)`, "try(M.z, S)", "try(M.a, S)",
		`coalesce("", S, S)`, "B ? S : S", `"${S}-${S}"`, `join("-", L)`, "one([S])", "one(slice(L, 1, 2))", "setproduct(L, L)[5][1]",
		"chunklist(L, 2)[1][0]", "keys({ (S) = S })[0]", "tostring(S)", "values(M)[1]")
}

func (p *program) list(depth int) string {
	if depth > 0 {
		return p.expand(depth, "[S, S, S]", "reverse(L)", "sort(L)", "distinct(L)", `compact(concat([""], L))`, "tolist(toset(L))",
			"[for x in L : x]", "[for x in toset(L) : x]", "flatten([[S], values(M)])", "slice(concat(L, L), 2, 5)", "B ? L : L",
			"[for x in L : { v = x, w = 1 }][*].v", "concat([for k, v in M : v], [S])", "keys({ for x in L : x => 1 })",
			`formatlist("%s!", L)`, "{ for x in L : 0 => x... }[0]", "tolist(setunion([S], values(M)))")
	}
	name, a, b, c := p.name(), p.token(), p.token(), p.token()
	switch p.IntN(3) {
	case 0:
		p.declare("variable %q { type = set(string) }", name)
		p.files["terraform.tfvars"] += fmt.Sprintf("%s = [%q, %q, %q]\n", name, c, a, b)
		return "tolist(var." + name + ")"
	case 1:
		p.files[name+".csv"] = fmt.Sprintf("v,w\n%s,%s\n%s,x\n%s,x\n", a, p.token(), b, c)
		return fmt.Sprintf(`(csvdecode(file("%s.csv"))[*].v)`, name)
	}
	return fmt.Sprintf("[%q, %q, %q]", b, c, a)
}

func (p *program) mapping(depth int) string {
	if depth > 0 {
		return p.expand(depth, "{ a = S, b = S }", "merge(M, { a = S })", "merge({ a = S }, M)", "merge([M, M]...)", "tomap(M)", "B ? M : M",
			"{ for k, v in M : k => v }", `zipmap(["b", "a"], slice(L, 0, 2))`, "jsondecode(jsonencode(M))", "try(M, M)",
			`yamldecode("a: '${S}'\nb: '${S}'")`, `merge(M, { for k, v in M : k => v if k == "a" })`)
	}
	name, a, b := p.name(), p.token(), p.token()
	switch p.IntN(5) {
	case 0:
		p.declare("variable %q {\n type = object({ a = optional(string, %q), b = optional(string, %q) })\n default = { a = %q }\n}", name, p.token(), b, p.token())
		p.files["terraform.tfvars"] += fmt.Sprintf("%s = { a = %q, dropped = %q }\n", name, a, p.token())
		return "var." + name
	case 1:
		p.files[name+".yaml"] = fmt.Sprintf("base: &base\n  a: %s\n  b: %s\nown:\n  <<: *base\n  b: %s\n", a, p.token(), b)
		return fmt.Sprintf(`yamldecode(file("%s.yaml")).own`, name)
	case 2:
		p.declare("variable %q {}", name)
		p.files[name+".auto.tfvars.json"] = fmt.Sprintf(`{%q: {"a": %q, "b": %q}}`, name, a, b)
		return "var." + name
	case 3:
		p.files[name+".tftpl"] = fmt.Sprintf(`{"a": "${x}", "b": "%s"}`, b)
		return fmt.Sprintf(`jsondecode(templatefile("%s.tftpl", { x = %q, unused = %q }))`, name, a, p.token())
	}
	return fmt.Sprintf("{ a = %q, b = %q }", a, b)
}

// explain changes some tokens, in a way that keeps their order, and asks for local.asked.
func (p *program) explain(t *testing.T, changes func(token string) bool) *trace.Explanation {
	t.Helper()
	files := map[string]string{}
	for name, text := range p.files {
		files[name] = token.ReplaceAllStringFunc(text, func(old string) string {
			if changes(old) {
				return strings.TrimSuffix(old, "T") + "X"
			}
			return old
		})
	}
	q := opened.With(t, project.Options{Dir: live.Dir(t, files), Engine: "tofu@1.11"}).Evaluator.Query(t.Context())
	root := q.Root()
	return trace.NewTracer(q).Written(root.Scope(), root.Config.Locals["asked"].Expr, trace.Question{})
}

func (p *program) tokensAt(s *trace.Step) []string {
	return token.FindAllString(string(s.Range.SliceBytes([]byte(p.files[s.Range.Filename]))), -1)
}

func TestValueChangesWithTheLiteralsThatAreNamedAndNoOthers(t *testing.T) {
	programs := uint64(live.Setting("PLANX_PROGRAMS", 20))
	if live.Full() {
		programs *= 100
	}
	for seed := range programs {
		p := newProgram(seed)
		x := p.explain(t, func(string) bool { return false })
		if len(x.Culprits) == 0 || !x.Value.IsKnown() {
			t.Fatalf("seed %d: no culprit for %#v\n%s", seed, x.Value, p.files["main.tf"])
		}
		var named []string
		for _, end := range trace.Literals(x.Trace) {
			named = append(named, p.tokensAt(end)...)
		}
		if after := p.explain(t, func(token string) bool { return !slices.Contains(named, token) }); !after.Value.RawEquals(x.Value) {
			t.Errorf("seed %d: %#v becomes %#v, though none of %s changes\n%s", seed, x.Value, after.Value, named, p.files["main.tf"])
		}
		first := p.tokensAt(x.Culprits[0].Step)
		if after := p.explain(t, func(token string) bool { return slices.Contains(first, token) }); after.Value.RawEquals(x.Value) {
			t.Errorf("seed %d: %#v stays when %s at %s changes\n%s", seed, x.Value, first, x.Culprits[0].Range, p.files["main.tf"])
		}
		// Each token is its own text, so the value shows which of them it is made of.
		for _, c := range x.Culprits {
			for _, blamed := range p.tokensAt(c.Step) {
				if !c.Decides && !strings.Contains(x.Value.AsString(), blamed) {
					t.Errorf("seed %d: %s is named, but is no part of %#v\n%s", seed, blamed, x.Value, p.files["main.tf"])
				}
			}
		}
	}
}
