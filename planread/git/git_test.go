package git

import (
	"bufio"
	"bytes"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"planx/internal/testkit/live"
)

func git(t *testing.T, dir string, args ...string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), live.Program(t, "git"), append([]string{"-c", "user.name=t", "-c", "user.email=t@example.com"}, args...)...)
	cmd.Dir = dir
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("git %q: %v\n%s", args, err, output)
	}
}

func TestARevisionIsTheTreeAsItWas(t *testing.T) {
	top := live.Dir(t, map[string]string{
		"root/main.tf": "old\n", "root/gone.tf": "gone\n", "shared/a b.yaml": "old\n", "root/dos.tf": "a\nb\n", "root/vault.enc": "sealed\n",
		".gitignore": "*.tfvars\n", ".gitattributes": "dos.tf text eol=crlf\n*.enc filter=vault\n",
	})
	if err := os.Symlink("../shared", filepath.Join(top, "root/link")); err != nil {
		t.Skip(err)
	}
	git(t, top, "init")
	git(t, top, "add", ".")
	git(t, top, "commit", "-m", "base")
	ran := filepath.Join(t.TempDir(), "ran")
	for _, setting := range []string{"core.fsmonitor", "filter.vault.smudge", "filter.vault.clean"} {
		git(t, top, "config", setting, "touch '"+ran+"'; cat")
	}
	live.Write(t, top, map[string]string{
		"root/main.tf": "new\n", "root/new.tf": "new\n", "shared/a b.yaml": "new\n", "root/terraform.tfvars": "ignored\n",
		"root/dos.tf": "a\r\nc\r\n", "root/vault.enc": "open\n",
	})
	if err := os.Remove(filepath.Join(top, "root/gone.tf")); err != nil {
		t.Fatal(err)
	}

	r, err := Open(t.Context(), filepath.Join(top, "root"), "HEAD")
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{
		"main.tf": "old\n", "gone.tf": "gone\n", "../shared/a b.yaml": "old\n", "link/a b.yaml": "old\n",
		"terraform.tfvars": "ignored\n", "dos.tf": "a\r\nb\r\n", "vault.enc": "open\n",
	} {
		if content, err := fs.ReadFile(r, name); string(content) != want {
			t.Errorf("%s holds %q, %v; want %q", name, content, err, want)
		}
	}
	if _, err := r.Open("new.tf"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("an untracked file gives %v", err)
	}
	entries, _ := fs.ReadDir(r, ".")
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	if want := []string{"dos.tf", "gone.tf", "link", "main.tf", "terraform.tfvars", "vault.enc"}; !slices.Equal(names, want) {
		t.Errorf("the directory has %q", names)
	}
	if got := r.Unmatched(); len(got) != 1 || !strings.HasPrefix(got[0], "root/vault.enc") {
		t.Errorf("unmatched: %q", got)
	}
	if err := r.Close(); err != nil {
		t.Error(err)
	}
	if _, err := os.Stat(ran); err == nil {
		t.Error("a program of the repository's configuration was run")
	}
	for _, ref := range []string{"absent", "--all", "HEAD:root"} {
		if _, err := Open(t.Context(), top, ref); err == nil {
			t.Errorf("%s is taken for a commit", ref)
		}
	}
}

func FuzzReadObject(f *testing.F) {
	f.Add([]byte("abcd tree 11\n100644 a\x00hh\n"))
	f.Add([]byte("HEAD:a b missing\n"))
	f.Fuzz(func(t *testing.T, answer []byte) {
		if found, err := readObject(bufio.NewReader(bytes.NewReader(answer))); err == nil && len(found.entries()) > len(answer) {
			t.Error("more entries than bytes")
		}
	})
}
