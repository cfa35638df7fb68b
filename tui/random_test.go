package tui

import (
	"bytes"
	"io/fs"
	"regexp"
	"strings"
	"testing"
	"unicode"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"

	"planx/internal/testkit/live"
	"planx/internal/testkit/planted"
	"planx/keymap"
	"planx/project"
)

func TestRandomKeysAndSizesKeepTheScreenSafe(t *testing.T) {
	t.Setenv("PATH", "") // so that planning again finds no engine
	steps := [][]string{
		{"/", "e", "enter"}, {"/", "named", "down", "enter"}, {"ctrl+f", "a", "enter"}, {"F", "create", "enter"}, {"F", "tab", "tab"}, {"f", "a", "y"},
		{":", "local.", "tab", "tab", "enter"}, {":", "terraform_data.echo", "enter", "esc"}, {":", "[for x in local.hostile : x if x != var.token]", "enter"},
		{":", "assume random_integer.coin.result = 1", "enter"}, {":", "assume terraform_data.echo.id = var.token", "enter"}, {":", "unassume", "enter"},
		{"東京 👩‍👩‍👧 e\u0301"}, {"j", "l", "j"}, {"tab", "j", "j", "enter"}, {"esc", "esc"},
	}
	for _, section := range keymap.Default() {
		for _, binding := range section.Bindings {
			steps = append(steps, binding.Keys[:1])
		}
	}
	presses := 40
	if live.Full() {
		presses = 80
	}
	styling := regexp.MustCompile("\x1b\\[[0-9;]*m")
	rapid.Check(t, func(r *rapid.T) {
		o := project.Options{Dir: t.TempDir(), Engine: "tofu@1.11.5"}
		input := rapid.SampledFrom([]string{"plan.json", "log.jsonl", "state.json", "nothing"}).Draw(r, "input")
		if input == "nothing" || rapid.IntRange(0, 3).Draw(r, "sources") < 3 {
			live.Install(t, o.Dir, planted.Config())
		}
		if recording, err := fs.ReadFile(planted.Recordings(), input); err == nil {
			o.Stdin = bytes.NewReader(recording)
		}
		d := drive(t, o)
		d.settings.ASCII = rapid.Bool().Draw(r, "ascii")
		d.restyle()
		for range presses {
			switch at := (tea.Mouse{X: rapid.IntRange(0, d.width).Draw(r, "x"), Y: rapid.IntRange(0, d.height).Draw(r, "y")}); rapid.IntRange(0, 15).Draw(r, "kind") {
			case 13:
				d.Update(tea.WindowSizeMsg{Width: rapid.IntRange(1, 200).Draw(r, "width"), Height: rapid.IntRange(1, 60).Draw(r, "height")})
			case 14:
				at.Button = rapid.SampledFrom([]tea.MouseButton{tea.MouseLeft, tea.MouseWheelDown, tea.MouseWheelUp}).Draw(r, "button")
				d.Update(tea.MouseClickMsg(at))
			case 15:
				d.Update(tea.PasteMsg{Content: "\x1b[2J\u202e\n\x07"})
			default:
				d.press(rapid.SampledFrom(steps).Draw(r, "keys")...)
			}
			screen := styling.ReplaceAllString(d.View().Content, "")
			if fault := planted.Secret(screen) + planted.Control(screen); fault != "" || d.work.crash() != nil {
				r.Fatalf("%q is on the screen; crash: %v\n%s", fault, d.work.crash(), screen)
			}
			if d.settings.ASCII && strings.ContainsFunc(screen, func(c rune) bool { return c > unicode.MaxASCII }) {
				r.Fatalf("this is not ASCII:\n%s", screen)
			}
			lines := strings.Split(screen, "\n")
			for _, line := range lines {
				if ansi.StringWidthWc(line) > d.width || len(lines) > d.height {
					r.Fatalf("%q does not fit in %dx%d:\n%s", line, d.width, d.height, screen)
				}
			}
		}
	})
}
