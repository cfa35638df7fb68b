package pages

import (
	"bytes"
	"context"
	"io/fs"
	"strings"
	"testing"

	"planx/explain/change"
	"planx/internal/testkit/live"
	"planx/internal/testkit/planted"
	"planx/project"
)

// crawl passes on the text of every row that a user can come to in a few steps, and all that can be copied from it.
func crawl(t *testing.T, b *Book, see func(where, text string)) {
	ctx, asked := t.Context(), map[string]bool{}
	var visit func(where string, jumps int) func(*Row)
	visit = func(where string, jumps int) func(*Row) {
		return func(row *Row) {
			s := row.About
			see(where, strings.Join([]string{row.Text.String(), row.Side.String(), string(s.Name), string(s.Where())}, " "))
			identity := s.Address + string(s.Name) + s.at.String() + row.ID
			if s.IsZero() || s.line > 0 || asked[identity] {
				return
			}
			asked[identity] = true
			for _, text := range []func(context.Context, Subject) (string, error){b.AddressText, b.ValueText, b.TargetText} {
				copied, err := text(ctx, s)
				if see(where+" › copy", copied); err != nil {
					see(where+" › copy", string(b.Problem(err)))
				}
			}
			if scope, err := b.ScopeOf(ctx, s); err == nil {
				see(where+" › scope", string(scope.Name))
			}
			for tab := WhyTab; tab <= UsedByTab && jumps > 0; tab++ {
				walk(t, b.Page(ctx, s, tab, true), 4, visit(where+" › "+string(s.Name)+" › "+string(tab.Title()), jumps-1))
			}
		}
	}
	walk(t, b.Tree(ctx, change.Filter{}), -1, visit("tree", 2))
	for _, query := range []string{"", "h", "hush", "bearer", "8675"} {
		addresses, _ := b.Search(ctx, query)
		values, _ := b.SearchValues(ctx, query)
		walk(t, append(addresses, values...), 0, visit("search "+query, 0))
		if query == "hush" && len(values) > 0 && !b.words.Reveals() {
			t.Errorf("a search finds a secret in %s", values[0].Text)
		}
	}
	for _, line := range append(b.Banner(), b.Status()) {
		see("header", line.String())
	}
	scope, err := b.ScopeOf(ctx, b.Root())
	if err != nil {
		return
	}
	for _, text := range []string{
		"var.token", "strrev(var.plain)", "split(\"-\", var.token)", "[for k, v in var.accounts : k]", "tonumber(var.token)", "var.accounts[var.token]",
		"base64encode(terraform_data.echo.input.token)", "strrev(module.vault.echoed)", "nonsensitive(var.token)", "local.hostile", "var.pin + 0",
		"{for c in split(\",\", var.plain) : strrev(c) => 1}", "file(var.token)", "jsondecode(local.document)", "strrev(nonsensitive(var.token))",
	} {
		walk(t, b.Console(ctx, []*Entry{{scope, text}}), 4, visit("console "+text, 1))
	}
	for _, text := range []string{"var.accounts.", "var.accounts[", "terraform_data.echo.input.accounts.", "terraform_data.echo.output.accounts["} {
		_, candidates := b.Complete(ctx, scope, text)
		see("completion of "+text, strings.Join(candidates, " "))
	}
}

func TestNoSecretOrControlCharacterIsOnAnyPage(t *testing.T) {
	t.Parallel()
	for _, input := range []string{"plan.json", "log.jsonl", "state.json", "nothing", "plan.json alone", "log.jsonl alone", "plan.json revealed"} {
		t.Run(input, func(t *testing.T) {
			t.Parallel()
			name, way, _ := strings.Cut(input, " ")
			o := project.Options{Dir: t.TempDir(), Engine: "tofu@1.11.5", ShowSensitive: way == "revealed"}
			if way != "alone" {
				live.Install(t, o.Dir, planted.Config())
			}
			if recording, err := fs.ReadFile(planted.Recordings(), name); err == nil {
				o.Stdin = bytes.NewReader(recording)
			}
			leaks := map[string]string{}
			crawl(t, bookOf(t, o), func(where, text string) {
				if control := planted.Control(text); control != "" {
					t.Errorf("%s has a control character: %q", where, control)
				}
				if secret := planted.Secret(text); secret != "" {
					leaks[secret] = where
				}
			})
			if o.ShowSensitive && len(leaks) < 10 {
				t.Errorf("the crawl comes to only %d secrets even when they are shown", len(leaks))
			}
			for secret, where := range leaks {
				if !o.ShowSensitive {
					t.Errorf("%s shows %q", where, secret)
				}
			}
		})
	}
}
