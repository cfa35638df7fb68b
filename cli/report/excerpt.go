package report

import (
	"fmt"
	"math"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/hashicorp/hcl/v2"

	"planx/eval"
	"planx/eval/present"
)

// position returns FILE:LINE, or "" for a range that is in no file.
func (p *Page) position(r hcl.Range) string {
	if r.Filename == "" || r.Filename == eval.TypedFile {
		return ""
	}
	return fmt.Sprintf("%s:%d", present.Neutralise(r.Filename), r.Start.Line)
}

// source returns the safe lines that a range touches, without their common indentation.
// It is empty for a range outside the configuration files: a variable file is all values, and is never quoted.
func (p *Page) source(r hcl.Range) []present.SourceLine {
	if p.project.Config == nil || p.project.Config.Source(r.Filename) == nil {
		return nil
	}
	return dedented(p.safe.Excerpt(p.project.Config.Source(r.Filename), r))
}

func dedented(lines []present.SourceLine) []present.SourceLine {
	common := math.MaxInt
	for _, line := range lines {
		if text := strings.TrimLeft(line.Text, " "); text != "" {
			common = min(common, len(line.Text)-len(text))
		}
	}
	for i, line := range lines {
		lines[i] = cutLine(line, min(common, len(line.Text)), "")
	}
	return lines
}

// cutLine puts mark in place of a line's first n bytes.
func cutLine(line present.SourceLine, n int, mark string) present.SourceLine {
	line.Text, line.Start, line.End = mark+line.Text[n:], max(line.Start-n, 0)+len(mark), max(line.End-n, 0)+len(mark)
	return line
}

// excerpt lays out at most so many lines of source within a width. A label gets a line of carets.
func (p *Page) excerpt(lines []present.SourceLine, label string, width, most int) (drawn []string) {
	if len(lines) == 1 {
		line := windowed(lines[0], width)
		drawn = []string{ansi.Truncate(line.Text, width, "...")}
		if label != "" {
			drawn = append(drawn, p.carets(line, label, width)...)
		}
		return drawn
	}
	for i, line := range lines {
		if i == most-1 && len(lines) > most {
			drawn = append(drawn, p.paint(faint, "  ... "+plural(len(lines)-i, "more line")))
			break
		}
		drawn = append(drawn, ansi.Truncate(line.Text, width, "..."))
	}
	if label != "" && len(lines) > 0 {
		drawn = append(drawn, p.paint(doubtful, "^^^ "+label))
	}
	return drawn
}

// windowed drops the start of a line whose marked part would not fit otherwise.
func windowed(line present.SourceLine, width int) present.SourceLine {
	const ellipsis = "... "
	if ansi.StringWidth(line.Text[:line.End]) <= width-len(ellipsis) || ansi.StringWidth(line.Text) <= width || line.Start <= 2*len(ellipsis) {
		return line
	}
	return cutLine(line, line.Start, ellipsis)
}

func (p *Page) carets(line present.SourceLine, label string, width int) []string {
	offset := ansi.StringWidth(line.Text[:line.Start])
	length := max(min(ansi.StringWidth(line.Text[line.Start:line.End]), width-offset), 1)
	margin, carets := strings.Repeat(" ", offset), strings.Repeat("^", length)
	switch {
	case offset+length+1+len(label) <= width:
	case offset > len(label):
		return []string{margin[len(label)+1:] + p.paint(doubtful, label+" "+carets)}
	default: // the label takes the place of the last carets
		carets = carets[:max(width-offset-len(label)-1, 1)]
	}
	return []string{margin + p.paint(doubtful, carets+" "+label)}
}
