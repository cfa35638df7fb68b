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
	var base string
	cmd := &cobra.Command{
		Use:   "why ADDRESS",
		Short: "Say where a value is written, or why it is unknown, changed or destroyed",
		Long: `Follow a known value, or one part of it, to the line where it is written: in a
source, a variable file, or a YAML, JSON, CSV or template file. Follow an unknown
one back to the attributes that only an apply can supply, and show the expression
that spread them. For an instance, say why it is created, replaced, updated or
destroyed.

ADDRESS is a resource, one of its instances or attributes, its count or
for_each, local.NAME, var.NAME or output.NAME, after any module path. It may
also be FILE:LINE, as the engine's error gives it. For a line of a variable file
or a data file, the answer is what that line feeds.`,
		Example: `  planx why aws_instance.web.tags.Owner
  planx why aws_route.private.count
  planx why 'module.net["eu"].aws_subnet.a[0]'
  planx why main.tf:30
  planx why terraform.tfvars:12`,
		Args:              arguments(1, 1),
		ValidArgsFunction: a.completeAddress,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := a.allowFormats(); err != nil {
				return err
			}
			if base != "" {
				base = a.chooseRelease(base)
			}
			return a.askSources(cmd, func(ctx context.Context, p *project.Project, page *report.Page) error {
				x, err := trace.Why(p.Evaluator.Query(ctx), args[0])
				if err != nil {
					return err
				}
				edits, err := editsOf(ctx, p, base, args[0])
				if err != nil {
					return err
				}
				x.Value = p.Presenter.At(x.Address, x.Value)
				if a.format == formatJSON {
					return page.ExplanationJSON(x, edits)
				}
				page.Explanation(x, edits, full)
				return nil
			})
		},
	}
	cmd.Flags().BoolVar(&full, "full", false, "show every step and origin, folding nothing")
	cmd.Flags().StringVar(&base, "base", "", baseUsage)
	return cmd
}
