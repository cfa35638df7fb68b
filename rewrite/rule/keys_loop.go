package rule

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"planx/eval"
	"planx/explain/trace"
	"planx/internal/ctyval"
	"planx/rewrite/edit"
)

// keyQuality is how well an expression tells the passes of a for expression apart.
type keyQuality int

const (
	allDiffer keyQuality = iota
	someEqual
	// noKey is unknown, sensitive, null or a container in some pass.
	noKey
)

// keysInPasses judges an expression in a for expression's body, at every step.
func (s *site) keysInPasses(loop *hclsyntax.ForExpr, key string) (quality keyQuality) {
	e, diags := eval.ParseExpression(key)
	if diags.HasErrors() {
		return noKey
	}
	for _, step := range s.steps {
		seen := map[string]bool{}
		for _, pass := range s.Iterations(step.Scope, loop) {
			v := s.Eval(pass.Scope(), e).Value
			if !v.IsKnown() || v.IsMarked() || v.IsNull() || !v.Type().IsPrimitiveType() {
				return noKey
			}
			if seen[v.GoString()] {
				quality = someEqual
			}
			seen[v.GoString()] = true
		}
	}
	return quality
}

// joinedKey writes one key from some operands.
func joinedKey(parts []string) string {
	if len(parts) == 1 {
		return parts[0]
	}
	return `"${` + strings.Join(parts, "}/${") + `}"`
}

type newKey struct{ by, text string }

// keysFor lists the keys that a for expression could use, the most lasting first. index is the name of its key variable.
func (s *site) keysFor(loop *hclsyntax.ForExpr, index string) (keys []newKey) {
	if s.everywhere(loop.CollExpr, func(v cty.Value) bool { return isContainer(v) && ctyval.IsMapping(v.Type()) }) {
		return []newKey{{"their keys in " + s.name(loop.CollExpr, "the collection"), index}}
	}
	candidates := s.keysInElements(loop)
	if n := slices.IndexFunc(candidates, func(key newKey) bool { return s.keysInPasses(loop, key.text) == allDiffer }); n >= 0 {
		return candidates[n : n+1]
	}
	if s.everywhere(loop.CollExpr, isOrdered) && !s.isSorted() {
		keys = append(keys, newKey{"position", index})
	}
	return keys
}

// keysInElements lists what in an element might tell it from the others.
func (s *site) keysInElements(loop *hclsyntax.ForExpr) []newKey {
	candidates := []newKey{{"the elements of " + s.name(loop.CollExpr, "the collection"), loop.ValVar}}
	names := s.knownAttributes(loop.CollExpr, ctyval.IsMapping)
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
				parts = append(parts, s.operand(part))
			}
		}
		if len(parts) > 0 {
			candidates = append(candidates, newKey{"the known parts of the old keys", joinedKey(parts)})
		}
	}
	return candidates
}

// isSorted reports whether the unknowns decide the order, so that a new element could shift all the others.
func (s *site) isSorted() bool {
	return s.step.Find(func(step *trace.Step) bool { return step.Call("sort") != nil }) != nil
}

// nameLikeness is above zero for an attribute that is likely to identify its object, now and later.
func nameLikeness(attribute string) int {
	return slices.IndexFunc([]string{"id", "path", "domain", "label", "key", "name"}, func(word string) bool { return strings.HasSuffix(attribute, word) }) + 1
}

func (s *site) knownInEveryPass(loop *hclsyntax.ForExpr, e expression) bool {
	return !slices.ContainsFunc(s.steps, func(step *trace.Step) bool {
		return slices.ContainsFunc(s.Iterations(step.Scope, loop), func(pass *eval.Iteration) bool { return !s.Eval(pass.Scope(), e).Value.IsKnown() })
	})
}

// loopText writes a for expression over the same collection, with the same filter, that gives an object.
func (s *site) loopText(loop *hclsyntax.ForExpr, index, key, value string) string {
	variables := loop.ValVar
	if loop.KeyVar != "" || key == index || strings.Contains(key, "${"+index+"}") {
		variables = index + ", " + variables
	}
	return fmt.Sprintf("{ for %s in %s : %s => %s%s }", variables, s.text(loop.CollExpr), key, value, s.filter(loop))
}

func (s *site) indexName(loop *hclsyntax.ForExpr) string {
	name := "name"
	switch {
	case loop.KeyVar != "" && loop.KeyVar != "_":
		return loop.KeyVar
	case isOrdered(s.value(loop.CollExpr)):
		name = "position"
	}
	// A loop around this one may be getting an index too.
	for it := s.step.Scope.Iteration; it != nil; it = it.Outer.Iteration {
		if it.For != nil && (it.For.KeyVar == "" || it.For.KeyVar == "_" || it.For.KeyVar == name) {
			name = "inner_" + name
		}
	}
	return freeVariable(name, s.text(loop))
}

func (s *site) rekeyLoop(loop *hclsyntax.ForExpr, prefix string) (keyings []keying) {
	if loop.Group || loop.KeyExpr == nil {
		return nil // how many groups there are really waits for the keys
	}
	if set := callOf(loop.CollExpr, "toset"); set != nil && prefix == "" && slices.Contains([]string{loop.KeyVar, loop.ValVar}, s.text(loop.KeyExpr)) {
		return s.rekeyLoopOverSet(loop, set)
	}
	index := s.indexName(loop)
	for _, key := range s.keysFor(loop, index) {
		needsIndex := key.text == index && index != loop.KeyVar
		key.text = prefixed(s.mergedAs()+prefix, key.text)
		// Editing just the header and the key keeps the layout and the comments.
		edits := []edit.Edit{replace(loop.KeyExpr.Range(), key.text)}
		if needsIndex {
			edits = append(edits, s.bindIndex(loop, index))
		}
		keyings = append(keyings, keying{
			by: key.by, edits: edits, text: s.loopText(loop, index, key.text, s.text(loop.ValExpr)),
			oldKey: s.keyFromValue(loop), oldKeys: s.loopText(loop, index, key.text, s.text(loop.KeyExpr)),
		})
	}
	return keyings
}

// bindIndex gives a for expression a key variable.
func (s *site) bindIndex(loop *hclsyntax.ForExpr, index string) edit.Edit {
	header := hcl.Range{Filename: loop.OpenRange.Filename, Start: loop.OpenRange.End, End: loop.CollExpr.Range().Start}
	text := s.Config.Text(header)
	space := strings.TrimSuffix(text, strings.TrimLeft(text, " \t\r\n"))
	return replace(header, fmt.Sprintf("%sfor %s, %s in ", space, index, loop.ValVar))
}

// keyFromValue writes the key of a for expression in terms of each.value, or is empty if that does not hold it.
func (s *site) keyFromValue(loop *hclsyntax.ForExpr) string {
	key, value := s.text(loop.KeyExpr), s.text(loop.ValExpr)
	needsMore := slices.ContainsFunc(loop.KeyExpr.Variables(), func(t hcl.Traversal) bool { return t.RootName() != loop.ValVar })
	switch {
	case impure(loop.KeyExpr):
	case key == value:
		return "each.value"
	case value == loop.ValVar && !needsMore && !isOperation(key):
		return s.substituted(loop.KeyExpr, renaming(loop.ValVar, "each.value"))
	}
	return ""
}

// rekeyLoopOverSet gives keys to the set itself, where a for expression only hands its elements on as keys.
func (s *site) rekeyLoopOverSet(loop *hclsyntax.ForExpr, set *hclsyntax.FunctionCallExpr) (keyings []keying) {
	name := freeVariable("name", s.text(loop))
	// In a set, the key variable holds the element too.
	toElement := renaming(loop.KeyVar, loop.ValVar)
	value, filter := s.substituted(loop.ValExpr, toElement), ""
	if loop.CondExpr != nil {
		filter = " if " + s.substituted(loop.CondExpr, toElement)
	}
	for _, k := range s.rekeyCall(set, "") {
		k.text = fmt.Sprintf("{ for %s, %s in %s : %s => %s%s }", name, loop.ValVar, k.text, name, value, filter)
		if value != loop.ValVar {
			k.oldKey = ""
		}
		keyings = append(keyings, k)
	}
	return keyings
}
