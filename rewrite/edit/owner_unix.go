//go:build unix

package edit

import (
	"io/fs"
	"os"
	"syscall"
)

// copyOwner does what the user is allowed to: anyone may pick among their groups, and only root may give a file away.
func copyOwner(file *os.File, like fs.FileInfo) {
	if stat, ok := like.Sys().(*syscall.Stat_t); ok {
		_ = file.Chown(-1, int(stat.Gid))
		_ = file.Chown(int(stat.Uid), -1)
	}
}
