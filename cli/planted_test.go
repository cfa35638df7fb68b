package cli_test

import (
	"bytes"
	"encoding/json"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer/html"

	"planx/internal/testkit/live"
	"planx/internal/testkit/opened"
	"planx/internal/testkit/planted"
)

// viewings need no sources.
var viewings = [][]string{
	{"show"}, {"show", "--diff", "--unchanged"}, {"show", "terraform_data.echo"}, {"show", "output.token"}, {"show", "random_id.nameb"},
	{"check"}, {"check", "--full"}, {"__complete", "show", ""}, {"review", "--full"}, {"moves"},
}

var questions = [][]string{
	{"check", "--fresh"}, {"check", "--inputs"}, {"fix"}, {"verify", "--list"},
	{"verify", "--list", "--var", "token=hush-from-a-flag"},
	{"check", "--assume", "random_integer.coin.result=var.pin"},
	{"check", "--assume", "random_integer.coin.result=var.token"},
	{"check", "--assume", `var.token="hush"`},
	{"why", "terraform_data.echo", "--full"}, {"why", "terraform_data.by_hex", "--full"}, {"why", "terraform_data.keyed"},
	{"why", "local.document", "--full"}, {"why", "local.session"}, {"why", "var.token"}, {"why", "var.plain"}, {"why", "local.beside"},
	{"why", "var.certificate"}, {"why", "module.vault.var.secret"}, {"why", "output.token"}, {"why", "local.hostile"},
	{"why", "local_sensitive_file.written.content"}, {"why", "var.accounts.missing"},
	{"why", "terraform.tfvars:1"}, {"why", "terraform.tfvars:2"}, {"why", "terraform.tfvars:3"}, {"why", "terraform_data.echo.input.accounts"},
	{"eval", "[var.token, var.accounts, var.pin, var.session, var.plain, var.certificate, module.vault, local.hostile]"},
	{"eval", "[local.shouted, local.encoded, local.reversed, local.session, local.document, var.pin + 1]"},
	{"eval", "[terraform_data.echo, local_sensitive_file.fed, random_password.admin, random_id.named]"},
	{"eval", "[keys(var.accounts), [for k, v in var.accounts : k], { for k, v in var.accounts : v => k }]"},
	{"eval", "nonsensitive(var.token)"}, {"eval", "var.secret", "--scope", "module.vault"},
	{"eval", "base64encode(terraform_data.echo.input.token)"},
	{"eval", "strrev(var.plain)"}, {"eval", "tonumber(strrev(var.plain))"},
	// Errors like to quote their arguments.
	{"eval", "tonumber(local.reversed)"}, {"eval", "file(local.reversed)"}, {"eval", "regex(local.reversed, \"\")"},
	{"eval", "cidrhost(local.shouted, 1)"}, {"eval", "lookup({}, local.shouted)"}, {"eval", "{}[local.shouted]"},
	{"eval", "timeadd(local.reversed, \"1h\")"}, {"eval", "{ for k in [1, 2] : local.shouted => k }"},
	{"eval", "yamldecode(\"a: *${local.shouted}\")"}, {"eval", "tonumber(local.hostile[0])"},
}

func formatsOf(command string) []string {
	switch command {
	case "check":
		return []string{"text", "json", "markdown", "sarif"}
	case "show", "review":
		return []string{"text", "json", "markdown"}
	case "__complete":
		return []string{"text"}
	default:
		return []string{"text", "json"}
	}
}

func TestNothingPlantedGetsThrough(t *testing.T) {
	t.Parallel()
	for name, way := range map[string]struct {
		flags   []string
		sources bool
		turn    int
	}{
		"plan":        {[]string{"--plan", "plan.json"}, true, 0},
		"log":         {[]string{"--plan", "log.jsonl"}, true, 1},
		"state":       {[]string{"--plan", "state.json"}, true, 2},
		"no plan":     {[]string{"--no-plan", "--engine", "tofu@1.11.5"}, true, 3},
		"schemas":     {[]string{"--no-plan", "--engine", "tofu@1.11.5", "--schema", opened.SchemaFile(t)}, true, 4},
		"plan alone":  {[]string{"--plan", "plan.json"}, false, 5},
		"state alone": {[]string{"--plan", "state.json"}, false, 6},
		"log alone":   {[]string{"--plan", "log.jsonl"}, false, 7},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir, home, commands := plantedDir(t, way.sources), t.TempDir(), viewings
			if way.sources {
				commands = slices.Concat(viewings, questions)
			}
			for i, command := range commands {
				formats := formatsOf(command[0])
				if !live.Full() { // each way takes one format of each command, and all the ways together take every one
					formats = formats[(i+way.turn)%len(formats):][:1]
				}
				for _, format := range formats {
					cmd := planx(t, dir, slices.Concat(command[:1], way.flags, []string{"--format", format}, command[1:])...)
					if command[0] == "__complete" {
						cmd = planx(t, dir, slices.Concat(command[:2], way.flags, command[2:])...)
					}
					cmd.Env = isolated(t, home)
					text := inertOutput(t, cmd, format)
					if secret := planted.Secret(text); secret != "" {
						t.Errorf("%q shows a secret: %s", cmd.Args[1:], secret)
					}
				}
			}
			must(t, filepath.WalkDir(home, func(path string, _ fs.DirEntry, err error) error {
				if content, _ := os.ReadFile(path); planted.Secret(string(content)) != "" {
					t.Errorf("%s holds a secret", path)
				}
				return err
			}))
		})
	}
}

func TestPlantedSecretsShowWhenAskedFor(t *testing.T) {
	t.Parallel()
	dir := plantedDir(t, true)
	for _, expression := range []string{"var.token", "var.pin", "var.session", "local.encoded", "local.reversed", "random_password.admin.result"} {
		if text := inertOutput(t, planx(t, dir, "eval", "--plan", "state.json", "--show-sensitive", expression), "text"); planted.Secret(text) == "" {
			t.Errorf("%s gives %s, in which the search finds no secret", expression, text)
		}
	}
}

func plantedDir(t *testing.T, sources bool) string {
	t.Helper()
	dir := t.TempDir()
	live.Install(t, dir, planted.Recordings())
	if sources {
		live.Install(t, dir, planted.Config())
	}
	must(t, backdate(dir, 2020))
	return dir
}

// inertOutput returns all that a command prints, which must hold nothing that a terminal or a browser would act on.
func inertOutput(t *testing.T, cmd *exec.Cmd, format string) string {
	t.Helper()
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	_ = cmd.Run()
	text := stdout.String() + stderr.String()
	fault := planted.Control(text)
	switch {
	case text == "" || strings.Contains(text, "bug in planx") || strings.Contains(stderr.String(), "--help"):
		fault = "no answer: " + text
	case fault != "" || stdout.Len() == 0:
	case format == "markdown":
		fault = markup(t, stdout.String())
	case format != "text" && !json.Valid(stdout.Bytes()):
		fault = "no JSON: " + text
	case format == "sarif":
		fault = sarifMarkup(t, stdout.Bytes())
	}
	if fault != "" {
		t.Errorf("%q: %q", cmd.Args[1:], fault)
	}
	return text
}

var (
	codeElement   = regexp.MustCompile(`(?s)<code.*?</code>`)
	activeElement = regexp.MustCompile(`<(a|img|script|b|table)\b.{0,60}|@team`)
)

// markup returns the first planted markup that takes effect when Markdown is rendered.
func markup(t *testing.T, markdown string) string {
	t.Helper()
	var rendered bytes.Buffer
	must(t, goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(html.WithUnsafe())).Convert([]byte(markdown), &rendered))
	return activeElement.FindString(codeElement.ReplaceAllString(rendered.String(), ""))
}

func sarifMarkup(t *testing.T, encoded []byte) (fault string) {
	t.Helper()
	var log struct {
		Runs []struct {
			Results []struct {
				Message struct{ Text, Markdown string }
			}
		}
	}
	must(t, json.Unmarshal(encoded, &log))
	for _, result := range log.Runs[0].Results {
		if fault += markup(t, result.Message.Markdown); strings.Contains(result.Message.Text, "](") {
			fault += "a link in " + result.Message.Text
		}
	}
	return fault
}
