package edit

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"planx/internal/testkit/live"
)

func symlink(t *testing.T, target, name string) {
	t.Helper()
	if err := os.Symlink(target, name); err != nil {
		live.Missing(t, "symbolic links")
	}
}

func samplePatch(t *testing.T) (Patch, string) {
	t.Helper()
	sources := map[string][]byte{"a.tf": []byte("a"), "same.tf": []byte("s"), "z.tf": []byte("z")}
	edited := map[string][]byte{"a.tf": []byte("A"), "new.tf": []byte("N"), "same.tf": []byte("s"), "z.tf": []byte("Z")}
	p, dir := NewPatch(func(name string) []byte { return sources[name] }, edited), t.TempDir()
	if len(p) != 3 {
		t.Fatalf("the patch is %q", p)
	}
	lay(t, dir, p)
	return p, dir
}

func wantNoLeftovers(t *testing.T, dir string) {
	t.Helper()
	if left, _ := filepath.Glob(filepath.Join(dir, ".*")); left != nil {
		t.Errorf("left behind: %q", left)
	}
}

func TestWriteAndUndo(t *testing.T) {
	p, dir := samplePatch(t)
	for _, p := range []Patch{p, p.Reverse()} {
		if err := p.Write(dir); err != nil {
			t.Fatal(err)
		}
		wantApplied(t, dir, p)
		wantNoLeftovers(t, dir)
	}
}

func TestWriteKeepsModesAndLinks(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no such modes")
	}
	for _, mode := range []os.FileMode{0o600, 0o666, 0o755} {
		dir := live.Dir(t, map[string]string{"shared/real.tf": "old"})
		file, link := filepath.Join(dir, "shared/real.tf"), filepath.Join(dir, "link.tf")
		symlink(t, "shared/real.tf", link)
		p := Patch{{"link.tf", []byte("old"), []byte("new")}, {"shared/real.tf", []byte("old"), []byte("new")}}
		if err := errors.Join(os.Chmod(file, mode), p.Write(dir)); err != nil {
			t.Fatal(err)
		}
		wantApplied(t, dir, p)
		if target, err := os.Readlink(link); target != "shared/real.tf" {
			t.Errorf("the link leads to %q, %v", target, err)
		}
		if info, err := os.Stat(file); err != nil || info.Mode() != mode {
			t.Errorf("want mode %v, got %v, %v", mode, info, err)
		}
	}
}

func TestWriteRefusesTwoEditsOfOneLinkedFile(t *testing.T) {
	dir := live.Dir(t, map[string]string{"real.tf": "old"})
	symlink(t, "real.tf", filepath.Join(dir, "link.tf"))
	p := Patch{{"link.tf", []byte("old"), []byte("one")}, {"real.tf", []byte("old"), []byte("two")}}
	if err := p.Write(dir); err == nil || !strings.Contains(err.Error(), "same file as link.tf") {
		t.Errorf("got %v", err)
	}
	wantApplied(t, dir, p.Reverse())
}

func TestWriteRefusesWhatChangedSinceItWasRead(t *testing.T) {
	for name, meanwhile := range map[string]FileChange{
		"edited":  {"z.tf", []byte("z"), []byte("theirs")},
		"removed": {"z.tf", []byte("z"), nil},
		"created": {"new.tf", nil, []byte("theirs")},
	} {
		t.Run(name, func(t *testing.T) {
			p, dir := samplePatch(t)
			if err := (Patch{meanwhile}).Write(dir); err != nil {
				t.Fatal(err)
			}
			if err := p.Write(dir); !errors.Is(err, ErrChanged) || !strings.Contains(err.Error(), meanwhile.Name) {
				t.Errorf("got %v", err)
			}
			wantApplied(t, dir, Patch{p.Reverse()[0], meanwhile})
			wantNoLeftovers(t, dir)
		})
	}
}

func TestWriteThatFailsHalfWayChangesNothing(t *testing.T) {
	broken := errors.New("input/output error")
	for _, failing := range []string{"a.tf", "new.tf", "z.tf"} {
		p, dir := samplePatch(t)
		err := p.write(dir, func(from, to string) error {
			if filepath.Base(to) == failing {
				return broken
			}
			return os.Rename(from, to)
		})
		if !errors.Is(err, broken) {
			t.Errorf("failing at %s: got %v", failing, err)
		}
		wantApplied(t, dir, p.Reverse())
		wantNoLeftovers(t, dir)
	}
}

func TestWriteKeepsTheOldContentIfItCannotBePutBack(t *testing.T) {
	p, dir := samplePatch(t)
	renames := 0
	err := p.write(dir, func(from, to string) error {
		if renames++; renames > 2 { // after the new file and a.tf
			return &os.LinkError{Op: "rename", Old: from, New: to, Err: os.ErrPermission}
		}
		return os.Rename(from, to)
	})
	kept, _ := filepath.Glob(filepath.Join(dir, ".*"))
	if len(kept) != 1 || err == nil || !strings.Contains(err.Error(), filepath.Base(kept[0])) {
		t.Fatalf("kept %q; got %v", kept, err)
	}
	wantApplied(t, dir, Patch{{Name: filepath.Base(kept[0]), After: []byte("a")}})
}

func TestMovedBlocksAreOnDiskForAsLongAsTheNewKeysAre(t *testing.T) {
	dir := live.Dir(t, map[string]string{"main.tf": "old keys", "moved.tf": "earlier moves"})
	p := Patch{{"main.tf", []byte("old keys"), []byte("new keys")}, {"moved.tf", []byte("earlier moves"), []byte("earlier moves, and more")}}
	var order []string
	rename := func(from, to string) error {
		order = append(order, filepath.Base(to))
		return os.Rename(from, to)
	}
	if err := errors.Join(p.write(dir, rename), p.Reverse().write(dir, rename)); err != nil {
		t.Fatal(err)
	}
	if got := strings.Join(order, " "); got != "moved.tf main.tf main.tf moved.tf" {
		t.Errorf("the files are written in the order %s", got)
	}
}
