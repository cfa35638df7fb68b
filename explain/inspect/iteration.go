package inspect

import (
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"planx/eval"
	"planx/internal/english"
	"planx/planread/config"
)

// labelWidth is how much of a variable's value goes into the label of an iteration.
const labelWidth = 60

func (d Drill) iterations(s eval.Scope, e *hclsyntax.ForExpr) []*Item {
	collection := d.clause("in", s, e.CollExpr)
	items := []*Item{collection}
	if d.Words.Hides(collection.Value) {
		return items
	}
	for _, pass := range d.Query.Iterations(s, e) {
		if d.Query.Err() != nil {
			break
		}
		item := d.iteration(pass, func(d Drill) []*Item { return d.clauses(pass.Scope(), e) })
		item.Range = e.Range()
		if e.CondExpr != nil {
			switch item.Verdict = d.outcome(d.Query.Eval(item.Scope, e.CondExpr).Value); item.Verdict {
			case Chosen:
				item.Note = "kept"
			case Rejected:
				item.Note = "dropped"
			case Undecided:
				item.Note = "undecided"
			default:
			}
		}
		// With a secret filter, the values and errors of the passes would tell which were kept.
		if e.CondExpr == nil || item.Verdict == Chosen {
			item.Result = d.Query.Eval(item.Scope, e.ValExpr)
		}
		items = append(items, item)
	}
	return items
}

func (d Drill) clauses(s eval.Scope, e *hclsyntax.ForExpr) []*Item {
	var items []*Item
	if e.CondExpr != nil {
		items = append(items, d.clause("if", s, e.CondExpr))
	}
	if e.KeyExpr != nil {
		items = append(items, d.clause("key", s, e.KeyExpr))
	}
	return append(items, d.clause("value", s, e.ValExpr))
}

// iteration is an item that opens into the variables of a pass, and then its body.
func (d Drill) iteration(pass *eval.Iteration, body func(Drill) []*Item) *Item {
	shown := d.Words.Iteration(pass)
	names, values := pass.Names(), []cty.Value{shown.Key, shown.Value}
	if pass.For == nil {
		names = []string{names[0] + ".key", names[0] + ".value"}
	}
	values = values[len(values)-len(names):]
	item := &Item{Kind: KindIteration, Scope: pass.Scope(), Label: names[0] + " = " + d.Words.Brief(values[0], labelWidth)}
	// A position says little, so the element is named too.
	if len(names) > 1 && pass.Key.Type() == cty.Number {
		item.Label += ", " + names[1] + " = " + d.Words.Brief(values[1], labelWidth)
	}
	if pass.Position < 0 {
		item.Label, item.Verdict = "any element", Undecided
	}
	item.parts = func(d Drill) []*Item {
		var items []*Item
		for i, name := range names {
			items = append(items, scoped(item.Scope, Value(name, "", values[i])))
		}
		return append(items, body(d)...)
	}
	return item
}

func scoped(s eval.Scope, it *Item) *Item {
	it.Scope = s
	return it
}

func (d Drill) dynamic(s eval.Scope, block *config.Block) *Item {
	item := &Item{Kind: KindGroup, Label: "dynamic " + block.Type, Scope: s, Range: block.DeclRange}
	collection := d.Expression("for_each", s, block.Dynamic.ForEach)
	var passes []*eval.Iteration
	if !d.Words.Hides(collection.Value) {
		passes, collection.Diagnostics = d.Query.Passes(s, block.Dynamic)
		if item.Note = english.Counted(len(passes), "block"); len(passes) == 1 && passes[0].Position < 0 {
			item.Note = "blocks not known"
		}
	}
	item.parts = func(d Drill) []*Item {
		own := *collection // its parent may veil it
		items := []*Item{&own}
		for _, pass := range passes {
			items = append(items, d.iteration(pass, func(d Drill) []*Item { return d.body(pass.Scope(), block.Body) }))
			items[len(items)-1].Range = block.DeclRange
		}
		return items
	}
	return item
}
