package eval

import (
	"cmp"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"planx/eval/depend"
	"planx/eval/funcs"
	"planx/eval/ref"
	"planx/planread/config"
)

// attributeNames stands in for a schema where there is neither one nor a plan: a resource is taken to have
// every attribute that the configuration might read from it, so that try never falls back because an attribute is missing.
type attributeNames struct {
	direct   map[depend.Node]map[string]bool // attributes selected right after the resource's name, as in aws_vpc.a.id
	passed   map[depend.Node]bool            // resources that are passed on whole, so that any name in indirect may be read from them
	indirect map[string]bool
}

func (a *attributeNames) of(resource depend.Node) []string {
	names := slices.Collect(maps.Keys(a.direct[resource]))
	if a.passed[resource] {
		names = slices.AppendSeq(names, maps.Keys(a.indirect))
	}
	return names
}

func findAttributeNames(graph *depend.Graph, root *config.Module) *attributeNames {
	a := &attributeNames{direct: map[depend.Node]map[string]bool{}, passed: map[depend.Node]bool{}, indirect: map[string]bool{}}
	for m := range root.All() {
		for _, r := range graph.Index(m).All {
			a.noteReference(r)
		}
		for _, n := range depend.Nodes(m) {
			for _, expr := range n.Expressions() {
				_ = hclsyntax.VisitAll(expr, a.noteSelection)
			}
		}
	}
	return a
}

// noteSelection records the attribute names that node selects from a computed value, as in f(x).id or lookup(x, "id").
func (a *attributeNames) noteSelection(node hclsyntax.Node) hcl.Diagnostics {
	switch node := node.(type) {
	case *hclsyntax.RelativeTraversalExpr:
		a.noteIndirect(node.Traversal)
	case *hclsyntax.FunctionCallExpr:
		if funcs.FactsOf(node.Name).Flow == funcs.LooksUp && len(node.Args) > 1 {
			key, diags := node.Args[1].Value(nil)
			if !diags.HasErrors() && key.Type() == cty.String && key.IsKnown() && !key.IsNull() {
				a.indirect[key.AsString()] = true
			}
		}
	}
	return nil
}

func (a *attributeNames) noteReference(r *depend.Reference) {
	if r.Target.Module == nil || r.Kind != ref.Resource {
		a.noteIndirect(r.Rest)
		return
	}
	name := cmp.Or(firstAttribute(r.Rest), attributeOfInstances(r.Nesting))
	if name == "" {
		a.passed[r.Target] = true
		return
	}
	if a.direct[r.Target] == nil {
		a.direct[r.Target] = map[string]bool{}
	}
	a.direct[r.Target][name] = true
}

// attributeOfInstances returns "id" if the reference x.y is used as x.y[i].id or x.y[*].id, and "" for any other use.
func attributeOfInstances(reference depend.Nesting) string {
	var selection hclsyntax.Expression
	switch parent := reference.Parent().(type) {
	case *hclsyntax.IndexExpr:
		if parent.Collection == reference.Expression() {
			selection = reference.Outer().Parent()
		}
	case *hclsyntax.SplatExpr:
		if parent.Source == reference.Expression() {
			selection = parent.Each
		}
	}
	if relative, ok := selection.(*hclsyntax.RelativeTraversalExpr); ok {
		return firstAttribute(relative.Traversal)
	}
	return ""
}

func (a *attributeNames) noteIndirect(t hcl.Traversal) {
	for _, step := range t {
		if attribute, ok := step.(hcl.TraverseAttr); ok {
			a.indirect[attribute.Name] = true
		}
	}
}

func firstAttribute(t hcl.Traversal) string {
	for _, step := range t {
		if attribute, ok := step.(hcl.TraverseAttr); ok {
			return attribute.Name
		}
	}
	return ""
}
