package rule

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"planx/eval"
	"planx/eval/explain"
	"planx/eval/rewrite/edit"
)

// keying is a way to write a collection with keys that are known.
type keying struct {
	// by continues "key the instances by".
	by string
	// edits turn the collection into the new one where it stands, and text is the new one whole.
	edits []edit.Edit
	text  string
	// oldKey is the old key in terms of each.value, where that holds it. Else oldKeys maps the new keys to the old.
	oldKey, oldKeys string
}

// staticKeys gives known keys to the collection in which a for_each loses them.
func staticKeys(s *site) []*Proposal {
	if s.finding.Argument != "for_each" || s.finding.Block == nil || s.step.Expr == nil || !s.lost(explain.UnknownKey, explain.SetConversion) {
		return nil
	}
	var keyings []keying
	switch e := s.step.Expr.(type) {
	case *hclsyntax.ForExpr:
		keyings = s.rekeyLoop(e)
	case *hclsyntax.ObjectConsExpr:
		keyings = s.rekeyObject(e)
	case *hclsyntax.FunctionCallExpr:
		keyings = s.rekeyCall(e)
	}
	var proposals []*Proposal
	for _, k := range keyings {
		if k.edits == nil {
			k.edits = []edit.Edit{replace(s.step.Range, k.text)}
		}
		proposals = append(proposals, s.rekeyed(k, false))
		// What else reads the collection keeps the old one, if the block gets its own copy.
		if f := s.finding; k.text != "" && f.Expr != s.step.Expr && f.Scope == s.step.Scope && definition(s.module(), f.Expr) == s.step.Expr {
			proposals = append(proposals, s.rekeyed(k, true))
		}
	}
	return proposals
}

// knownDistinct reports whether an expression in a for expression's body gives another known, plain key in each pass, at every step.
func (s *site) knownDistinct(loop *hclsyntax.ForExpr, key string) bool {
	parsed, diags := eval.ParseExpression(key)
	return !diags.HasErrors() && !slices.ContainsFunc(s.steps, func(step *explain.Step) bool {
		seen := map[string]bool{}
		for _, pass := range s.Iterations(step.Scope, loop) {
			v := s.Eval(pass.Scope(), parsed).Value
			if !v.IsKnown() || v.IsMarked() || v.IsNull() || !v.Type().IsPrimitiveType() || seen[v.GoString()] {
				return true
			}
			seen[v.GoString()] = true
		}
		return false
	})
}

type newKey struct{ by, text string }

// keysFor lists the keys that a for expression could use, the most lasting first. index is the name of its key variable.
func (s *site) keysFor(loop *hclsyntax.ForExpr, index string) (keys []newKey) {
	if s.everywhere(loop.CollExpr, func(v cty.Value) bool { return isContainer(v) && eval.IsMapping(v.Type()) }) {
		return []newKey{{"their keys in " + s.name(loop.CollExpr, "the collection"), index}}
	}
	candidates := []newKey{{"the elements of " + s.name(loop.CollExpr, "the collection"), loop.ValVar}}
	names := s.knownAttributes(loop.CollExpr)
	slices.SortStableFunc(names, func(a, b string) int { return nameLikeness(b) - nameLikeness(a) })
	for _, name := range names {
		if nameLikeness(name) > 0 {
			candidates = append(candidates, newKey{"their " + name, selecting(loop.ValVar, []string{name})[0]})
		}
	}
	if template, ok := loop.KeyExpr.(*hclsyntax.TemplateExpr); ok {
		var parts []string
		for _, part := range template.Parts {
			if _, literal := constant(part); !literal && s.knownInEveryPass(loop, part) {
				parts = append(parts, "${"+s.text(part)+"}")
			}
		}
		if len(parts) > 0 {
			candidates = append(candidates, newKey{"the known parts of the old keys", `"` + strings.Join(parts, "/") + `"`})
		}
	}
	if n := slices.IndexFunc(candidates, func(key newKey) bool { return s.knownDistinct(loop, key.text) }); n >= 0 {
		return candidates[n : n+1]
	}
	if s.everywhere(loop.CollExpr, isOrdered) { // the order of a set changes once its unknowns are known
		keys = append(keys, newKey{"position", index})
	}
	return keys
}

// nameLikeness is above zero for an attribute that is likely to identify its object, now and later.
func nameLikeness(attribute string) int {
	return slices.IndexFunc([]string{"id", "label", "key", "name"}, func(word string) bool { return strings.HasSuffix(attribute, word) }) + 1
}

func (s *site) knownInEveryPass(loop *hclsyntax.ForExpr, e expression) bool {
	return !slices.ContainsFunc(s.steps, func(step *explain.Step) bool {
		return slices.ContainsFunc(s.Iterations(step.Scope, loop), func(pass *eval.Iteration) bool { return !s.Eval(pass.Scope(), e).Value.IsKnown() })
	})
}

// loopText writes a for expression over the same collection, with the same filter, that gives an object.
func (s *site) loopText(loop *hclsyntax.ForExpr, index, key, value string) string {
	variables, filter := loop.ValVar, ""
	if loop.KeyVar != "" || key == index {
		variables = index + ", " + variables
	}
	if loop.CondExpr != nil {
		filter = " if " + s.text(loop.CondExpr)
	}
	return fmt.Sprintf("{ for %s in %s : %s => %s%s }", variables, s.text(loop.CollExpr), key, value, filter)
}

func (s *site) indexName(loop *hclsyntax.ForExpr) string {
	switch {
	case loop.KeyVar != "" && loop.KeyVar != "_":
		return loop.KeyVar
	case isOrdered(s.value(loop.CollExpr)):
		return freeVariable("position", s.text(loop))
	}
	return freeVariable("name", s.text(loop))
}

func (s *site) rekeyLoop(loop *hclsyntax.ForExpr) (keyings []keying) {
	if loop.Group || loop.KeyExpr == nil {
		return nil // how many groups there are really waits for the keys
	}
	index := s.indexName(loop)
	for _, key := range s.keysFor(loop, index) {
		k := keying{by: key.by, text: s.loopText(loop, index, key.text, s.text(loop.ValExpr)), oldKeys: s.loopText(loop, index, key.text, s.text(loop.KeyExpr))}
		// Editing just the header and the key keeps the layout and the comments.
		k.edits = []edit.Edit{replace(loop.KeyExpr.Range(), key.text)}
		if key.text == index && index != loop.KeyVar {
			header := hcl.Range{Filename: loop.OpenRange.Filename, Start: loop.OpenRange.End, End: loop.CollExpr.Range().Start}
			lead := s.Config.Text(header)
			k.edits = append(k.edits, replace(header, fmt.Sprintf("%sfor %s, %s in ", lead[:len(lead)-len(strings.TrimLeft(lead, " \t\r\n"))], index, loop.ValVar)))
		}
		if s.text(loop.ValExpr) == s.text(loop.KeyExpr) {
			k.oldKey = "each.value"
		} else if s.text(loop.ValExpr) == loop.ValVar && s.mentionsOnly(loop.KeyExpr, loop.ValVar) {
			k.oldKey = s.substituted(loop.KeyExpr, func(hcl.Traversal) (string, int) { return "each.value", 1 })
		}
		keyings = append(keyings, k)
	}
	return keyings
}

func (s *site) mentionsOnly(e expression, name string) bool {
	return !isOperation(s.text(e)) && !impure(e) && !slices.ContainsFunc(e.Variables(), func(t hcl.Traversal) bool { return t.RootName() != name })
}

var notInNames = regexp.MustCompile(`[^A-Za-z0-9]+`)

// nameFor makes up a key from the words of an expression: its literal text, or else the name of what it refers to.
func (s *site) nameFor(e expression, taken map[string]bool) string {
	name := ""
	if key, ok := e.(*hclsyntax.ObjectConsKeyExpr); ok {
		e = key.Wrapped
	}
	if template, ok := unparenthesised(e).(*hclsyntax.TemplateExpr); ok {
		for _, part := range template.Parts {
			if v, literal := constant(part); literal && v.Type() == cty.String {
				name += " " + v.AsString()
			}
		}
	}
	name = strings.Trim(notInNames.ReplaceAllString(name, "_"), "_")
	if references := e.Variables(); len(references) > 0 && (name == "" || strings.Contains(name, "_")) {
		words := strings.Split(notInNames.ReplaceAllString(strings.ReplaceAll(s.Config.Text(references[0].SourceRange()), "_", "0x5F"), "."), ".")
		name = strings.ReplaceAll(words[min(len(words)-1, map[bool]int{true: 2, false: 1}[words[0] == "data"])], "0x5F", "_")
	}
	name = freeName(strings.ToLower(name), func(name string) bool { return taken[name] || name == "" })
	taken[name] = true
	return name
}

func (s *site) rekeyObject(object *hclsyntax.ObjectConsExpr) []keying {
	taken := map[string]bool{}
	for _, item := range object.Items {
		if key, ok := constant(item.KeyExpr); ok && key.Type() == cty.String {
			taken[key.AsString()] = true
		}
	}
	k := keying{by: "names"}
	var oldKeys []string
	for _, item := range object.Items {
		if !s.everywhere(item.KeyExpr, cty.Value.IsKnown) {
			name := attributeKey(s.nameFor(item.KeyExpr, taken))
			k.edits = append(k.edits, replace(item.KeyExpr.Range(), name))
			oldKeys = append(oldKeys, name+" = "+s.text(unparenthesisedKey(item.KeyExpr)))
		}
	}
	k.oldKeys = s.object(object, oldKeys)
	return []keying{k}
}

func unparenthesisedKey(key expression) expression {
	if wrapped, ok := key.(*hclsyntax.ObjectConsKeyExpr); ok {
		if outer, ok := wrapped.Wrapped.(*hclsyntax.ParenthesesExpr); ok {
			return outer.Expression
		}
	}
	return key
}

func (s *site) rekeyCall(call *hclsyntax.FunctionCallExpr) []keying {
	if call.ExpandFinal || impure(call) || len(call.Args) == 0 || !s.everywhere(call.Args[0], isOrdered) {
		return nil
	}
	list, whole := call.Args[0], s.text(call)
	position, item := freeVariable("position", whole), freeVariable("item", whole)
	numbered := func(value string) string {
		return fmt.Sprintf("{ for %s, %s in %s : %s => %s }", position, item, s.text(list), position, value)
	}
	switch explain.FunctionName(call) {
	case "zipmap":
		return []keying{{by: "position", text: numbered(s.operand(call.Args[1]) + "[" + position + "]"), oldKeys: numbered(item)}}
	case "toset":
		k := keying{by: "position", text: numbered(item), oldKey: "each.value"}
		if by, text := s.keyedElements(definition(s.module(), list)); text != "" {
			k.by, k.text = by, text
		}
		k.oldKeys = k.text
		return []keying{k}
	}
	return nil
}

// keyedElements writes a list as a map, where its source has keys or names for the elements.
func (s *site) keyedElements(list expression) (by, text string) {
	switch list := list.(type) {
	case *hclsyntax.TupleConsExpr:
		taken := map[string]bool{}
		var items []string
		for _, element := range list.Exprs {
			if v, ok := constant(element); ok && v.Type() == cty.String {
				taken[v.AsString()] = true
			}
		}
		for _, element := range list.Exprs {
			key := "(" + s.text(element) + ")"
			if v, ok := constant(element); ok && v.Type() == cty.String {
				key = attributeKey(v.AsString())
			} else if !s.everywhere(element, cty.Value.IsKnown) {
				key = attributeKey(s.nameFor(element, taken))
			}
			items = append(items, key+" = "+s.text(element))
		}
		return "names", s.object(s.step.Expr, items)
	case *hclsyntax.ForExpr:
		index := s.indexName(list)
		if keys := s.keysFor(list, index); len(keys) > 0 {
			return keys[0].by, s.loopText(list, index, keys[0].text, s.text(list.ValExpr))
		}
	case *hclsyntax.SplatExpr:
		if values := callOf(list.Source, "values"); values != nil && len(values.Args) == 1 {
			source := s.text(values.Args[0])
			name, item := freeVariable("name", source), freeVariable("item", source)
			each := s.Config.Text(hcl.Range{Filename: list.SrcRange.Filename, Start: list.MarkerRange.End, End: list.SrcRange.End})
			return "their keys in " + source, fmt.Sprintf("{ for %s, %s in %s : %s => %s%s }", name, item, source, name, item, each)
		}
	}
	return "", ""
}
