// Planx explains and fixes OpenTofu and Terraform plans: what a value is, why it is unknown, and what to change.
package main

import (
	"os"

	"planx/cli"
	"planx/internal/memory"
)

func main() {
	memory.Prepare()
	os.Exit(cli.Main(os.Args[1:]))
}
