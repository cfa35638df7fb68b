package rule

import (
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"planx/explain/trace"
)

// spellOut writes a function that gives up on any unknown as an expression that does not, or that other rules can get at.
func spellOut(s *site) []*Proposal {
	switch e := s.step.Expr.(type) {
	case *hclsyntax.SplatExpr:
		return only(s.noneOrOne(e))
	case *hclsyntax.BinaryOpExpr:
		return only(s.anyPasses(e))
	}
	if call := s.step.Call("setunion"); call != nil && call.ExpandFinal && len(call.Args) == 1 && s.everywhere(call.Args[0], holdsLists) {
		p := exact("write setunion() as toset(concat())", replace(call.NameRange, "toset(concat"), after(call.Range(), ")"))
		return only(p.assuming(0, "no element of %s is a set", s.name(call.Args[0], "the argument")))
	}
	call := s.step.Call("setunion", "setsubtract", "matchkeys", "transpose", "compact", "signum", "min")
	if call == nil || call.ExpandFinal || len(call.Args) == 0 || impure(call) {
		return nil
	}
	name, whole := trace.FunctionName(call), s.text(call)
	key, item := freeVariable("key", whole), freeVariable("item", whole)
	first, subject := s.text(call.Args[0]), s.name(call.Args[0], "the first argument")
	as := func(form string, args ...any) *Proposal {
		return exact("spell out "+name+"()", s.replaceWithText(call, fmt.Sprintf(form, args...)))
	}
	switch name {
	case "setunion":
		return only(exact("write setunion() as toset(concat())", append(s.asLists(call.Args), replace(call.NameRange, "toset(concat"), after(call.Range(), ")"))...))
	case "setsubtract":
		return only(s.subtractedFromKnown(call))
	case "matchkeys":
		p := as("tolist([for %s, %s in %s : %s if contains(%s, %s[%[1]s])])", key, item, first, item, s.text(call.Args[2]), s.operand(call.Args[1]))
		return only(p.assuming(0, "the keys and the search set are lists of one type"))
	case "transpose":
		items := freeVariable("items", whole)
		p := as("tomap(merge([for %s, %s in %s : { for %s in %[2]s : %[4]s => tolist([%[1]s]) }]...))", key, items, first, item)
		return only(p.assuming(Duplicates|Nulls|Empties, "nothing is in the lists of %s twice", subject))
	case "compact":
		if s.everywhere(call.Args[0], isOrdered) && s.partsOf(call.Args[0]) == nil {
			p := as(`tolist([for %[1]s in %[2]s : tostring(%[1]s) if %[1]s != null && %[1]s != ""])`, item, first)
			return only(p.assuming(0, "%s is never a set", subject))
		}
	default:
		if length := presenceCount(call); length != nil {
			return only(as("%s > 0 ? 1 : 0", s.text(length)))
		}
	}
	return nil
}

// presenceCount gives the length in signum(length(x)) or min(length(x), 1), or nil.
func presenceCount(call *hclsyntax.FunctionCallExpr) expression {
	rest := call.Args
	if trace.FunctionName(call) == "min" {
		if rest = slices.DeleteFunc(slices.Clone(rest), func(e expression) bool { return isConstant(e, cty.NumberIntVal(1)) }); len(rest) == len(call.Args) {
			return nil
		}
	}
	if len(rest) != 1 || callOf(rest[0], "length") == nil {
		return nil
	}
	return rest[0]
}

// subtractedFromKnown takes a known set from the known parts of a list, and leaves the other parts whole.
func (s *site) subtractedFromKnown(call *hclsyntax.FunctionCallExpr) *Proposal {
	list, excluded := call.Args[0], call.Args[1]
	if set := callOf(definition(s.module(), list), "toset"); set != nil && len(set.Args) == 1 {
		list = set.Args[0]
	}
	// What a lookup finds may well be among the known.
	if !s.everywhere(excluded, cty.Value.IsWhollyKnown) || !s.everywhere(list, isOrdered) || s.comesFromLookup() {
		return nil
	}
	texts := []string{s.text(list)}
	if parts := s.partsOf(list); parts != nil {
		texts = nil
		for _, part := range parts {
			if part.known {
				part.text = fmt.Sprintf("tolist(setsubtract(%s, %s))", part.text, s.text(excluded))
			}
			texts = append(texts, part.text)
		}
	}
	p := exact("apply setsubtract() before the unknowns join", replace(call.Range(), "toset("+concatenated(texts)+")"))
	return p.assuming(Nulls|Empties, "no element that is not known yet is in %s", s.name(excluded, "the second set"))
}

// noneOrOne writes the null test that [*] makes on a single value.
func (s *site) noneOrOne(splat *hclsyntax.SplatExpr) *Proposal {
	if _, bare := splat.Each.(*hclsyntax.AnonSymbolExpr); !bare || !s.lost(trace.NullTest) || impure(splat) {
		return nil
	}
	p := exact("spell out [*]", s.replaceWithOperation(splat, fmt.Sprintf("%s != null ? [%s] : []", s.operand(splat.Source), s.text(splat.Source))))
	p.assuming(0, "%s is never a list or a set", s.name(splat.Source, "the value"))
	if !s.typeIsHidden(splat) {
		p.assuming(0, "nothing depends on the result being a tuple rather than a list")
	}
	return s.argueMarks(p, splat.Source)
}

// anyPasses asks anytrue whether a filter keeps anything, since one element that passes settles that.
func (s *site) anyPasses(e *hclsyntax.BinaryOpExpr) *Proposal {
	for _, side := range []expression{e.LHS, e.RHS} {
		limit, fixed := constant(otherOf(side, e.LHS, e.RHS))
		length := callOf(side, "length")
		if !fixed || length == nil || len(length.Args) != 1 {
			continue
		}
		loop, _ := definition(s.module(), length.Args[0]).(*hclsyntax.ForExpr)
		whenSome, ok := tellsNoneFromSome(e, side, limit)
		if !ok || loop == nil || loop.CondExpr == nil || impure(loop) {
			continue
		}
		text := fmt.Sprintf("anytrue([%s : %s])", s.header(loop), s.text(loop.CondExpr))
		if !whenSome {
			text = "!" + text
		}
		p := s.argueMarks(exact("ask anytrue() whether the filter keeps anything", replace(e.Range(), text)), length.Args[0])
		return p.assuming(Nulls, "nothing relies on the loop to fail")
	}
	return nil
}

func holdsLists(v cty.Value) bool {
	return isOrdered(v) && !slices.ContainsFunc(v.AsValueSlice(), func(element cty.Value) bool { return !isOrdered(element) })
}
