package rule

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"planx/eval"
	"planx/eval/depend"
	"planx/explain/check"
	"planx/explain/trace"
	"planx/planread/addr"
	"planx/planread/config"
)

// level is something that repeats around an expression: its block, or a dynamic block.
type level struct {
	// name is each, count or an iterator. It is empty for enabled.
	name       string
	collection expression
	// encoded says that the keys are not strings or numbers.
	encoded bool
}

var repetitionNames = map[string]string{"count": "count", "for_each": "each"}

// hoist moves an expression into a local, where the engine offers provider functions.
func hoist(s *site) []*Proposal {
	f := s.finding
	if f.Kind != check.ProviderFunctionScope || f.Scope.Module == nil || undeclaredProvider(f) != "" {
		return nil
	}
	s.step = &trace.Step{Scope: f.Scope}
	if outer, ok := f.Expr.(*hclsyntax.ParenthesesExpr); ok && !f.InDynamicBlock() && f.Argument != "id" {
		inner := unparenthesised(outer)
		if _, diags := config.ParseExpression([]byte(s.text(inner)), ""); !diags.HasErrors() && !strings.Contains(s.text(outer), "\n") {
			return only(exact("drop the parentheses", unwrap(outer, inner, "", "")...))
		}
		return only(exact("put brackets around the parentheses", wrap(outer, "[", "][0]")...))
	}
	name := "import_id"
	if rest, dynamic := strings.CutPrefix(f.Argument, "dynamic."); dynamic {
		blockType, _, _ := strings.Cut(rest, ".")
		if name = blockType; f.Block != nil {
			name = localName(f.Block) + "_" + blockType
		}
	}
	value, index, ok := s.hoisted(f.Expr, s.levelsAround(f))
	if !ok {
		return nil
	}
	local, reference := s.addLocal(s.module(), f.Range, name, value)
	p := exact("call the function in a local", local, replace(f.Expr.Range(), reference+index))
	// Only a direct reference makes a read wait for a pending change.
	for _, n := range depend.Referenced(s.module(), f.Expr) {
		if f.Block != nil && f.Block.Resource != nil && f.Block.Resource.Addr.Mode == addr.Data && n.Kind == depend.Resource && n.Resource.Mode == addr.Managed {
			p.assuming(0, "what %s reads is the same before and after a change to %s", f.Block.Name(), n.Resource)
		}
	}
	return only(p)
}

// levelsAround lists what repeats around a finding's expression, outermost first.
func (s *site) levelsAround(f *check.Finding) (levels []level) {
	if f.Block == nil {
		for _, imported := range s.module().Imports {
			if imported.ID == f.Expr && imported.ForEach != nil {
				levels = append(levels, level{name: "each", collection: imported.ForEach})
			}
		}
		return levels
	}
	if argument, e := eval.RepeatedBy(f.Block.Repetition()); e != nil {
		levels = append(levels, level{name: repetitionNames[argument], collection: e})
	}
	var descend func(body *config.Body, scope eval.Scope) ([]level, bool)
	descend = func(body *config.Body, scope eval.Scope) ([]level, bool) {
		for _, block := range body.Blocks {
			d, inner := block.Dynamic, scope
			var own []level
			if d != nil && d.ForEach == f.Expr {
				return nil, true
			} else if d != nil {
				ty := s.Eval(scope, d.ForEach).Value.Type()
				own = []level{{d.Iterator, d.ForEach, ty == cty.DynamicPseudoType || (ty.IsSetType() && !ty.ElementType().IsPrimitiveType())}}
				if passes, _ := s.Passes(scope, d); len(passes) > 0 {
					inner = passes[0].Scope()
				}
			}
			if below, found := descend(block.Body, inner); found {
				return append(own, below...), true
			}
		}
		return nil, false
	}
	below, _ := descend(f.Block.Body(), f.Scope)
	return append(levels, below...)
}

// hoisted writes an expression for the module's scope, with a table for each level that it depends on.
// It is evaluated only where it was before, so it cannot fail where a block has no instances.
// It is false if the index would need an iterator that an inner one of the same name hides.
func (s *site) hoisted(e expression, levels []level) (value, index string, ok bool) {
	whole := s.Config.Text(s.enclosing(e.Range()))
	variable := func(name, part string) string { return freeVariable(name+"_"+part, whole) }
	rebind := func(t hcl.Traversal) (string, int) {
		name := t.RootName()
		if !slices.ContainsFunc(levels, func(l level) bool { return l.name == name }) {
			return "", 0
		}
		for _, part := range []string{"key", "value", "index"} {
			if startsWith(t, name, part) {
				return variable(name, part), 2
			}
		}
		return fmt.Sprintf("{ key = %s, value = %s }", variable(name, "key"), variable(name, "value")), 1
	}
	value = s.substituted(e, rebind)
	if _, wrapped := e.(*hclsyntax.ParenthesesExpr); wrapped && len(levels) == 0 {
		value = "[" + value + "][0]"
	}
	inside := []expression{e}
	for n, l := range slices.Backward(levels) {
		collection := s.substituted(l.collection, rebind)
		used := slices.ContainsFunc(inside, func(e expression) bool { return mentions(e, l.name) })
		key, lookup := variable(l.name, "key"), l.name+".key"
		if l.encoded {
			key, lookup = "jsonencode("+key+")", "jsonencode("+lookup+")"
		}
		switch {
		case used && slices.ContainsFunc(levels[n+1:], func(inner level) bool { return inner.name == l.name }):
			return "", "", false
		case l.name == "":
			value = fmt.Sprintf("(%s) ? (%s) : null", collection, value)
		case l.name == "count" && used:
			value, index = fmt.Sprintf("[for %s in range(%s) : %s]", variable("count", "index"), collection, value), "[count.index]"+index
		case l.name == "count":
			value = fmt.Sprintf("(%s) > 0 ? (%s) : null", collection, value)
		case used:
			value = fmt.Sprintf("{ for %s, %s in %s : %s => %s }", variable(l.name, "key"), variable(l.name, "value"), collection, key, value)
			index = "[" + lookup + "]" + index
		default:
			value = fmt.Sprintf("length(%s) > 0 ? (%s) : null", collection, value)
		}
		inside = append(inside, l.collection)
	}
	return value, index, true
}
