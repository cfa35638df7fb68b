package tui

import (
	"image"

	tea "charm.land/bubbletea/v2"

	"planx/keymap"
	"planx/tui/look"
	"planx/tui/pages"
)

const (
	leastWidth, leastHeight = 20, 6
	// splitWidth is the least width at which both panes are shown.
	splitWidth = 60
	// roomyWidth is the width from which the panes keep their sizes, whichever has the focus.
	roomyWidth = 120
	widestTree = 72
)

// layout is where the panes are, with their borders. One that is not shown is empty.
type layout struct{ tree, details image.Rectangle }

func (m *model) layout() layout {
	b := m.browser
	top := 1 + len(m.banner())
	split := min(m.width*2/5, widestTree)
	switch alone := b.zoomed || m.width < splitWidth || b.page.tab == pages.HelpTab && m.width < roomyWidth; {
	case alone && b.inDetails:
		split = 0
	case alone:
		split = m.width
	case b.matches != nil:
		split = m.width * 11 / 20
	case m.width < roomyWidth && b.inDetails:
		split = m.width / 4
	case m.width < roomyWidth:
		split = m.width * 9 / 20
	}
	return layout{image.Rect(0, top, split, m.height-1), image.Rect(split, top, m.width, m.height-1)}
}

// banner gives way on a screen that is too low for it.
func (m *model) banner() []look.Line {
	if m.browser.tree == nil {
		return nil
	}
	lines := m.browser.book.Banner()
	return lines[:min(len(lines), max(m.height-leastHeight, 0))]
}

// arrange fits the rows to their panes.
func (m *model) arrange() {
	if m.browser.tree == nil || m.width < leastWidth || m.height < leastHeight {
		return
	}
	l := m.layout()
	fit := func(pane *rows, box image.Rectangle) {
		if pane != nil && !box.Empty() {
			pane.Resize(box.Dx()-2, box.Dy()-2)
		}
	}
	fit(m.browser.tree, l.tree)
	fit(m.browser.matches, l.tree)
	fit(m.browser.page.rows, l.details)
}

// point handles the mouse: the wheel scrolls, a click selects a row or a tab, and a second click opens the row.
func (m *model) point(msg tea.MouseMsg) {
	const wheelLines = 3
	b, l, mouse := m.browser, m.layout(), msg.Mouse()
	at, box, pane := image.Pt(mouse.X, mouse.Y), l.tree, b.tree
	if at.In(l.details) {
		box, pane = l.details, b.page.rows
	}
	if !at.In(box) || pane == nil {
		return
	}
	b.actions++
	before := b.tree.Current()
	switch {
	case mouse.Button == tea.MouseWheelDown:
		pane.Scroll(wheelLines)
	case mouse.Button == tea.MouseWheelUp:
		pane.Scroll(-wheelLines)
	case mouse.Button != tea.MouseLeft:
	case box == l.details && at.Y == box.Min.Y:
		if action := m.tabAt(at.X-box.Min.X, box.Dx()); action != "" {
			b.act(action)
		}
	default:
		focused := b.focused() == pane
		if b.inDetails = pane != b.tree; pane.Click(at.Y-box.Min.Y-1) && focused {
			b.act(keymap.Open)
		}
	}
	if b.tree.Current() != before {
		b.follow()
	}
}
