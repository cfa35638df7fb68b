package review

import (
	"slices"

	"planx/explain/change"
)

// Fit sets how many children each row shows, so that the rows fill a number of lines and no more, as far as they can.
// height gives the lines that a row takes at a depth.
//
// Whatever the lines, an odd update that no edit tells of shows its details. What room is left goes to the groups of each
// edit, the vital ones first, and then to the members of those, a row for each parent in turn.
func Fit(rows []*Row, lines int, height func(row *Row, depth int) int) {
	f := fitting{left: lines, height: height}
	for _, row := range rows {
		f.left -= f.take(row, 0)
	}
	// A review that scrolls anyway has no reason to hide what each edit destroys.
	if f.left < 0 {
		for _, row := range rows {
			if row.Vital && row.Shown == 0 && row.Kind != GroupRow && len(row.Children()) > 0 && row.Children()[0].Vital {
				row.Shown = 1
			}
		}
	}
	for _, isWanted := range []func(parent, child *Row) bool{
		func(parent, child *Row) bool { return parent.Shown == 0 && parent.Kind != GroupRow && child.destroys() },
		func(parent, child *Row) bool { return child.Vital && parent.Kind != GroupRow },
		func(parent, _ *Row) bool { return parent.Kind == EditRow || parent.Label == noEdit },
		func(_, child *Row) bool { return child.Vital },
	} {
		for f.showOneMoreOfEach(isWanted) {
		}
	}
}

type fitting struct {
	left    int
	height  func(row *Row, depth int) int
	visible []nestedRow
}

type nestedRow struct {
	*Row
	depth int
}

// mostDetails is how much of one object is shown unasked.
const mostDetails = 40

// take makes a row visible with the children that it must show, and gives their lines.
func (f *fitting) take(row *Row, depth int) int {
	f.visible = append(f.visible, nestedRow{row, depth})
	if row.Vital && depth == 0 && row.Category == change.Update {
		for row.Shown < min(len(row.Children()), mostDetails) && row.Children()[row.Shown].Kind == DetailRow {
			row.Shown++
		}
	}
	lines := f.height(row, depth)
	for n := range row.Shown {
		lines += f.take(row.Children()[n], depth+1)
	}
	return lines
}

func (row *Row) destroys() bool {
	return row.Category == change.Delete || row.Category == change.Replace
}

// showOneMoreOfEach is false once no wanted row fits.
func (f *fitting) showOneMoreOfEach(isWanted func(parent, child *Row) bool) (shown bool) {
	for _, parent := range slices.Clone(f.visible) {
		if f.left <= 0 {
			return false
		}
		if parent.Kind == GroupRow && !parent.Vital || parent.Shown == len(parent.Children()) {
			continue
		}
		next := parent.Children()[parent.Shown]
		if isWanted(parent.Row, next) && f.height(next, parent.depth+1) <= f.left {
			f.left -= f.take(next, parent.depth+1)
			parent.Shown, shown = parent.Shown+1, true
		}
	}
	return shown
}
