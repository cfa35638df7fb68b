package cli

import (
	"context"

	"github.com/spf13/cobra"

	"planx/cli/report"
	"planx/explain/trace"
	"planx/project"
)

func (a *app) whyCommand() *cobra.Command {
	var full bool
	cmd := &cobra.Command{
		Use:   "why ADDRESS",
		Short: "Say why something is unknown, blocked, changed or destroyed",
		Long: `Follow a value back to the attributes that only an apply can supply, and show the
expression that spread them. For a known value, show what it is made from. For
an instance, say why it is replaced, updated or destroyed.

ADDRESS is a resource, one of its instances or attributes, its count or
for_each, local.NAME, var.NAME or output.NAME, after any module path. It may
also be FILE:LINE, as the engine's error gives it.`,
		Example: `  planx why aws_route.private.count
  planx why 'module.net["eu"].aws_subnet.a[0]'
  planx why local.zones --plan plan.json
  planx why main.tf:30`,
		Args:              arguments(1, 1),
		ValidArgsFunction: a.completeAddress,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := a.allowFormats(); err != nil {
				return err
			}
			return a.askSources(cmd, func(ctx context.Context, p *project.Project, page *report.Page) error {
				x, err := trace.Why(p.Evaluator.Query(ctx), args[0])
				if err != nil {
					return err
				}
				x.Value = p.Presenter.At(x.Address, x.Value)
				if a.format == formatJSON {
					return page.ExplanationJSON(x)
				}
				page.Explanation(x, full)
				return nil
			})
		},
	}
	cmd.Flags().BoolVar(&full, "full", false, "show every step and origin, folding nothing")
	return cmd
}
