package rule

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"planx/explain/trace"
)

var word = regexp.MustCompile(`[A-Za-z0-9]+`)

// nameFor makes up a key for an expression: the one word of its literal text, or else the name of what it refers to.
func (s *site) nameFor(e expression, taken map[string]bool) string {
	if key, ok := e.(*hclsyntax.ObjectConsKeyExpr); ok {
		e = key.Wrapped
	}
	name := cmp.Or(s.literalWord(e), referredName(e), "item")
	name = freeName(strings.ToLower(name), func(name string) bool { return taken[name] })
	taken[name] = true
	return name
}

// literalWord is empty where anything on the way is sensitive, since the word might be a piece of a secret.
func (s *site) literalWord(e expression) string {
	template, ok := unparenthesised(e).(*hclsyntax.TemplateExpr)
	if !ok || s.finding.Explanation.Trace.Find(func(step *trace.Step) bool { return step.Value.ContainsMarked() }) != nil {
		return ""
	}
	var words []string
	for _, part := range template.Parts {
		text, _ := constantText(part)
		words = append(words, word.FindAllString(text, -1)...)
	}
	if len(words) != 1 {
		return ""
	}
	return words[0]
}

// referredName is the name of the first thing that an expression refers to: a for random_id.a.hex.
func referredName(e expression) string {
	references := e.Variables()
	if len(references) == 0 {
		return ""
	}
	t := references[0]
	name, steps := t.RootName(), 2
	if name == "data" {
		steps = 3
	}
	for _, step := range t[:min(steps, len(t))] {
		if attribute, ok := step.(hcl.TraverseAttr); ok {
			name = attribute.Name
		}
	}
	return name
}

// writtenNames are the texts that some of the expressions are.
func writtenNames(expressions []expression) map[string]bool {
	names := map[string]bool{}
	for _, e := range expressions {
		if name, ok := constantText(e); ok {
			names[name] = true
		}
	}
	return names
}

func (s *site) rekeyObject(object *hclsyntax.ObjectConsExpr, prefix string) []keying {
	var keys []expression
	for _, item := range object.Items {
		keys = append(keys, item.KeyExpr)
	}
	k, taken := keying{by: "names"}, writtenNames(keys)
	var oldKeys []string
	for _, item := range object.Items {
		if !s.everywhere(item.KeyExpr, cty.Value.IsKnown) {
			name := s.nameFor(item.KeyExpr, taken)
			if prefix != "" {
				name = `"` + prefix + name + `"`
			} else {
				name = attributeKey(name)
			}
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
