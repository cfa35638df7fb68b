package rule

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"planx/eval"
	"planx/rewrite/edit"
)

// picks reports whether a reference is the index into something that has the new keys.
func (f *keyFlow) picks(use placement) bool {
	collection, key := expression(nil), expression(nil)
	if index, ok := use.parent().(*hclsyntax.IndexExpr); ok {
		collection, key = index.Collection, index.Key
	} else if call := callOf(use.parent(), "lookup"); call != nil && len(call.Args) > 1 {
		collection, key = call.Args[0], call.Args[1]
	}
	return key == use.expression() && f.of(collection, nil) != noKeys
}

// rewriteEachKey replaces each.key in a block, except where it picks from something that gets the same new keys.
func (f *keyFlow) rewriteEachKey(b *eval.Block, oldKey string) (edits []edit.Edit) {
	for _, name := range []string{"key", "value"} {
		for _, use := range f.referencesTo(b.Module.Config, "each", name) {
			if use.node != b.Node() {
				continue
			}
			e := use.expression().(*hclsyntax.ScopeTraversalExpr)
			switch isKey, picks := name == "key" || f.gets[b.Name()] == keySet, f.picks(use); {
			case isKey && !picks:
				edits = append(edits, replace(e.Traversal[:2].SourceRange(), oldKey))
			case !isKey && picks && len(e.Traversal) == 2 && oldKey != "":
				edits = append(edits, replace(e.Range(), "each.key"))
			}
		}
	}
	return edits
}

// rewriteLoopKeys replaces the key variable of each for expression over something that has the new keys.
func (f *keyFlow) rewriteLoopKeys(oldKey func(string) string) (edits []edit.Edit) {
	for _, use := range f.placements(f.finding.Block.Module.Config, func(e expression) bool {
		reference, ok := e.(*hclsyntax.ScopeTraversalExpr)
		return ok && len(reference.Traversal) == 1
	}) {
		e := use.expression()
		name := hcl.ExprAsKeyword(e)
		loop := use.binder(name)
		if loop == nil || loop.KeyVar != name || f.picks(use) || (f.handOn[loop] && e == handedOn(loop)) {
			continue
		}
		if f.isMap(loop.CollExpr) {
			edits = append(edits, replace(e.Range(), oldKey(name)))
		}
	}
	return edits
}

// rewriteIndexes translates each index into something that has the new keys, where that index is not a key of its own.
func (f *keyFlow) rewriteIndexes(oldKeys func() string) (edits []edit.Edit) {
	for _, place := range f.placements(f.finding.Block.Module.Config, func(e expression) bool {
		index, ok := e.(*hclsyntax.IndexExpr)
		return ok && f.isMap(index.Collection)
	}) {
		if key := place.expression().(*hclsyntax.IndexExpr).Key; !f.isNewKey(place, key) {
			edits = append(edits, wrap(key, "lookup({ for new_key, old_key in "+oldKeys()+" : old_key => new_key }, ", ", "+f.text(key)+")")...)
		}
	}
	return edits
}

// isNewKey reports whether an index stands for the key of a rekeyed block, or of a for expression over the new keys.
func (f *keyFlow) isNewKey(place placement, key expression) bool {
	if text := f.text(key); text == "each.key" || text == "each.value" {
		return slices.ContainsFunc(f.blocks, func(b *eval.Block) bool { return b.Node() == place.node })
	}
	name := hcl.ExprAsKeyword(key)
	loop := place.binder(name)
	return name != "" && loop != nil && loop.KeyVar == name && f.isMap(loop.CollExpr)
}

// rewriteKeyLists turns each list of the new keys into one of the old, unless it gives a block its instances.
func (f *keyFlow) rewriteKeyLists(oldKey func(string) string) (edits []edit.Edit) {
	for _, place := range f.placements(f.finding.Block.Module.Config, func(e expression) bool {
		call, ok := e.(*hclsyntax.FunctionCallExpr)
		return ok && callOf(call, "keys") != nil && len(call.Args) == 1 && !f.handOn[call] && f.isMap(call.Args[0])
	}) {
		key := freeVariable("new_key", f.text(place.expression()))
		edits = append(edits, wrap(place.expression(), "sort([for "+key+" in ", " : "+oldKey(key)+"])")...)
	}
	return edits
}

// isMap reports whether an expression has the new keys as its keys.
func (f *keyFlow) isMap(e expression) bool {
	gets := f.of(e, nil)
	return gets == sameEntries || gets == sameKeys
}
