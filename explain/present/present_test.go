package present_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
	"pgregory.net/rapid"

	"planx/explain/present"
	"planx/internal/mark"
	"planx/internal/testkit/opened"
	"planx/planread/plan"
	"planx/rewrite/edit"
)

type attributes = map[string]cty.Value

// knowing returns the presenter of a plan with no sources, in which these values are sensitive variables.
func knowing(secrets ...any) *present.Presenter {
	p := &plan.Plan{Variables: map[string]plan.Value{}}
	for i, secret := range secrets {
		data, _ := json.Marshal(secret)
		p.Variables[fmt.Sprint(i)] = plan.Value{Data: data, Sensitive: plan.Raw("true")}
	}
	return present.New(present.Options{Plan: p})
}

func TestText(t *testing.T) {
	p := knowing("hunter2", "r2-and-more", "short", `a"b<c>${d}`, "-----BEGIN\nMIIEvQ==\n", "created", map[string]int{"password": 1234567, "key-1234": 0})
	for text, want := range map[string]present.Safe{
		"x=hunter2;":                  "x=(sensitive);",
		"hunter2-and-more":            "(sensitive)",
		"short":                       "short",
		`"created" is created`:        `"(sensitive)" is created`,
		`"a\"b\u003cc\u003e${d}"`:     `"(sensitive)"`,
		`"a\"b<c>$${d}"`:              `"(sensitive)"`,
		"  MIIEvQ==":                  "  (sensitive)",
		"password 1234567 key-1234":   "password (sensitive) (sensitive)",
		"\x1b[2J\n\u009b\u202e\xff é": `\u001b[2J\n\u009b\u202e` + "\ufffd é",
	} {
		if got := p.Text(text); got != want {
			t.Errorf("Text(%q) = %q, want %q", text, got, want)
		}
	}
	if got := present.New(present.Options{ShowSensitive: true}).Value(cty.StringVal("hunter2\a").Mark(mark.Sensitive)); got != `"hunter2\u0007"` {
		t.Errorf("revealed: %q", got)
	}
	if got := p.Address("a.b[\"hunter2\a\"]"); got != `a.b["hunter2\u0007"]` {
		t.Errorf("address: %s", got)
	}
}

func TestValues(t *testing.T) {
	p := knowing("hunter2")
	arn := cty.UnknownVal(cty.String).Refine().NotNull().StringPrefixFull("arn:").NewValue()
	v := cty.ObjectVal(attributes{
		"a.b": cty.SetVal([]cty.Value{cty.NumberFloatVal(1.5)}), "echo": cty.StringVal("is hunter2"), "id": arn,
		"map": cty.ObjectVal(attributes{"k": cty.True}).Mark(mark.Ephemeral),
	})
	data, _ := json.Marshal(p.Data(v))
	nested := cty.TupleVal([]cty.Value{cty.EmptyObjectVal, cty.TupleVal([]cty.Value{cty.False})})
	for _, c := range [][2]present.Safe{
		{p.Value(v), `{ "a.b" = toset([1.5]), echo = "is (sensitive)", id = (unknown string, not null, starts with "arn:"), map = (ephemeral) }`},
		{p.Type(v), `object({"a.b" = set(number), echo = string, id = string, map = object})`},
		{p.Brief(v, 20), `{ "a.b" = toset([...`},
		{present.Join(p.ValueLines(nested, 10), "|"), `[|  {},|  [false],|]`},
		{p.Value(cty.UnknownVal(cty.List(cty.String)).Refine().CollectionLengthLowerBound(2).NewValue()), `(unknown list(string), length at least 2)`},
		{present.Safe(data), `{"Value":{"a.b":[1.5],"echo":"is (sensitive)","map":"(ephemeral)"},"Unknown":{"id":true},"Sensitive":{"echo":true,"map":true}}`},
	} {
		if c[0] != c[1] {
			t.Errorf("got  %s\nwant %s", c[0], c[1])
		}
	}
}

func TestQuoteKeepsItsRangeOnMaskedText(t *testing.T) {
	source := "\ufefflocals {\r\n\tb = [sensitive(\"7\"), path.root]\r\n}\r\n"
	start := strings.Index(source, "path.root")
	at := hcl.Range{Filename: "main.tf", Start: hcl.Pos{Byte: start}, End: hcl.Pos{Byte: start + len("path.root")}}
	lines := opened.Sources(t, map[string]string{"main.tf": source}).Presenter.Quote(at)
	if l := lines[0]; len(lines) != 1 || l.Number != 2 || l.Text != `  b = [sensitive("(sensitive)"), path.root]` || l.Text[l.Start:l.End] != "path.root" {
		t.Errorf("got %+v", lines)
	}
}

func TestPatchStaysAsItIsUnlessALineMustNotBeShown(t *testing.T) {
	const before = "locals {\n\ta = sensitive(\"x\")\n\tb = \"x\"\n}\n"
	p := opened.Sources(t, map[string]string{"main.tf": before}).Presenter
	for _, c := range []struct{ old, new, want string }{
		{`b = "x"`, `c = "x"`, "\tc = \"x\""},
		{`b = "x"`, "b = \"\x1b\"", `  b = "\u001b"`},
		{`a = sensitive("x")`, `c = sensitive("x")`, `  c = sensitive("(sensitive)")`},
	} {
		patch := edit.Patch{{Name: "main.tf", Before: []byte(before), After: []byte(strings.Replace(before, c.old, c.new, 1))}}
		if got := present.PatchMask(p, patch)("\t" + c.new); got != c.want {
			t.Errorf("%s gives %q, want %q", c.new, got, c.want)
		}
	}
}

func TestNoPieceOfASecretSurvivesACut(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		hidden := rapid.StringMatching(`[X-Z][X-Z"\\<]{4,200}[X-Z]`).Draw(t, "secret")
		text := rapid.StringMatching(`[a-c ]{0,100}`).Draw(t, "before") + hidden + rapid.StringMatching(`[a-c]{0,9}`).Draw(t, "after")
		p, width := knowing(hidden), rapid.IntRange(1, 120).Draw(t, "width")
		v := cty.ObjectVal(attributes{"k": cty.StringVal(text), text: cty.True})
		data, _ := json.Marshal(p.Data(v).Value)
		for _, shown := range append(p.ValueLines(v, width), p.Brief(v, width), p.Brief(cty.StringVal(text), width), p.Type(v), present.Safe(data)) {
			if strings.ContainsAny(string(shown), "XYZ") {
				t.Fatalf("%s shows some of the secret", shown)
			}
		}
	})
}
