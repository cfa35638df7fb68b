package rule

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"planx/eval"
	"planx/eval/explain"
	"planx/eval/rewrite/edit"
)

// rekeyed completes a keying: each block that takes the new keys goes on using the old ones as values.
// With copied, those blocks get the new collection as their own for_each.
func (s *site) rekeyed(k keying, copied bool) *Proposal {
	p := &Proposal{Title: "key the instances by " + k.by, Safety: Rekeys, Edits: k.edits}
	if copied {
		p.Edits = nil
	}
	direct, chained := s.takers()
	all := slices.Concat(direct, chained)
	lookup := ""
	for _, b := range all {
		oldKey := k.oldKey
		if !slices.Contains(direct, b) {
			oldKey = ""
		} else if copied {
			p.Edits = append(p.Edits, replace(b.Repetition().ForEach.Range(), k.text))
		}
		if oldKey == "" && len(s.rewriteEachKey(b, "", all)) > 0 {
			if lookup == "" {
				if lookup = s.oldKeyLookup(k, p); lookup == "" {
					return nil
				}
			}
			oldKey = lookup
		}
		p.Edits = append(p.Edits, s.rewriteEachKey(b, oldKey, all)...)
	}
	if k.by == "position" {
		p.Notes = append(p.Notes, "With positions as keys, removing an element from the middle shifts the instances after it.")
	}
	return p.assuming(Duplicates|Nulls|Empties, "the old keys all differ")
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

// oldKeyLookup brings the table of old keys to the finding's module, and gives the expression that reads it.
func (s *site) oldKeyLookup(k keying, p *Proposal) string {
	if s.step.Scope.Iteration != nil {
		return ""
	}
	r := &relay{site: s, suffix: "_keys", source: func(step *explain.Step) (string, bool) {
		return k.oldKeys, step.Range == s.step.Range && step.Expr != nil
	},
		declaration: "description = \"What some keys of %s stand for, where that is not known until apply.\"\ntype = map(string)\ndefault = {}"}
	table, ok := r.from(s.finding.Explanation.Trace)
	if !ok {
		return ""
	}
	if b := s.finding.Block; table == k.oldKeys {
		var local edit.Edit
		local, table = s.addLocal(b.Module.Config, b.DeclRange(), b.Name()[strings.LastIndex(b.Name(), ".")+1:]+"_keys", table)
		r.add(local)
	}
	p.Edits = append(p.Edits, r.edits...)
	return "lookup(" + table + ", each.key, each.key)"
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
			e := use.around[len(use.around)-1].(*hclsyntax.ScopeTraversalExpr)
			index, isIndex := use.parent().(*hclsyntax.IndexExpr)
			switch picks := isIndex && index.Key == e && picksInstance(index.Collection); {
			case name == "key" && !picks:
				edits = append(edits, replace(hcl.Traversal(e.Traversal[:2]).SourceRange(), oldKey))
			case name == "value" && picks && oldKey != "":
				edits = append(edits, replace(e.Range(), "each.key"))
			}
		}
	}
	return edits
}
