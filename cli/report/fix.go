package report

import (
	"slices"
	"strings"

	"planx/eval/present"
	"planx/eval/rewrite"
	"planx/eval/rewrite/edit"
)

// patchText is a safe unified diff, with the way from the root module to where git applies it.
type patchText struct{ text, base string }

func (p *Page) patch(patch edit.Patch) patchText {
	base := "."
	if o := p.project.Options; o.Files == nil {
		if rooted, way, err := patch.Rooted(o.Dir); err == nil { // else the files are only in a saved plan
			patch, base = rooted, way
		}
	}
	return patchText{p.maskedDiff(patch), base}
}

func (p *Page) maskedDiff(patch edit.Patch) string {
	return patch.MaskedDiff(func(line string) string {
		if p.safe.Withholds(line) {
			return strings.Join(p.safe.Lines(line), "")
		}
		return line
	})
}

func fixLevel(f *rewrite.Fix) string {
	if f.Upstream {
		return string(f.Safety) + ", for the module's authors"
	}
	return string(f.Safety)
}

// fixSentences says what a fix does, what it promises and what was checked.
func (p *Page) fixSentences(f *rewrite.Fix) []string {
	return each(slices.Concat([]string{"(" + fixLevel(f) + "; " + f.Checked + "): " + f.Title + "."}, caveats(f)), p.safe.Text)
}

func caveats(f *rewrite.Fix) []string {
	return slices.DeleteFunc(append([]string{f.Assumption}, f.Notes...), func(text string) bool { return text == "" })
}

// fix writes one fix with the lines that it changes, if there is room for all of them.
func (p *Page) fix(f *rewrite.Fix, r room) {
	sentences := p.fixSentences(f)
	p.wrapped(p.paint(added, "fix")+" ", "  ", sentences[0])
	if lines := p.changedLines(f.Patch); len(lines) <= r.patched {
		for _, line := range lines {
			p.line("  ", line)
		}
	}
	if r.bare && f.Assumption != "" {
		sentences = sentences[:2]
	}
	for _, text := range sentences[1:] {
		p.wrapped("  ", "  ", text)
	}
}

// changedLines lays out a patch for reading: without context, and with file names only where there are several.
func (p *Page) changedLines(patch edit.Patch) (lines []string) {
	for _, change := range patch {
		if len(patch) > 1 {
			lines = append(lines, p.paint(place, present.Neutralise(change.Name)))
		}
		_, hunks, _ := strings.Cut(p.maskedDiff(edit.Patch{change}), "\n@@")
		var signs []byte
		var source []present.SourceLine
		for _, line := range p.safe.Lines(hunks) {
			if strings.HasPrefix(line, "-") || strings.HasPrefix(line, "+") {
				signs, source = append(signs, line[0]), append(source, present.SourceLine{Text: line[1:]})
			}
		}
		for i, line := range dedented(source) {
			margin := string(signs[i]) + "  "
			for _, row := range broken(line, p.Width-len("  +  ")) {
				lines, margin = append(lines, p.paint(signTone(signs[i]), strings.TrimRight(margin+row.Text, " "))), "   "
			}
		}
	}
	return lines
}

func signTone(sign byte) role {
	switch sign {
	case '+':
		return added
	case '-':
		return removed
	case '@':
		return place
	default:
		return plain
	}
}
