package cli

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/spf13/cobra"

	"planx/cli/report"
	"planx/eval"
	"planx/eval/project"
	"planx/planread/addr"
)

func (a *app) evalCommand() *cobra.Command {
	var scope string
	cmd := &cobra.Command{
		Use:   "eval EXPR",
		Short: "Print the value of an expression",
		Long: `Evaluate an expression over the plan's values, in the root module or in the
module or resource instance that --scope names. There, count.index, each and
self have that instance's values.`,
		Example: `  planx eval 'keys(local.subnets)'
  planx eval each.value --scope 'module.net["eu"].aws_subnet.private["a"]'`,
		Args:              arguments(1, 1),
		ValidArgsFunction: a.completeAddress,
		RunE: func(cmd *cobra.Command, args []string) error {
			target, err := addr.Parse(scope)
			if err := cmp.Or(a.allowFormats(), err); err != nil {
				return err
			}
			return a.askSources(cmd, func(ctx context.Context, p *project.Project, page *report.Page) error {
				return a.eval(p.Evaluator.Query(ctx), page, target, args[0])
			})
		},
	}
	cmd.Flags().StringVar(&scope, "scope", "", "evaluate in the module or resource instance at `ADDRESS`")
	_ = cmd.RegisterFlagCompletionFunc("scope", a.completeFlagAddress)
	return cmd
}

func (a *app) eval(q *eval.Query, page *report.Page, target addr.Target, text string) error {
	expr, diags := eval.ParseExpression(text)
	if diags.HasErrors() {
		return diagnosticError(diags)
	}
	scope, err := q.FindScope(target)
	if err != nil {
		return err
	}
	result := q.Eval(scope, expr)
	if result.Diagnostics.HasErrors() || q.Err() != nil {
		return cmp.Or(q.Err(), diagnosticError(result.Diagnostics))
	}
	answer := report.Evaluation{Value: result.Value}
	if a.format == formatJSON {
		return page.EvaluationJSON(answer)
	}
	page.Evaluation(answer)
	return nil
}

// diagnosticError words the first error in an expression.
func diagnosticError(diags hcl.Diagnostics) error {
	for _, d := range diags {
		if d.Severity == hcl.DiagError {
			return errors.New(strings.TrimSuffix(d.Summary+": "+d.Detail, ": "))
		}
	}
	return nil
}
