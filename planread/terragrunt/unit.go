// Package terragrunt reads a Terragrunt unit without running Terragrunt: where its module's source is, which copy of that
// Terragrunt last planned in, and as much of its inputs as needs no program, no environment and no other unit.
//
// What it cannot work out, it says that it does not know.
package terragrunt

import (
	"crypto/sha1"
	"encoding/base64"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/zclconf/go-cty/cty"

	"planx/planread/config"
)

const (
	// ConfigFile makes a directory a unit.
	ConfigFile = "terragrunt.hcl"
	cacheDir   = ".terragrunt-cache"
	// manifest is written by each run into the directory where the engine then runs.
	manifest = ".terragrunt-module-manifest"
)

// Unit is a directory with a terragrunt.hcl.
type Unit struct {
	Dir string
	// Source is the directory of the module's own source: Dir if the unit names none. It is "" if that is not on this machine.
	Source string
	// WorkingCopy is where Terragrunt last ran the engine, or "" if it has not.
	WorkingCopy string
	// Inputs is an object, parts of which may be unknown. It is unknown itself if not even its names could be worked out.
	Inputs cty.Value
	// VariableFiles are those that extra_arguments add to a plan, as absolute paths.
	VariableFiles []string
	// Ungenerated says that Terragrunt generates a file whose content is not at hand.
	Ungenerated bool

	generated map[string][]byte
}

// InCache reports whether a directory is a copy that Terragrunt overwrites on its next run.
func InCache(dir string) bool {
	absolute, _ := filepath.Abs(dir) // it fails only where no sources can be read either
	return slices.Contains(strings.Split(filepath.ToSlash(absolute), "/"), cacheDir)
}

// IsUnit reports whether Terragrunt is run in a directory.
func IsUnit(dir string) bool {
	info, err := os.Stat(filepath.Join(dir, ConfigFile))
	return err == nil && info.Mode().IsRegular() && !InCache(dir)
}

// Read reads the unit in dir. It fails only if its terragrunt.hcl cannot be read or parsed.
func Read(dir string, environ []string) (*Unit, error) {
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	settings, err := readSettings(absolute)
	if err != nil {
		return nil, err
	}
	u := &Unit{Dir: dir, Inputs: settings.inputs, VariableFiles: settings.variableFiles, generated: settings.generated}
	u.WorkingCopy = workingCopy(downloadDir(dir, absolute, environ))
	u.Source = localSource(dir, absolute, settings.source)
	if config.Getenv(environ, "TG_SOURCE") != "" || config.Getenv(environ, "TG_SOURCE_MAP") != "" {
		u.Source = "" // the environment overrides the source, so only the working copy has the real one
	}
	u.Ungenerated = settings.ungenerated && u.WorkingCopy == ""
	return u, nil
}

// localSource returns the local directory that source names, joined to dir, or "" if there is none.
func localSource(dir, absolute string, source cty.Value) string {
	if !source.IsKnown() {
		return ""
	}
	if source.IsNull() {
		return dir
	}
	// A "//" in the source only marks how much of the directory tree is copied, so it is read as one slash.
	path, _, _ := strings.Cut(strings.TrimPrefix(source.AsString(), "file://"), "?")
	if filepath.IsAbs(path) {
		path, _ = filepath.Rel(absolute, path) // both are absolute
	}
	if info, err := os.Stat(filepath.Join(dir, path)); err != nil || !info.IsDir() {
		return ""
	}
	return filepath.Join(dir, path)
}

// downloadDir is where Terragrunt keeps a unit's copies.
func downloadDir(dir, absolute string, environ []string) string {
	shared := config.Getenv(environ, "TG_DOWNLOAD_DIR")
	if shared == "" {
		return filepath.Join(dir, cacheDir)
	}
	// In a directory that units share, each has a folder named by the hash of its path.
	hash := sha1.Sum([]byte(filepath.ToSlash(absolute)))
	return filepath.Join(shared, base64.RawURLEncoding.EncodeToString(hash[:]))
}

// workingCopy finds the directory of the last run. Earlier sources of the unit may have left others.
func workingCopy(downloads string) (found string) {
	var newest time.Time
	// What cannot be read holds no copy that planx could use.
	_ = filepath.WalkDir(downloads, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case entry.IsDir() && (entry.Name() == ".git" || entry.Name() == ".terraform"):
			return fs.SkipDir
		case entry.Name() == manifest:
			if info, err := entry.Info(); err == nil && info.ModTime().After(newest) {
				found, newest = filepath.Dir(name), info.ModTime()
			}
		}
		return nil
	})
	return found
}
