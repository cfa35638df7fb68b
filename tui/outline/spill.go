package outline

import "planx/tui/look"

// mostSpilled is the most lines that one side takes.
const mostSpilled = 6

// spilledSides wraps each Side that would be cut onto several lines, as far as the pane has rows to spare.
// m.rows must have been listed without such lines.
func (m *Model[T]) spilledSides() map[*Node[T]][]look.Line {
	spare := m.height - len(m.rows)
	if !m.Columns || spare <= 0 {
		return nil
	}
	spilled, column := map[*Node[T]][]look.Line{}, m.sideColumn(m.rows)
	for _, r := range m.rows {
		n := r.node
		if n.Wrap || n.KeepSide || m.isOpen(n) { // an open node's children already show what its Side sums up
			continue
		}
		room := m.room(r)
		lines := n.Side.Wrap(room-m.textBeforeSide(r, column).Width(), 0)
		if extra := len(lines) - 1; extra > 0 && extra <= spare && len(lines) <= mostSpilled {
			spilled[n], spare = lines, spare-extra
		}
	}
	return spilled
}

// room is the width of a row's text and side together. A column stays free at the right.
func (m *Model[T]) room(r row[T]) int { return m.width - m.indent(r.depth) - r.node.signWidth() - 1 }

// textBeforeSide is a row's text, cut or padded so that its side starts in the column of the others, or soon after.
func (m *Model[T]) textBeforeSide(r row[T], column int) look.Line {
	n, room := r.node, m.room(r)
	text := n.cut(room - min(n.Side.Width()+sideGap, room*2/5))
	return text.Fit(max(column-m.indent(r.depth)-n.signWidth(), text.Width()+sideGap))
}

// cut shortens the text at the end that matters less.
func (n *Node[T]) cut(width int) look.Line {
	if n.KeepEnd {
		return n.Text.CutLeft(width)
	}
	return n.Text.Cut(width)
}
