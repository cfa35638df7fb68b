package cli_test

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"planx/internal/testkit/live"
)

func TestTheManualsWorkflowPassesActionlint(t *testing.T) {
	t.Parallel()
	actionlint := live.Program(t, "actionlint")
	page, err := os.ReadFile(live.Path("docs/ci.md"))
	must(t, err)
	_, section, _ := strings.Cut(string(page), "## A GitHub workflow")
	_, workflow, _ := strings.Cut(section, "```yaml\n")
	workflow, _, found := strings.Cut(workflow, "```")
	cmd := exec.CommandContext(t.Context(), actionlint, "-")
	cmd.Stdin = strings.NewReader(workflow)
	if out, err := cmd.CombinedOutput(); err != nil || !found {
		t.Errorf("found a workflow: %v; %v\n%s", found, err, out)
	}
}
