package rewrite_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"

	"planx/explain/check"
	"planx/internal/testkit/generated"
	"planx/internal/testkit/live"
	"planx/internal/testkit/opened"
	"planx/project"
	"planx/rewrite"
	"planx/rewrite/edit"
)

// saving is a way in which people save a file.
type saving func(name, text string) map[string]string

func rewritten(change func(text string) string) saving {
	return func(name, text string) map[string]string { return map[string]string{name: change(text)} }
}

func formatted(text string) string { return string(hclwrite.Format([]byte(text))) }

var savings = []saving{
	rewritten(formatted),
	rewritten(func(text string) string { return strings.ReplaceAll(formatted(text), "\n", "\r\n") }),
	rewritten(func(text string) string { return "\ufeff" + strings.TrimSpace(text) }),
	rewritten(func(text string) string { return strings.ReplaceAll(text, " = ", "\t=  ") }),
	rewritten(commented),
	func(name, text string) map[string]string {
		return map[string]string{strings.TrimSuffix(name, ".tf") + "_empty.tf": "", name: formatted(text)}
	},
	withLocalsInJSON,
}

// commented puts a comment of its own after each comma and each question mark.
func commented(text string) string {
	tokens, _ := hclsyntax.LexConfig([]byte(text), "", hcl.InitialPos)
	var out strings.Builder
	done := 0
	for _, token := range tokens {
		if end := token.Range.End.Byte; token.Type == hclsyntax.TokenComma || token.Type == hclsyntax.TokenQuestion {
			fmt.Fprintf(&out, "%s /* remark %d */", text[done:end], end)
			done = end
		}
	}
	return out.String() + text[done:]
}

func withLocalsInJSON(name, text string) map[string]string {
	file, _ := hclwrite.ParseConfig([]byte(text), name, hcl.InitialPos)
	locals := map[string]string{}
	for _, block := range file.Body().Blocks() {
		if block.Type() == "locals" {
			for local, attribute := range block.Body().Attributes() {
				locals[local] = "${" + string(attribute.Expr().BuildTokens(nil).Bytes()) + "}"
			}
			file.Body().RemoveBlock(block)
		}
	}
	encoded, _ := json.Marshal(map[string]any{"locals": locals})
	return map[string]string{name: string(file.Bytes()), strings.TrimSuffix(name, ".tf") + "_locals.tf.json": string(encoded)}
}

func keepsItsForm(t *testing.T, patch edit.Patch) {
	t.Helper()
	isFormatted := func(text []byte) bool { return bytes.Equal(hclwrite.Format(text), text) }
	onlyCRLF := func(text []byte) bool { return bytes.Count(text, []byte("\n")) == bytes.Count(text, []byte("\r\n")) }
	for _, change := range patch {
		_, diags := hclsyntax.ParseConfig(change.After, change.Name, hcl.InitialPos)
		switch {
		case diags.HasErrors() || strings.HasSuffix(change.Name, ".json"):
			t.Errorf("%s does not parse, or is JSON: %v\n%s", change.Name, diags, patch.Diff(nil))
		case isFormatted(change.Before) && !isFormatted(change.After):
			t.Errorf("%s is no longer formatted\n%s", change.Name, patch.Diff(nil))
		case bytes.Contains(change.Before, []byte("\r\n")) && !onlyCRLF(change.After):
			t.Errorf("%s has mixed line ends\n%s", change.Name, patch.Diff(nil))
		}
		before, _ := hclsyntax.LexConfig(change.Before, change.Name, hcl.InitialPos)
		for _, token := range before {
			if token.Type == hclsyntax.TokenComment && !bytes.Contains(change.After, token.Bytes) && !strings.Contains(patch.Diff(nil), "depends_on") {
				t.Errorf("%s is lost\n%s", token.Bytes, patch.Diff(nil))
			}
		}
	}
}

// soundInForm runs Advise and Solve, and gives how many fixes the solution has.
func soundInForm(t *testing.T, files map[string]string, o project.Options) int {
	t.Helper()
	o.Dir = live.Dir(t, files)
	p := opened.With(t, o)
	q := p.Evaluator.Query(t.Context())
	for _, cause := range check.Run(q, nil).Causes {
		for _, fix := range rewrite.Advise(q, cause).Fixes {
			keepsItsForm(t, fix.Patch)
		}
	}
	solution := solve(t, p, acceptAll)
	if len(solution.Applied) == 0 {
		return 0
	}
	keepsItsForm(t, solution.Patch)
	if err := solution.Patch.Write(o.Dir); err != nil {
		t.Fatal(err)
	}
	if again := solve(t, opened.With(t, o), acceptAll); len(again.Patch) > 0 {
		t.Errorf("after\n%s\na second run finds\n%s", describe(solution), describe(again))
	}
	return len(solution.Applied)
}

func TestGeneratedConfigurationsGetWellFormedFixesOnce(t *testing.T) {
	engines, schemas := []string{"tofu@1.11.5", "tofu@1.9.1", "terraform@1.15.5", "terraform@1.5.7", "tofu@1.13.0"}, opened.SchemaFile(t)
	seeds, fixes := uint64(40), 0
	if live.Full() {
		seeds = 2000
	}
	for seed := range seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			r := rand.New(rand.NewPCG(seed, 2))
			o, save := project.Options{Engine: engines[r.IntN(len(engines))]}, savings[r.IntN(len(savings))]
			if r.IntN(2) == 0 {
				o.SchemaFile = schemas
			}
			files := map[string]string{}
			for name, text := range generated.New(seed, generated.Options{Secrets: r.IntN(2) == 0}) {
				if files[name] = text; strings.HasSuffix(name, ".tf") {
					maps.Copy(files, save(name, text))
				}
			}
			fixes += soundInForm(t, files, o)
		})
	}
	if t.Logf("%d fixes", fixes); fixes == 0 {
		t.Error("nothing was fixed")
	}
}

func TestOddExpressionsGetWellFormedFixesOrNone(t *testing.T) {
	const heredoc = "<<-EOT\n  ${local.a}\nEOT\n"
	for _, value := range []string{
		`try(local.m[null], local.l)`, `try(local.m[true], local.l)`, `try(local.m.k[1.5], local.l)`, `try([local.l].0, [])`, `try(local.l.*, [])`,
		`try([{ k = local.a }].*.k, [])`, `try([local.l]...)`, `try(local.l)`, `can(local.m[true]) ? [] : [1]`, `can([local.l]...) ? [] : [1]`,
		`toset([local.l]...)`, `zipmap([local.l, [1]]...)`, `zipmap(local.l)`, `toset()`, `compact(local.l, 1)`, `distinct([local.l]...)`, `split([",", local.a]...)`,
		`jsondecode([jsonencode(local.m)]...)`, `keys([sensitive(local.m)]...)`, `setunion([local.l, ["m"]]...)`, `setunion(local.l)`,
		`toset([true ? null : "m", local.a])`, `{ (true ? null : "m") = 1, (local.a) = 2 }`, `local.flag ? { (true ? null : "m") = 1 } : { m = 2 }`,
		`can(regex(true ? null : "m", local.a)) ? [] : [1]`, `alltrue([[local.flag, false]]...) ? [] : [1]`, `toset([upper(uuid())])`,
		"toset([\n" + heredoc + "])", "{ (" + heredoc + ") = 1 }", "local.flag ? [\n" + heredoc + "] : [\"m\"]", "compact([\"\",\n" + heredoc + "])",
		"yamldecode(<<EOT\nk: '${local.a}'\n%{if local.flag}j: 1%{endif}\nEOT\n)", "yamldecode(<<EOT\nk: '${local.a}' # in the text\nEOT\n)",
		"toset([\n  local.a, # first\n  // second\n  local.b,\n])", "try( # why\n  concat(local.l, []), # or\n  [],\n)",
		"{ # all\n  for /* each */ v in local.l : v => v }", "(local.flag # or\n ? { k = 1 } # else\n : { k = 2 })", `"${toset(local.l)}"`,
	} {
		for _, argument := range []string{"for_each = %s", "count = length(%s)"} {
			text := source(`l = [local.a]; m = { k = [local.a], true = [local.b] }`) + `resource "terraform_data" "p" { ` + fmt.Sprintf(argument, value) + " }"
			t.Run(fmt.Sprintf(argument, value), func(t *testing.T) {
				soundInForm(t, map[string]string{"main.tofu": text, "unknowns.tf": unknowns}, project.Options{Engine: "tofu@1.11.5"})
			})
		}
	}
}
