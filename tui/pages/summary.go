package pages

import (
	"fmt"
	"strings"

	"planx/eval/changes"
	"planx/eval/drill"
	"planx/keymap"
	"planx/tui/look"
)

// summary lists the changes below a node by kind, the most harmful first. Each unfolds into its diff.
func (b *Book) summary(n *changes.Node, withContext bool) []*Row {
	var rows []*Row
	if n.Kind == changes.KindModule && n.Address == "" {
		rows = b.planHeading(n)
	} else if n.Detail != "" {
		rows = append(rows, b.prose(look.Faint, "In each of these, the plan changes "+n.Detail+"."))
	}
	showsFirstDiff := n.Kind == changes.KindBlock || n.Kind == changes.KindAlike
	for _, category := range []changes.Category{
		changes.Delete, changes.Replace, changes.Forget, changes.Update, changes.Create,
		changes.Import, changes.Move, changes.Read, changes.Open, changes.Other,
	} {
		count := n.Counts.Of(category)
		if count == 0 {
			continue
		}
		opensFirst := showsFirstDiff
		showsFirstDiff = false
		rows = append(rows, &Row{
			ID: category.String(), Text: sign(category).Add(roleOf(category), fmt.Sprintf(" %s %d", category, count)),
			Open: count <= manyEntries || opensFirst,
			Load: b.lazy(func(drill.Drill) []*Row {
				members := b.changesBelow(n, changes.Filter{Categories: []changes.Category{category}}, withContext)
				members[0].Open = opensFirst
				return members
			}),
		})
	}
	if len(rows) == 0 {
		return b.empty("Nothing changes here.", keymap.Expand, "unfolds the row")
	}
	return rows
}

func (b *Book) changesBelow(top *changes.Node, filter changes.Filter, withContext bool) []*Row {
	var rows []*Row
	var visit func(n *changes.Node)
	visit = func(n *changes.Node) {
		if n.Change != nil && filter.Keeps(n.Change) {
			rows = append(rows, &Row{
				ID: n.Address + n.Change.Deposed, Text: look.Text(look.Plain, b.words.Address(strings.TrimPrefix(n.Address, top.Module.Prefix()))),
				KeepEnd: true, About: b.ofNode(n),
				Load: b.lazy(func(d drill.Drill) []*Row { return b.change(d, n, withContext) }),
			})
		}
		if n.Counts.Of(filter.Categories[0]) > 0 {
			for _, child := range n.Children() {
				visit(child)
			}
		}
	}
	visit(top)
	return rows
}

func (b *Book) planHeading(root *changes.Node) []*Row {
	var rows []*Row
	if b.project.Failed() {
		rows = append(rows, b.prose(look.Error, "The plan failed. It lacks what failed, and all that depends on that."))
	}
	switch {
	case b.plan.StateOnly:
		rows = append(rows, b.prose(look.Strong, "A state with "+plural(root.Counts.Objects, "object")+"."))
	case b.project.Plan != nil:
		rows = append(rows, b.prose(look.Strong, sentence(root.Counts.String())))
	}
	for _, notice := range b.project.Notices {
		role := look.Faint
		if notice.Urgent {
			role = look.Changed
		}
		rows = append(rows, b.prose(role, notice.Text))
	}
	return append(rows, blank())
}

// plannedValues lists the plan's own values below a node, for where the sources have nothing to say.
func (b *Book) plannedValues(nodes []*changes.Node) []*Row {
	rows := make([]*Row, len(nodes))
	for i, n := range nodes {
		rows[i] = &Row{Text: look.Text(look.Plain, b.words.Address(n.Label)), About: b.ofNode(n)}
		rows[i].Load = b.lazy(func(d drill.Drill) []*Row {
			if it := b.planned(b.ofNode(n)); it != nil && d.HasElements(it) {
				return b.partRows(d, it, n.Address)
			} else if it != nil {
				return []*Row{b.itemRow(d, it.Outcome(), n.Address)}
			}
			return b.plannedValues(n.Children())
		})
	}
	return rows
}

// Banner returns what must stay in sight: the assumptions, and the most urgent notice.
// It is quick once Tree has returned.
func (b *Book) Banner() []look.Line { return b.banner() }

func (b *Book) writeBanner() []look.Line {
	var lines []look.Line
	if ev := b.project.Evaluator; ev != nil && len(ev.Assumptions()) > 0 {
		line := look.Text(look.Warning, fmt.Sprintf("assuming (%d)", len(ev.Assumptions())))
		for _, a := range ev.Assumptions() {
			line = line.Then("  ", look.Text(look.Plain, b.words.Address(a.Target.String())+" = ").Then("", b.assumed(a)))
		}
		lines = append(lines, line)
	}
	switch ev, notices := b.project.Evaluator, b.project.Notices; {
	case b.edited && ev != nil && ev.HasPlan() && (ev.Stale || ev.Config != ev.Base().Config):
		lines = append(lines, look.Text(look.Warning, "! ").Add(look.Changed, "Edited since the plan: what differs from it is predicted, not planned."))
	case len(notices) > 0 && notices[0].Urgent:
		lines = append(lines, look.Text(look.Warning, "! ").Add(look.Changed, b.words.Text(notices[0].Text)))
	}
	return lines
}

// Status says in a few words what the input is and what it does. It is quick once Tree has returned.
func (b *Book) Status() look.Line {
	line := look.Text(look.Faint, b.words.Text(b.project.Profile.String()))
	switch {
	case b.project.Failed():
		line = line.Then("  ", look.Text(look.Error, "✗ plan failed"))
	case b.project.Plan == nil:
		line = line.Then("  ", look.Text(look.Unknown, "no plan: all is predicted"))
	case b.plan.StateOnly:
		line = line.Then("  ", look.Text(look.Unknown, "state, not a plan"))
	case !b.whole().Root.Counts.Any():
		line = line.Then("  ", look.Text(look.Added, "✓ no resource changes"))
	}
	line = line.Then("  ", b.blockedStatus()).Then("  ", Counts(b.whole().Root.Counts))
	if b.project.Config == nil {
		line = line.Then("  ", look.Text(look.Faint, "plan alone"))
	}
	if b.words.Reveals() {
		line = line.Then("  ", look.Text(look.Warning, "secrets shown"))
	}
	return line
}
