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
		// Signal the whole group, as a terminal would: the process may be a version manager's shim that started the engine.
		if syscall.Kill(-cmd.Process.Pid, syscall.SIGINT) != nil {
			return os.ErrProcessDone
		}
		return nil
	}
}
