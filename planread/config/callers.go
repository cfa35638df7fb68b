package config

import (
	"io/fs"
	"iter"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// mostNeighbours is how many files and directories are looked at in search of other callers.
const mostNeighbours = 200_000

// sourceArgument finds what may be the source of a module call or a Terragrunt unit, in HCL or JSON.
var sourceArgument = regexp.MustCompile(`source"?\s*[=:]\s*"((?:\$\{[^}]*\}|[^"])*)"`)

// Callers lists who else uses a configuration's local modules, keyed by the module's Dir. Paths are relative to Config.Dir.
type Callers struct {
	// Directories lists the directories outside the configuration that call the module.
	Directories map[string][]string
	// Terragrunt lists the .hcl files with a source that ends in the module's name. Only Terragrunt can tell if it is that module.
	Terragrunt map[string][]string

	// loaded holds a func() (*Config, error) for each directory that has been asked for.
	loaded *sync.Map
}

// OtherCallers searches the repository that c is in or, outside one, the nearest directory that holds all of c's own modules.
func (c *Config) OtherCallers() Callers {
	found := Callers{Directories: map[string][]string{}, Terragrunt: map[string][]string{}, loaded: &sync.Map{}}
	root, err := realDirectory(c.Dir)
	if err != nil {
		return found
	}
	own := map[string]string{} // the Dir of each module, by its real path
	for m := range c.Root.All() {
		if !m.Downloaded {
			own[filepath.Join(root, filepath.FromSlash(m.Dir))] = m.Dir
		}
	}
	add := func(callers map[string][]string, module, caller string) {
		caller, _ = filepath.Rel(root, caller)
		if caller = filepath.ToSlash(caller); !slices.Contains(callers[module], caller) {
			callers[module] = append(callers[module], caller)
		}
	}
	for name := range filesUnder(searchTop(root, own)) {
		dir := filepath.Dir(name)
		_, isOwn := own[dir]
		_, suffix := splitSuffix(name)
		switch {
		case filepath.Ext(name) == ".hcl" && !strings.HasSuffix(name, "test.hcl"):
			for _, source := range sourcesIn(name) {
				source, _, _ = strings.Cut(source, "?")
				for real, module := range own {
					if path.Base(source) == filepath.Base(real) {
						add(found.Terragrunt, module, name)
					}
				}
			}
		case suffix != "" && !isOwn:
			for _, source := range sourcesIn(name) {
				local, isLocal := localSource(source)
				called, _ := realDirectory(filepath.Join(dir, filepath.FromSlash(local)))
				if module, ok := own[called]; ok && isLocal {
					add(found.Directories, module, dir)
				}
			}
		}
	}
	return found
}

// filesUnder yields the regular files below a directory, but not those in hidden directories such as .terraform.
func filesUnder(top string) iter.Seq[string] {
	return func(yield func(string) bool) {
		seen := 0
		// A directory that cannot be read has no callers that planx could try.
		_ = filepath.WalkDir(top, func(name string, entry fs.DirEntry, err error) error {
			switch seen++; {
			case seen > mostNeighbours:
				return fs.SkipAll
			case err != nil || name == top:
			case entry.IsDir() && (strings.HasPrefix(entry.Name(), ".") || entry.Name() == "node_modules"):
				return fs.SkipDir
			case entry.Type().IsRegular() && !yield(name):
				return fs.SkipAll
			}
			return nil
		})
	}
}

func sourcesIn(file string) (sources []string) {
	content, _, _ := readLimited(os.Open(file))
	for _, match := range sourceArgument.FindAllSubmatch(content, -1) {
		sources = append(sources, string(match[1]))
	}
	return sources
}

func searchTop(root string, modules map[string]string) string {
	for dir := root; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, ".git")); err == nil {
			return dir
		}
	}
	top := root
	// Terragrunt units lie beside the directory that holds their modules.
	if filepath.Base(filepath.Dir(root)) == "modules" {
		top = filepath.Dir(filepath.Dir(root))
	}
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

// Load loads dir, one of callers.Directories, as a root, in two versions: before takes the files that it shares with
// c from c, and after takes them from edited. It reads each directory once, and is safe for concurrent use.
func (callers Callers) Load(dir string, c, edited *Config) (before, after *Config, err error) {
	root, err := realDirectory(c.Dir)
	if err != nil {
		return nil, nil, err
	}
	load, _ := callers.loaded.LoadOrStore(dir, sync.OnceValues(func() (*Config, error) {
		return Load(filepath.Join(root, filepath.FromSlash(dir)), Options{OpenTofuFiles: c.options.OpenTofuFiles})
	}))
	other, err := load.(func() (*Config, error))()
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
