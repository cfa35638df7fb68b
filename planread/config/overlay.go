package config

import (
	"io/fs"
	"maps"
	"path"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"planx/planread/filetree"
)

// FS is what stands in for the directory, in which the file functions read too. It is nil for the disk itself.
func (c *Config) FS() fs.FS { return c.options.FS }

// Directory returns the file system as seen from the root module's directory, with names as in package filetree.
func (c *Config) Directory() fs.FS {
	if c.options.FS != nil {
		return c.options.FS
	}
	return filetree.Dir(c.Dir)
}

// From loads the same root from another version of its files. Downloaded modules stay those that are installed.
func (c *Config) From(files fs.FS) (*Config, error) {
	return (&loader{config: c.readingFrom(files), previous: c.without(func(f *File) bool { return !f.Downloaded })}).load()
}

// Reading returns a copy of c with the same sources, in which variable files and the file functions are read from files.
func (c *Config) Reading(files fs.FS) *Config {
	next := *c
	next.options.FS, next.workdir = files, fsTree{files}
	return &next
}

// Overlaid returns the configuration as it would be with other contents for some files: sources, variable files or data.
// A nil content removes a file. All other sources keep their parsed trees.
func (c *Config) Overlaid(contents map[string][]byte) (*Config, error) {
	previous := c.without(func(f *File) bool {
		_, overlaid := contents[f.Name]
		return overlaid
	})
	for name := range contents {
		delete(previous.directories, path.Dir(name))
	}
	next := c.readingFrom(&filetree.Overlay{Under: c.Directory(), Files: contents})
	return (&loader{config: next, previous: previous}).load()
}

func (c *Config) readingFrom(files fs.FS) *Config {
	next := c.unloaded()
	next.workdir = linkedLike{fsTree{files}, c.sources}
	next.options.FS, next.sources = files, next.workdir
	return next
}

// without returns the files and directories of c that a loader may reuse: all but the stale files and their directories.
func (c *Config) without(stale func(*File) bool) *Config {
	kept := &Config{Files: maps.Clone(c.Files), directories: maps.Clone(c.directories)}
	for name, file := range c.Files {
		if stale(file) {
			delete(kept.Files, name)
			delete(kept.directories, path.Dir(name))
		}
	}
	return kept
}

// linkedLike follows symbolic links to modules as another tree does, so that both give a module the same directory.
type linkedLike struct {
	tree
	links tree
}

func (l linkedLike) resolve(dir string) string { return l.links.resolve(dir) }

// ParseNative parses a source or a variable file in HCL's native syntax, within the limits of this package.
func ParseNative(name string, src []byte) (*hclsyntax.Body, hcl.Diagnostics) {
	return parseNative(name, src)
}

// VariableFiles lists the variable files that the engine reads in a directory unasked, lowest precedence first.
func VariableFiles(dir fs.FS) []string {
	names, _ := fsTree{dir}.list(".") // the directory may be missing if the sources come from a saved plan
	return variableFiles(names)
}

// HasSources reports whether a directory has any configuration file.
func HasSources(dir fs.FS) bool {
	names, _ := fsTree{dir}.list(".") // what cannot be listed has none
	return len(configurationFiles(names, true)) > 0
}
