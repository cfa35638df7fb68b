package cli_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
	"golang.org/x/text/encoding/unicode"

	"planx/cli"
	"planx/internal/testkit/cases"
	"planx/internal/testkit/live"
)

var update = flag.Bool("update", false, "rewrite the expected output in the scripts and in the manual")

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"planx": func() { os.Exit(cli.Main(os.Args[1:])) }})
}

// TestScripts runs testdata/script. Its README lists the commands that are added here.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:                 "../testdata/script",
		RequireExplicitExec: true,
		UpdateScripts:       *update,
		Setup: func(env *testscript.Env) error {
			env.Values[scriptT{}] = scriptT{env.T()}
			env.Vars = append(env.Vars, isolated(t, filepath.Join(env.WorkDir, ".home"))...)
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": exits, "case": installCase, "engine": useEngine, "date": date, "json": selectJSON, "resave": resave, "damage": damage, "git": git,
		},
	})
}

// isolated is an environment with planx alone on PATH, and none of the user's settings or caches.
func isolated(t *testing.T, home string) []string {
	return []string{
		"PATH=" + filepath.Dir(planxPath(t)), "HOME=" + home, "XDG_CACHE_HOME=" + home, "XDG_CONFIG_HOME=" + home,
		"LocalAppData=" + home, "AppData=" + home,
	}
}

func planxPath(t *testing.T) string {
	t.Helper()
	path, err := exec.LookPath("planx")
	if err != nil {
		t.Fatal(err)
	}
	return path
}

// scriptT lets the shared test helpers end or skip one script.
type scriptT struct{ testscript.T }

func (scriptT) Helper()                             {}
func (t scriptT) Fatalf(format string, args ...any) { t.Fatal(fmt.Sprintf(format, args...)) }
func (t scriptT) Skipf(format string, args ...any)  { t.Skip(fmt.Sprintf(format, args...)) }

func testOf(ts *testscript.TestScript) scriptT { return ts.Value(scriptT{}).(scriptT) }

func exits(ts *testscript.TestScript, _ bool, args []string) {
	err, status := ts.Exec(args[1], args[2:]...), 0
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		status = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(status) != args[0] {
		ts.Fatalf("exit status %d, want %s", status, args[0])
	}
}

func installCase(ts *testscript.TestScript, _ bool, args []string) {
	t, dir := testOf(ts), ts.MkAbs(".")
	c := cases.Get(t, args[0])
	live.Install(t, dir, c.Config)
	live.Write(t, dir, map[string]string{"log.jsonl": string(c.Log)})
	if c.Plan != nil {
		live.Write(t, dir, map[string]string{"plan.json": string(c.Plan)})
	}
	date(ts, false, []string{"2020", "."})
}

func useEngine(ts *testscript.TestScript, _ bool, args []string) {
	engine := live.Engine(testOf(ts), args[0])
	for _, entry := range engine.Environ() {
		if name, value, _ := strings.Cut(entry, "="); strings.HasPrefix(name, "TF_") || name == "CHECKPOINT_DISABLE" {
			ts.Setenv(name, value)
		}
	}
	putOnPath(ts, engine.Product, engine.Path)
}

func putOnPath(ts *testscript.TestScript, name, program string) {
	bin := filepath.Join(ts.Getenv("WORK"), ".bin")
	ts.Check(os.MkdirAll(bin, 0o755))
	if err := os.Symlink(program, filepath.Join(bin, name)); !errors.Is(err, fs.ErrExist) {
		ts.Check(err)
	}
	ts.Setenv("PATH", bin+string(filepath.ListSeparator)+ts.Getenv("PATH"))
}

func git(ts *testscript.TestScript, _ bool, args []string) {
	program := live.Program(testOf(ts), "git")
	putOnPath(ts, "git", program)
	ts.Check(ts.Exec(program, args...))
}

func date(ts *testscript.TestScript, _ bool, args []string) {
	year, err := strconv.Atoi(args[0])
	ts.Check(err)
	ts.Check(backdate(ts.MkAbs(args[1]), year))
}

func backdate(root string, year int) error {
	when := time.Date(year, 1, 1, 0, 0, 0, 0, time.UTC)
	return filepath.WalkDir(root, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		return os.Chtimes(name, when, when)
	})
}

// resave writes a file again in each of the named ways, in order.
func resave(ts *testscript.TestScript, _ bool, args []string) {
	name := args[len(args)-1]
	text := ts.ReadFile(name)
	for _, way := range args[:len(args)-1] {
		var err error
		switch way {
		case "pretty":
			var indented bytes.Buffer
			err = json.Indent(&indented, []byte(text), "", "  ")
			text = indented.String()
		case "crlf":
			text = strings.ReplaceAll(text, "\n", "\r\n")
		case "bom":
			text = "\ufeff" + text
		case "utf16":
			text, err = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		case "half":
			text = text[:len(text)/2]
		default:
			ts.Fatalf("no way to save is named %q", way)
		}
		ts.Check(err)
	}
	ts.Check(os.WriteFile(ts.MkAbs(name), []byte(text), 0o644))
}

func damage(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(filepath.WalkDir(ts.MkAbs(args[0]), func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			resave(ts, false, []string{"half", name})
		}
		return err
	}))
}

func selectJSON(ts *testscript.TestScript, _ bool, args []string) {
	var value any
	decoder := json.NewDecoder(strings.NewReader(ts.ReadFile("stdout")))
	decoder.UseNumber()
	ts.Check(decoder.Decode(&value))
	got, err := json.Marshal(selected(value, strings.Split(args[0], ".")))
	ts.Check(err)
	if string(got) != args[1] {
		ts.Fatalf("%s is %s, want %s", args[0], got, args[1])
	}
}

// selected follows a path of names and indexes, in which * stands for each element.
func selected(value any, path []string) any {
	if len(path) == 0 {
		return value
	}
	if object, ok := value.(map[string]any); ok {
		return selected(object[path[0]], path[1:])
	}
	list, _ := value.([]any)
	all := []any{}
	for i, element := range list {
		if all = append(all, selected(element, path[1:])); path[0] == strconv.Itoa(i) {
			return all[i]
		}
	}
	if path[0] == "*" && list != nil {
		return all
	}
	return nil
}

// planx returns the command, to be run in dir with no standard input.
func planx(t *testing.T, dir string, args ...string) *exec.Cmd {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), planxPath(t), args...)
	cmd.Dir, cmd.Env = dir, isolated(t, t.TempDir())
	return cmd
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
