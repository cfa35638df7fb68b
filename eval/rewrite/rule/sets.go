package rule

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"planx/eval/depend"
	"planx/eval/explain"
)

// skipSet works because a for expression can go through a set that holds unknowns, and a list of them has a length.
func skipSet(s *site) []*Proposal {
	if union := s.step.Call("setunion"); union != nil && !union.ExpandFinal {
		// This frees nothing, but leaves a toset that other rules can get at.
		p := exact("write setunion() as toset(concat())", replace(union.NameRange, "toset(concat"), after(union.Range(), ")"))
		for _, arg := range union.Args {
			if call := callOf(arg, "toset"); call != nil && len(call.Args) == 1 && isOrdered(s.value(call.Args[0])) {
				p.Edits = append(p.Edits, unwrap(call, call.Args[0], "", "")...)
			} else if !isOrdered(s.value(arg)) {
				p.Edits = append(p.Edits, wrap(arg, "tolist(", ")")...)
			}
		}
		return only(p)
	}
	call := s.step.Call("tolist", "toset")
	if call == nil || call.ExpandFinal || len(call.Args) != 1 || !isContainer(s.value(call.Args[0])) {
		return nil
	}
	inner, name := call.Args[0], explain.FunctionName(call)
	if (name == "tolist") != s.value(inner).Type().IsSetType() {
		return nil
	}
	p := exact("do without "+name+"()", s.replaceWithArgument(call, inner)...)
	return only(p.assuming(Duplicates|Nulls|Empties, "no two elements of %s turn out equal, and their order does not matter", s.name(inner, "the collection")))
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
		if reference := use.expression(); s.value(reference).Type().IsSetType() && (p.Safety == Exact || !s.isPassedOn(use)) {
			p.Edits = append(p.Edits, wrap(reference, "toset(", ")")...)
		}
	}
	return only(p)
}

// isPassedOn reports whether a reference is a whole argument of a module call, other than its for_each.
func (s *site) isPassedOn(use placement) bool {
	return use.node.Kind == depend.Call && use.parent() == nil && s.module().Calls[use.node.Name].ForEach != use.around[0]
}
