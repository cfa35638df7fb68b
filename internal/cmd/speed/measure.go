//go:build linux

package main

import (
	"bytes"
	"cmp"
	"context"
	"log"
	"os"
	"os/exec"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"time"

	"planx/internal/testkit/live"
	"planx/internal/testkit/terminal"
)

// bench holds the programs that are timed.
type bench struct {
	planx, fx, jq string
	engine        *live.Runner
}

// cost is what one run of a program took. It is zero for what was not run.
type cost struct {
	time      time.Duration
	megabytes int
}

// row has the costs on one root, by the name of a command or of a peer.
type row struct {
	name    string
	costs   map[string]cost
	smaller *row // the same shape at a tenth of the size
}

// The commands and peers.
const (
	frame, show, piped, checking, why, fix, verify, evaluate = "First frame", "`show`", "`show`, piped", "`check`", "`why`", "`fix`", "`verify`", "`eval`"

	moves, reviewing = "`moves`", "`review --base`"

	fx, jq, planning, console = "fx", "jq", "`tofu plan`", "`tofu console`"
)

// patience is how long one program is run again and again on one root.
const patience = 2 * time.Second

// measure runs the programs in turn, so that other load on the machine falls on all alike.
func (b bench) measure(name, dir string, withEngine bool) *row {
	log.Println(name)
	s := describe(b.planx, dir)
	command := func(program string, args ...string) *exec.Cmd {
		cmd := exec.Command(program, args...)
		cmd.Dir, cmd.Env = dir, append(os.Environ(), "TERM=xterm-256color")
		return cmd
	}
	planx := func(args ...string) func() cost {
		return func() cost { return toEnd(command(b.planx, append(args, "--plan", planFile)...), 0, 1) }
	}
	programs := map[string]func() cost{
		frame: func() cost { return toFrame(command(b.planx, planFile), s.useful) },
		piped: func() cost { return toEnd(command("sh", "-c", `cat "$1" | "$0" show`, b.planx, planFile), 0) },
		show:  planx("show"), checking: planx("check"), why: planx("why", s.address), fix: planx("fix"),
		verify: planx("verify"), evaluate: planx("eval", s.expression),
		fx: func() cost { return toFrame(command(b.fx, planFile), "format_version") },
		jq: func() cost { return toEnd(command(b.jq, "empty", planFile), 0) },
	}
	shapeName, _, _ := strings.Cut(name, ", ")
	if own, has := ownCommands[shapeName]; has {
		programs[own.name] = planx(own.args...)
	}
	if withEngine {
		status := map[bool]int{false: 0, true: 1}[s.blocked]
		programs[planning] = func() cost { return toEnd(b.engine.Command(context.Background(), dir, "plan", "-lock=false"), status) }
	}
	if withEngine && !s.blocked { // else the console only repeats the plan's errors
		programs[console] = func() cost {
			cmd := b.engine.Command(context.Background(), dir, "console")
			cmd.Stdin = strings.NewReader(s.expression + "\n")
			return toEnd(cmd, 0)
		}
	}
	return &row{name: name, costs: medians(programs)}
}

// startUp is the time that `planx --version` takes beyond that of a program that does nothing.
func (b bench) startUp() time.Duration {
	costs := medians(map[string]func() cost{
		"planx": func() cost { return toEnd(exec.Command(b.planx, "--version"), 0) },
		"true":  func() cost { return toEnd(exec.Command("true"), 0) },
	})
	return costs["planx"].time - costs["true"].time
}

func medians(programs map[string]func() cost) map[string]cost {
	forgetOwnPeak()
	samples, spent := map[string][]cost{}, map[string]time.Duration{}
	for range *runs {
		for name, run := range programs {
			if spent[name] < patience {
				c := run()
				samples[name], spent[name] = append(samples[name], c), spent[name]+c.time
			}
		}
	}
	costs := map[string]cost{}
	for name, all := range samples {
		slices.SortFunc(all, func(a, b cost) int { return cmp.Compare(a.time, b.time) })
		peak := slices.MaxFunc(all, func(a, b cost) int { return cmp.Compare(a.megabytes, b.megabytes) })
		costs[name] = cost{all[len(all)/2].time, peak.megabytes}
	}
	return costs
}

// forgetOwnPeak is needed since Linux starts a child's peak memory at its parent's.
func forgetOwnPeak() {
	debug.FreeOSMemory()
	check(os.WriteFile("/proc/self/clear_refs", []byte("5"), 0))
}

// toEnd times a command, which must end with one of the statuses: a failure may be quick.
func toEnd(cmd *exec.Cmd, statuses ...int) cost {
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	began := time.Now()
	err := cmd.Run()
	took := time.Since(began)
	if !slices.Contains(statuses, cmd.ProcessState.ExitCode()) {
		log.Fatalf("%s in %s: %v\n%s", cmd, cmd.Dir, err, &stderr)
	}
	return costOf(cmd, took)
}

func toFrame(cmd *exec.Cmd, text string) cost {
	began := time.Now()
	term := terminal.Start(t, cmd, terminal.Options{Width: 160, Height: 48})
	term.Shows(text)
	took := time.Since(began)
	term.Close()
	term.Status()
	return costOf(cmd, took)
}

func costOf(cmd *exec.Cmd, elapsed time.Duration) cost {
	c := cost{elapsed, int(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss >> 10)}
	if *cpu {
		c.time = cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	}
	return c
}
