package check

import (
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"planx/eval"
	"planx/explain/trace"
	"planx/planread/config"
)

// imports finds the import blocks whose for_each or id waits for apply.
func (c *checker) imports() {
	for _, imported := range c.Config.Root.Imports {
		scopes := []eval.Scope{c.Root().Scope()}
		if imported.ForEach != nil {
			question := trace.Question{Aspect: trace.Keys}
			if c.Profile.ImportForEachWhollyKnown {
				question.Aspect = trace.Whole
			}
			if c.unknownImport(imported, scopes[0], "for_each", imported.ForEach, question) {
				continue
			}
			scopes = c.Repeated(scopes[0], imported.ForEach)
		}
		argument, expr := "id", imported.ID
		if expr == nil {
			argument, expr = "identity", imported.Identity
		}
		for _, s := range scopes {
			if expr == nil || c.unknownImport(imported, s, argument, expr, trace.Question{}) {
				break
			}
		}
	}
}

func (c *checker) unknownImport(imported *config.Import, s eval.Scope, argument string, expr hclsyntax.Expression, question trace.Question) bool {
	x := c.tracer.Ask(s, expr, question)
	if c.UnknownInputs() || imported.To == nil || (x.Verdict != trace.Unknown && x.Verdict != trace.Possibly) {
		return false
	}
	f := &Finding{
		Severity: Error, Kind: UnknownImport, Address: c.Config.Text(imported.To.Range()), Argument: argument,
		Message: "the " + argument + " of an import is not known until apply", Range: expr.Range(), Explanation: x, Scope: s, Expr: expr,
	}
	if x.Verdict == trace.Possibly {
		f.Severity = Warning
	}
	c.add(&entry{Finding: f, cause: causeOf(x)})
	return true
}
