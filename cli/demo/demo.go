// Package demo holds the example that --demo opens: a configuration, and the failed plan that OpenTofu gave for it.
//
// It holds no answers; planx evaluates the example like any other input. The plan is made on the
// state that the before directory leaves, by "go run ./internal/cmd/record demo".
package demo

import (
	"embed"
	"io/fs"
)

var (
	//go:embed shop
	files embed.FS
	//go:embed plan.json
	plan string
)

// Files returns the root module's directory.
func Files() fs.FS {
	root, _ := fs.Sub(files, "shop") // fails only for a bad name
	return root
}

// Plan returns the output of show -json.
func Plan() []byte { return []byte(plan) }
