package blametest

import (
	"fmt"
	"iter"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"planx/eval"
	"planx/internal/testkit/live"
	"planx/internal/testkit/opened"
	"planx/project"
)

// seeds yields a quick slice, or the full run.
func seeds(quick, full int) iter.Seq[uint64] {
	first := live.Setting("PLANX_SEED", 1)
	if live.Full() {
		quick = full
	}
	return func(yield func(uint64) bool) {
		for n := range live.Setting("PLANX_CONFIGURATIONS", quick) {
			if !yield(uint64(first + n)) {
				return
			}
		}
	}
}

// query opens a directory with the schemas of the small providers.
func query(t *testing.T, o project.Options) *eval.Query {
	t.Helper()
	o.SchemaFile = opened.SchemaFile(t)
	return opened.With(t, o).Evaluator.Query(t.Context())
}

// showOnFailure logs the sources if the test fails, for it to be cut down to a plain test.
func showOnFailure(t *testing.T, files map[string]string) {
	t.Cleanup(func() {
		if t.Failed() {
			var all strings.Builder
			for _, name := range slices.Sorted(maps.Keys(files)) {
				fmt.Fprintf(&all, "-- %s --\n%s", name, files[name])
			}
			t.Log("\n" + all.String())
		}
	})
}

func copyOf(t *testing.T, dir string) string {
	t.Helper()
	copied := t.TempDir()
	live.Install(t, copied, os.DirFS(dir))
	return copied
}
