// Planx explains and fixes OpenTofu and Terraform plans: what a value is, why it is unknown, and what to change.
package main

import (
	"os"
	"runtime"
	"runtime/debug"

	"planx/cli"
)

func main() {
	delayFirstCollection()
	os.Exit(cli.Main(os.Args[1:]))
}

// delayFirstCollection lets the heap grow to 64 MB before it is first collected, and then restores the usual pace.
// Most commands end before that, and nearly all that they allocate at first is still in use.
func delayFirstCollection() {
	if os.Getenv("GOGC") != "" {
		return
	}
	usual := debug.SetGCPercent(1600) // the first collection comes at 4 MB times this percentage
	runtime.AddCleanup(new([32]byte), func(percent int) { debug.SetGCPercent(percent) }, usual)
}
