package report

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"planx/explain/change"
	"planx/planread/plan"
)

// diffLine is one safe line of an object's diff.
type diffLine struct {
	op    change.Op
	depth int
	text  string
	note  string
}

func (p *Page) compare(c *plan.Change) (*change.Entry, error) {
	return change.Diff(p.safe.Change(c), change.DiffOptions{HoldsSecret: p.safe.HoldsSecret})
}

// diffLines lays out the diff of a change. An object that stays as it is, is shown whole.
func (p *Page) diffLines(c *plan.Change, context bool) []diffLine {
	root, err := p.compare(c)
	if err != nil {
		return []diffLine{{note: "its values cannot be read: " + p.safe.Text(err.Error())}}
	}
	var lines []diffLine
	for depth, entry := range root.Rows(context) {
		lines = append(lines, diffLine{entry.Op, depth, p.entryText(entry), p.entryNote(entry)})
	}
	return lines
}

func (p *Page) entryText(e *change.Entry) string {
	name := p.safe.Text(e.Name)
	switch {
	case e.Shape == change.Elided:
		return ""
	case e.Shape == change.Line:
		return p.textLine(e.Value())
	case e.Shape != change.Leaf:
		return name + ":"
	case name != "":
		name += " = "
	}
	if e.Op == change.Changed && e.After.Type() != cty.NilType && !e.After.IsKnown() { // there is nothing to compare the old value with
		return name + p.safe.Brief(e.Before, p.Width) + " -> " + p.planned(e.After)
	}
	if e.Op == change.Changed {
		return name + p.planned(e.Before) + " -> " + p.planned(e.After)
	}
	return name + p.planned(e.Value())
}

func (p *Page) textLine(v cty.Value) string {
	if v.IsMarked() || !v.IsKnown() || v.IsNull() || v.Type() != cty.String {
		return p.safe.Value(v)
	}
	return "| " + strings.Join(p.safe.Lines(strings.TrimSuffix(v.AsString(), "\n")), `\n`)
}

// planned words a value of the plan, where an unknown can only be one that waits for apply.
func (p *Page) planned(v cty.Value) string {
	if v.Type() != cty.NilType && !v.IsKnown() && !p.safe.Hides(v) {
		return "(known after apply)"
	}
	return p.safe.Value(v)
}

func (p *Page) entryNote(e *change.Entry) string {
	var notes []string
	if e.Shape == change.Elided {
		notes = append(notes, strconv.Itoa(e.Hidden)+" unchanged")
	}
	if e.Document != "" {
		notes = append(notes, e.Document)
	}
	if e.Note != "" {
		notes = append(notes, e.Note)
	}
	if e.Forces {
		notes = append(notes, "forces replacement")
	}
	return strings.Join(notes, "; ")
}

func (p *Page) diff(indent string, c *plan.Change, context bool) {
	for _, l := range p.diffLines(c, context) {
		tone := [...]role{change.Same: plain, change.Added: added, change.Removed: removed, change.Changed: changed}[l.op]
		p.line(indent, strings.Repeat("  ", l.depth), p.paint(tone, fmt.Sprintf("%-2s", l.op.Symbol())), l.text, p.comment(l))
	}
}

func (p *Page) comment(l diffLine) string {
	switch {
	case l.note == "":
		return ""
	case l.text == "":
		return p.paint(faint, "# "+l.note)
	case strings.HasSuffix(l.note, "forces replacement"):
		return "  " + p.paint(removed, "# "+l.note)
	default:
		return "  " + p.paint(faint, "# "+l.note)
	}
}
