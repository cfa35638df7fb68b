package eval

import (
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"planx/eval/depend"
	"planx/eval/ref"
	"planx/internal/ctyval"
	"planx/planread/config"
)

// attributeNames stands in for a schema where there is neither one nor a plan: a resource is taken to have
// every attribute that the configuration might read from it, so that no try falls back for want of one.
type attributeNames struct {
	direct   map[depend.Node]map[string]bool // read in the reference that names the resource
	passed   map[depend.Node]bool            // the resource is used whole, so any read may reach it
	indirect map[string]bool
}

func (a *attributeNames) of(resource depend.Node) []string {
	names := slices.Collect(maps.Keys(a.direct[resource]))
	if a.passed[resource] {
		names = slices.AppendSeq(names, maps.Keys(a.indirect))
	}
	return names
}

func findAttributeNames(root *config.Module) *attributeNames {
	a := &attributeNames{direct: map[depend.Node]map[string]bool{}, passed: map[depend.Node]bool{}, indirect: map[string]bool{}}
	for m := range root.All() {
		for _, n := range depend.Nodes(m) {
			for _, expr := range n.Expressions() {
				a.scan(m, expr)
			}
		}
	}
	return a
}

func (a *attributeNames) scan(m *config.Module, expr hclsyntax.Expression) {
	// Parents are visited first, so x.y[i].id and x.y[*].id claim their reference before it is seen alone.
	readAs := map[hclsyntax.Expression]string{}
	_ = hclsyntax.VisitAll(expr, func(node hclsyntax.Node) hcl.Diagnostics {
		switch node := node.(type) {
		case *hclsyntax.RelativeTraversalExpr:
			a.noteIndirect(node.Traversal)
			if index, ok := node.Source.(*hclsyntax.IndexExpr); ok {
				readAs[index.Collection] = firstAttribute(node.Traversal)
			}
		case *hclsyntax.SplatExpr:
			if each, ok := node.Each.(*hclsyntax.RelativeTraversalExpr); ok {
				readAs[node.Source] = firstAttribute(each.Traversal)
			}
		case *hclsyntax.FunctionCallExpr:
			if node.Name == "lookup" && len(node.Args) > 1 {
				if key, diags := node.Args[1].Value(nil); !diags.HasErrors() && key.Type() == cty.String && ctyval.IsKnownScalar(key) && !key.IsNull() {
					a.indirect[key.AsString()] = true
				}
			}
		case *hclsyntax.ScopeTraversalExpr:
			a.noteReference(m, node.Traversal, readAs[node])
		}
		return nil
	})
}

func (a *attributeNames) noteReference(m *config.Module, t hcl.Traversal, readAs string) {
	r, problem := ref.Parse(t)
	if problem != nil || r.Kind != ref.Resource || m.Resources[r.Resource] == nil {
		if problem == nil && (r.Kind == ref.Variable || r.Kind == ref.Local || r.Kind == ref.Module) {
			t = r.Rest
		}
		a.noteIndirect(t)
		return
	}
	n := depend.OfResource(m, r.Resource)
	name := firstAttribute(r.Rest)
	if name == "" {
		name = readAs
	}
	if name == "" {
		a.passed[n] = true
		return
	}
	if a.direct[n] == nil {
		a.direct[n] = map[string]bool{}
	}
	a.direct[n][name] = true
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
