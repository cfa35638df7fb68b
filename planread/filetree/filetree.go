// Package filetree gives the files around a root module as an [fs.FS]: as they are on disk, or with other contents laid over them.
//
// A name is a slash path from the root module's directory. Unlike [fs.ValidPath], it may lead out of that
// directory or be absolute, as module sources and the file functions allow.
package filetree

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
)

// Dir is the disk, seen from a directory.
type Dir string

func (d Dir) path(name string) string {
	name = filepath.FromSlash(name)
	if filepath.IsAbs(name) {
		return name
	}
	// Not filepath.Join, which would resolve ".." wrongly if the directory is reached by a symbolic link.
	return filepath.Clean(string(d)) + string(filepath.Separator) + name
}

// Open implements [fs.FS].
func (d Dir) Open(name string) (fs.File, error) { return os.Open(d.path(name)) }

// Stat implements [fs.StatFS]. Unlike Open, it does not wait for the writer of a pipe.
func (d Dir) Stat(name string) (fs.FileInfo, error) { return os.Stat(d.path(name)) }

// Name returns the canonical name of a path that is written in a configuration in dir: clean, and relative to dir if possible.
func Name(dir, written string) string {
	if filepath.IsAbs(written) {
		absolute, _ := filepath.Abs(dir) // if that fails, so does Rel
		if relative, err := filepath.Rel(absolute, written); err == nil && (filepath.IsLocal(relative) || hasNoLink(absolute)) {
			written = relative
		}
	}
	return path.Clean(filepath.ToSlash(written))
}

// hasNoLink reports whether a path has no symbolic link in it, so that ".." leads to the parent that the path shows.
func hasNoLink(absolute string) bool {
	resolved, err := filepath.EvalSymlinks(absolute)
	return err == nil && resolved == absolute
}

// Sub is [fs.Sub] for the names of this package.
func Sub(files fs.FS, dir string) fs.FS { return sub{files, dir} }

type sub struct {
	files fs.FS
	dir   string
}

func (s sub) Open(name string) (fs.File, error) { return s.files.Open(path.Join(s.dir, name)) }

func (s sub) Stat(name string) (fs.FileInfo, error) { return fs.Stat(s.files, path.Join(s.dir, name)) }

func (s sub) ReadDir(name string) ([]fs.DirEntry, error) {
	return fs.ReadDir(s.files, path.Join(s.dir, name))
}
