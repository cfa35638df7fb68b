package cli_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"planx/cli/report"
	"planx/internal/testkit/large"
	"planx/internal/testkit/live"
)

func TestMarkdownFitsAComment(t *testing.T) {
	t.Parallel()
	var source strings.Builder
	for i := range 300 {
		fmt.Fprintf(&source, "resource \"terraform_data\" \"a%d\" {}\nresource \"terraform_data\" \"b%[1]d\" {\n  count = length(terraform_data.a%[1]d.id)\n}\n", i)
	}
	check := planx(t, live.Dir(t, map[string]string{"main.tf": source.String()}), "check", "--no-plan", "--no-fixes", "--format", "markdown")
	show := planx(t, t.TempDir(), "show", "--diff", "--format", "markdown")
	show.Stdin = bytes.NewReader(large.Root{Instances: 1000}.Plan())
	for _, text := range []string{inertOutput(t, check, "markdown"), inertOutput(t, show, "markdown")} {
		if len(text) > report.MaxMarkdown || len(text) < report.MaxMarkdown*9/10 || strings.Count(text, "\n```")%2 != 0 || !strings.Contains(text, "\nCut to fit a comment: ") {
			t.Errorf("%d bytes, which end in %s", len(text), text[max(len(text)-500, 0):])
		}
	}
}
