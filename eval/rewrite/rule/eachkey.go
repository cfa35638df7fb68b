package rule

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"planx/eval"
	"planx/eval/explain"
	"planx/eval/rewrite/edit"
	"planx/planread/config"
)

// reach is how far a change of keys goes.
type reach int

const (
	// inPlace changes the collection where it stands.
	inPlace reach = iota
	// withLoops also gives the old keys to the for expressions over the rekeyed blocks.
	withLoops
	// copied gives the blocks the new collection as their own for_each, and leaves the old one to all else.
	copied
)

// rekeyed completes a keying: each block that takes the new keys goes on using the old ones as values.
func (s *site) rekeyed(k keying, how reach) *Proposal {
	p := &Proposal{Title: "key the instances by " + k.by, Safety: Rekeys, Edits: slices.Clone(k.edits), Fragile: k.by == "position"}
	p.OldKeys = []KeyTable{{s.module().Dir, k.oldKeys}}
	if how == copied {
		p.Edits = nil
	}
	direct, chained := s.takers()
	all := slices.Concat(direct, chained)
	table, reached := "", true
	lookup := func(key string) string {
		if table == "" && reached {
			table, reached = s.oldKeyTable(k, p)
		}
		return fmt.Sprintf("lookup(%s, %s, %s)", table, key, key)
	}
	for _, b := range all {
		oldKey := k.oldKey
		if !slices.Contains(direct, b) {
			oldKey = ""
		} else if how == copied {
			p.Edits = append(p.Edits, replace(b.Repetition().ForEach.Range(), k.text))
		}
		if oldKey == "" && len(s.rewriteEachKey(b, "", all)) > 0 {
			oldKey = lookup("each.key")
		}
		uses := s.rewriteEachKey(b, oldKey, all)
		if !allowsValues(b, uses) {
			return nil
		}
		p.Edits = append(p.Edits, uses...)
	}
	if how == withLoops {
		edits := s.rewriteLoopKeys(all, lookup)
		if p.Edits = append(p.Edits, edits...); len(edits) == 0 {
			return nil
		}
	}
	if !reached {
		return nil
	}
	if s.hasSecretKeys() {
		return p.assuming(SecretKeys, "the new keys all differ")
	}
	if k.by == "position" {
		p.Notes = append(p.Notes, "With positions as keys, removing an element from the middle shifts the instances after it.")
	}
	return p.assuming(Duplicates|Nulls|Empties, "the old keys all differ, and so do the new")
}

// takers lists the blocks of the finding's module that have its for_each, and those that have one of them as theirs.
func (s *site) takers() (direct, chained []*eval.Block) {
	names := map[string]bool{}
	for grown := true; grown; {
		grown = false
		for _, b := range s.Blocks(s.finding.Block.Module) {
			switch forEach := b.Repetition().ForEach; {
			case forEach == nil || names[b.Name()]:
			case s.text(forEach) == s.text(s.finding.Expr):
				direct, names[b.Name()], grown = append(direct, b), true, true
			case names[s.text(forEach)]:
				chained, names[b.Name()], grown = append(chained, b), true, true
			}
		}
	}
	return direct, chained
}

// oldKeyTable brings the table of old keys to the finding's module, and gives the reference to it.
func (s *site) oldKeyTable(k keying, p *Proposal) (string, bool) {
	if s.step.Scope.Iteration != nil {
		return "", false
	}
	r := &relay{
		site: s, suffix: "_keys",
		declaration: "description = \"What some keys of %s stand for, where that is not known until apply.\"\ntype = map(string)\ndefault = {}",
		source: func(step *explain.Step) (string, bool) {
			return k.oldKeys, step.Range == s.step.Range && step.Expr != nil
		},
		// What the table is made from may be null where the collection is not used.
		onlyIf: func(condition, table string) string { return condition + " ? " + parenthesised(table) + " : {}" },
	}
	table, ok := r.from(s.finding.Explanation.Trace)
	if !ok {
		return "", false
	}
	if b := s.finding.Block; table == k.oldKeys || isOperation(table) {
		var local edit.Edit
		local, table = s.addLocal(b.Module.Config, b.DeclRange(), localName(b)+"_keys", table)
		r.add(local)
	}
	p.Edits = append(p.Edits, r.edits...)
	return table, true
}

// localName is the last label of a block.
func localName(b *eval.Block) string { return b.Name()[strings.LastIndex(b.Name(), ".")+1:] }

// allowsValues is false if an edit lies where the engine takes each.key, but neither each.value nor a local.
func allowsValues(b *eval.Block, edits []edit.Edit) bool {
	if b.Resource == nil {
		return true
	}
	return !slices.ContainsFunc(onlyKeysIn(b.Resource), func(at hcl.Range) bool {
		return slices.ContainsFunc(edits, func(e edit.Edit) bool { return e.File == at.Filename && at.ContainsOffset(e.Start) })
	})
}

// onlyKeysIn lists the triggers of a resource, and what it runs on destroy, with the connection for that.
func onlyKeysIn(r *config.Resource) (ranges []hcl.Range) {
	for _, trigger := range r.ReplaceTriggeredBy {
		ranges = append(ranges, trigger.Range())
	}
	if r.Syntax == nil {
		return ranges
	}
	var onDestroy, connections []hcl.Range
	for _, block := range r.Syntax.Body.Blocks {
		if when := block.Body.Attributes["when"]; block.Type == "provisioner" && when != nil && hcl.ExprAsKeyword(when.Expr) != "create" {
			onDestroy = append(onDestroy, block.Range())
		} else if block.Type == "connection" {
			connections = append(connections, block.Range())
		}
	}
	if len(onDestroy) == 0 {
		return ranges
	}
	return slices.Concat(ranges, onDestroy, connections)
}

// rewriteEachKey replaces each.key in a block, except where it picks an instance of a block that gets the same new keys.
func (s *site) rewriteEachKey(b *eval.Block, oldKey string, sameKeys []*eval.Block) (edits []edit.Edit) {
	picksInstance := func(e expression) bool {
		return slices.ContainsFunc(sameKeys, func(other *eval.Block) bool { return s.text(e) == other.Name() })
	}
	for _, name := range []string{"key", "value"} {
		for _, use := range s.referencesTo(b.Module.Config, "each", name) {
			if use.node != b.Node() {
				continue
			}
			e := use.expression().(*hclsyntax.ScopeTraversalExpr)
			index, isIndex := use.parent().(*hclsyntax.IndexExpr)
			switch picks := isIndex && index.Key == e && picksInstance(index.Collection); {
			case name == "key" && !picks:
				edits = append(edits, replace(e.Traversal[:2].SourceRange(), oldKey))
			case name == "value" && picks && oldKey != "":
				edits = append(edits, replace(e.Range(), "each.key"))
			}
		}
	}
	return edits
}

// rewriteLoopKeys replaces the key variable of each for expression over one of the blocks.
func (s *site) rewriteLoopKeys(blocks []*eval.Block, oldKey func(string) string) (edits []edit.Edit) {
	for _, place := range s.placements(s.finding.Block.Module.Config, func(e expression) bool {
		loop, ok := e.(*hclsyntax.ForExpr)
		return ok && loop.KeyVar != "" && slices.ContainsFunc(blocks, func(b *eval.Block) bool { return s.text(loop.CollExpr) == b.Name() })
	}) {
		loop := place.expression().(*hclsyntax.ForExpr)
		for _, part := range []expression{loop.KeyExpr, loop.ValExpr, loop.CondExpr} {
			if part == nil {
				continue
			}
			edits = append(edits, substitutions(part, func(t hcl.Traversal) (string, int) {
				if t.RootName() != loop.KeyVar {
					return "", 0
				}
				return oldKey(loop.KeyVar), 1
			})...)
		}
	}
	return edits
}
