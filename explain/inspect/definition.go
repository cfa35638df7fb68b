package inspect

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"planx/eval"
	"planx/eval/ref"
	"planx/planread/addr"
)

// Definition returns what a reference names, in whichever module that is, or nil.
func (d Drill) Definition(it *Item) *Item {
	t, _ := d.traversal(it.Scope, it.Expr)
	if len(t) == 0 {
		return nil
	}
	s := it.Scope
	if pass, _ := s.Bound(t.RootName()); pass != nil {
		collection := d.clause("in", pass.Outer, pass.Collection())
		collection.Typed = it.Typed
		return collection
	}
	r, problem := ref.Parse(t)
	if problem != nil {
		return nil
	}
	switch r.Kind {
	case ref.Variable:
		return d.Named(s.Module, addr.KindVariable, r.Name)
	case ref.Local:
		return d.Named(s.Module, addr.KindLocal, r.Name)
	case ref.Module:
		return d.inBlock(s.Module.Call(r.Name), r.Rest)
	case ref.Resource:
		return d.inBlock(s.Module.Resource(r.Resource), r.Rest)
	case ref.Count, ref.Each:
		if s.Instance != nil && s.Instance.Block.Keyed() {
			return d.expansion(s.Instance.Block)
		}
	default:
	}
	return nil
}

func (d Drill) inBlock(b *eval.Block, rest hcl.Traversal) *Item {
	if b == nil {
		return nil
	}
	key := addr.NoKey
	if b.Keyed() && len(rest) > 0 {
		key, _ = b.KeyOf(ref.StepKey(rest[0]))
		rest = rest[1:]
	}
	i := d.Query.Instance(b, key)
	switch {
	case i == nil:
		return d.block(b)
	case len(rest) == 0:
		return d.atInstance(i, nil)
	}
	return d.atInstance(i, stepPath(ref.StepKey(rest[0])))
}

func stepPath(key cty.Value) cty.Path {
	if key.Type() != cty.String {
		return nil
	}
	return cty.GetAttrPath(key.AsString())
}

// traversal spells out a reference, with its index expressions evaluated. It is not whole if it had to stop at one.
func (d Drill) traversal(s eval.Scope, e hclsyntax.Expression) (t hcl.Traversal, whole bool) {
	switch e := bare(e).(type) {
	case *hclsyntax.ScopeTraversalExpr:
		return e.Traversal, true
	case *hclsyntax.RelativeTraversalExpr:
		if t, whole = d.traversal(s, e.Source); whole {
			t = slices.Concat(t, e.Traversal)
		}
	case *hclsyntax.IndexExpr:
		t, whole = d.traversal(s, e.Collection)
		key := d.Query.Eval(s, e.Key).Value
		if whole = whole && key.IsKnown() && !key.IsNull() && !key.IsMarked(); whole {
			t = append(slices.Clip(t), hcl.TraverseIndex{Key: key, SrcRange: e.BracketRange})
		}
	case *hclsyntax.SplatExpr:
		t, _ = d.traversal(s, e.Source)
	}
	return t, whole
}
