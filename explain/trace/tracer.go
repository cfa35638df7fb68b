package trace

import (
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"planx/eval"
	"planx/internal/ctyval"
	"planx/planread/addr"
)

// Tracer answers many questions about one query, and does the work that they share once.
type Tracer struct{ w *walker }

// NewTracer starts a series of questions.
func NewTracer(q *eval.Query) Tracer { return Tracer{newWalker(q)} }

// Ask answers one question about an expression. What is unknown only because another block is blocked is not blamed.
func (t Tracer) Ask(s eval.Scope, e hclsyntax.Expression, question Question) *Explanation {
	return t.w.explain("", t.w.result(s, e).Value, t.w.ask(s, e, question), false)
}

// Instances is Ask for what the engine needs of a block's count, for_each or enabled.
func (t Tracer) Instances(b *eval.Block) *Explanation {
	e := t.w.Expansion(b)
	x := t.Ask(b.Module.Scope(), e.Expr, InstanceQuestion(e))
	t.w.alsoUnknown(x, b)
	return x
}

// Argument asks an instance's configuration for the whole of what it sets at a path.
func (t Tracer) Argument(i *eval.Instance, path cty.Path) *Explanation {
	value, _ := ctyval.At(t.w.Configuration(i).Value, path)
	if value == cty.NilVal {
		value = cty.DynamicVal
	}
	return t.w.explain(i.String()+addr.FormatPath(path), value, t.w.arguments(i, questionAt(path)), false)
}

// Change says why a resource instance changes.
func (t Tracer) Change(i *eval.Instance) *Explanation { return t.w.whyChanged(i) }

// Why is [Why] for an address that is known to exist.
func (t Tracer) Why(address string) (*Explanation, error) { return t.w.why(address) }
