package tui

import (
	"bytes"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/ansi"

	"planx/cli/demo"
	"planx/planread/schema"
	"planx/project"
	"planx/settings"
)

// driver presses keys on the explorer with no terminal. Each key waits for all its jobs.
type driver struct {
	t *testing.T
	*model
}

func demoOptions() project.Options {
	return project.Options{Files: demo.Files(), Stdin: bytes.NewReader(demo.Plan())}
}

func drive(t *testing.T, o project.Options) driver {
	t.Helper()
	return driveAt(t, Options{Inputs: o}, tea.WindowSizeMsg{Width: 160, Height: 48})
}

func driveAt(t *testing.T, o Options, size tea.WindowSizeMsg) driver {
	t.Helper()
	o.Inputs.SchemaCache = &schema.Cache{} // what the user has cached must not decide a test
	p, err := project.Open(t.Context(), o.Inputs)
	if err != nil {
		t.Fatal(err)
	}
	o.Settings, o.Project = settings.Default(), p
	d := driver{t, newModel(t.Context(), o)}
	t.Cleanup(func() {
		if d.session.close(); d.work.crash() != nil {
			t.Error(d.work.crash())
		}
	})
	d.work.patience, d.work.backgroundPatience = time.Hour, time.Hour
	d.Init()
	d.Update(tea.ColorProfileMsg{Profile: colorprofile.ANSI256})
	d.Update(size)
	return d
}

// press takes the names of keys, and sends any other word as text.
func (d driver) press(keys ...string) driver {
	named := map[string]rune{"enter": tea.KeyEnter, "esc": tea.KeyEscape, "tab": tea.KeyTab, "up": tea.KeyUp, "down": tea.KeyDown, "space": tea.KeySpace}
	for _, key := range keys {
		if code, ok := named[key]; ok {
			d.Update(tea.KeyPressMsg{Code: code})
		} else if letter, ok := strings.CutPrefix(key, "ctrl+"); ok {
			d.Update(tea.KeyPressMsg{Code: rune(letter[0]), Mod: tea.ModCtrl})
		} else {
			for _, c := range key {
				d.Update(tea.KeyPressMsg{Code: c, Text: string(c)})
			}
		}
	}
	return d
}

func (d driver) goTo(query string) driver { return d.press("/", query, "enter") }

func (d driver) text() string { return ansi.Strip(d.View().Content) }

// shows takes any run of spaces on the screen for one.
func (d driver) shows(texts ...string) driver {
	d.t.Helper()
	return d.has(true, texts)
}

func (d driver) lacks(texts ...string) driver {
	d.t.Helper()
	return d.has(false, texts)
}

func (d driver) has(want bool, texts []string) driver {
	d.t.Helper()
	screen := strings.Join(strings.Fields(d.text()), " ")
	for _, text := range texts {
		if strings.Contains(screen, text) != want {
			d.t.Fatalf("%q on the screen should be %v:\n%s", text, want, d.text())
		}
	}
	return d
}
