package prompt_test

import (
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"

	"planx/tui/prompt"
)

func want(t *testing.T, p *prompt.Model, text string) {
	t.Helper()
	if p.Text() != text {
		t.Errorf("the text is %q, want %q", p.Text(), text)
	}
}

func TestCompletionGoesAsFarAsTheCandidatesAgreeAndThenCycles(t *testing.T) {
	p := prompt.New(">", "1 + local.z", nil)
	p.Offer("local.z", []string{"local.zone_a", "local.zone_b"})
	want(t, p, "1 + local.zone_")
	p.Cycle()
	p.Cycle()
	want(t, p, "1 + local.zone_b")
	p.Type(tea.KeyPressMsg{Code: '.', Text: "."})
	if p.Cycle() {
		t.Error("the menu outlasts a key")
	}
}

func TestRecallKeepsWhatWasBeingTyped(t *testing.T) {
	p := prompt.New(">", "new", []string{"old"})
	p.Recall(-1)
	p.Recall(-1)
	want(t, p, "old")
	p.Recall(1)
	want(t, p, "new")
}

func TestALongTextScrollsToTheCursor(t *testing.T) {
	line, cursor := prompt.New(">", strings.Repeat("x", 50)+"end", nil).View(20)
	if !strings.HasSuffix(line.String(), "end") || cursor != line.Width() || cursor >= 20 {
		t.Errorf("%q has the cursor at %d", line, cursor)
	}
}
