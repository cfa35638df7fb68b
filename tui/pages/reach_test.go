package pages

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"planx/cli/demo"
	"planx/explain/change"
	"planx/internal/testkit/cases"
	"planx/internal/testkit/large"
	"planx/internal/testkit/live"
	"planx/internal/testkit/opened"
	"planx/keymap"
	"planx/planread/plan"
	"planx/project"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func bookOf(t *testing.T, o project.Options) *Book {
	p := must(project.Open(t.Context(), o))
	t.Cleanup(p.Close)
	b := New(p, Options{Keys: keymap.Default()})
	b.Diagnose(t.Context())
	return b
}

// walk visits rows, and those below them down to a depth.
func walk(t *testing.T, rows []*Row, depth int, visit func(*Row)) {
	for _, row := range rows {
		if visit(row); depth != 0 {
			walk(t, row.Children(t.Context()), depth-1, visit)
		}
	}
}

// unreached lists the entries that the filter keeps and that lack exactly one row, a diff, or a way to them by address.
func unreached(t *testing.T, b *Book, filter change.Filter) []string {
	tree, rows, outputs := b.Tree(t.Context(), filter), map[*plan.Change]int{}, map[string]int{}
	var faults []string
	walk(t, tree, -1, func(row *Row) {
		switch n := row.About.node; {
		case n == nil || n.Change == nil:
			return
		case n.Kind == change.KindOutput:
			outputs[n.Label]++
		default:
			rows[n.Change]++
		}
		if page := b.Page(t.Context(), row.About, DiffTab, false); len(page) == 0 || page[0].ID != "heading" {
			faults = append(faults, row.About.Address+" has no diff")
		}
		if path := b.Locate(t.Context(), tree, row.About.Address); path == nil || path[len(path)-1].About.Address != row.About.Address {
			faults = append(faults, row.About.Address+" cannot be gone to")
		}
	})
	for _, c := range slices.Concat(b.plan.Changes, b.plan.Drift) {
		if filter.Keeps(c) != (rows[c] == 1) {
			faults = append(faults, fmt.Sprintf("%s has %d rows", c.Address, rows[c]))
		}
	}
	for name := range b.plan.Outputs {
		if filter.IsZero() && outputs[name] != 1 {
			faults = append(faults, fmt.Sprintf("output.%s has %d rows", name, outputs[name]))
		}
	}
	return faults
}

// totalsDiffer compares the tree's summary row with the engine's closing line.
func totalsDiffer(t *testing.T, b *Book, log []byte) string {
	closing := regexp.MustCompile(`Plan: [^"]*`).Find(log)
	if closing == nil {
		return ""
	}
	engine := map[string]int{}
	for _, figure := range regexp.MustCompile(`(\d+) to (\w+)`).FindAllStringSubmatch(string(closing), -1) {
		engine[figure[2]] = must(strconv.Atoi(figure[1]))
	}
	shown := map[string]int{}
	summary := b.Overview(t.Context(), b.Tree(t.Context(), change.Filter{}))[0]
	for _, figure := range regexp.MustCompile(`(\D)(\d+)`).FindAllStringSubmatch(summary.Side.String(), -1) {
		shown[figure[1]] = must(strconv.Atoi(figure[2]))
	}
	if shown["+"]+shown["±"] != engine["add"] || shown["~"] != engine["change"] || shown["-"]+shown["±"] != engine["destroy"] ||
		shown["↓"] != engine["import"] || shown["."] != engine["forget"] {
		return fmt.Sprintf("the tree says %s, and the engine %s", summary.Side, closing)
	}
	return ""
}

const everyChange = "../../explain/change/testdata/every-change/"

func TestEveryRecordedEntryIsInTheTreeAndTheTotalsAreTheEngines(t *testing.T) {
	t.Parallel()
	check := func(name string, b *Book, log []byte) {
		if faults := append(unreached(t, b, change.Filter{}), totalsDiffer(t, b, log)); strings.Join(faults, "") != "" {
			t.Errorf("%s: %q", name, faults)
		}
	}
	check("every change", bookOf(t, project.Options{Dir: everyChange + "after", PlanFile: "../plan.json"}), must(os.ReadFile(everyChange+"summary.json")))
	check("demo", bookOf(t, project.Options{Files: demo.Files(), Stdin: bytes.NewReader(demo.Plan())}), nil)
	for _, c := range cases.All(t) {
		if c.Plan != nil {
			check(c.Name, New(opened.Case(t, c, opened.Way{Input: opened.Plan}), Options{Keys: keymap.Default()}), c.Log)
			check(c.Name+" alone", bookOf(t, project.Options{Dir: t.TempDir(), Stdin: bytes.NewReader(c.Plan)}), c.Log)
		}
	}
}

// Leaving entries out changes what folds and what stands alone, and leaves blocks that only the sources have.
func TestAnyPartOfAPlanIsReachableUnderAnyFilter(t *testing.T) {
	t.Parallel()
	largeDir, root := t.TempDir(), large.Root{Instances: 100}
	must(0, root.Write(largeDir))
	inputs := []struct {
		dir  string
		plan []byte
	}{{everyChange + "after", must(os.ReadFile(everyChange + "plan.json"))}, {"../../cli/demo/shop", demo.Plan()}, {largeDir, root.Plan()}}
	empty := t.TempDir()
	rapid.Check(t, func(r *rapid.T) {
		input := inputs[rapid.IntRange(0, len(inputs)-1).Draw(r, "input")]
		var whole map[string]json.RawMessage
		var entries []json.RawMessage
		must(0, json.Unmarshal(input.plan, &whole))
		must(0, json.Unmarshal(whole["resource_changes"], &entries))
		entries = slices.DeleteFunc(entries, func(json.RawMessage) bool { return rapid.IntRange(0, 3).Draw(r, "kept") == 3 })
		whole["resource_changes"] = must(json.Marshal(entries))
		dir := rapid.SampledFrom([]string{input.dir, empty}).Draw(r, "directory")
		b := bookOf(t, project.Options{Dir: dir, Stdin: bytes.NewReader(must(json.Marshal(whole)))})
		words := rapid.SliceOfN(rapid.SampledFrom(append(b.FilterWords(), "unknown")), 0, 2).Draw(r, "filter")
		if faults := unreached(t, b, must(change.ParseFilter(strings.Join(words, " ")))); faults != nil || len(b.plan.Changes) != len(entries) {
			r.Fatalf("%d of %d entries were read: %q", len(b.plan.Changes), len(entries), faults)
		}
	})
}

// Each check opens a project, so the default run has fewer than rapid's hundred. -rapid.checks still wins.
func TestMain(m *testing.M) {
	if !live.Full() {
		_ = flag.Set("rapid.checks", "20")
	}
	m.Run()
}
