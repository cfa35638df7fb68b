package report

import (
	"slices"
	"strings"

	"planx/explain/present"
	"planx/internal/english"
	"planx/rewrite"
	"planx/rewrite/edit"
)

// patchText is a safe unified diff, with the way from the root module to where git applies it.
type patchText struct{ text, base string }

func (p *Page) patch(patch edit.Patch) patchText {
	base, mask := ".", present.PatchMask(p.safe, patch)
	if o := p.project.Options; o.Files == nil {
		if rooted, way, err := patch.Rooted(o.Dir); err == nil { // else the files are only in a saved plan
			patch, base = rooted, way
		}
	}
	return patchText{patch.Diff(mask), base}
}

func (p *Page) maskedDiff(patch edit.Patch) string {
	return patch.Diff(present.PatchMask(p.safe, patch))
}

func fixLevel(f *rewrite.Fix) string {
	if f.Upstream {
		return string(f.Safety) + ", for the module's authors"
	}
	return string(f.Safety)
}

// fixSentences says what a fix does, what it promises and what was checked.
func (p *Page) fixSentences(f *rewrite.Fix) []string {
	sentences := slices.Concat([]string{"(" + fixLevel(f) + "): " + f.Title + ".", f.Assumption}, f.Notes, []string{english.Capitalised(f.Checked) + "."})
	return each(slices.DeleteFunc(sentences, func(text string) bool { return text == "" }), p.safe.Text)
}

// fix writes one fix with the lines that it changes, if there is room for all of them.
func (p *Page) fix(f *rewrite.Fix, r room) {
	sentences := p.fixSentences(f)
	if r.bare {
		sentences = sentences[:len(sentences)-1]
	}
	lines := p.changedLines(f.Patch)
	if len(lines) > r.patched {
		lines = nil
	} else if len(f.Patch) == 1 {
		sentences[0] = strings.TrimSuffix(sentences[0], ".") + p.aside(present.Neutralise(f.Patch[0].Name))
	}
	p.wrapped(p.paint(added, "fix")+" ", "  ", sentences[0])
	for _, line := range lines {
		p.line("  ", line)
	}
	for _, text := range sentences[1:] {
		p.wrapped("  ", "  ", text)
	}
}

// changedLines lays out a patch for reading: without context or lines that are only aligned anew, and with
// file names only where there are several.
func (p *Page) changedLines(patch edit.Patch) (lines []string) {
	for _, change := range patch {
		if len(patch) > 1 {
			lines = append(lines, p.paint(place, present.Neutralise(change.Name)))
		}
		_, hunks, _ := strings.Cut(p.maskedDiff(edit.Patch{change}), "\n@@")
		var signs []byte
		var source []present.SourceLine
		for _, line := range withoutRealigned(p.safe.Lines(hunks)) {
			signs, source = append(signs, line[0]), append(source, present.SourceLine{Text: line[1:]})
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

// withoutRealigned returns the changed lines of a diff, less each pair in one run that differs only in spaces.
func withoutRealigned(diff []string) (kept []string) {
	unpaired := map[string][]int{} // the places in kept of the present run's lines, by sign and words
	for _, line := range diff {
		if !strings.HasPrefix(line, "-") && !strings.HasPrefix(line, "+") {
			clear(unpaired)
			continue
		}
		words, opposite := strings.Join(strings.Fields(line[1:]), " "), "-"
		if line[0] == '-' {
			opposite = "+"
		}
		if twins := unpaired[opposite+words]; len(twins) > 0 {
			kept[twins[0]], unpaired[opposite+words] = "", twins[1:]
		} else {
			unpaired[line[:1]+words], kept = append(unpaired[line[:1]+words], len(kept)), append(kept, line)
		}
	}
	return slices.DeleteFunc(kept, func(line string) bool { return line == "" })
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
