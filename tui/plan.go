package tui

import (
	"context"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"planx/eval/project"
	"planx/planread/engine"
	"planx/tui/pages"
)

// engineRun keeps track of the engine, which outlives an interrupted job while it releases its lock.
type engineRun struct {
	running  sync.WaitGroup
	turn     sync.Mutex
	progress atomic.Pointer[engine.Progress]
}

// wait returns when no engine is left, and calls waiting if that is not at once.
func (e *engineRun) wait(waiting func()) {
	if waiting != nil {
		defer time.AfterFunc(progressDelay, waiting).Stop()
	}
	e.running.Wait()
}

func (s *session) askToPlan() dialog {
	switch p := s.project; {
	case p.Options.Files != nil:
		s.status.warn("The demo has no files for an engine to plan.")
	case s.work.busy(planning):
		s.status.warn("The engine is still planning.")
	default:
		command := append([]string{p.Profile.Command(), "plan"}, s.options.PlanArguments...)
		question := "Run `" + s.browser.book.Safe(strings.Join(withoutValues(command), " ")) + "` here?"
		if s.options.Project != nil && p.Input.Plan != nil {
			question += " It gets planx's -var flags, not those of the earlier plan."
		}
		return &confirmation{question, s.plan}
	}
	return nil
}

// withoutValues leaves out what follows the name in -var NAME=VALUE, which may be secret.
func withoutValues(args []string) []string {
	shown := make([]string, len(args))
	for i, arg := range args {
		flag, assignment, _ := strings.Cut(arg, "=")
		switch name, _, _ := strings.Cut(assignment, "="); {
		case i > 0 && strings.TrimLeft(args[i-1], "-") == "var":
			shown[i] = flag + "=…"
		case strings.TrimLeft(flag, "-") == "var" && assignment != "":
			shown[i] = flag + "=" + name + "=…"
		default:
			shown[i] = arg
		}
	}
	return shown
}

func (s *session) plan() {
	inputs, run := s.options.Inputs, &s.engine
	r := replacement{slot: planning, label: "planning", to: (*pages.Book).Answer}
	if s.project != nil {
		inputs.Providers, inputs.Assume = s.project.Options.Providers, s.project.Options.Assume
		r.to, r.then = (*pages.Book).FirstError, s.tell("This is the new plan.")
	}
	run.progress.Store(nil)
	run.running.Add(1)
	r.make = func(ctx context.Context) (*project.Project, error) {
		defer run.running.Done()
		run.turn.Lock()
		defer run.turn.Unlock()
		return project.Plan(ctx, inputs, s.options.PlanArguments, func(p engine.Progress) { run.progress.Store(&p) })
	}
	s.replace(r)
}
