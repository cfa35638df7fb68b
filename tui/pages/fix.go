package pages

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"planx/explain/check"
	"planx/explain/inspect"
	"planx/explain/present"
	"planx/internal/english"
	"planx/keymap"
	"planx/rewrite"
	"planx/tui/look"
)

func (b *Book) fix(d inspect.Drill, s Subject) []*Row {
	ctx := d.Query.Context()
	f := b.findingOf(ctx, s)
	if f == nil {
		if len(b.diagnose(ctx).errors) > 0 {
			return b.empty("Nothing blocks this row.", keymap.Top, "goes to the top of the tree, where the causes are")
		}
		return b.empty("Nothing blocks this row, so there is nothing to fix.", keymap.Why, "says why it changes")
	}
	advice := b.advice.of(f.cause).get(ctx, func() rewrite.Advice { return rewrite.Advise(d.Query, f.cause) })
	var rows []*Row
	for i, fix := range advice.Fixes {
		rows = append(rows, b.fixRows(s, fix, i, len(advice.Fixes))...)
	}
	if len(rows) == 0 {
		rows = append(rows, b.prose(look.Plain, cmp.Or(advice.NoFix, "planx has no rewrite for this.")), blank())
	}
	return append(rows, b.otherWays(s, f.cause)...)
}

func (b *Book) fixRows(s Subject, fix *rewrite.Fix, index, of int) []*Row {
	title := look.Text(look.Strong, b.words.Text(english.Capitalised(fix.Title)))
	if of > 1 {
		title = look.Text(look.Faint, strconv.Itoa(index+1)+"/"+strconv.Itoa(of)+" ").Then("", title)
	}
	safety, promise := look.Added, "The same instances and values."
	if fix.Safety != rewrite.Exact {
		safety, promise = look.Warning, fix.Assumption
	}
	rows := []*Row{paragraph(title.Add(safety, "  ("+string(fix.Safety)+")")), b.prose(look.Plain, promise), blank()}
	rows = append(rows, b.patchRows(s, fix)...)
	rows = append(rows, blank(), b.prose(look.Faint, english.Sentence(fix.Checked)))
	for _, note := range fix.Notes {
		rows = append(rows, b.prose(look.Faint, note))
	}
	if fix.Upstream {
		rows = append(rows, paragraph(look.Text(look.Changed, "This edits a downloaded module, so it is for that module's authors.").
			Then(" ", b.hint(keymap.CopyValue, "copies the patch"))))
	} else {
		rows = append(rows, paragraph(b.hint(keymap.Apply, "applies it").Then("   ", b.hint(keymap.CopyValue, "copies the patch"))))
	}
	rows = append(rows, blank())
	for i, row := range rows {
		if row.About.IsZero() {
			row.About = s
		}
		row.ID, row.About.Fix, row.About.Leads = strconv.Itoa(index)+"."+strconv.Itoa(i), fix, NoTab
	}
	return rows
}

// patchRows shows a fix as a diff with one line of context, since it must fit a low pane.
func (b *Book) patchRows(s Subject, fix *rewrite.Fix) []*Row {
	var rows []*Row
	for i, change := range fix.Patch {
		_, hunks, _ := strings.Cut(fix.Patch[i:i+1].Diff(present.PatchMask(b.words, fix.Patch)), "\n@@")
		lines := b.words.Lines(strings.ReplaceAll(strings.TrimSuffix("@@"+hunks, "\n"), "\r\n", "\n"))
		isChange := func(at int) bool { return at >= 0 && at < len(lines) && strings.IndexAny(lines[at], "+-") == 0 }
		number, continues := 0, false
		for at, line := range lines {
			sign, text := line[:min(len(line), 1)], line[min(len(line), 1):]
			if sign == "@" {
				_, _ = fmt.Sscanf(line, "@@ -%d", &number) // it stays as it was if the header is masked
				continues = false
				continue
			}
			shown := isChange(at-1) || isChange(at) || isChange(at+1)
			if shown && !continues {
				rows = append(rows, paragraph(look.Text(look.Function, b.position(change.Name, max(number, 1)))))
			}
			if continues = shown; shown {
				role := map[string]look.Role{"+": look.Added, "-": look.Removed}[sign]
				row := &Row{Sign: look.Text(role, sign), Text: look.Text(cmp.Or(role, look.Faint), text), Wrap: isChange(at), Hang: 4, About: s}
				row.About.at, row.About.line = hcl.Range{Filename: change.Name}, max(number, 1)
				rows = append(rows, row)
			}
			if sign != "+" {
				number++
			}
		}
	}
	return rows
}

// otherWays lists what gets past a cause with no edit.
func (b *Book) otherWays(s Subject, cause *check.Cause) []*Row {
	var rows []*Row
	if cause.Upgrade != "" {
		rows = append(rows, b.prose(look.Plain, cause.Upgrade), blank())
	}
	if len(cause.TwoStep) > 0 {
		rows = append(rows, b.prose(look.Faint, "With no edit: run this first, then plan again."))
		command := b.prose(look.Function, cause.TwoStep[0])
		command.About, command.Hang = s, 2
		command.About.text, command.About.Leads = b.words.Text(cause.TwoStep[0]), NoTab
		rows = append(rows, command)
	}
	return rows
}
