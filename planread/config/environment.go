package config

import (
	"cmp"
	"slices"
	"strings"
)

// Getenv returns the value of a variable in a list of NAME=VALUE. As for a process, the last entry wins.
func Getenv(environ []string, name string) string {
	for _, entry := range slices.Backward(environ) {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return ""
}

// Workspace returns the selected workspace. dataDir is the value of TF_DATA_DIR.
func Workspace(dir, dataDir string, environ []string) string {
	if name := Getenv(environ, "TF_WORKSPACE"); name != "" {
		return name
	}
	selected, _, _ := diskTree(dir).read(inDataDir(dataDir, "environment")) // as in the engines, no file means the default
	return cmp.Or(strings.TrimSpace(strings.TrimPrefix(string(selected), bom)), "default")
}
