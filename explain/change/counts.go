package change

import (
	"fmt"
	"strings"

	"planx/planread/addr"
	"planx/planread/plan"
)

// Category is a kind of change as a reader thinks of it.
type Category int

// The categories, in the order in which they are listed. Move and Import go with any action.
const (
	Create Category = iota
	Update
	Replace
	Delete
	Forget
	Read
	Move
	Import
	Open
	Invoke
	Other
	Unchanged
	categoryCount
)

var categories = [categoryCount]struct{ name, symbol string }{
	Create: {"create", "+"}, Update: {"update", "~"}, Replace: {"replace", "+/-"}, Delete: {"delete", "-"},
	Forget: {"forget", "."}, Read: {"read", "<="}, Move: {"move", "->"}, Import: {"import", "<-"},
	Open: {"open", "o"}, Invoke: {"invoke", "!"}, Other: {"other", "?"}, Unchanged: {"unchanged", "="},
}

// Categories yields every category in order.
func Categories(yield func(Category) bool) {
	for c := range categoryCount {
		if !yield(c) {
			return
		}
	}
}

func (c Category) String() string { return categories[c].name }

// Symbol is the category's sign, in ASCII.
func (c Category) Symbol() string { return categories[c].symbol }

func categoryOfAction(a plan.Action) Category {
	switch a {
	case plan.NoOp:
		return Unchanged
	case plan.Create:
		return Create
	case plan.Update:
		return Update
	case plan.Delete:
		return Delete
	case plan.Forget:
		return Forget
	case plan.Read:
		return Read
	case plan.Open:
		return Open
	case plan.Invoke:
		return Invoke
	case plan.DeleteThenCreate, plan.CreateThenDelete, plan.ForgetThenCreate, plan.CreateThenForget:
		return Replace
	default:
		return Other
	}
}

// CategoryOf returns what matters most about a change: its action, or else that it imports or moves.
func CategoryOf(c *plan.Change) Category {
	switch {
	case c.Action != plan.NoOp:
		return categoryOfAction(c.Action)
	case c.Importing:
		return Import
	case moves(c):
		return Move
	}
	return Unchanged
}

func moves(c *plan.Change) bool { return c.PreviousAddress != "" && c.PreviousAddress != c.Address }

// Counts is a roll-up of changes.
type Counts struct {
	Changes int // entries of the plan, each counted once, the unchanged too
	Objects int // objects of the state

	by [categoryCount]int
}

// Of returns the number of changes of a category.
func (n Counts) Of(c Category) int { return n.by[c] }

// Any reports whether something changes.
func (n Counts) Any() bool { return n.Changes > n.by[Unchanged] }

// Sole returns the category that all of the changes have, if they have just one. With no changes, it is Unchanged.
func (n Counts) Sole() (Category, bool) {
	for c := range Unchanged {
		if n.by[c] > 0 && n.by[c] == n.Changes-n.by[Unchanged] {
			return c, true
		}
	}
	return Unchanged, !n.Any()
}

// Destructive reports whether an object is destroyed or replaced.
func (n Counts) Destructive() bool { return n.by[Delete]+n.by[Replace] > 0 }

// Destroys reports whether a change destroys a real object, as a replacement does too.
// A move does not, nor does a forget, even one that a new object follows.
func Destroys(c *plan.Change) bool {
	deletes := c.Action == plan.Delete || c.Action == plan.DeleteThenCreate || c.Action == plan.CreateThenDelete
	return deletes && c.Resource.Mode == addr.Managed
}

// Destroyed lists the changes of a plan that destroy an object.
func Destroyed(p *plan.Plan) []*plan.Change {
	var destroying []*plan.Change
	for _, c := range p.Changes {
		if Destroys(c) {
			destroying = append(destroying, c)
		}
	}
	return destroying
}

func (n *Counts) count(c *plan.Change) {
	n.Changes++
	category := CategoryOf(c)
	n.by[category]++
	if c.Importing && category != Import {
		n.by[Import]++
	}
	if moves(c) && category != Move {
		n.by[Move]++
	}
}

func (n *Counts) add(other Counts) {
	n.Changes += other.Changes
	n.Objects += other.Objects
	for c, count := range other.by {
		n.by[c] += count
	}
}

// String lists the categories that occur: "3 to create, 1 to replace, 2 unchanged".
func (n Counts) String() string {
	var parts []string
	for c := range Categories {
		switch {
		case n.by[c] == 0:
		case c == Unchanged || c == Other:
			parts = append(parts, fmt.Sprintf("%d %s", n.by[c], c))
		default:
			parts = append(parts, fmt.Sprintf("%d to %s", n.by[c], c))
		}
	}
	if len(parts) == 0 {
		return "no changes"
	}
	return strings.Join(parts, ", ")
}
