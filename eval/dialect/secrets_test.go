package dialect_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"planx/eval/profile"
	"planx/internal/mark"
)

const secret = "hunter2"

func holdingSecrets(t *testing.T, engine string, m mark.Mark) *host {
	h := newHost(t, engine, among(t, map[string]string{"number.tftpl": "${tonumber(a)}", "keyed.tftpl": `${{ for v in [a, a] : v => 1 }}`}))
	text := cty.StringVal(secret)
	h.values["s"] = text.Mark(m)
	h.values["list"] = cty.ListVal([]cty.Value{text, text}).Mark(m)
	h.values["tuple"] = cty.TupleVal([]cty.Value{text.Mark(m), cty.True})
	h.values["keyed"] = cty.ObjectVal(map[string]cty.Value{secret: cty.EmptyTupleVal, "a": cty.True}).Mark(m)
	return h
}

// checkQuiet reports whether the source fails, and fails the test if any word about it holds the secret.
func (h *host) checkQuiet(source string) (failed bool) {
	h.t.Helper()
	_, diags := h.eval(source)
	said := strings.Join(h.unavailable, " ")
	for _, d := range diags {
		if said += d.Summary + d.Detail + d.Subject.Filename; d.EvalContext != nil {
			h.t.Errorf("%s: a diagnostic keeps its variables", source)
		}
	}
	if strings.Contains(strings.ToLower(said), secret) {
		h.t.Errorf("%s: %s", source, said)
	}
	return diags.HasErrors()
}

func TestNoFunctionQuotesAMarkedArgument(t *testing.T) {
	for _, engine := range []string{"tofu@1.13", "terraform", "terraform@1.5.7"} {
		h := holdingSecrets(t, engine, mark.Sensitive)
		p, _ := profile.Parse(engine)
		failures := 0
		for _, name := range p.Functions() {
			for _, arg := range []string{"s", "list", "tuple", "keyed", "list..."} {
				for _, form := range []string{`%s(%s)`, `%s("a", %s)`, `%s("%%d", %s)`, `%s({}, %s)`, `%s([1], %s)`, `%s(%[2]s, %[2]s)`, `%s(%s, 1, 1)`} {
					if strings.HasSuffix(arg, "...") && !strings.HasSuffix(form, ", %s)") {
						continue
					}
					if h.checkQuiet(fmt.Sprintf(form, name, arg)) {
						failures++
					}
				}
			}
		}
		if failures < 1000 {
			t.Errorf("%s: only %d calls fail", engine, failures)
		}
	}
}

func TestNoConstructQuotesAMarkedValue(t *testing.T) {
	for engine, m := range map[string]mark.Mark{"tofu": mark.Ephemeral, "terraform": mark.Sensitive, "tofu@1.9.1": mark.Sensitive, "terraform@1.5.7": mark.Sensitive} {
		h := holdingSecrets(t, engine, m)
		for _, source := range []string{
			`{ a = 1 }[s]`, `tomap({ a = 1 })[s]`, `[1][s]`, `s + 1`, `!s`, `s ? 1 : 2`, `keyed.hunter`, `keyed[0]`, `[keyed][*].hunter`,
			`{ for v in list : v => 1 }`, `{ for v in [s, s] : v => 1 }`, `{ for v in [1, 2] : s => v }`,
			`[for v in list : tonumber(v)]`, `[for k, v in keyed : { a = 1 }[k]]`, `[for v in list : { (v) = 1 }.hunter]`,
			`true ? keyed : { a = [] }`, `true ? { a = [] } : keyed`, `bool ? [keyed] : [{ a = [] }]`,
			`true ? { (s) = [], a = 1 } : { a = 1 }`, `true ? { for v in [s] : v => [] } : { a = 1 }`,
			`try(tonumber(s), tobool(s))`, `tonumber(upper(s))`, `tonumber("${s}!")`, `tonumber(list[0])`, `tonumber(list[*][0][0])`,
			`templatefile("number.tftpl", { a = s })`, `templatefile("keyed.tftpl", { a = s })`,
			`templatestring(list[0], s)`, `[for t in ["$${${s}}"] : templatestring(t, {})]`, `[for t in ["$${${s}()}"] : templatestring(t, {})]`,
		} {
			if !h.checkQuiet(source) {
				t.Errorf("%s: %s is no error", engine, source)
			}
		}
		for _, source := range []string{`file(s)`, `[for v in list : filemd5(v)]`, `try(templatefile(s, {}), 0)`} {
			h.checkQuiet(source)
		}
	}
}
