package filetree_test

import (
	"io/fs"
	"path/filepath"
	"slices"
	"testing"

	"planx/internal/testkit/live"
	"planx/planread/filetree"
)

func TestOverlayChangesAddsAndRemoves(t *testing.T) {
	top := live.Dir(t, map[string]string{"root/kept": "k", "root/edited": "old", "root/gone": "g", "shared/a": "old"})
	root := filepath.Join(top, "root")
	files := &filetree.Recorder{Files: &filetree.Overlay{Under: filetree.Dir(root), Files: map[string][]byte{
		"edited": []byte("new"), "gone": nil, "new/deep/file": {}, "../shared/a": []byte("new"),
	}}}
	var names []string
	err := fs.WalkDir(files, ".", func(name string, _ fs.DirEntry, err error) error {
		names = append(names, name)
		return err
	})
	if want := []string{".", "edited", "kept", "new", "new/deep", "new/deep/file"}; err != nil || !slices.Equal(names, want) {
		t.Errorf("the tree has %q, %v", names, err)
	}
	for name, want := range map[string]string{"kept": "k", "./edited": "new", filepath.Join(top, "shared/a"): "new"} {
		if content, err := fs.ReadFile(files, filetree.Name(root, name)); string(content) != want {
			t.Errorf("%s holds %q, %v", name, content, err)
		}
	}
	if _, err := fs.Stat(files, "gone"); err == nil || !slices.Contains(files.Asked(), "gone") {
		t.Errorf("a removed file gives %v, and the names asked are %q", err, files.Asked())
	}
}
