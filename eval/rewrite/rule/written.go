package rule

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"planx/eval/explain"
	"planx/planread/config"
)

// spelledOut reports whether an expression at a step or below it has a key in its source. Any other key is a planned value.
func (s *site) spelledOut(from *explain.Step, key cty.Value) bool {
	text, ok := textOf(key)
	return ok && from.Find(func(step *explain.Step) bool { return step.Expr != nil && strings.Contains(s.text(step.Expr), text) }) != nil
}

// isWrittenIn reports whether a key is a name or a string in the sources of a module. Any other is a planned value.
func isWrittenIn(m *config.Module, key string) bool {
	return slices.ContainsFunc(m.Files, func(f *config.File) bool {
		tokens, _ := hclsyntax.LexConfig(f.Bytes, f.Name, hcl.InitialPos)
		return slices.ContainsFunc(tokens, func(token hclsyntax.Token) bool { return string(token.Bytes) == key })
	})
}
