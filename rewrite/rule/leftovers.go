package rule

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"planx/planread/config"
	"planx/rewrite/edit"
)

func removedTokens(c *config.Config, e edit.Edit) hclsyntax.Tokens {
	tokens, _ := hclsyntax.LexExpression(c.Source(e.File)[e.Start:e.End], e.File, hcl.Pos{Byte: e.Start})
	return tokens
}

func written(edits []edit.Edit, text string) bool {
	return slices.ContainsFunc(edits, func(e edit.Edit) bool { return strings.Contains(e.Text, text) })
}

// keptComments puts the comments that edits would lose above their argument, unless all of that goes.
func keptComments(c *config.Config, edits []edit.Edit) (kept []edit.Edit) {
	for _, e := range edits {
		for _, token := range removedTokens(c, e) {
			comment := strings.TrimSpace(string(token.Bytes))
			if token.Type != hclsyntax.TokenComment || written(edits, comment) {
				continue
			}
			if argument := c.Files[e.File].Body.AttributeAtPos(token.Range.Start); argument != nil && argument.Range.Start.Byte < e.Start {
				start, indent := lineOf(c.Source(e.File), argument.Range.Start.Byte)
				kept = append(kept, edit.Edit{File: e.File, Start: start, End: start, Text: indent + comment + "\n"})
			}
		}
	}
	return kept
}

// bypassedLocals warns of each local whose definition the edits write out in place of its name.
func (s *site) bypassedLocals(edits []edit.Edit) (notes []string) {
	if s.step == nil || s.step.Scope.Module == nil {
		return nil
	}
	for _, e := range edits {
		tokens := removedTokens(s.Config, e)
		for n := 0; n+2 < len(tokens); n++ {
			if string(tokens[n].Bytes) != "local" || tokens[n+1].Type != hclsyntax.TokenDot {
				continue
			}
			name := string(tokens[n+2].Bytes)
			local := s.module().Locals[name]
			if local != nil && !written(edits, "local."+name) && s.repeatsAReference(edits, local.Expr) {
				notes = append(notes, fmt.Sprintf("It repeats what local.%s is made of, so a later change there has to be made here too.", name))
			}
		}
	}
	return JoinNotes(nil, notes)
}

func (s *site) repeatsAReference(edits []edit.Edit, e expression) bool {
	return slices.ContainsFunc(e.Variables(), func(t hcl.Traversal) bool { return written(edits, s.Config.Text(t.SourceRange())) })
}

// overrides warns that what an override file replaces is out of sight.
func (s *site) overrides() (notes []string) {
	if s.step == nil || s.step.Scope.Module == nil {
		return nil
	}
	for _, file := range s.module().Files {
		if config.IsOverride(path.Base(file.Name)) {
			notes = append(notes, "What "+file.Name+" overrides was neither checked nor edited.")
		}
	}
	return notes
}

// doubts warns of an assumption about what data sources find, which is less safe than one about new objects.
func (s *site) doubts(p *Proposal) []string {
	if s.step == nil || p.Excluded&(Duplicates|Empties) == 0 || !s.comesFromLookup() {
		return nil
	}
	return []string{"The unknowns come from a data source. If that can find nothing, or the same thing twice, apply in two steps instead."}
}
