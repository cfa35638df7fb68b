package eval

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"planx/planread/addr"
	"planx/planread/config"
)

// ImportsInto reports whether an import block names an instance of a resource, or something in an instance of a module call.
func (q *Query) ImportsInto(b *Block) bool {
	return slices.ContainsFunc(q.Config.Root.Imports, func(block *config.Import) bool { return mayImportInto(block, b) })
}

// mayImportInto leaves all instance keys aside.
func mayImportInto(block *config.Import, b *Block) bool {
	to, err := addr.OfExpression(block.To, nil)
	return err == nil && b.Target().WithoutKeys().Contains(to.WithoutKeys())
}

// imported reports whether an import block names the instance, or may.
func (q *Query) imported(i *Instance) bool {
	return slices.ContainsFunc(q.Config.Root.Imports, func(block *config.Import) bool {
		if !mayImportInto(block, i.Block) {
			return false
		}
		targets, _ := q.imports.slot(block, nil).get(q, func() map[string]bool { return q.importTargets(block) })
		return targets == nil || targets[i.String()] || i.StandsIn()
	})
}

// importTargets is nil if they are not all known.
func (q *Query) importTargets(block *config.Import) map[string]bool {
	targets := map[string]bool{}
	for _, s := range q.Repeated(q.root.Scope(), block.ForEach) {
		to, err := addr.OfExpression(block.To, func(key hclsyntax.Expression) cty.Value { return q.Eval(s, key).Value })
		if err != nil || to.HasAnyKey() {
			return nil
		}
		targets[to.String()] = true
	}
	return targets
}
