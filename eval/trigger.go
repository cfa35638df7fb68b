package eval

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"planx/eval/ref"
	"planx/internal/ctyval"
	"planx/planread/plan"
)

// Trigger is an entry of replace_triggered_by that fires, with the instance whose change it sees.
type Trigger struct {
	Entry   hclsyntax.Expression
	Changed *Instance
	// Path is empty for an entry that names no attribute.
	Path cty.Path
}

// Trigger gives the first entry that replaces an instance. It is false if planx can show of none that it does.
func (q *Query) Trigger(i *Instance) (Trigger, bool) {
	for _, entry := range i.Block.Resource.ReplaceTriggeredBy {
		t := q.settledTraversal(i.Scope(), entry)
		if t == nil {
			continue
		}
		r, _ := ref.Parse(t)
		b := i.Block.Module.Resource(r.Resource)
		if b == nil {
			continue
		}
		watched, _ := q.Instances(b)
		one, inside := q.selected(b, r.Rest)
		if one != nil {
			watched = []*Instance{one}
		} else if len(r.Rest) > 0 {
			continue
		}
		if at := slices.IndexFunc(watched, func(other *Instance) bool { return q.changesAt(other, ref.Steps(inside)) }); at >= 0 {
			return Trigger{entry, watched[at], ref.Steps(inside)}, true
		}
	}
	return Trigger{}, false
}

// settledTraversal puts the values of count.index and each.key into a reference. It is nil for any other expression.
func (q *Query) settledTraversal(s Scope, e hclsyntax.Expression) hcl.Traversal {
	var source hclsyntax.Expression
	var steps hcl.Traversal
	switch e := e.(type) {
	case *hclsyntax.ScopeTraversalExpr:
		return e.Traversal
	case *hclsyntax.RelativeTraversalExpr:
		source, steps = e.Source, e.Traversal
	case *hclsyntax.IndexExpr:
		source, steps = e.Collection, hcl.Traversal{hcl.TraverseIndex{Key: q.Eval(s, e.Key).Value}}
	}
	if start := q.settledTraversal(s, source); start != nil {
		return slices.Concat(start, steps)
	}
	return nil
}

// changesAt reports whether an object changes in a way that triggers, and then differs at the path, if there is one.
func (q *Query) changesAt(i *Instance, path cty.Path) bool {
	object := q.Object(i)
	fires := object.Action == plan.Update || object.Action.Replaces() || object.Action == plan.Create && q.Profile.CreationTriggers
	if object.Gap != "" || !fires {
		return false
	}
	prior := q.Existing(i)
	if len(path) == 0 || prior == nil {
		return len(path) == 0 || object.Action == plan.Create
	}
	before, err := q.decode(i, prior.Value)
	if err != nil {
		return false
	}
	old, had := ctyval.At(before, path)
	now, has := ctyval.At(object.Value, path)
	return had != has || had && !ctyval.SameData(old, now)
}
