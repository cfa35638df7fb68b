package eval

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"planx/planread/addr"
	"planx/planread/config"
	"planx/planread/plan"
)

// formerAddressLimit ends the search where moved blocks, read backwards, make ever longer addresses.
const formerAddressLimit = 1000

// movedObject finds the existing object that a move would bring to the instance, or gives nil.
// Only a state, or a plan of other sources, has it at its old address.
func (q *Query) movedObject(i *Instance) *plan.Object {
	addresses := []string{i.String()}
	for n := 0; n < min(len(addresses), formerAddressLimit); n++ { //nolint:intrange // the list grows
		if t, err := addr.Parse(addresses[n]); err == nil && t.Resource.Type == i.Block.Resource.Addr.Type {
			block := q.Plan.Block(t.Module.String(), t.Resource)
			if object := block.Object(t.Key); object != nil {
				return object
			}
			// Adding or removing count moves the first instance by itself.
			if other, implied := impliedMoves[t.Key]; implied && block.Object(other) != nil {
				return block.Object(other)
			}
		}
		for m := i.Block.Module; m != nil; m = m.parent() {
			for _, move := range m.Config.Moved {
				if former, ok := undo(move, m.Qualify(""), addresses[n]); ok && !slices.Contains(addresses, former) {
					addresses = append(addresses, former)
				}
			}
		}
	}
	return nil
}

var impliedMoves = map[addr.Key]addr.Key{addr.NoKey: addr.IntKey(0), addr.IntKey(0): addr.NoKey}

// undo gives the address that a move, written in the module with that prefix, takes to this one.
func undo(move *config.Moved, prefix, address string) (string, bool) {
	return relocate(address, prefix+spell(move.To), prefix+spell(move.From))
}

func relocate(address, from, to string) (string, bool) {
	rest, ok := strings.CutPrefix(address, from)
	wholeBlock := !strings.HasSuffix(from, "]") && !strings.HasSuffix(to, "]")
	return to + rest, ok && (rest == "" || rest[0] == '.' || rest[0] == '[' && wholeBlock)
}

// Mover gives a function that follows the moved blocks of the root module from the address of an object to where it ends up.
func (q *Query) Mover() func(address string) string {
	var moves [][2]string
	for _, move := range q.Config.Root.Moved {
		moves = append(moves, [2]string{spell(move.From), spell(move.To)})
	}
	return func(address string) string {
		used := map[int]bool{}
		for n := 0; n < len(moves); n++ {
			if moved, ok := relocate(address, moves[n][0], moves[n][1]); ok && !used[n] {
				address, used[n], n = moved, true, -1
			}
		}
		return address
	}
}

// ImportsInto reports whether an import block names an instance of a resource, or something in an instance of a module call.
func (q *Query) ImportsInto(b *Block) bool {
	return slices.ContainsFunc(q.Config.Root.Imports, func(block *config.Import) bool {
		written, _ := spellTarget(block.To, nil)
		return strings.HasPrefix(written+".", b.Node().String()+".")
	})
}

func spell(t hcl.Traversal) string {
	var text strings.Builder
	for _, step := range t {
		switch step := step.(type) {
		case hcl.TraverseRoot:
			text.WriteString(step.Name)
		case hcl.TraverseAttr:
			text.WriteString("." + step.Name)
		case hcl.TraverseIndex:
			key, _ := addr.KeyOf(step.Key)
			text.WriteString(key.String())
		}
	}
	return text.String()
}

// imported reports whether an import block names the instance, or may.
func (q *Query) imported(i *Instance) bool {
	return slices.ContainsFunc(q.Config.Root.Imports, func(block *config.Import) bool {
		if written, _ := spellTarget(block.To, nil); written != i.Block.Node().String() {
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
		address, known := spellTarget(block.To, func(key hclsyntax.Expression) cty.Value { return q.Eval(s, key).Value })
		if !known {
			return nil
		}
		targets[address] = true
	}
	return targets
}

// spellTarget gives the address in the "to" of an import. With no way to evaluate keys it leaves them out.
func spellTarget(e hclsyntax.Expression, evaluate func(hclsyntax.Expression) cty.Value) (address string, known bool) {
	var steps hcl.Traversal
	switch e := e.(type) {
	case *hclsyntax.ScopeTraversalExpr:
		steps, known = e.Traversal, true
	case *hclsyntax.RelativeTraversalExpr:
		address, known = spellTarget(e.Source, evaluate)
		steps = e.Traversal
	case *hclsyntax.IndexExpr:
		if address, known = spellTarget(e.Collection, evaluate); evaluate != nil {
			key, valid := addr.KeyOf(evaluate(e.Key))
			return address + key.String(), known && valid
		}
	}
	if evaluate == nil {
		steps = slices.DeleteFunc(slices.Clone(steps), func(step hcl.Traverser) bool {
			_, key := step.(hcl.TraverseIndex)
			return key
		})
	}
	return address + spell(steps), known
}
