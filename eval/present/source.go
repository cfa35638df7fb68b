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

// Withholds reports whether a line of source cannot be shown as it is. A diff leaves such lines out of its context.
func (p *Presenter) Withholds(line string) bool {
	plain := strings.NewReplacer("\t", " ", byteOrderMark, "").Replace(strings.TrimRight(line, "\r\n"))
	return p.HoldsSecret(line) || Neutralise(plain) != plain
}

// Diff returns a unified diff that is safe to show. Its bytes stay as they were, so that it still applies,
// unless a line is one that [Presenter.Withholds]: then that line is masked, and intact is false.
func (p *Presenter) Diff(diff string) (safe string, intact bool) {
	var b strings.Builder
	intact = true
	for line := range strings.Lines(diff) {
		if p.Withholds(line) {
			line, intact = p.Lines(line)[0]+"\n", false
		}
		b.WriteString(line)
	}
	return b.String(), intact
}
