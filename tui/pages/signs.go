package pages

import (
	"strconv"

	"planx/eval/changes"
	"planx/tui/look"
)

func checkSign(status string) look.Line {
	switch {
	case changes.CheckFailed(status):
		return look.Text(look.Error, "✗")
	case status == "pass":
		return look.Text(look.Added, "✓")
	}
	return look.Text(look.Unknown, "?")
}

// blockSign is the sign of a block's changes if they are all of one kind.
func blockSign(n changes.Counts) look.Line {
	if c, sole := n.Sole(); sole {
		return sign(c)
	}
	return look.Text(look.Changed, "*")
}

// sign is one column wide, so that the rows line up.
func sign(c changes.Category) look.Line {
	narrow := map[changes.Category]string{changes.Replace: "±", changes.Read: "<", changes.Move: "→", changes.Import: "↓", changes.Unchanged: "·"}
	if symbol, ok := narrow[c]; ok {
		return look.Text(roleOf(c), symbol)
	}
	return look.Text(roleOf(c), c.Symbol())
}

func roleOf(c changes.Category) look.Role {
	switch c {
	case changes.Create:
		return look.Added
	case changes.Update:
		return look.Changed
	case changes.Replace:
		return look.Replaced
	case changes.Delete, changes.Forget:
		return look.Removed
	case changes.Unchanged:
		return look.Faint
	default:
		return look.Function
	}
}

// rollUp is the counts in few columns: +14 ~2 ±1.
func rollUp(n changes.Counts) look.Line {
	var line look.Line
	for c := range changes.Categories {
		if c != changes.Unchanged && n.Of(c) > 0 {
			line = line.Then(" ", sign(c).Add(roleOf(c), strconv.Itoa(n.Of(c))))
		}
	}
	return line
}
