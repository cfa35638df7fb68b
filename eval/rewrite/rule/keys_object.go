package rule

import (
	"regexp"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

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
	prefix, ok := s.outerKeys()
	if !ok {
		return nil
	}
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
