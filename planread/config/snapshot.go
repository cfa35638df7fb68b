package config

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"path"
)

// Snapshot holds the sources that a saved plan was made from.
type Snapshot struct {
	Modules []InstalledModule
	Files   map[string][]byte // by slash path from the working directory
}

// ReadSnapshot takes the sources out of a saved plan file, opened as a zip archive.
func ReadSnapshot(archive fs.FS) (*Snapshot, error) {
	from := fsTree{archive}
	snapshot := &Snapshot{Files: map[string][]byte{}}
	content, _, err := from.read("tfconfig/modules.json")
	if err == nil {
		err = json.Unmarshal(content, &snapshot.Modules)
	}
	if err != nil {
		return nil, fmt.Errorf("reading the saved plan's list of modules: %w", err)
	}
	room := 4 * MaxFileSize // an archive can unpack to far more than its size
	for key, module := range newManifest(snapshot.Modules).modules {
		stored := "tfconfig/m-" + key
		names, _ := from.list(stored) // a module without files has no directory
		for _, name := range names {
			content, _, err := from.read(stored + "/" + name)
			if err != nil {
				return nil, fmt.Errorf("reading %s in the saved plan: %w", name, err)
			}
			if room -= len(content); room < 0 {
				return nil, fmt.Errorf("the saved plan's sources are larger than the limit of %d MiB", 4*MaxFileSize>>20)
			}
			snapshot.Files[path.Join(module.Dir, name)] = content
		}
	}
	return snapshot, nil
}
