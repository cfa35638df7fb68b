package trace_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"planx/explain/trace"
	"planx/internal/testkit/live"
	"planx/internal/testkit/opened"
	"planx/project"
)

// described writes culprits as testdata/written.txtar does.
func described(t *testing.T, dir string, culprits []trace.Culprit) string {
	t.Helper()
	var texts []string
	for _, c := range culprits {
		source := must(os.ReadFile(filepath.Join(dir, c.Range.Filename)))
		text, _, _ := strings.Cut(string(c.Range.SliceBytes(source)), "\n")
		if line := strings.Count(string(source[:c.Range.Start.Byte]), "\n") + 1; line != c.Range.Start.Line {
			t.Errorf("%s is on line %d", c.Range, line)
		}
		if c.Range.Filename != "main.tf" {
			text = c.Range.Filename + " " + text
		}
		if c.Decides {
			text = "? " + text
		}
		if c.Note != "written here" {
			text += " (" + c.Note + ")"
		}
		texts = append(texts, text)
	}
	return strings.Join(texts, " | ")
}

func TestWhereValuesAreWritten(t *testing.T) {
	archive := must(txtar.ParseFile("testdata/written.txtar"))
	files := map[string]string{}
	for _, file := range archive.Files {
		files[file.Name] = string(file.Data)
	}
	dir := live.Dir(t, files)
	q := opened.With(t, project.Options{Dir: dir, Engine: "tofu"}).Evaluator.Query(t.Context())
	for line := range strings.Lines(string(archive.Comment)) {
		address, want, ok := strings.Cut(strings.TrimSpace(line), " => ")
		if !ok {
			continue
		}
		x, err := trace.Why(q, address)
		if err != nil {
			t.Errorf("%s: %v", address, err)
		} else if got := described(t, dir, x.Culprits); got != want {
			t.Errorf("%s\n got %s\nwant %s", address, got, want)
		}
	}
}
