//go:build !unix

package edit

import (
	"io/fs"
	"os"
)

// copyOwner leaves a new file with what it inherits from its directory.
func copyOwner(*os.File, fs.FileInfo) {}
