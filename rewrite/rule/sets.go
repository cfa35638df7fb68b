package rule

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"planx/eval/depend"
	"planx/explain/trace"
	"planx/planread/config"
	"planx/rewrite/edit"
)

// skipSet works because a for expression can go through a set that holds unknowns, and a list of them has a length.
func skipSet(s *site) []*Proposal {
	const unordered = "no two elements of %s turn out equal, and their order does not matter"
	if product := s.step.Call("setproduct"); product != nil && !product.ExpandFinal {
		return only(exact("give setproduct() lists", s.asLists(product.Args)...).assuming(Duplicates|Nulls|Empties, unordered, s.name(product, "the product")))
	}
	call := s.step.Call("tolist", "toset")
	if call == nil || call.ExpandFinal || len(call.Args) != 1 || !isContainer(s.value(call.Args[0])) {
		return nil
	}
	inner, name := call.Args[0], trace.FunctionName(call)
	if (name == "tolist") != s.value(inner).Type().IsSetType() {
		return nil
	}
	// Beside a set in a conditional, a list would become one again.
	if choice, ok := s.placementOf(s.module(), call).parent().(*hclsyntax.ConditionalExpr); ok && name == "toset" && s.value(otherOf(call, choice.TrueResult, choice.FalseResult)).Type().IsSetType() {
		return nil
	}
	p := exact("do without "+name+"()", s.replaceWithArgument(call, inner)...)
	return only(p.assuming(Duplicates|Nulls|Empties, unordered, s.name(inner, "the collection")))
}

// asLists turns the sets among some expressions into lists: the ones that they are made from, where that is written there.
func (s *site) asLists(sets []expression) (edits []edit.Edit) {
	for _, set := range sets {
		if call := callOf(set, "toset"); call != nil && len(call.Args) == 1 && isOrdered(s.value(call.Args[0])) && !s.everywhere(set, cty.Value.IsWhollyKnown) {
			edits = append(edits, unwrap(call, call.Args[0], "", "")...)
		} else if !isOrdered(s.value(set)) {
			edits = append(edits, wrap(set, "tolist(", ")")...)
		}
	}
	return edits
}

// listVariable moves the conversion to a set from a variable's type to its uses, where other rules can get at it.
func listVariable(s *site) []*Proposal {
	if s.step.Variable == "" {
		return nil
	}
	decl := s.module().Variables[s.step.Variable]
	if decl.TypeExpr == nil || decl.Type.HasDynamicTypes() {
		return nil
	}
	p := exact("let var." + decl.Name + " take a list")
	_ = hclsyntax.VisitAll(decl.TypeExpr, func(node hclsyntax.Node) hcl.Diagnostics {
		if call, ok := node.(*hclsyntax.FunctionCallExpr); ok && call.Name == "set" {
			p.Edits = append(p.Edits, replace(call.NameRange, "list"))
		}
		return nil
	})
	if len(p.Edits) == 0 {
		return nil
	}
	if len(p.Edits) > 1 || !decl.Type.IsSetType() {
		p.assuming(Duplicates|Nulls|Empties, "no list in var.%s has duplicates, their order does not matter, and nothing else needs them to be sets", decl.Name)
	}
	for _, use := range s.referencesTo(s.module(), "var", decl.Name) {
		if reference := use.expression(); s.value(reference).Type().IsSetType() && !s.becomesASet(use) && (p.Safety == Exact || s.receiver(use) == nil) {
			p.Edits = append(p.Edits, wrap(reference, "toset(", ")")...)
		}
	}
	return only(p)
}

// receiver is the variable of a called module for which a reference is the whole argument, or nil.
func (s *site) receiver(use placement) *config.Variable {
	if call := s.module().Calls[use.node.Name]; use.node.Kind == depend.Call && call.Module != nil {
		for name, argument := range call.Arguments {
			if argument.Expr == use.expression() {
				return call.Module.Variables[name]
			}
		}
	}
	return nil
}

// becomesASet reports whether a list would be converted to a set where a reference stands anyway.
func (s *site) becomesASet(use placement) bool {
	receiver := s.receiver(use)
	return (receiver != nil && receiver.Type.IsSetType()) || callOf(use.parent(), "toset", "setunion", "setsubtract", "setintersection") != nil
}
