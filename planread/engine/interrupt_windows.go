package engine

import (
	"os/exec"
	"syscall"

	"golang.org/x/sys/windows"
)

// interruptOnce gives the command its own process group, which the console's Ctrl+C does not reach.
// An engine takes Ctrl+Break for an interrupt.
func interruptOnce(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NEW_PROCESS_GROUP}
	cmd.Cancel = func() error {
		return windows.GenerateConsoleCtrlEvent(windows.CTRL_BREAK_EVENT, uint32(cmd.Process.Pid))
	}
}
