//go:build unix

package engine

import (
	"os"
	"os/exec"
	"syscall"
)

// interruptOnce gives the command its own process group. In ours it would get the terminal's
// interrupt as well as the one passed on, and a second interrupt makes an engine stop without cleaning up.
func interruptOnce(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error {
		// The whole group gets it, as from a terminal: a version manager's shim may stand before the engine.
		if syscall.Kill(-cmd.Process.Pid, syscall.SIGINT) != nil {
			return os.ErrProcessDone
		}
		return nil
	}
}
