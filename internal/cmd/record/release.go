package main

import (
	"os"

	"planx/internal/testkit/live"
)

func recordRelease(dir string) {
	engine := live.Engine(t, "tofu")
	engine.Prepare(t, dir, os.DirFS("cli/demo/release/before"), os.DirFS("cli/demo/release/after"))
	save("cli/demo/release/plan.json", engine.Plan(t, dir).JSON)
}
