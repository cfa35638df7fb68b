package dialect_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"planx/eval/dialect"
)

// With no schema, an unknown that is no collection is called a string. Whatever its real type, an answer that is
// known under the guess must be the real one, and an expression that works must not fail.
func TestGuessedTypeDecidesNothing(t *testing.T) {
	guessing, knowing := newHost(t, "tofu", dialect.Options{GuessedTypes: true}), newHost(t, "tofu", dialect.Options{})
	guessing.values["x"] = cty.UnknownVal(cty.String)
	sources := []string{
		`x == 1`, `x != true`, `[x] == [1]`, `{ a = x } != { a = 1 }`, `tolist([x]) == tolist([1])`, `x == null`,
		`contains([1, 2], x)`, `contains([x], 1)`, `contains(toset([x]), true)`, `try(index([x, 1], 1), -1)`,
		`true ? 1 : x`, `false ? x : true`, `(true ? [1] : [x])[0]`, `(true ? { a = 1 } : { a = x }).a`,
		`coalesce(1, x)`, `tolist([1, x])[0]`, `tomap({ a = true, b = x }).a`, `tolist([[1], [x]])[0]`, `concat(tolist([1]), tolist([x]))[0]`,
		`lookup(tomap({ a = x }), "z", 1)`, `coalesce([1], [x])`,
		`length(x)`, `length(flatten([x]))`, `length(x[*])`, `tomap({ a = [x] }) == tomap({ a = [true] })`,
		`x + 1`, `!x`, `length(formatlist("%v", x))`, `jsonencode(x) == "1"`, `startswith(jsonencode(x), "\"")`, `length(toset([x, 1])) > 1`,
	}
	// The plan's masks do not tell a sensitive or dynamically typed collection from the rest.
	onCollections := []string{
		`x[0]`, `x.a`, `x[*]`, `[for v in x : v]`, `can(x[0])`, `can(x.a)`, `try(keys(x), "none")`, `try(tolist(x), "none")`,
		`max(x...)`, `merge(x, { a = 1 })`, `concat(x, [1])`, `join(",", x)`, `x == []`, `true ? [] : x`, `bool ? x : {}`,
	}
	for i, source := range slices.Concat(sources, onCollections) {
		reals := []string{`"1"`, `1`, `true`}
		if i >= len(sources) {
			reals = append(reals, `tolist([1, 2])`, `tomap({ a = 1 })`)
		}
		guessed, guessedDiags := guessing.eval(source)
		worked := false
		for _, actual := range reals {
			knowing.values["x"], _ = knowing.eval(actual)
			want, diags := knowing.eval(source)
			if diags.HasErrors() {
				continue
			}
			worked = true
			if guessedDiags.HasErrors() || guessed.IsWhollyKnown() && !sameJSON(guessing, guessed, want) {
				t.Errorf("%s gives %#v and %v, but %#v where x is %s", source, guessed, guessedDiags, want, actual)
			}
		}
		if !worked {
			t.Errorf("%s works for no value", source)
		}
	}
}

// sameJSON ignores what a plan with no schema cannot tell:
// a list from a tuple, and whether a number that is known anyway became text.
func sameJSON(h *host, a, b cty.Value) bool {
	x, xErr := h.Call("jsonencode", []cty.Value{a})
	y, yErr := h.Call("jsonencode", []cty.Value{b})
	return xErr == nil && yErr == nil && strings.ReplaceAll(x.AsString(), `"`, "") == strings.ReplaceAll(y.AsString(), `"`, "")
}

func TestGuessingKeepsWhatIsCertain(t *testing.T) {
	h := newHost(t, "tofu", dialect.Options{GuessedTypes: true})
	for line := range strings.Lines(`"p-${str}" == 1 => false
		upper(str) != null => true
		length([str, 1]) => 2
		true ? "a" : str => "a"
		contains(["a", str], "a") => true
		upper([str]) => error: string required`) {
		source, want, _ := strings.Cut(strings.TrimSpace(line), " => ")
		h.expect(source, want)
	}
}
