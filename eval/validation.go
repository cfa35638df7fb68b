package eval

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"planx/eval/depend"
	"planx/planread/addr"
	"planx/planread/config"
)

// ValidationErrors repeats, for one declaration, the pass that the engine makes before it plans. That has no value for any
// variable, resource or module call, and so visits blocks and modules that turn out to have no instances.
func (q *Query) ValidationErrors(n depend.Node) hcl.Diagnostics {
	e, _ := q.validation.get(q, func() *Evaluator {
		e := snapshot(Inputs{Config: q.Config, Profile: q.Profile, Workspace: q.Workspace, Schemas: q.Schemas})
		e.Graph, e.fromSources, e.compiler, e.validating = q.Graph, q.fromSources, q.compiler, true
		return e
	})
	if e == nil {
		return nil
	}
	return slices.DeleteFunc(e.Query(q.ctx).validate(n), func(d *hcl.Diagnostic) bool {
		// Arms may differ only in the types that planx lacks.
		return d.Severity != hcl.DiagError || e.guessing && d.Summary == "Inconsistent conditional result types"
	})
}

func (q *Query) validate(n depend.Node) (diags hcl.Diagnostics) {
	m := q.anyInstanceOf(n.Module)
	s := m.Scope()
	if b := m.Block(n); b != nil {
		i := b.anyInstance()
		s, diags = i.Scope(), q.validateRepetition(b)
		if b.Resource != nil {
			diags = append(diags, q.Configuration(i).Diagnostics...)
		}
	} else if n.Kind != depend.Variable || m.Caller != nil {
		diags = slices.Clone(q.Declared(m, n).Diagnostics)
	}
	for _, rule := range n.Conditions() {
		for _, expr := range []hclsyntax.Expression{rule.Condition, rule.Message} {
			if expr != nil && n.Kind == depend.Resource {
				diags = append(diags, q.Eval(s, expr).Diagnostics...)
			}
		}
	}
	return diags
}

func (q *Query) validateRepetition(b *Block) hcl.Diagnostics {
	x := q.Expansion(b)
	if x.Argument != "for_each" {
		return slices.Clone(x.Diagnostics)
	}
	switch fails := q.Eval(b.Module.Scope(), x.Expr).Diagnostics.HasErrors(); {
	case x.Status == Marked:
		return failure(x.Expr.Range(), "Invalid for_each argument", "for_each is sensitive or ephemeral while the engine validates, with every variable unknown.")
	case fails && q.Profile.ValidationIgnoresFailedForEach:
		return nil
	case !fails && !x.Value.IsWhollyKnown(): // only some releases look at the type of an unknown this early
		return nil
	}
	return slices.Clone(x.Diagnostics)
}

func (q *Query) anyInstanceOf(c *config.Module) *Module {
	if c.Parent == nil {
		return q.root
	}
	return q.anyInstanceOf(c.Parent).Call(c.Call.Name).anyInstance().Child()
}

func (b *Block) anyInstance() *Instance {
	if b.Keyed() {
		return b.StandIn()
	}
	return b.InstanceAt(addr.NoKey)
}

// unvalued is a variable during validation.
func unvalued(decl *config.Variable) cty.Value {
	return withMarks(cty.UnknownVal(decl.Type.WithoutOptionalAttributesDeep()), decl.Sensitive, decl.Ephemeral)
}

// unplanned is a block during validation.
func (q *Query) unplanned(b *Block) cty.Value {
	r := b.Repetition()
	if b.Resource != nil {
		if shape := q.Schema(b); shape != nil && q.Profile.ValidationTypesResources && !b.Keyed() {
			return cty.UnknownVal(shape.ImpliedType())
		}
		return cty.DynamicVal
	}
	if b.Call.Module == nil {
		return cty.DynamicVal
	}
	outputs := map[string]cty.Type{}
	for name := range b.Call.Module.Outputs {
		outputs[name] = cty.DynamicPseudoType
	}
	switch ty := cty.Object(outputs); {
	case r.Count != nil:
		return cty.UnknownVal(cty.List(ty))
	case r.ForEach != nil:
		return cty.UnknownVal(cty.Map(ty))
	default:
		return cty.UnknownVal(ty)
	}
}
