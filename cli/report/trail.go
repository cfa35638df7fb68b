package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/hashicorp/hcl/v2"

	"planx/eval"
	"planx/explain/present"
	"planx/explain/trace"
	"planx/internal/english"
	"planx/planread/addr"
)

// stop is one place on a trail from what was asked to its origin.
type stop struct {
	at   hcl.Range
	head string // stands beside the position, and is wrapped

	quote    bool   // show the source there
	fallback string // stands in for source that is in no file
	logged   string // is the source as the engine quoted it, which wins
	label    string // points at the quoted range
	sentence string
}

// stopsOf turns an explanation's lines into stops. Names are written as the first stop's module has them,
// until the trail leaves that module.
func (p *Page) stopsOf(subject string, x *trace.Explanation, r room) (stops []stop) {
	for lines := withLocalNames(x.Lines, x.Derived); len(lines) > 0; lines = lines[1:] {
		line := lines[0]
		if run := trace.Foldable(lines); run > 0 && r.folded && !x.Derived {
			if !r.bare {
				stops = append(stops, p.folded(lines[:run], lines[run:])...)
			}
			lines = lines[run-1:]
			continue
		}
		s := stop{at: line.Range}
		switch expression := p.expression(line.Expression); {
		case x.Derived && line.Role != trace.Start && line.Step != nil:
			s.head = expression + " = " + p.safe.Brief(line.Step.Value, p.Width/2)
			if line.Note != "" {
				s.head += p.aside(p.safe.Text(line.Note))
			}
		case line.Role == trace.End:
			s.head = p.paint(strong, expression) + " " + p.safe.Text(line.Note)
		case line.Role == trace.Pass || line.Step != nil && line.Step.Kind == trace.Blocked:
			s.head, s.sentence = expression, p.safe.Text(line.Note)
		default:
			s.quote, s.fallback, s.sentence = true, expression, p.safe.Text(line.Note)
			if line.Role == trace.Turn {
				s.label = line.Step.Loss.Label() + " here"
			}
		}
		if len(stops) == 0 && s.head == "" {
			s.head = subject
		}
		stops = append(stops, s)
	}
	return withoutRepeats(stops)
}

func withLocalNames(lines []trace.Line, known bool) []trace.Line {
	if len(lines) == 0 || lines[0].Step == nil || lines[0].Step.Scope.Module == nil {
		return lines
	}
	prefix := lines[0].Step.Scope.Module.Addr.Prefix()
	lines = slices.Clone(lines)
	for i := range lines {
		if known && i > 0 { // a derivation lists what the first stop reads
			lines[i].Expression = strings.TrimPrefix(lines[i].Expression, prefix)
		}
		if known || lines[i].Role != trace.Pass {
			continue
		}
		name, inside := strings.CutPrefix(lines[i].Expression, prefix)
		leaves := strings.HasPrefix(name, "var.")
		if inside && (!leaves || i > 0 && lines[i-1].Role == trace.Pass) { // else it would stand beside the caller's file
			lines[i].Expression = name
		}
		if !inside || leaves {
			break
		}
	}
	return lines
}

// withoutRepeats lets a turning point on the line that was just quoted take that quotation's place.
func withoutRepeats(stops []stop) []stop {
	for i := 1; i < len(stops); i++ {
		a, b := stops[i-1], stops[i]
		if a.quote && b.quote && a.label == "" && a.sentence == "" && sameLine(a.at, b.at) && a.fallback != "" && a.at.Filename != eval.TypedFile {
			stops[i].head = a.head
			stops = slices.Delete(stops, i-1, i)
		}
	}
	return stops
}

func sameLine(a, b hcl.Range) bool { return a.Filename == b.Filename && a.Start.Line == b.Start.Line }

// folded names the steps of a run in two lines at most, keeping its ends.
// It leaves out a name that the next stop repeats.
func (p *Page) folded(run, rest []trace.Line) []stop {
	const arrow = " ← "
	run = slices.DeleteFunc(slices.Clone(run), func(line trace.Line) bool { return line.Role != trace.Pass })
	if last := len(run) - 1; last >= 0 && len(rest) > 0 &&
		(run[last].Expression == rest[0].Expression || last == 0 && rest[0].Role == trace.Turn && sameLine(run[0].Range, rest[0].Range)) {
		run = run[:last]
	}
	if len(run) == 0 {
		return nil
	}
	names := each(run, func(line trace.Line) string { return p.expression(line.Expression) })
	text := strings.Join(names, arrow)
	if len(names) > 3 && ansi.StringWidth(text) > p.Width*5/4 {
		text = strings.Join([]string{names[0], fmt.Sprintf("(%d more)", len(names)-2), names[len(names)-1]}, arrow)
	}
	return []stop{{at: run[0].Range, head: text}}
}

// expression makes source or an address one safe line.
func (p *Page) expression(text string) string {
	if _, err := addr.Parse(text); err == nil && !strings.Contains(text, "\n") {
		return p.safe.Address(text)
	}
	return strings.Join(each(p.safe.Lines(text), strings.TrimSpace), " ")
}

// trail writes stops as one joined line down the margin. A quotation has at most so many lines.
func (p *Page) trail(stops []stop, quoted int) {
	columns := map[string]int{} // the stops in one file line up
	for _, s := range stops {
		columns[s.at.Filename] = max(columns[s.at.Filename], len(p.position(s.at)))
	}
	for i, s := range stops {
		corner, rail := "├", "│"
		switch {
		case len(stops) == 1:
			corner, rail = "─", " "
		case i == 0:
			corner = "┌"
		case i == len(stops)-1:
			corner, rail = "└", " "
		}
		position := p.position(s.at)
		head := "  " + p.paint(faint, corner) + " " + p.paint(place, position) + strings.Repeat(" ", columns[s.at.Filename]-len(position)+2)
		if position == "" {
			head = "  " + p.paint(faint, corner) + " "
		}
		p.stop(s, head, "  "+p.paint(faint, rail)+"   ", quoted)
	}
}

func (p *Page) stop(s stop, head, indent string, quoted int) {
	width, beside := p.Width-ansi.StringWidth(indent), p.Width-ansi.StringWidth(head)
	var source []present.SourceLine
	if s.logged != "" {
		source = dedented(each(p.safe.Lines(s.logged), func(text string) present.SourceLine { return present.SourceLine{Text: text} }))
	} else if s.quote {
		if source = p.source(s.at); source == nil && s.fallback != "" {
			source = []present.SourceLine{{Text: s.fallback, End: len(s.fallback)}}
		}
	}
	if len(source) > 1 && s.label != "" { // carets below many lines would point at nothing
		s.head, s.label = strings.TrimPrefix(s.head+": ", ": ")+p.paint(doubtful, s.label+":"), ""
	}
	switch {
	case s.head == "" && len(source) == 1 && ansi.StringWidth(source[0].Text) <= beside && len(p.carets(source[0], s.label, beside)) == 1:
		margin := indent + strings.Repeat(" ", width-beside)
		for _, line := range p.excerpt(source, s.label, beside, quoted) {
			p.line(head, line)
			head = margin
		}
		source = nil
	case s.head == "":
		p.line(strings.TrimRight(head, " "))
	default:
		p.wrapped(head, indent, s.head)
	}
	for _, line := range p.excerpt(source, s.label, width, quoted) {
		p.line(indent, line)
	}
	if s.sentence != "" {
		p.wrapped(indent, indent, s.sentence)
	}
}

// chain writes links, each of which is caused by the next. Past most, the middle is left out.
func (p *Page) chain(links []trace.Link, most int) {
	for i, link := range links {
		if left := len(links) - most; left > 1 && i > 0 && i <= left {
			if i == 1 {
				p.line("  ", p.paint(faint, fmt.Sprintf("(%d more causes)", left)))
			}
			continue
		}
		subject := "It" // the one that was named last
		if link.Address != "" {
			subject = p.paint(faint, "because") + " " + p.safe.Address(link.Address)
		}
		p.wrapped("  ", "    ", subject+" "+p.safe.Text(link.Sentence)+p.aside(p.position(link.Range)))
	}
}

// otherEnds writes the origins and gaps that the trail did not end at.
func (p *Page) otherEnds(x *trace.Explanation, most int) {
	var shown *trace.Step
	if len(x.Lines) > 0 {
		shown = x.Lines[len(x.Lines)-1].Step
	}
	var others []string
	for _, origin := range x.Origins {
		if shown == nil || shown.Origin == nil || shown.Origin.Address != origin.Address {
			others = append(others, p.safe.Address(origin.Address)+" "+p.safe.Text(origin.Reason))
		}
	}
	p.some("also from:", "origin", others, most)
	others = nil
	for _, gap := range x.Gaps {
		if text := p.gap(gap); gap != shown && !slices.Contains(others, text) {
			others = append(others, text)
		}
	}
	p.some("planx lacks:", "value", others, most)
}

func (p *Page) gap(s *trace.Step) string {
	return strings.TrimPrefix(p.expression(s.Name)+": ", ": ") + p.safe.Text(s.Note)
}

// some writes the first of a list, each after the label, and counts the rest.
func (p *Page) some(label, noun string, list []string, most int) {
	for i, text := range list {
		if i == most-1 && len(list) > most {
			text += ", and " + english.Counted(len(list)-most, "more "+noun)
		} else if i >= most {
			return
		}
		p.wrapped("  "+p.paint(faint, label)+" ", "    ", text)
	}
}
