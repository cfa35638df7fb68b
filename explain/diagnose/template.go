package diagnose

import (
	"fmt"
	"path"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"planx/eval"
	"planx/eval/dialect"
	"planx/explain/trace"
	"planx/internal/ctyval"
	"planx/planread/addr"
)

// template explains an error inside the template that a call renders. It is nil if there is none.
func (d Diagnoser) template(s eval.Scope, e *hclsyntax.FunctionCallExpr) *Diagnosis {
	inner, template, ok := d.q.TemplateScope(s, e)
	if !ok {
		return nil
	}
	variables := d.value(s, e.Args[1])
	for _, reference := range dialect.References(template) {
		name := cty.StringVal(reference.Traversal.RootName())
		if _, given := ctyval.Element(variables, name); given || !variables.IsKnown() || variables.IsNull() {
			continue
		}
		return &Diagnosis{
			Kind: MissingKey, Headline: phrase("the template needs the variable %s, which it is not given", addr.Quote(name.AsString())),
			Facts:   []Phrase{phrase("It is read at %s.", positionText(reference.Range()))},
			Missing: &Missing{Key: name, Collection: variables}, Trail: d.written(s, e.Args[1], trace.Whole, name),
		}
	}
	at, ok := d.firstSite(inner, template)
	if !ok {
		return nil
	}
	x := d.expression(at)
	if x.Headline.IsEmpty() {
		x.Facts = append(x.Facts, phrase("%s", at.diagnostic.Detail))
	}
	if x.InTemplate.Filename == "" && trace.FunctionName(e) == "templatefile" {
		x.InTemplate = at.subject()
		x.InTemplate.Filename = path.Clean(x.InTemplate.Filename)
	}
	x.Values = withValues(x.Values, d.valuesIn(s, e)...)
	return x
}

func positionText(r hcl.Range) string {
	return fmt.Sprintf("%s:%d", path.Clean(r.Filename), r.Start.Line)
}
