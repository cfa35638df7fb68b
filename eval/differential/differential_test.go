package differential

import (
	"cmp"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"planx/eval/profile"
	"planx/internal/testkit/live"
)

// eachEngine runs a test on the tested engines, and on those that
// PLANX_MORE_ENGINES lists as "terraform@1.9.8=/path/to/it,...".
func eachEngine(t *testing.T, test func(*testing.T, *live.Runner, *profile.Profile)) {
	run := func(release live.Release, find func(*testing.T) *live.Runner) {
		t.Run(release.Flag(), func(t *testing.T) {
			t.Parallel()
			p, err := profile.Parse(release.Flag())
			if err != nil {
				t.Fatal(err)
			}
			test(t, find(t), p)
		})
	}
	for _, release := range live.Releases() {
		run(release, func(t *testing.T) *live.Runner { return live.Engine(t, release.Name) })
	}
	for entry := range strings.FieldsFuncSeq(os.Getenv("PLANX_MORE_ENGINES"), func(r rune) bool { return r == ',' }) {
		flag, path, _ := strings.Cut(entry, "=")
		product, version, _ := strings.Cut(flag, "@")
		release := live.Release{Name: flag, Product: product, Version: version}
		run(release, func(*testing.T) *live.Runner { return &live.Runner{Release: release, Path: path} })
	}
}

func TestGeneratedExpressionsAgree(t *testing.T) {
	count := 400
	if live.Full() {
		count = 5500
	}
	eachEngine(t, func(t *testing.T, engine *live.Runner, p *profile.Profile) {
		compare(t, engine, p, generate(p, uint64(live.Setting("PLANX_SEED", 1)), live.Setting("PLANX_EXPRESSIONS", count)))
	})
}

// The generator seldom writes these. Each shows a difference between releases, or once did.
func TestListedExpressionsAgree(t *testing.T) {
	list, err := os.ReadFile(filepath.Join("testdata", "expressions.txt"))
	if err != nil {
		t.Fatal(err)
	}
	eachEngine(t, func(t *testing.T, engine *live.Runner, p *profile.Profile) {
		compare(t, engine, p, slices.DeleteFunc(strings.Split(string(list), "\n"), func(line string) bool {
			return strings.TrimSpace(line) == "" || line[0] == '#' ||
				!p.Ephemeral && strings.Contains(line, "var.passing") || !p.CoreNamespace && strings.Contains(line, "core::") ||
				!p.Has("convert") && strings.HasPrefix(line, "convert(")
		}))
	})
}

func compare(t *testing.T, engine *live.Runner, p *profile.Profile, sources []string) {
	dir, err := filepath.EvalSymlinks(live.Dir(t, files))
	if err != nil {
		t.Fatal(err)
	}
	planx := newWorld(t, p, dir)
	ours := make([]outcome, len(sources))
	var accepted, refused []int
	for i, source := range sources {
		var comparable bool
		switch ours[i], comparable = planx.observe(source); {
		case comparable && ours[i].failed:
			refused = append(refused, i)
		case comparable:
			accepted = append(accepted, i)
		}
	}
	// Expected errors are planned apart only to spare the others a second plan.
	b := &bench{t, engine, p, dir, sources, make([]outcome, len(sources))}
	b.plan(refused)
	for batch := range slices.Chunk(accepted, 1000) {
		b.plan(batch)
	}

	compared := slices.Concat(accepted, refused)
	slices.SortFunc(compared, func(i, j int) int { return cmp.Compare(len(sources[i]), len(sources[j])) })
	var unknown, sensitive, differing int
	for _, i := range compared {
		if !b.showsMarks() {
			ours[i].value = strings.ReplaceAll(ours[i].value, sensitiveSign, "")
		}
		if !ours[i].failed && ours[i].ty == "" {
			unknown++
		}
		if strings.Contains(ours[i].value, sensitiveSign) {
			sensitive++
		}
		if !ours[i].agrees(b.outcomes[i]) {
			differing++
			t.Errorf("%s\nengine: %s\nplanx:  %s", sources[i], b.outcomes[i], ours[i])
		}
	}
	t.Logf("%s: %d of %d differ; %d errors, %d not wholly known, %d sensitive", p, differing, len(compared), len(refused), unknown, sensitive)
	if len(compared) < len(sources)*95/100 {
		t.Errorf("only %d of %d expressions could be compared", len(compared), len(sources))
	}
}

func TestFunctionNamesAgree(t *testing.T) {
	eachEngine(t, func(t *testing.T, engine *live.Runner, p *profile.Profile) {
		if strings.HasPrefix(engine.Version, "1.3.") {
			t.Skip("this release cannot list its functions")
		}
		var metadata struct {
			Signatures map[string]any `json:"function_signatures"`
		}
		if err := json.Unmarshal(engine.Must(t, t.TempDir(), "metadata", "functions", "-json"), &metadata); err != nil {
			t.Fatal(err)
		}
		for name := range maps.Keys(metadata.Signatures) {
			if !p.Has(name) {
				t.Errorf("the profile lacks %s", name)
			}
		}
		for _, name := range p.Functions() {
			for _, name := range []string{name, "core::" + name} {
				if _, listed := metadata.Signatures[name]; p.Has(name) && !listed {
					t.Errorf("the engine lacks %s", name)
				}
			}
		}
	})
}

func TestGeneratorCallsEveryFunction(t *testing.T) {
	for _, release := range live.Releases() {
		p, err := profile.Parse(release.Flag())
		if err != nil {
			t.Fatal(err)
		}
		called := map[string]bool{}
		for _, call := range callName.FindAllStringSubmatch(strings.Join(generate(p, 1, 400), " "), -1) {
			called[call[1]] = true
		}
		for _, name := range p.Functions() {
			if !called[name] {
				t.Errorf("%s: no expression calls %s", p, name)
			}
		}
	}
}
