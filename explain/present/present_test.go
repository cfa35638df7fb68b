package present_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
	"pgregory.net/rapid"

	"planx/explain/present"
	"planx/internal/mark"
)

type attributes = map[string]cty.Value

func secret(text string) cty.Value { return cty.StringVal(text).Mark(mark.Sensitive) }

func knowing(values ...cty.Value) *present.Presenter {
	return present.New(present.Options{Marked: func() []cty.Value { return values }})
}

func TestText(t *testing.T) {
	p := knowing(secret("hunter2"), secret("r2-and-more"), secret("short"), secret(`a"b<c>${d}`), secret("-----BEGIN\nMIIEvQ==\n"),
		cty.MapVal(attributes{"password": cty.NumberIntVal(1234567), "key-1234": cty.Zero}).Mark(mark.Sensitive))
	for text, want := range map[string]string{
		"x=hunter2;":                  "x=(sensitive);",
		"hunter2-and-more":            "(sensitive)",
		"short":                       "short",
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
	if got := present.New(present.Options{ShowSensitive: true}).With(secret("hunter2")).Text("hunter2\a"); got != `hunter2\u0007` {
		t.Errorf("revealed: %q", got)
	}
	if got := p.Address(`a.hunter2["x\"hunter2"].hunter2`); got != `a.hunter2["x\"(sensitive)"].hunter2` {
		t.Errorf("address: %s", got)
	}
}

func TestValues(t *testing.T) {
	p := knowing(secret("hunter2"))
	arn := cty.UnknownVal(cty.String).Refine().NotNull().StringPrefixFull("arn:").NewValue()
	v := cty.ObjectVal(attributes{
		"a.b": cty.SetVal([]cty.Value{cty.NumberFloatVal(1.5)}), "echo": cty.StringVal("is hunter2"), "id": arn,
		"map": cty.ObjectVal(attributes{"k": cty.True}).Mark(mark.Ephemeral),
	})
	data, _ := json.Marshal(p.Data(v))
	for _, c := range [][2]string{
		{p.Value(v), `{ "a.b" = toset([1.5]), echo = "is (sensitive)", id = (unknown string, not null, starts with "arn:"), map = (ephemeral) }`},
		{p.Type(v), `object({"a.b" = set(number), echo = string, id = string, map = object})`},
		{p.Brief(v, 20), `{ "a.b" = toset([...`},
		{strings.Join(p.ValueLines(cty.TupleVal([]cty.Value{cty.EmptyObjectVal, cty.TupleVal([]cty.Value{cty.False})}), 10), "|"), `[|  {},|  [false],|]`},
		{p.Value(cty.UnknownVal(cty.List(cty.String)).Refine().CollectionLengthLowerBound(2).NewValue()), `(unknown list(string), length at least 2)`},
		{string(data), `{"Value":{"a.b":[1.5],"echo":"is (sensitive)","map":"(ephemeral)"},"Unknown":{"id":true},"Sensitive":{"echo":true,"map":true}}`},
	} {
		if c[0] != c[1] {
			t.Errorf("got  %s\nwant %s", c[0], c[1])
		}
	}
}

func TestExcerptKeepsItsMarkOnMaskedText(t *testing.T) {
	source := "\ufeffa = 1\r\n\tb = [\"hunter2\", local.x]\r\n"
	start := strings.Index(source, "local.x")
	lines := knowing(secret("hunter2")).Excerpt([]byte(source), hcl.Range{Start: hcl.Pos{Byte: start}, End: hcl.Pos{Byte: start + 7}})
	if l := lines[0]; len(lines) != 1 || l.Number != 2 || l.Text != `  b = ["(sensitive)", local.x]` || l.Text[l.Start:l.End] != "local.x" {
		t.Errorf("got %+v", lines)
	}
}

func TestDiffStaysAsItIsUnlessALineMustNotBeShown(t *testing.T) {
	p := knowing(secret("hunter2"))
	for line, want := range map[string]string{"\ufeff\ta = 1\r": "\ufeff\ta = 1\r", "a = hunter2": "a = (sensitive)", "\x1b": `\u001b`} {
		if got := p.DiffLine(line); got != want {
			t.Errorf("DiffLine(%q) = %q, want %q", line, got, want)
		}
	}
}

func TestNoPieceOfASecretSurvivesACut(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		hidden := rapid.StringMatching(`[X-Z][X-Z"\\<]{4,200}[X-Z]`).Draw(t, "secret")
		text := rapid.StringMatching(`[a-c ]{0,100}`).Draw(t, "before") + hidden + rapid.StringMatching(`[a-c]{0,9}`).Draw(t, "after")
		p, width := knowing(secret(hidden)), rapid.IntRange(1, 120).Draw(t, "width")
		v := cty.ObjectVal(attributes{"k": cty.StringVal(text), text: cty.True})
		data, _ := json.Marshal(p.Data(v).Value)
		for _, shown := range append(p.ValueLines(v, width), p.Brief(v, width), p.Brief(cty.StringVal(text), width), p.Type(v), string(data)) {
			if strings.ContainsAny(shown, "XYZ") {
				t.Fatalf("%s shows some of the secret", shown)
			}
		}
	})
}
