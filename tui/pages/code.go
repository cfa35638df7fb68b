package pages

import (
	"regexp"
	"strings"

	"planx/explain/inspect"
	"planx/tui/look"

	"github.com/hashicorp/hcl/v2"
)

// code is an item's expression on one line.
func (b *Book) code(it *inspect.Item) look.Line {
	source := it.Typed
	if source == nil {
		source = b.sourceOf(it.Range.Filename)
	}
	return b.oneLine(source, it.Expr.Range())
}

var alignment = regexp.MustCompile(`  +`)

func (b *Book) oneLine(source []byte, at hcl.Range) look.Line {
	const slack = 4 // for the indentation that is dropped
	at.End.Byte = min(at.End.Byte, at.Start.Byte+slack*briefWidth)
	var pieces []string
	for _, line := range b.words.Excerpt(source, at) {
		piece := strings.TrimSpace(line.Text[line.Start:line.End])
		last := len(pieces) - 1
		switch {
		case piece == "" || strings.HasPrefix(piece, "#") || strings.HasPrefix(piece, "//"):
		case last < 0 || strings.Contains(pieces[last], "#") || strings.Contains(pieces[last], "//"): // a comment would take in the piece
			pieces = append(pieces, piece)
		case strings.ContainsAny(piece[:1], ")]"):
			pieces[last] = strings.TrimSuffix(pieces[last], ",") + piece
		case strings.HasSuffix(pieces[last], "(") || strings.HasSuffix(pieces[last], "["):
			pieces[last] += piece
		default:
			pieces = append(pieces, piece)
		}
	}
	var joined look.Line
	for _, line := range look.Code(strings.Join(pieces, "\n")).Split() {
		joined = joined.Then(" ", withoutAlignment(line))
	}
	return joined.Cut(briefWidth)
}

// withoutAlignment drops the spaces that line an argument up with its neighbours.
func withoutAlignment(code look.Line) look.Line {
	for i, span := range code {
		if span.Role == look.Plain {
			code[i].Text = alignment.ReplaceAllString(span.Text, " ")
		}
	}
	return code
}
