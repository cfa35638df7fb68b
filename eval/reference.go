package eval

import (
	"path/filepath"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"planx/eval/ref"
	"planx/internal/mark"
	"planx/planread/addr"
)

// resolve gives the smallest object that holds what a reference selects, and the steps that are left.
func (q *Query) resolve(s Scope, t hcl.Traversal) (cty.Value, hcl.Traversal, hcl.Diagnostics) {
	if it, value := s.Bound(t.RootName()); it != nil {
		return value, t[1:], nil
	}
	r, problem := ref.Parse(t)
	if problem != nil {
		return cty.NilVal, nil, hcl.Diagnostics{problem}
	}
	m := s.Module
	switch r.Kind {
	case ref.Variable:
		if decl := m.Config.Variables[r.Name]; decl != nil && q.validating {
			return unvalued(decl), r.Rest, nil
		} else if decl != nil {
			return named(q.Variable(m, r.Name), r)
		}
	case ref.Local:
		if m.Config.Locals[r.Name] != nil {
			return named(q.Local(m, r.Name), r)
		}
	case ref.Module:
		if b := m.Call(r.Name); b != nil {
			value, rest := q.withinBlock(b, r.Rest)
			return value, rest, nil
		}
	case ref.Resource:
		if b := m.Resource(r.Resource); b != nil {
			if diags := q.misreads(b, r); diags != nil {
				return cty.NilVal, nil, diags
			}
			value, rest := q.withinBlock(b, r.Rest)
			return value, rest, nil
		}
	default:
		if value, ok := q.context(s, r); ok {
			return value, r.Rest, nil
		}
	}
	summary, detail := Undeclared(r)
	return cty.NilVal, nil, failure(r.Range, summary, "%s", detail)
}

// misreads finds what is wrong with a reference to a resource whatever its instances are.
func (q *Query) misreads(b *Block, r ref.Ref) hcl.Diagnostics {
	rest := r.Rest
	if len(rest) > 0 {
		switch _, indexed := rest[0].(hcl.TraverseIndex); {
		case b.Keyed() && !indexed:
			argument, _ := RepeatedBy(b.Repetition())
			return failure(r.Range, "Missing resource instance key", "%s has %s, so a key in brackets has to come before its attributes.", r.Resource, argument)
		case indexed && !b.Keyed():
			return failure(r.Range, "Unexpected resource instance key", "%s has neither count nor for_each, so it takes no key.", r.Resource)
		case indexed:
			rest = rest[1:]
		}
	}
	if len(rest) == 0 || q.PlanIsCurrent() { // a plan shows that validation passed, so it is the schema that is of another release
		return nil
	}
	step, named := rest[0].(hcl.TraverseAttr)
	shape := q.Schema(b)
	if !named || shape == nil {
		return nil
	}
	if !shape.ImpliedType().HasAttribute(step.Name) {
		return failure(step.SrcRange, "Unsupported attribute", "%s has no attribute %q.", r.Resource.Type, step.Name)
	}
	_, diags := rest[1:].TraverseRel(cty.UnknownVal(shape.ImpliedType().AttributeType(step.Name)))
	return diags
}

func named(result Result, r ref.Ref) (cty.Value, hcl.Traversal, hcl.Diagnostics) {
	if len(result.Diagnostics) > 0 && endless(result.Diagnostics[0]) {
		return cty.NilVal, nil, result.Diagnostics
	}
	return result.Value, r.Rest, nil
}

// Undeclared words the error for a reference to something that its scope does not have.
func Undeclared(r ref.Ref) (summary, detail string) {
	switch r.Kind {
	case ref.Variable:
		return "Reference to undeclared input variable", "This module declares no variable \"" + r.Name + "\"."
	case ref.Local:
		return "Reference to undeclared local value", "This module declares no local \"" + r.Name + "\"."
	case ref.Module:
		return "Reference to undeclared module", "This module calls no module \"" + r.Name + "\"."
	case ref.Resource:
		return "Reference to undeclared resource", "This module declares no " + r.Resource.String() + "."
	case ref.Count:
		return "Invalid reference to count", "Only count.index exists, and only inside a block that has count."
	case ref.Each:
		return "Invalid reference to each", "Only each.key and each.value exist, and only inside a block that has for_each."
	case ref.Self:
		return "Invalid reference to self", "self exists only inside a resource."
	default:
		return "Invalid reference", "There is no attribute \"" + r.Name + "\" here."
	}
}

// withinBlock narrows a reference to one instance, and to one output, so that nothing else is evaluated.
func (q *Query) withinBlock(b *Block, rest hcl.Traversal) (cty.Value, hcl.Traversal) {
	if q.validating {
		return q.unplanned(b), rest
	}
	instance, inside := q.selected(b, rest)
	if instance == nil {
		return q.BlockValue(b), rest
	}
	if child := instance.Child(); child != nil && len(inside) > 0 {
		if step, ok := inside[0].(hcl.TraverseAttr); ok && child.Config.Outputs[step.Name] != nil {
			return q.Output(child, step.Name).Value, inside[1:]
		}
	}
	return q.InstanceValue(instance), inside
}

func (q *Query) selected(b *Block, rest hcl.Traversal) (*Instance, hcl.Traversal) {
	key := addr.Key{}
	if b.Keyed() {
		if len(rest) == 0 {
			return nil, nil
		}
		var ok bool
		if key, ok = b.KeyOf(ref.StepKey(rest[0])); !ok {
			return nil, nil
		}
		rest = rest[1:]
	}
	return q.Instance(b, key), rest
}

// context gives the values that come from where an expression stands.
func (q *Query) context(s Scope, r ref.Ref) (cty.Value, bool) {
	i := s.Instance
	switch r.Kind {
	case ref.Count:
		if i != nil && r.Name == "index" && i.Block.Repetition().Count != nil {
			return i.keyValue(cty.Number), true
		}
	case ref.Each:
		if i != nil && i.Block.Repetition().ForEach != nil {
			switch r.Name {
			case "key":
				return i.keyValue(cty.String), true
			case "value":
				if q.validating {
					return cty.DynamicVal, true
				}
				return q.EachValue(i), true
			}
		}
	case ref.Self:
		if i != nil && i.Block.Resource != nil {
			if q.validating {
				return cty.DynamicVal, true
			}
			return q.InstanceValue(i), true
		}
	case ref.Path:
		return q.path(s.Module, r.Name)
	case ref.Terraform, ref.Tofu:
		if r.Kind == ref.Tofu && !q.Profile.TofuWorkspace {
			break
		}
		switch r.Name {
		case "workspace":
			return cty.StringVal(q.Workspace), true
		case "applying":
			return cty.False.Mark(mark.Ephemeral), q.Profile.Ephemeral
		}
	default:
	}
	return cty.NilVal, false
}

func (q *Query) path(m *Module, name string) (cty.Value, bool) {
	switch name {
	case "module":
		return cty.StringVal(filepath.ToSlash(m.Config.Dir)), true
	case "root":
		return cty.StringVal("."), true
	case "cwd":
		dir, err := filepath.Abs(q.Config.Dir)
		return cty.StringVal(filepath.ToSlash(dir)), err == nil
	}
	return cty.NilVal, false
}
