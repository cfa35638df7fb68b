package secret

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"planx/eval"
	"planx/eval/depend"
	"planx/internal/ctyval"
	"planx/internal/mark"
	"planx/planread/config"
)

// Arguments lists values with marks on what has the name of a secret, where neither a schema nor the plan can tell:
// in a resource that the plan lacks, and in a provider, a backend, a connection or a module's source.
func Arguments(q *eval.Query) (secrets []cty.Value) {
	for c := range q.Config.Root.All() {
		for _, r := range c.Resources {
			secrets = append(secrets, inResource(q, c, r)...)
		}
		for _, call := range c.Calls {
			if password := passwordIn(call.Source); password != "" {
				secrets = append(secrets, cty.StringVal(password).Mark(mark.Sensitive))
			}
		}
		for _, expr := range inSettings(c) {
			for _, m := range q.Modules(c) {
				secrets = append(secrets, q.Eval(m.Scope(), expr).Value.Mark(mark.Sensitive))
			}
		}
	}
	return secrets
}

// passwordIn returns the password in a source such as git::https://user:password@host/path, as it is written.
func passwordIn(source string) string {
	_, rest, _ := strings.Cut(source, "://")
	authority, _, _ := strings.Cut(rest, "/")
	_, password, _ := strings.Cut(authority[:max(strings.LastIndexByte(authority, '@'), 0)], ":")
	return password
}

func inResource(q *eval.Query, c *config.Module, r *config.Resource) (secrets []cty.Value) {
	isSecret := func(name string) bool { return namesSecret(r.Addr.Type, name) }
	if len(named(r.Body, isSecret)) == 0 || q.Schemas.Resource(r.ProviderSource, r.Addr) != nil {
		return nil
	}
	writeOnly := len(named(r.Body, namesWriteOnly)) > 0 // a plan holds none of those
	for _, m := range q.Modules(c) {
		for _, i := range q.InstancesOrStandIn(m.Block(depend.OfResource(c, r.Addr))) {
			if !q.PlanIsCurrent() || q.Object(i).Predicted {
				secrets = append(secrets, namedIn(q.Configuration(i).Value, isSecret)...)
			} else if writeOnly {
				secrets = append(secrets, namedIn(q.Configuration(i).Value, namesWriteOnly)...)
			}
		}
	}
	return secrets
}

// inSettings lists the secret arguments of a module that belong to no resource type.
func inSettings(c *config.Module) (exprs []hclsyntax.Expression) {
	isSecret := func(name string) bool { return namesSecret("", name) }
	for _, p := range c.Providers {
		exprs = append(exprs, named(p.Body, isSecret)...)
	}
	blocks := slices.Clone(c.Settings)
	for _, r := range c.Resources {
		if len(r.Extra) > 0 && r.Syntax != nil {
			blocks = append(blocks, slices.DeleteFunc(slices.Clone(r.Syntax.Body.Blocks), func(b *hclsyntax.Block) bool {
				return b.Type != "connection" && b.Type != "provisioner"
			})...)
		}
	}
	for _, block := range blocks {
		_ = hclsyntax.VisitAll(block, func(node hclsyntax.Node) hcl.Diagnostics {
			if attribute, ok := node.(*hclsyntax.Attribute); ok && isSecret(attribute.Name) {
				exprs = append(exprs, attribute.Expr)
			}
			return nil
		})
	}
	return exprs
}

// named lists the expressions that have one of some names: as arguments at any depth, or as keys of an object that is written out.
func named(body *config.Body, is func(name string) bool) (exprs []hclsyntax.Expression) {
	var visit func(name string, expr hclsyntax.Expression)
	visit = func(name string, expr hclsyntax.Expression) {
		if is(name) {
			exprs = append(exprs, expr)
			return
		}
		switch expr := expr.(type) {
		case *hclsyntax.ObjectConsExpr:
			for _, item := range expr.Items {
				if key, _ := item.KeyExpr.Value(nil); key.Type() == cty.String && key.IsKnown() && !key.IsNull() {
					visit(key.AsString(), item.ValueExpr)
				}
			}
		case *hclsyntax.TupleConsExpr:
			for _, element := range expr.Exprs {
				visit("", element)
			}
		}
	}
	for name, attribute := range body.Attributes {
		visit(name, attribute.Expr)
	}
	for _, block := range body.Blocks {
		exprs = append(exprs, named(block.Body, is)...)
	}
	return exprs
}

// namedIn lists the strings in a value that have one of some names, or that are the elements of what has one, each with a mark.
// It looks further into a block of such a name, which holds other things too.
func namedIn(v cty.Value, is func(name string) bool) (secrets []cty.Value) {
	var visit func(v cty.Value, own, outer bool)
	visit = func(v cty.Value, own, outer bool) {
		switch v, _ = v.Unmark(); {
		case v.Type() == cty.String && (own || outer):
			secrets = append(secrets, v.Mark(mark.Sensitive))
		case v.IsKnown() && !v.IsNull() && v.CanIterateElements():
			for key, element := range v.Elements() {
				visit(element, ctyval.IsMapping(v.Type()) && is(key.AsString()), own)
			}
		}
	}
	visit(v, false, false)
	return secrets
}
