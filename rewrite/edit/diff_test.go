package edit

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"planx/internal/testkit/live"
)

func git(t *testing.T, dir, input string, args ...string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), live.Program(t, "git"), args...)
	cmd.Dir, cmd.Stdin = dir, strings.NewReader(input)
	cmd.Env = []string{"GIT_CONFIG_NOSYSTEM=1"}
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("git %s: %v\n%s\n%s", args, err, out, input)
	}
}

// lay puts a patch's old files under dir.
func lay(t *testing.T, dir string, p Patch) {
	t.Helper()
	for _, change := range p {
		if change.Before != nil {
			live.Write(t, dir, map[string]string{change.Name: string(change.Before)})
		}
	}
}

func wantApplied(t *testing.T, dir string, p Patch) {
	t.Helper()
	for _, change := range p {
		got, err := os.ReadFile(filepath.Join(dir, change.Name))
		if string(got) != string(change.After) || (err != nil) != (change.After == nil) {
			t.Errorf("%s holds %q, %v; want %q", change.Name, got, err, change.After)
		}
	}
}

func randomChange(r *rand.Rand, name string) FileChange {
	end := []string{"\n", "\r\n"}[r.IntN(2)]
	start := []string{"", "\ufeff"}[r.IntN(2)]
	before, after := start+"first"+end, start+[]string{"first", "other"}[r.IntN(2)]+end
	for range r.IntN(30) {
		text := []string{"}", "", "a = 1", "-- x", "++ y", "é"}[r.IntN(6)] + end
		if r.IntN(8) > 0 {
			before += text
		}
		if r.IntN(8) > 0 {
			after += text
		}
	}
	last := []string{"", "}", "x"}
	return FileChange{name, []byte(before + last[r.IntN(3)]), []byte(after + last[r.IntN(3)])}
}

func TestGitAppliesTheDiff(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	p := Patch{{"new file.tf", nil, []byte("a = 1\n")}, {"gone.tf", []byte("a = 1\n"), nil}}
	for i := range 300 {
		p = append(p, randomChange(r, fmt.Sprintf([]string{"f%d.tf", "my modules/a %d.tf", "naïve/%d.tf"}[i%3], i)))
	}
	// A root module is seldom the top of its repository.
	top := t.TempDir()
	git(t, top, "", "init")
	dir := filepath.Join(top, "envs", "prod")
	lay(t, dir, p)
	git(t, dir, p.Diff(nil), "apply")
	wantApplied(t, dir, p)
	git(t, dir, p.Reverse().Diff(nil), "apply")
	wantApplied(t, dir, p.Reverse())
}

func TestRootedDiffReachesFilesOutsideTheDirectory(t *testing.T) {
	top := t.TempDir()
	git(t, top, "", "init")
	dir := filepath.Join(top, "envs", "prod")
	p := Patch{
		{"main.tf", []byte("a\n"), []byte("b\n")},
		{"../../modules/x/main.tf", []byte("c\n"), []byte("d\n")},
		{"linked.tf", []byte("e\n"), []byte("f\n")},
	}
	lay(t, dir, p[:2])
	live.Write(t, top, map[string]string{"envs/common.tf": "e\n"})
	symlink(t, "../common.tf", filepath.Join(dir, "linked.tf"))

	rooted, base, err := p.Rooted(dir)
	if err != nil || base != "../.." {
		t.Fatalf("base %q, %v", base, err)
	}
	git(t, filepath.Join(dir, base), rooted.Diff(nil), "apply")
	wantApplied(t, dir, p)
}

func TestDiffKeepsSecretsOut(t *testing.T) {
	mask := func(line string) string { return strings.ReplaceAll(line, "hunter2", "(sensitive)") }
	for name, test := range map[string]struct {
		before, note string
		flags        []string
	}{
		"just before": {before: "1\nhunter2\nold\n2\n3\n"},
		"two after":   {before: "1\nold\n2\nhunter2\n3\n"},
		"between":     {before: "old\n1\nhunter2\nold\n2\n"},
		"just after":  {before: "1\nold\nhunter2\n2\n", note: noteNoContext, flags: []string{"--unidiff-zero"}},
		"changed":     {before: "1\nold hunter2\n2\n", note: noteMasked},
	} {
		t.Run(name, func(t *testing.T) {
			p := Patch{{"main.tf", []byte(test.before), []byte(strings.ReplaceAll(test.before, "old", "new"))}}
			diff := p.Diff(mask)
			if mask(diff) != diff || !strings.HasPrefix(diff, test.note+"--- a/main.tf\n") {
				t.Fatalf("got\n%s", diff)
			}
			if test.note != noteMasked {
				dir := t.TempDir()
				lay(t, dir, p)
				git(t, dir, diff, append([]string{"apply"}, test.flags...)...)
				wantApplied(t, dir, p)
			}
		})
	}
}

func TestDiffEscapesFileNames(t *testing.T) {
	got := Patch{{"a\n\x1b\".tf", nil, []byte("x")}}.Diff(nil)
	want := "--- /dev/null\n+++ \"b/a\\012\\033\\042.tf\"\n@@ -0,0 +1,1 @@\n+x\n\\ No newline at end of file\n"
	if got != want {
		t.Errorf("got\n%s", got)
	}
}
