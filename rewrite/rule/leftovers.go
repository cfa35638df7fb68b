package rule

import (
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"planx/eval/ref"
	"planx/planread/config"
	"planx/rewrite/edit"
)

// This file has what every proposal gets, whichever rule made it.

func removedTokens(c *config.Config, e edit.Edit) hclsyntax.Tokens {
	tokens, _ := hclsyntax.LexExpression(c.Source(e.File)[e.Start:e.End], e.File, hcl.Pos{Byte: e.Start}) // a piece need not be well formed
	return tokens
}

func writes(changes edits, text string) bool {
	return slices.ContainsFunc(changes, func(e edit.Edit) bool { return strings.Contains(e.Text, text) })
}

// keptComments puts the comments that edits would lose above their argument, unless all of that goes.
func keptComments(c *config.Config, changes edits) (kept edits) {
	for _, e := range changes {
		for _, token := range removedTokens(c, e) {
			comment := strings.TrimSpace(string(token.Bytes))
			if token.Type != hclsyntax.TokenComment || writes(changes, comment) {
				continue
			}
			if argument := c.Files[e.File].Body.AttributeAtPos(token.Range.Start); argument != nil && argument.Range.Start.Byte < e.Start {
				before := string(c.Source(e.File)[:argument.Range.Start.Byte])
				start := strings.LastIndexByte(before, '\n') + 1
				indent := strings.TrimSuffix(before[start:], strings.TrimLeft(before[start:], " \t"))
				kept = append(kept, edit.Edit{File: e.File, Start: start, End: start, Text: indent + comment + "\n"})
			}
		}
	}
	return kept
}

// bypassedLocals warns of each local whose definition the edits write out in place of its name.
func bypassedLocals(s *site, changes edits) (notes []string) {
	isWritten := func(t hcl.Traversal) bool { return writes(changes, s.q.Config.Text(t.SourceRange())) }
	for _, use := range s.q.Graph.Index(s.module()).All {
		isRemoved := func(e edit.Edit) bool {
			return e.File == use.Range.Filename && e.Start <= use.Range.Start.Byte && use.Range.End.Byte <= e.End
		}
		if use.Kind != ref.Local || use.Target.Module == nil || !slices.ContainsFunc(changes, isRemoved) || isWritten(use.Expr.Traversal[:2]) {
			continue
		}
		if slices.ContainsFunc(s.module().Locals[use.Name].Expr.Variables(), isWritten) {
			notes = JoinNotes(notes, []string{"It repeats what local." + use.Name + " is made of, so a later change there has to be made here too."})
		}
	}
	return notes
}

// overrideNotes warns that what an override file replaces is out of sight.
func overrideNotes(m *config.Module) (notes []string) {
	for _, file := range m.Files {
		if config.IsOverride(path.Base(file.Name)) {
			notes = append(notes, "What "+file.Name+" overrides was neither checked nor edited.")
		}
	}
	return notes
}
