package present

import (
	"bytes"
	"strings"

	"github.com/hashicorp/hcl/v2"
)

const byteOrderMark = "\ufeff"

// SourceLine is one safe line of a source file.
type SourceLine struct {
	Number int
	Text   string
	// Text[Start:End] is the part that lies in the range asked for. They are equal when none does.
	Start, End int
}

// Excerpt returns the lines of source that a range touches.
func (p *Presenter) Excerpt(source []byte, r hcl.Range) []SourceLine {
	start, end := min(max(r.Start.Byte, 0), len(source)), min(r.End.Byte, len(source))
	offset := bytes.LastIndexByte(source[:start], '\n') + 1
	number := bytes.Count(source[:offset], []byte("\n")) + 1
	var lines []SourceLine
	for text := range bytes.Lines(source[offset:]) {
		if len(lines) > 0 && offset >= end {
			break
		}
		line := p.sourceLine(strings.TrimRight(string(text), "\r\n"), start-offset, end-offset)
		line.Number = number + len(lines)
		lines = append(lines, line)
		offset += len(text)
	}
	return lines
}

// sourceLine makes a line safe, and moves the two offsets along with its text.
func (p *Presenter) sourceLine(text string, start, end int) SourceLine {
	spans := p.spans(text)
	upTo := func(offset int) string {
		masked := replaceSpans(text[:min(max(offset, 0), len(text))], spans)
		return Neutralise(strings.ReplaceAll(strings.TrimPrefix(masked, byteOrderMark), "\t", "  "))
	}
	line := SourceLine{Text: upTo(len(text))}
	line.Start = min(len(upTo(start)), len(line.Text))
	line.End = min(len(upTo(max(start, end))), len(line.Text))
	return line
}

// DiffLine returns a line of a patch, without its line end. Its bytes stay as they were, so that the patch
// still applies, unless it has a secret or a control character.
func (p *Presenter) DiffLine(line string) string {
	plain := strings.NewReplacer("\t", " ", byteOrderMark, "").Replace(strings.TrimRight(line, "\r\n"))
	if p.HoldsSecret(line) || Neutralise(plain) != plain {
		return strings.Join(p.Lines(line), "")
	}
	return line
}
