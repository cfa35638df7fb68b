package config

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// mostNeighbours is how many files and directories are looked at in search of other callers.
const mostNeighbours = 200_000

// localSourceArgument finds what may be the source of a module call, in HCL or JSON. Loading the directory settles it.
var localSourceArgument = regexp.MustCompile(`source"?\s*[=:]\s*"(\.\.?[/\\][^"]*)"`)

// OtherCallers finds the directories that call one of c's local modules and are not part of c. It gives them by the
// Dir of the module that they call, and names them from c.Dir as well.
//
// It searches the repository that c is in or, outside one, the nearest directory that holds all of c's own modules.
func (c *Config) OtherCallers() map[string][]string {
	root, err := realDirectory(c.Dir)
	if err != nil || c.options.FS != nil {
		return nil
	}
	own := map[string]string{} // the Dir of each module, by its real path
	for m := range c.Root.All() {
		if !m.Downloaded {
			own[filepath.Join(root, filepath.FromSlash(m.Dir))] = m.Dir
		}
	}
	callers, seen := map[string][]string{}, 0
	top := searchTop(root, own)
	// A directory that cannot be read has no callers that planx could try.
	_ = filepath.WalkDir(top, func(name string, entry fs.DirEntry, err error) error {
		if seen++; seen > mostNeighbours {
			return fs.SkipAll
		}
		if err != nil {
			return nil
		}
		if entry.IsDir() && name != top && (strings.HasPrefix(entry.Name(), ".") || entry.Name() == "node_modules") {
			return fs.SkipDir
		}
		dir := filepath.Dir(name)
		_, suffix := splitSuffix(entry.Name())
		if _, isOwn := own[dir]; isOwn || suffix == "" || !entry.Type().IsRegular() {
			return nil
		}
		caller, _ := filepath.Rel(root, dir)
		caller = filepath.ToSlash(caller)
		for _, called := range calledFrom(name) {
			if module, ok := own[called]; ok && !slices.Contains(callers[module], caller) {
				callers[module] = append(callers[module], caller)
			}
		}
		return nil
	})
	return callers
}

// calledFrom lists the real paths of the local modules that a file seems to call.
func calledFrom(file string) (dirs []string) {
	content, _, _ := readLimited(os.Open(file))
	for _, match := range localSourceArgument.FindAllSubmatch(content, -1) {
		source, _ := localSource(string(match[1]))
		if dir, err := realDirectory(filepath.Join(filepath.Dir(file), filepath.FromSlash(source))); err == nil {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

func searchTop(root string, modules map[string]string) string {
	for dir := root; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, ".git")); err == nil {
			return dir
		}
	}
	top := root
	for module := range modules {
		for top != filepath.Dir(top) && !isWithin(top, module) {
			top = filepath.Dir(top)
		}
	}
	return top
}

func isWithin(dir, name string) bool {
	relative, err := filepath.Rel(dir, name)
	return err == nil && filepath.IsLocal(relative)
}

func realDirectory(dir string) (string, error) {
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(absolute)
}

// LoadBeside loads another directory, named from c.Dir, as a root. It gives it twice: with the content that the files
// which the two share have in c, and with the content that they have in edited.
func (c *Config) LoadBeside(dir string, edited *Config) (before, after *Config, err error) {
	root, err := realDirectory(c.Dir)
	if err != nil {
		return nil, nil, err
	}
	other, err := Load(filepath.Join(root, filepath.FromSlash(dir)), Options{OpenTofuFiles: c.options.OpenTofuFiles})
	if err != nil {
		return nil, nil, err
	}
	sharedWith := func(from *Config) (*Config, error) {
		sources := map[string][]byte{}
		for name := range other.Files {
			ours, _ := filepath.Rel(root, filepath.Join(other.Dir, filepath.FromSlash(name)))
			if file := from.Files[path.Clean(filepath.ToSlash(ours))]; file != nil {
				sources[name] = file.Bytes
			}
		}
		return other.WithSources(sources)
	}
	if before, err = sharedWith(c); err != nil {
		return nil, nil, err
	}
	after, err = sharedWith(edited)
	return before, after, err
}
