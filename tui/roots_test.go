//go:build unix

package tui_test

import (
	"testing"

	"planx/internal/testkit/live"
	"planx/internal/testkit/terminal"
)

func TestADirectoryOfRootsOpensOnTheirList(t *testing.T) {
	t.Parallel()
	dir := live.Dir(t, map[string]string{
		"envs/dev/main.tf":  `module "m" { source = "../../modules/m" }`,
		"envs/prod/main.tf": `locals { port = { http = 80 }["htp"] }`,
		"modules/m/main.tf": `resource "terraform_data" "a" {}`,
	})
	term := start(t, shell(t, dir, "exec planx --engine tofu@1.11.5"), terminal.Options{})
	term.Shows("2 roots", "✓ envs/dev", "✗ envs/prod", "1 error")
	term.Press("j", "enter")
	term.Shows("Blocked: 1 cause", "local.port")
	live.Write(t, dir, map[string]string{"envs/prod/main.tf": `locals { port = 80 }`})
	term.Press("q")
	term.Shows("2 roots", "✓ envs/prod")
	term.Press("q")
	if status := term.Status(); status != 0 {
		t.Errorf("ended with %d", status)
	}
}
