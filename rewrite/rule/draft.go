package rule

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"planx/planread/addr"
	"planx/planread/config"
	"planx/rewrite/edit"
)

func exact(title string, edits ...edit.Edit) *Proposal {
	return &Proposal{Title: title, Safety: Exact, Edits: edits}
}

// assuming weakens a proposal by an assumption, which rules out some cases.
func (p *Proposal) assuming(excluded Case, clause string, args ...any) *Proposal {
	if p.Safety == Exact {
		p.Safety = Assumes
	}
	p.Excluded, p.Assumption = p.Excluded|excluded, JoinClauses(p.Assumption, fmt.Sprintf(clause, args...))
	return p
}

// JoinClauses adds a clause to an assumption, unless it has it already.
func JoinClauses(first, second string) string {
	switch {
	case strings.Contains(first, second):
		return first
	case first == "":
		return second
	}
	return first + ", and " + second
}

// JoinNotes adds the notes that are new.
func JoinNotes(notes, more []string) []string {
	notes = slices.Clone(notes)
	for _, note := range more {
		if !slices.Contains(notes, note) {
			notes = append(notes, note)
		}
	}
	return notes
}

func only(p *Proposal) []*Proposal { return []*Proposal{p} }

func replace(at hcl.Range, text string) edit.Edit {
	return edit.Edit{File: at.Filename, Start: at.Start.Byte, End: at.End.Byte, Text: text}
}

func before(at hcl.Range, text string) edit.Edit {
	return edit.Edit{File: at.Filename, Start: at.Start.Byte, End: at.Start.Byte, Text: text}
}

func after(at hcl.Range, text string) edit.Edit {
	return edit.Edit{File: at.Filename, Start: at.End.Byte, End: at.End.Byte, Text: text}
}

// wrap puts text around an expression, whose own bytes stay as they are.
func wrap(e hclsyntax.Expression, opening, closing string) []edit.Edit {
	return []edit.Edit{before(e.Range(), opening), after(e.Range(), closing)}
}

// unwrap leaves only inner of outer.
func unwrap(outer, inner hclsyntax.Expression, opening, closing string) []edit.Edit {
	head, tail := outer.Range(), outer.Range()
	head.End, tail.Start = inner.Range().Start, inner.Range().End
	return []edit.Edit{replace(head, opening), replace(tail, closing)}
}

// afterLine adds text past any comment on the line where a place ends.
func (s *site) afterLine(at hcl.Range, text string) edit.Edit {
	source := s.Config.Source(at.Filename)
	for at.End.Byte < len(source) && source[at.End.Byte] != '\n' && source[at.End.Byte] != '\r' {
		at.End.Byte++
	}
	return after(at, text)
}

// addBlock puts a top-level block after what ends at a place.
func (s *site) addBlock(at hcl.Range, block string) edit.Edit {
	return s.afterLine(at, "\n\n"+string(hclwrite.Format([]byte(block))))
}

// enclosing is the range of the top-level block around a place.
func (s *site) enclosing(at hcl.Range) hcl.Range {
	if file := s.Config.Files[at.Filename]; file != nil && file.Body != nil {
		for _, block := range file.Body.Blocks {
			if block.Range().Overlaps(at) {
				return block.Range()
			}
		}
	}
	return at
}

// addLocal declares a local after the block around a place, and gives the reference to it.
func (s *site) addLocal(m *config.Module, near hcl.Range, name, value string) (edit.Edit, string) {
	name = freeName(name, func(name string) bool { return m.Locals[name] != nil })
	return s.addBlock(s.enclosing(near), fmt.Sprintf("locals {\n%s = %s\n}", name, value)), "local." + name
}

// addArgument puts an argument at the end of a block's own, which is after the last of them.
func (s *site) addArgument(block *hclsyntax.Block, name, value string) []edit.Edit {
	last := block.OpenBraceRange
	for _, attribute := range block.Body.Attributes {
		if attribute.SrcRange.End.Byte > last.End.Byte {
			last = attribute.SrcRange
		}
	}
	indent := strings.Repeat(" ", block.TypeRange.Start.Column-1)
	line := "\n" + indent + "  " + name + " = " + value
	if block.OpenBraceRange.End.Line == block.CloseBraceRange.Start.Line {
		inside := hcl.Range{Filename: last.Filename, Start: block.OpenBraceRange.End, End: block.CloseBraceRange.Start}
		if text := strings.TrimSpace(s.Config.Text(inside)); text != "" {
			line = "\n" + indent + "  " + text + line
		}
		return []edit.Edit{replace(inside, line+"\n"+indent)}
	}
	return []edit.Edit{s.afterLine(last, line)}
}

func freeName(name string, taken func(string) bool) string {
	free := name
	for n := 2; taken(free); n++ {
		free = fmt.Sprintf("%s_%d", name, n)
	}
	return free
}

// freeVariable gives a name for a for expression to bind, which none of the texts holds as a word.
func freeVariable(name string, texts ...string) string {
	return freeName(name, func(name string) bool {
		return slices.ContainsFunc(texts, func(text string) bool {
			tokens, _ := hclsyntax.LexExpression([]byte(text), "", hcl.InitialPos)
			for n, token := range tokens {
				if token.Type == hclsyntax.TokenIdent && string(token.Bytes) == name && (n == 0 || tokens[n-1].Type != hclsyntax.TokenDot) {
					return true
				}
			}
			return false
		})
	})
}

// attributeKey writes a name as the key of an object.
func attributeKey(name string) string {
	if hclsyntax.ValidIdentifier(name) && !slices.Contains([]string{"for", "null", "true", "false"}, name) {
		return name
	}
	return addr.Quote(name)
}

// lineOf gives where the line around an offset starts, and its indentation.
func lineOf(source []byte, offset int) (start int, indent string) {
	start = bytes.LastIndexByte(source[:offset], '\n') + 1
	line := string(source[start:offset])
	return start, strings.TrimSuffix(line, strings.TrimLeft(line, " \t"))
}

func selecting(subject string, names []string) (texts []string) {
	for _, name := range names {
		if hclsyntax.ValidIdentifier(name) {
			texts = append(texts, subject+"."+name)
		} else {
			texts = append(texts, subject+"["+addr.Quote(name)+"]")
		}
	}
	return texts
}

// object writes items as an object that will stand near an expression: on one line if they are short.
func (s *site) object(near expression, items []string) string {
	if len(items) == 0 {
		return "{}"
	}
	if line := strings.Join(items, ", "); len(line) <= 60 && !strings.Contains(line, "\n") {
		return "{ " + line + " }"
	}
	_, indent := lineOf(s.Config.Source(near.Range().Filename), near.Range().Start.Byte)
	indent = "\n" + indent
	return "{" + indent + "  " + strings.Join(items, indent+"  ") + indent + "}"
}

// converted writes a value as the kind of collection that a type is.
func converted(text string, ty cty.Type) string {
	switch {
	case ty.IsMapType():
		return "tomap(" + text + ")"
	case ty.IsListType():
		return "tolist(" + text + ")"
	case ty.IsSetType():
		return "toset(" + text + ")"
	}
	return text
}

func concatenated(lists []string) string {
	if len(lists) == 1 {
		return lists[0]
	}
	return "concat(" + strings.Join(lists, ", ") + ")"
}
