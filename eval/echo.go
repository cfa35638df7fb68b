package eval

import (
	"bytes"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"planx/eval/depend"
	"planx/internal/ctyval"
	"planx/internal/mark"
	"planx/planread/addr"
	"planx/planread/plan"
)

// derivedFromEchoes lists what the configuration makes of a secret that a provider hands back with no mark, as terraform_data
// does in its output. The engine takes all that for plain, so the marks are put back in a snapshot of their own.
func (q *Query) derivedFromEchoes() (secrets []cty.Value) {
	seen := map[depend.Node]bool{}
	var marking *Query
	for _, echoing := range q.echoingBlocks() {
		if marking == nil {
			marking = q.Viewing(func(q *Query, i *Instance, planned *Object) cty.Value { return q.withEchoesMarked(i, planned.Value) }).Query(q.ctx)
		}
		for _, n := range q.Graph.Downstream(echoing)[1:] {
			if seen[n] {
				continue
			}
			seen[n] = true
			for _, m := range marking.Modules(n.Module) {
				if n.Kind != depend.Resource {
					secrets = append(secrets, marking.Declared(m, n).Value)
					continue
				}
				for _, i := range marking.InstancesOrStandIn(m.Block(n)) {
					secrets = append(secrets, marking.Configuration(i).Value)
				}
			}
		}
	}
	return slices.DeleteFunc(secrets, func(v cty.Value) bool { return v == cty.NilVal || !v.ContainsMarked() })
}

// echoingBlocks lists the resources of which the plan or state has an object that repeats one of its own secrets.
func (q *Query) echoingBlocks() (nodes []depend.Node) {
	if q.Plan == nil {
		return nil
	}
	look := func(module string, r addr.Resource, raw plan.Value) {
		if !mayEcho(raw) {
			return
		}
		steps, _ := addr.ParseModule(module)
		n := depend.OfResource(q.Config.Root, r)
		for _, step := range steps {
			n.Module = n.Module.Called(step.Name)
		}
		if n.Module == nil || !n.Declared() || slices.Contains(nodes, n) {
			return
		}
		if object, err := raw.Decode(cty.DynamicPseudoType); err == nil && !markEchoes(object).RawEquals(object) {
			nodes = append(nodes, n)
		}
	}
	for _, change := range q.Plan.Changes {
		look(change.ModuleAddress, change.Resource, change.After)
	}
	for _, object := range q.Plan.Prior {
		if object.Resource.Mode == addr.Data || !q.PlanSucceeded() {
			look(object.ModuleAddress, object.Resource, object.Value)
		}
	}
	return nodes
}

// mayEcho spares most objects their decoding: each of their secrets is a text that stands there once.
func mayEcho(object plan.Value) bool {
	for part := range object.SensitiveParts() {
		if bytes.IndexAny(part, "[{") == 0 || bytes.Count(object.Data, bytes.Trim(part, `"`)) > 1 {
			return true
		}
	}
	return false
}

// withEchoesMarked gives a planned object the marks of its arguments, and marks what repeats those.
func (q *Query) withEchoesMarked(i *Instance, object cty.Value) cty.Value {
	if !object.IsKnown() {
		return object
	}
	all := ctyval.Attributes(object)
	for name, argument := range ctyval.Attributes(q.Configuration(i).Value) {
		if planned, has := all[name]; has && argument.ContainsMarked() {
			if all[name] = planned.Mark(mark.Sensitive); ctyval.SameData(argument, planned) {
				all[name] = argument
			}
		}
	}
	return markEchoes(cty.ObjectVal(all))
}

// markEchoes marks each text in a value that holds one which is marked elsewhere in it.
func markEchoes(v cty.Value) cty.Value {
	var secrets []string
	var collect func(part cty.Value, marked bool)
	collect = func(part cty.Value, marked bool) {
		marked = marked || part.IsMarked()
		switch part, _ = part.Unmark(); {
		case !part.IsKnown() || part.IsNull():
		case part.CanIterateElements():
			for _, element := range part.Elements() {
				collect(element, marked)
			}
		case marked && part.Type() == cty.String && len(part.AsString()) >= mark.MinSecretLength:
			secrets = append(secrets, part.AsString())
		}
	}
	collect(v, false)
	var echoes []cty.PathValueMarks
	_ = cty.Walk(v, func(path cty.Path, part cty.Value) (bool, error) {
		if !part.IsMarked() && part.Type() == cty.String && part.IsKnown() && !part.IsNull() &&
			slices.ContainsFunc(secrets, func(secret string) bool { return strings.Contains(part.AsString(), secret) }) {
			echoes = append(echoes, cty.PathValueMarks{Path: path.Copy(), Marks: cty.NewValueMarks(mark.Sensitive)})
		}
		return !part.IsMarked(), nil
	})
	return v.MarkWithPaths(echoes)
}
