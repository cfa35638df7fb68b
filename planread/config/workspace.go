package config

import (
	"cmp"
	"slices"
	"strings"
)

// Workspace returns the selected workspace. dataDir is the value of TF_DATA_DIR.
func Workspace(dir, dataDir string, environ []string) string {
	for _, entry := range slices.Backward(environ) {
		if name, ok := strings.CutPrefix(entry, "TF_WORKSPACE="); ok && name != "" {
			return name
		}
	}
	selected, _, _ := diskTree(dir).read(inDataDir(dataDir, "environment")) // as in the engines, no file means the default
	return cmp.Or(strings.TrimSpace(strings.TrimPrefix(string(selected), bom)), "default")
}
