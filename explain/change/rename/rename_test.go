package rename_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"planx/explain/change/rename"
	"planx/internal/testkit/live"
	"planx/internal/testkit/opened"
	"planx/planread/plan"
	"planx/project"
	"planx/rewrite/moved"
)

// refactored applies one configuration, plans another, writes the moves that planx is sure of, and plans again.
func refactored(t *testing.T, engine *live.Runner, before, after map[string]string) (*rename.Found, *plan.Plan) {
	t.Helper()
	dir := t.TempDir()
	engine.Prepare(t, dir, os.DirFS(live.Dir(t, before)), os.DirFS(live.Dir(t, after)))
	p := opened.With(t, project.Options{Dir: dir, Engine: engine.Flag(), Stdin: bytes.NewReader(engine.Plan(t, dir).JSON)})
	found := rename.Find(p.Evaluator.Query(t.Context()))
	if len(found.Blocks) == 0 {
		return found, p.Plan
	}
	patch, err := moved.Patch(p.Config, found.Blocks)
	if err == nil {
		err = patch.Write(dir)
	}
	if err != nil {
		t.Fatal(err)
	}
	planned := engine.Plan(t, dir)
	if planned.Failed {
		t.Fatalf("the engine says %v of\n%s", planned.Errors, patch.Diff(nil))
	}
	replanned, err := plan.Parse(planned.JSON)
	if err != nil {
		t.Fatal(err)
	}
	return found, replanned
}

// movesIn lists the moves that the engine makes.
func movesIn(p *plan.Plan) (moves []string) {
	for _, c := range p.Changes {
		if c.PreviousAddress != "" {
			moves = append(moves, c.PreviousAddress+" -> "+c.Address)
		}
	}
	slices.Sort(moves)
	return moves
}

// quick are the refactorings that run without PLANX_FULL.
var quick = []string{
	"module-and-part-renamed", "many-twins-get-keys", "still-declared", "beside-an-implied-move",
	"trap-joiner-with-the-same-role", "trap-tenant-with-a-constant",
}

// intricate are those whose blocks are not plain. With PLANX_FULL, every release must take them.
var intricate = []string{"module-and-part-renamed", "renamed-inside-a-module", "older-block-has-the-target", "still-declared", "beside-an-implied-move"}

// Each archive has the sources before and after. Its comment lists the moves that the engine must then make,
// and may give the number of blocks.
func TestRefactorings(t *testing.T) {
	live.Providers(t, "null", "random", "time", "tls", "local")
	names, _ := filepath.Glob("testdata/*.txtar")
	for _, file := range names {
		name := strings.TrimSuffix(filepath.Base(file), ".txtar")
		for _, release := range live.Releases() {
			runs := release.Name == "tofu" && slices.Contains(quick, name)
			if live.Full() {
				runs = release.Name == "tofu" || slices.Contains(intricate, name)
			}
			if runs {
				t.Run(name+"/"+release.Name, func(t *testing.T) {
					t.Parallel()
					checkRefactoring(t, live.Engine(t, release.Name), file)
				})
			}
		}
	}
}

func checkRefactoring(t *testing.T, engine *live.Runner, file string) {
	archive, err := txtar.ParseFile(file)
	if err != nil {
		t.Fatal(err)
	}
	before, after := map[string]string{}, map[string]string{}
	for _, file := range archive.Files {
		if name, ok := strings.CutPrefix(file.Name, "before/"); ok {
			before[name] = string(file.Data)
		} else {
			after[name] = string(file.Data)
		}
	}
	found, replanned := refactored(t, engine, before, after)

	var want []string
	for line := range strings.Lines(string(archive.Comment)) {
		line = strings.TrimSpace(line)
		if strings.Contains(line, " -> ") {
			want = append(want, line)
		} else if got := fmt.Sprint("blocks ", len(found.Blocks)); strings.HasPrefix(line, "blocks ") && line != got {
			t.Errorf("got %s, want %s", got, line)
		}
	}
	slices.Sort(want)
	if diff := cmp.Diff(want, movesIn(replanned)); diff != "" {
		t.Error(diff)
	}
	for _, m := range found.Possible {
		t.Logf("possible: %s -> %s: %s", m.From, m.To, m.Doubt)
	}
}
