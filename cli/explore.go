package cli

import (
	"context"
	"os"

	"github.com/charmbracelet/x/term"
	"github.com/spf13/cobra"

	"planx/cli/report"
	"planx/project"
	"planx/tui"
)

// interactive reports whether to open the explorer rather than print.
func (a *app) interactive() bool {
	return term.IsTerminal(os.Stdout.Fd()) && a.format == formatText && os.Getenv("TERM") != "dumb"
}

// explore is planx with no command.
func (a *app) explore(cmd *cobra.Command) error {
	if err := a.allowFormats(formatMarkdown); err != nil {
		return err
	}
	if !a.interactive() {
		return a.ask(cmd, a.overview)
	}
	o, settings, err := a.projectOptions()
	if err != nil {
		return err
	}
	// The terminal stays as it is until the input has been read: the command before planx may need it.
	p, err := project.Open(cmd.Context(), o)
	if err != nil {
		return err
	}
	_, err = a.runExplorer(cmd.Context(), tui.Options{Settings: settings, Project: p, Inputs: o})
	return err
}

func (a *app) runExplorer(ctx context.Context, o tui.Options) (planFailed bool, err error) {
	o.Settings.ASCII = o.Settings.ASCII || a.ascii
	o.NoColour, o.Waiting = a.noColour, sayWaiting
	return tui.Run(ctx, o)
}

func sayWaiting() { say("waiting for the engine to stop") }

// overview prints what the explorer would open on, and exits 1 if the plan failed.
func (a *app) overview(ctx context.Context, p *project.Project, page *report.Page) error {
	view := summary(ctx, p, report.Detail{})
	if (view.Failed || view.Blocked != nil) && !a.demo {
		a.status = exitBlocked
	}
	return a.show(ctx, page, view)
}
