package rule

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"planx/eval/dialect"
	"planx/explain/trace"
)

func (s *site) rekeyCall(call *hclsyntax.FunctionCallExpr, prefix string) []keying {
	if call.ExpandFinal || impure(call) || len(call.Args) == 0 || !s.everywhere(call.Args[0], isOrdered) {
		return nil
	}
	list, whole := call.Args[0], s.text(call)
	position, item := freeVariable("position", whole, `"`+prefix+`"`), freeVariable("item", whole, `"`+prefix+`"`)
	numbered := func(key, value string) string {
		return fmt.Sprintf("{ for %s, %s in %s : %s => %s }", position, item, s.text(list), key, value)
	}
	switch name := trace.FunctionName(call); {
	case name == "zipmap" && !s.isSorted():
		key := prefixed(s.mergedAs()+prefix, position)
		return []keying{{by: "position", text: numbered(key, s.operand(call.Args[1])+"["+position+"]"), oldKeys: numbered(key, item)}}
	case name == "toset" && s.step.Scope.Iteration == nil:
		k := keying{by: "position", text: numbered(position, item), oldKey: "each.value"}
		var keyings []keying
		if by, text := s.keyedElements(list, map[string]bool{}); text != "" {
			keyings = append(keyings, keying{by: by, text: text, oldKey: k.oldKey, oldKeys: text})
		}
		if k.oldKeys = k.text; !s.isSorted() {
			keyings = append(keyings, k)
		}
		return keyings
	}
	return nil
}

// keyedElements writes a list as a map, where its source has keys or names for the elements. It adds the names that it makes up to taken.
func (s *site) keyedElements(list expression, taken map[string]bool) (by, text string) {
	switch list := definition(s.module(), list).(type) {
	case *hclsyntax.FunctionCallExpr:
		if callOf(list, "sort", "tolist", "reverse") != nil && len(list.Args) == 1 {
			return s.keyedElements(list.Args[0], taken)
		}
		if callOf(list, "values") != nil && len(list.Args) == 1 {
			return "their keys in " + s.name(list.Args[0], "the collection"), s.text(list.Args[0])
		}
		if callOf(list, "concat") != nil {
			return s.keyedParts(list.Args, taken)
		}
	case *hclsyntax.TupleConsExpr:
		return "names", s.namedElements(list, taken)
	case *hclsyntax.ConditionalExpr:
		first, written := list.TrueResult.(*hclsyntax.TupleConsExpr)
		if second, ok := list.FalseResult.(*hclsyntax.TupleConsExpr); ok && written {
			return "names", fmt.Sprintf("%s ? %s : %s", s.clause(list.Condition), s.namedElements(first, taken), s.namedElements(second, taken))
		}
	case *hclsyntax.ForExpr:
		if key := s.sharedSelector(list); key != "" {
			name, group := freeVariable("name", s.text(list)), freeVariable("group", s.text(list))
			grouped := s.loopText(list, list.KeyVar, key, s.operand(list.ValExpr)+"...")
			return "what picks them", fmt.Sprintf("{ for %s, %s in %s : %[1]s => %[2]s[0] }", name, group, grouped)
		}
		index := s.indexName(list)
		if keys := s.keysFor(list, index); len(keys) > 0 {
			return keys[0].by, s.loopText(list, index, keys[0].text, s.text(list.ValExpr))
		}
	case *hclsyntax.SplatExpr:
		if values := callOf(list.Source, "values"); values != nil && len(values.Args) == 1 {
			source := s.text(values.Args[0])
			name, item := freeVariable("name", source), freeVariable("item", source)
			each := s.Config.Text(hcl.Range{Filename: list.SrcRange.Filename, Start: list.MarkerRange.End, End: list.SrcRange.End})
			return "their keys in " + brief(source, "the collection"), fmt.Sprintf("{ for %s, %s in %s : %s => %s%s }", name, item, source, name, item, each)
		}
	}
	return "", ""
}

// sharedSelector is a key made of all that the value of a for expression takes from its element, where that is known
// and some passes have it in common. Those give one value, which a set holds once.
func (s *site) sharedSelector(loop *hclsyntax.ForExpr) string {
	var parts []string
	for _, reference := range dialect.References(loop.ValExpr) {
		if !mentions(reference, loop.KeyVar, loop.ValVar) || slices.Contains(parts, s.text(reference)) {
			continue
		}
		if !s.knownInEveryPass(loop, reference) {
			return ""
		}
		parts = append(parts, s.text(reference))
	}
	if len(parts) == 0 {
		return ""
	}
	if key := joinedKey(parts); s.keysInPasses(loop, key) == someEqual {
		return key
	}
	return ""
}

// namedElements writes a tuple as an object. An element that is known stays its own key.
func (s *site) namedElements(tuple *hclsyntax.TupleConsExpr, taken map[string]bool) string {
	maps.Copy(taken, writtenNames(tuple.Exprs))
	var items []string
	for _, element := range tuple.Exprs {
		key := "(" + s.text(element) + ")"
		if name, ok := constantText(element); ok {
			key = attributeKey(name)
		} else if !s.everywhere(element, cty.Value.IsKnown) {
			key = attributeKey(s.nameFor(element, taken))
		}
		items = append(items, key+" = "+s.text(element))
	}
	return s.object(s.step.Expr, items)
}

// keyedParts keys each part of a list in its own way. What is known keeps its key.
func (s *site) keyedParts(parts []expression, taken map[string]bool) (by, text string) {
	var merged []string
	by = "names"
	for _, part := range parts {
		if s.everywhere(part, cty.Value.IsWhollyKnown) {
			merged = append(merged, s.keyedByThemselves(s.text(part)))
			continue
		}
		how, keyed := s.keyedElements(part, taken)
		switch {
		case how == "names":
		case s.isSorted() && keyed == "":
			return "", ""
		default:
			if keyed == "" || how == "position" {
				keyed, by = s.text(part), "position"
			}
			key, item := freeVariable("key", keyed), freeVariable("item", keyed)
			keyed = fmt.Sprintf(`{ for %s, %s in %s : "%s-${%s}" => %s }`, key, item, keyed, s.nameFor(part, taken), key, item)
		}
		merged = append(merged, keyed)
	}
	return by, "merge(" + strings.Join(merged, ", ") + ")"
}
