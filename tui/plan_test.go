//go:build unix

package tui_test

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"planx/internal/testkit/live"
	"planx/internal/testkit/terminal"
)

func pidIn(t *testing.T, path ...string) int {
	pid, err := strconv.Atoi(strings.TrimSpace(read(t, path...)))
	must(t, err)
	return pid
}

// slowEngine is a directory with a stand-in engine, tofu, that writes its plan file and then works until it is
// interrupted. It notes its process, its parent, and each interrupt. Temporary files go in tmp.
func slowEngine(t *testing.T) string {
	dir := live.Dir(t, map[string]string{"main.tf": "", "script": `#!/bin/sh
trap 'echo interrupt >> signals' INT
echo $$ > engine; echo $PPID > planx; echo secret > "${4#-out=}"
echo '{"@level":"info","type":"version","tofu":"1.11.5"}'
echo '{"@level":"info","type":"refresh_start","hook":{"resource":{"resource_type":"aws_vpc","resource_name":"main","resource":"aws_vpc.main"}}}'
until [ -s signals ]; do sleep 0.05; done
sleep 0.4; echo stopped >> signals`})
	// A shell copies it: a file that this process has open for writing when another test forks cannot be run.
	must(t, shell(t, dir, "mkdir tmp; cp script tofu; chmod +x tofu").Run())
	return dir
}

const slowPlan = "env TMPDIR=$PWD/tmp planx plan --engine-path ./tofu"

func planFiles(dir string) []string {
	files, _ := filepath.Glob(filepath.Join(dir, "tmp", "*")) // the pattern is good
	return files
}

// hasEnded takes a process that nobody has reaped yet for ended.
func hasEnded(pid int) bool {
	stat, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat") // only Linux has it
	return syscall.Kill(pid, 0) != nil || strings.Contains(string(stat), ") Z ")
}

func leavesNothing(t *testing.T, term *terminal.Terminal, dir string) {
	t.Helper()
	term.Until("planx and the engine to end", func() bool { return hasEnded(pidIn(t, dir, "planx")) && hasEnded(pidIn(t, dir, "engine")) })
	if signals := read(t, dir, "signals"); signals != "interrupt\nstopped\n" || planFiles(dir) != nil {
		t.Errorf("the engine noted %q, and %q is left", signals, planFiles(dir))
	}
}

func TestInterruptingAPlanPassesOnOneInterrupt(t *testing.T) {
	t.Parallel()
	dir := slowEngine(t)
	term := start(t, shell(t, dir, keepsTerminal(slowPlan)), terminal.Options{})
	if term.Shows("The engine is planning", "plan  in /", "refreshing aws_vpc.main"); planFiles(dir) == nil {
		t.Fatal("there is no plan file to remove")
	}
	term.Press("ctrl+c")
	isRestored(t, term, "2")
	leavesNothing(t, term, dir)
}

func TestAnEngineThatCannotPlanIsReported(t *testing.T) {
	t.Parallel()
	term := start(t, shell(t, t.TempDir(), keepsTerminal("planx plan --engine-path ./absent")), terminal.Options{})
	isRestored(t, term, "2")
	term.Shows("there is no engine to plan with")
}
