package rule

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"planx/eval"
	"planx/explain/trace"
	"planx/planread/config"
	"planx/rewrite/edit"
)

// reach is how far a change of keys goes.
type reach int

const (
	// inPlace changes the collection where it stands.
	inPlace reach = iota
	// withReaders also lets the for expressions and indexes over what is rekeyed go by the old keys.
	withReaders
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
	flow := s.keyFlow(how)
	table, reached := "", true
	oldKeys := func() string {
		if table == "" && reached {
			table, reached = s.oldKeyTable(k, p)
		}
		return table
	}
	lookup := func(key string) string { return fmt.Sprintf("lookup(%s, %s, %s)", oldKeys(), key, key) }
	for _, b := range flow.blocks {
		oldKey := ""
		if flow.gets[b.Name()] == sameEntries {
			oldKey = k.oldKey
		}
		if how == copied && s.sharesForEach(b) {
			p.Edits = append(p.Edits, replace(b.Repetition().ForEach.Range(), k.text))
		}
		if oldKey == "" && len(flow.rewriteEachKey(b, "")) > 0 {
			oldKey = lookup("each.key")
		}
		p.Edits = append(p.Edits, flow.rewriteEachKey(b, oldKey)...)
	}
	if how == withReaders {
		edits := slices.Concat(flow.rewriteLoopKeys(lookup), flow.rewriteKeyLists(lookup), flow.rewriteIndexes(oldKeys))
		if p.Edits = append(p.Edits, edits...); len(edits) == 0 {
			return nil
		}
	}
	if !reached || slices.ContainsFunc(s.Blocks(s.finding.Block.Module), func(b *eval.Block) bool { return !allowsValues(b, p.Edits) }) {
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

// oldKeyTable brings the table of old keys to the finding's module, and gives the reference to it.
func (s *site) oldKeyTable(k keying, p *Proposal) (string, bool) {
	r := &relay{
		site: s, suffix: "_keys",
		declaration: "description = \"What some keys of %s stand for, where that is not known until apply.\"\ntype = map(string)\ndefault = {}",
		source:      func(step *trace.Step) (string, bool) { return k.oldKeys, s.isSite(step) },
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
