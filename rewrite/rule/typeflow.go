package rule

import (
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"planx/eval"
	"planx/eval/depend"
	"planx/eval/ref"
	"planx/explain/trace"
	"planx/planread/config"
)

// typeFlow follows a container whose type an edit changes, from a tuple to a list say, to all that could tell.
// It works on syntax alone, so its answer holds for all inputs. What it does not understand can tell.
type typeFlow struct {
	*site
	seen map[string]bool
}

// spot is where the container lies within a value. "" stands for any key.
type spot []string

// typeIsHidden reports whether nothing can tell the type of the container that an expression gives.
func (s *site) typeIsHidden(e expression) bool {
	flow := typeFlow{s, map[string]bool{}}
	// Every call of the directory shares the expression.
	for m := range s.Config.Root.All() {
		if m.Dir == s.module().Dir && !flow.outward(s.placementOf(m, e), nil) {
			return false
		}
	}
	return true
}

// into is where the container lies after a traversal. It is false if the traversal leaves it behind, or goes inside it.
func (at spot) into(steps hcl.Traversal) (spot, bool) {
	for _, step := range steps {
		if key, named := textOf(ref.StepKey(step)); len(at) == 0 || (at[0] != "" && named && key != at[0]) {
			return nil, false
		}
		at = at[1:]
	}
	return at, true
}

func (at spot) under(key string) spot { return append(spot{key}, at...) }

func (f typeFlow) outward(p placement, at spot) bool {
	e := p.expression()
	outer := placement{p.node, p.around[:len(p.around)-1]}
	switch parent := p.parent().(type) {
	case nil:
		return p.node.Module != nil && f.declared(p.node, e, at)
	case *hclsyntax.ParenthesesExpr, *hclsyntax.TemplateWrapExpr:
		return f.outward(outer, at)
	case *hclsyntax.TupleConsExpr:
		return f.outward(outer, at.under(""))
	case *hclsyntax.ObjectConsExpr:
		n := slices.IndexFunc(parent.Items, func(item hclsyntax.ObjectConsItem) bool { return item.ValueExpr == e })
		name, _ := constantText(parent.Items[max(n, 0)].KeyExpr)
		return f.outward(outer, at.under(name))
	case *hclsyntax.RelativeTraversalExpr:
		rest, reached := at.into(parent.Traversal)
		return !reached || f.outward(outer, rest)
	case *hclsyntax.IndexExpr:
		return len(at) == 0 || f.outward(outer, at[1:])
	case *hclsyntax.ForExpr:
		if e != parent.CollExpr {
			return !parent.Group && f.outward(outer, at.under(""))
		}
		return len(at) == 0 || f.uses(p.node.Module, parent.Range(), func(t hcl.Traversal) (hcl.Traversal, bool) { return t[1:], t.RootName() == parent.ValVar }, at[1:])
	case *hclsyntax.BinaryOpExpr:
		left, _ := constant(parent.LHS)
		right, _ := constant(parent.RHS)
		return left.IsNull() || right.IsNull()
	case *hclsyntax.FunctionCallExpr:
		return f.argument(outer, parent, e, at)
	}
	return false
}

func (f typeFlow) argument(outer placement, call *hclsyntax.FunctionCallExpr, e expression, at spot) bool {
	first := e == call.Args[0] && !call.ExpandFinal
	switch trace.FunctionName(call) {
	case "length", "keys", "join", "jsonencode", "yamlencode", "format", "formatlist", "compact", "sort", "sum", "min", "max", "alltrue", "anytrue":
		return true
	case "toset", "tolist", "tomap", "distinct", "contains", "index":
		return first && len(at) == 0
	case "element", "one":
		return first && (len(at) == 0 || f.outward(outer, at[1:]))
	case "sensitive", "nonsensitive", "try":
		return f.outward(outer, at)
	case "values":
		return len(at) > 0 && f.outward(outer, at[1:].under(""))
	case "merge":
		return len(at) > 0 && !call.ExpandFinal && f.outward(outer, at)
	}
	return false
}

// uses follows the references that stand in a range of a module, or anywhere in it if the range is empty.
func (f typeFlow) uses(m *config.Module, within hcl.Range, match func(hcl.Traversal) (rest hcl.Traversal, ok bool), at spot) bool {
	for _, p := range f.placementsIn(m, within, func(e expression) bool {
		_, ok := e.(*hclsyntax.ScopeTraversalExpr)
		return ok && (within.Filename == "" || within.Overlaps(e.Range()))
	}) {
		if rest, ok := match(p.expression().(*hclsyntax.ScopeTraversalExpr).Traversal); ok {
			if inner, reached := at.into(rest); reached && !f.outward(p, inner) {
				return false
			}
		}
	}
	return true
}

func (f typeFlow) named(m *config.Module, within hcl.Range, root, name string, at spot) bool {
	id := fmt.Sprint(m.Path, within, root, name, []string(at))
	if f.seen[id] {
		return true
	}
	f.seen[id] = true
	return f.uses(m, within, func(t hcl.Traversal) (hcl.Traversal, bool) { return t[min(2, len(t)):], startsWith(t, root, name) }, at)
}

// declared follows the value of a whole argument, local or output.
func (f typeFlow) declared(n depend.Node, e expression, at spot) bool {
	m := n.Module
	switch n.Kind {
	case depend.Local:
		return f.named(m, hcl.Range{}, "local", n.Name, at)
	case depend.Output:
		return false // the state keeps the type of a root output, and other callers may do anything with that of a module
	case depend.Call:
		call := m.Calls[n.Name]
		for name, argument := range call.Arguments {
			if argument.Expr == e && call.Module != nil && call.Module.Variables[name] != nil {
				return !call.Module.Variables[name].Type.HasDynamicTypes() || f.named(call.Module, hcl.Range{}, "var", name, at)
			}
		}
		return f.repetition(m, call.Range, call.Repetition, e, at)
	case depend.Resource:
		r := m.Resources[n.Resource]
		shape := f.Schemas.Resource(r.ProviderSource, r.Addr)
		if _, repeated := eval.RepeatedBy(r.Repetition); repeated == e {
			return f.repetition(m, r.Range, r.Repetition, e, at)
		}
		for name, argument := range r.Body.Attributes {
			if argument.Expr == e && shape != nil && shape.ImpliedType().HasAttribute(name) {
				return !shape.ImpliedType().AttributeType(name).HasDynamicTypes()
			}
		}
	default:
	}
	return false
}

func (f typeFlow) repetition(m *config.Module, block hcl.Range, r config.Repetition, e expression, at spot) bool {
	return e == r.ForEach && (len(at) == 0 || f.named(m, block, "each", "value", at[1:]))
}
