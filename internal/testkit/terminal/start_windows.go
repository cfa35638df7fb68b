package terminal

import "github.com/creack/pty"

// start reports that this system has no pseudo-terminals.
var start = pty.StartWithSize
