package rule

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"planx/eval/depend"
	"planx/eval/english"
	"planx/eval/explain"
	"planx/planread/addr"
	"planx/planread/family"
)

// filterKnownPart takes compact, distinct and sort off the elements that hold unknowns, and keeps them on the others.
func filterKnownPart(s *site) []*Proposal {
	filters := []string{"compact", "distinct", "sort"}
	outer := s.step.Call(filters...)
	if outer == nil || outer.ExpandFinal {
		return nil
	}
	var names []string
	list := expression(outer)
	for call := outer; call != nil && len(call.Args) == 1; call = callOf(list, filters...) {
		names, list = append(names, explain.FunctionName(call)), call.Args[0]
	}
	if !s.everywhere(list, isOrdered) {
		return nil
	}
	var all, unfiltered []string
	for _, part := range s.partsOf(list) {
		if part.known && !slices.Contains(names, "sort") {
			part.text = strings.Join(names, "(") + "(" + part.text + strings.Repeat(")", len(names))
		} else {
			unfiltered = append(unfiltered, part.text)
		}
		all = append(all, part.text)
	}
	called, subject := strings.Join(names, "() and ")+"()", s.name(list, "the list")
	p := exact("drop "+called, unwrap(outer, list, "tolist(", ")")...)
	switch {
	case len(unfiltered) < len(all):
		p = exact("apply "+called+" before the unknowns join", replace(outer.Range(), "tolist(concat("+strings.Join(all, ", ")+"))"))
		subject = brief(strings.Join(unfiltered, " or "), "the parts that hold unknowns")
	case s.everywhere(list, func(v cty.Value) bool { return v.Type().IsListType() }):
		p.Edits = s.replaceWithArgument(outer, list)
	}
	if slices.Contains(names, "compact") {
		p.assuming(Nulls|Empties, "no element of %s is null or empty", subject)
	}
	if slices.Contains(names, "distinct") {
		p.assuming(Duplicates|Nulls|Empties, "no element of %s is in the list twice", subject)
		if len(all)-len(unfiltered) > 1 {
			p.assuming(0, "the known parts before and after that have no element in common")
		}
	}
	if slices.Contains(names, "sort") {
		p.assuming(Nulls, "the order of %s does not matter", subject)
	}
	return only(p)
}

type part struct {
	text  string
	known bool
}

// partsOf cuts a list that is written out or concatenated into parts that are known in every instance, and parts that are not.
func (s *site) partsOf(list expression) (parts []part) {
	known := func(e expression) bool { return s.everywhere(e, cty.Value.IsWhollyKnown) }
	list = definition(s.module(), list)
	if call := callOf(list, "concat"); call != nil {
		for _, arg := range call.Args {
			if known(arg) {
				parts = append(parts, part{s.text(arg), true})
			} else if inner := s.partsOf(arg); slices.ContainsFunc(inner, func(p part) bool { return p.known }) {
				parts = append(parts, inner...)
			} else {
				parts = append(parts, part{s.text(arg), false})
			}
		}
		return joinKnown(parts)
	}
	tuple, ok := list.(*hclsyntax.TupleConsExpr)
	if !ok {
		return nil
	}
	for _, element := range tuple.Exprs {
		if last := len(parts) - 1; last >= 0 && parts[last].known == known(element) {
			parts[last].text = strings.TrimSuffix(parts[last].text, "]") + ", " + s.text(element) + "]"
		} else {
			parts = append(parts, part{"[" + s.text(element) + "]", known(element)})
		}
	}
	return parts
}

// joinKnown makes one part of the known ones that follow each other.
func joinKnown(parts []part) (joined []part) {
	for len(parts) > 0 {
		var run []string
		for ; len(parts) > 0 && parts[0].known; parts = parts[1:] {
			run = append(run, parts[0].text)
		}
		switch len(run) {
		case 0:
			joined, parts = append(joined, parts[0]), parts[1:]
		case 1:
			joined = append(joined, part{run[0], true})
		default:
			joined = append(joined, part{"concat(" + strings.Join(run, ", ") + ")", true})
		}
	}
	return joined
}

// distinctByKnown keeps the first of the objects that agree in all their known attributes.
func distinctByKnown(s *site) []*Proposal {
	call := s.step.Call("distinct")
	if call == nil || call.ExpandFinal || len(call.Args) != 1 || impure(call) {
		return nil
	}
	names := s.knownAttributes(call.Args[0])
	if len(names) == 0 {
		return nil
	}
	list := s.text(call.Args[0])
	item, other, position := freeVariable("item", list), freeVariable("other", list), freeVariable("position", list)
	identity := func(of string) string { return "[" + strings.Join(selecting(of, names), ", ") + "]" }
	text := fmt.Sprintf("tolist([for %s, %s in %s : %s if index([for %s in %s : %s], %s) == %s])",
		position, item, list, item, other, list, identity(other), identity(item), position)
	p := exact("tell duplicates by their known attributes", replace(call.Range(), text))
	return only(p.assuming(Nulls, "elements that agree in %s are equal", strings.Join(names, " and ")))
}

func selecting(subject string, names []string) (texts []string) {
	for _, name := range names {
		if hclsyntax.ValidIdentifier(name) {
			texts = append(texts, subject+"."+name)
		} else {
			texts = append(texts, subject+"["+addr.Quote(name)+"]")
		}
	}
	return texts
}

// knownAttributes lists the attributes that every element of a collection has, known and unmarked, at every step.
func (s *site) knownAttributes(collection expression) []string {
	have, elements := map[string]int{}, 0
	for _, step := range s.steps {
		v := s.Eval(step.Scope, collection).Value
		if v.IsMarked() || !isContainer(v) {
			return nil
		}
		for _, element := range v.Elements() {
			if element.IsMarked() || !isContainer(element) || !family.IsMapping(element.Type()) {
				return nil
			}
			elements++
			for name, attribute := range element.AsValueMap() {
				if attribute.IsWhollyKnown() && !attribute.ContainsMarked() {
					have[name]++
				}
			}
		}
	}
	maps.DeleteFunc(have, func(_ string, n int) bool { return n < elements })
	return slices.Sorted(maps.Keys(have))
}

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

// statedLength spells out the elements of an unknown list.
func statedLength(s *site) []*Proposal {
	if s.step.Expr == nil || len(s.step.Causes) != 1 || s.value(s.step.Expr).IsKnown() {
		return nil
	}
	reference, ok := s.step.Expr.(*hclsyntax.ScopeTraversalExpr)
	length, stated := s.lengths[s.step.Causes[0].Name]
	if !ok || !stated {
		return nil
	}
	list := s.text(reference)
	text := fmt.Sprintf("tolist([for position in range(%d) : %s[position]])", length, list)
	switch {
	case s.value(reference).Type().IsSetType():
		text = fmt.Sprintf("tolist([for position in range(%d) : tolist(%s)[position]])", length, list)
	case s.Profile.AssumeFunctions && s.value(reference).Type().IsListType():
		text = fmt.Sprintf("assumelistlength(%s, %d, %d)", list, length, length)
	}
	p := exact("index "+list+" by position", replace(reference.Range(), text))
	return only(p.assuming(Nulls|Empties, "%s always has %s", list, english.Counted(length, "element")))
}
