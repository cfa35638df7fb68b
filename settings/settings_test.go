package settings_test

import (
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"planx/keymap"
	"planx/settings"
)

var update = flag.Bool("update", false, "rewrite docs/keys.md")

func TestReferenceIsCurrent(t *testing.T) {
	const path = "../docs/keys.md"
	want := settings.Reference(keymap.Default())
	if *update {
		if err := os.WriteFile(path, []byte(want), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := os.ReadFile(path); err != nil || string(got) != want {
		t.Fatalf("%s is stale (%v); run: go test ./settings -update", path, err)
	}
}

// Writing every default out as a setting puts the defaults through the checks for typos and conflicts.
func TestDefaultsAreValidSettings(t *testing.T) {
	text := "format_version = 1\nkeys {\n"
	for _, section := range keymap.Default() {
		for _, b := range section.Bindings {
			text += string(b.Action) + ` = ["` + strings.Join(b.Keys, `", "`) + "\"]\n"
		}
	}
	s, err := settings.Parse("s.hcl", []byte(text+"}\n"))
	if err != nil || settings.Reference(s.Keys) != settings.Reference(keymap.Default()) {
		t.Fatalf("the defaults do not survive a round trip: %v", err)
	}
}

func manualExample() string {
	_, rest, _ := strings.Cut(settings.Reference(keymap.Default()), "```hcl\n")
	example, _, _ := strings.Cut(rest, "```")
	return example
}

func TestManualExampleAsPeopleSaveIt(t *testing.T) {
	example := manualExample()
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(example)
	if err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{
		"clean": example, "BOM": "\ufeff" + example, "CRLF": strings.ReplaceAll(example, "\n", "\r\n"), "UTF-16": utf16,
	} {
		s, err := settings.Parse("s.hcl", []byte(text))
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		if s.Theme != settings.Light || !s.ASCII || s.Mouse || !s.Providers {
			t.Errorf("%s: got %+v", name, s)
		}
		for key, want := range map[string]keymap.Action{"ctrl+j": keymap.Down, "Q": keymap.Quit, "q": "", "z": "", "k": keymap.Up} {
			if got, _ := s.Keys.Lookup(keymap.Browsing, key); got != want {
				t.Errorf("%s: %s asks for %q, want %q", name, key, got, want)
			}
		}
	}
}

func TestMistakesNameTheirLine(t *testing.T) {
	const v1 = "format_version = 1\n"
	for text, want := range map[string]string{
		"ascii = true":                         "s.hcl:1: the settings need the line `format_version = 1`",
		"\nformat_version = 2\nnovel = 1":      "s.hcl:2: these settings have format version 2, and this planx reads version 1",
		v1 + "asci = true":                     `s.hcl:2: there is no setting "asci"; did you mean "ascii"?`,
		v1 + "ascii = 3":                       "s.hcl:2: ascii must be true or false",
		v1 + `theme = "pink"`:                  `s.hcl:2: theme must be "auto", "light" or "dark"`,
		v1 + "keys {\n donw = []\n}":           `s.hcl:3: there is no action "donw"; did you mean "down"?`,
		v1 + "keys {\n up = \"k\"\n}":          `s.hcl:3: up must be a list of keys, such as ["j", "down"]`,
		v1 + "keys {\n up = [\"pgupp\"]\n}":    `s.hcl:3: "pgupp" is not a key; did you mean "pgup"?`,
		v1 + "keys {\n up = [\"ctrl-k\"]\n}":   `s.hcl:3: "ctrl-k" is not a key; did you mean "ctrl+k"?`,
		v1 + "keys {\n up = [\"shift+k\"]\n}":  `s.hcl:3: "shift+k" is not a key; write the character that it types, such as "G"`,
		v1 + "keys {\n next = [\"j\"]\n}":      `s.hcl:3: next works while you type, so it cannot take "j"`,
		v1 + "keys {\n\n up = [\"w\"]\n}":      "s.hcl:4: \"w\" is also the key of why; give why another key, or none with `why = []`",
		v1 + "keys {\n up = [\"k\"\n}":         "s.hcl:4: Missing item separator: Expected a comma to mark the beginning of the next item.",
		v1 + strings.Repeat("# more\n", 20000): "s.hcl:1: a settings file is at most 64 KiB",
	} {
		if _, err := settings.Parse("s.hcl", []byte(text)); err == nil || err.Error() != want {
			t.Errorf("%.60q:\n got %v\nwant %s", text, err, want)
		}
	}
}

func TestKeysCanBeSwapped(t *testing.T) {
	s, err := settings.Parse("s.hcl", []byte("format_version = 1\nkeys {\nup = [\"j\"]\ndown = [\"k\", \"alt+ctrl+n\"]\n}"))
	if err != nil {
		t.Fatal(err)
	}
	if a, _ := s.Keys.Lookup(keymap.Browsing, "ctrl+alt+n"); a != keymap.Down || s.Keys.Key(keymap.Up) != "j" {
		t.Errorf("got %q and %q", a, s.Keys.Key(keymap.Up))
	}
}

func TestOnlyANamedFileMustExist(t *testing.T) {
	for _, name := range []string{"XDG_CONFIG_HOME", "HOME", "AppData"} {
		t.Setenv(name, t.TempDir())
	}
	t.Setenv("PLANX_SETTINGS", "")
	if s, err := settings.Load(); err != nil || s.Providers {
		t.Errorf("with no file: %+v, %v", s, err)
	}
	t.Setenv("PLANX_SETTINGS", filepath.Join(t.TempDir(), "absent.hcl"))
	if _, err := settings.Load(); err == nil {
		t.Error("a missing file that was named went unreported")
	}
}

func FuzzSettings(f *testing.F) {
	f.Add([]byte(manualExample()))
	f.Add([]byte("format_version = 1\nkeys {\nup = [null, \"ctrl+\"]\n}"))
	located := regexp.MustCompile(`^s\.hcl:[1-9]\d*: `)
	f.Fuzz(func(t *testing.T, text []byte) {
		if _, err := settings.Parse("s.hcl", text); err != nil && !located.MatchString(err.Error()) {
			t.Errorf("no line in %q", err)
		}
	})
}
