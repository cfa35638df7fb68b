package rule

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"planx/explain/trace"
	"planx/planread/addr"
	"planx/planread/config"
)

// spelledOut reports whether an expression at a step or below it has a key in its source. Any other key is a planned value.
func (s *site) spelledOut(from *trace.Step, key cty.Value) bool {
	text, ok := textOf(key)
	return ok && from.Find(func(step *trace.Step) bool { return step.Expr != nil && strings.Contains(s.text(step.Expr), text) }) != nil
}

// areWrittenIn reports whether each key is a name or a string in the sources of a module. Any other is a planned value.
func areWrittenIn(m *config.Module, keys []string) bool {
	words := map[string]bool{}
	for _, f := range m.Files {
		tokens, _ := hclsyntax.LexConfig(f.Bytes, f.Name, hcl.InitialPos)
		for _, token := range tokens {
			words[string(token.Bytes)] = true
		}
	}
	return !slices.ContainsFunc(keys, func(key string) bool { return !words[key] })
}

// quotedList writes texts as a tuple.
func quotedList(texts []string) string {
	var items []string
	for _, text := range texts {
		items = append(items, addr.Quote(text))
	}
	return "[" + strings.Join(items, ", ") + "]"
}
