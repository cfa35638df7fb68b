package change

import (
	"planx/planread/addr"
	"planx/planread/plan"
)

// Shifts finds the instances that take over the arguments of another key's object, as when an element
// leaves the middle of a counted list. It maps each to that other key.
func Shifts(b *plan.Block, arguments []string) map[addr.Key]addr.Key {
	identity := func(object plan.Raw) string {
		var text []byte
		all := members(object)
		for _, name := range arguments {
			text = append(append(text, all[name]...), 0)
		}
		return string(text)
	}
	holders := map[string][]addr.Key{}
	for _, o := range b.Prior {
		if o.Deposed == "" {
			id := identity(o.Value.Data)
			holders[id] = append(holders[id], o.Key)
		}
	}
	shifts := map[addr.Key]addr.Key{}
	for _, c := range b.Changes {
		if len(holders) == 0 || len(arguments) == 0 || c.Action == plan.NoOp || c.Action.Removes() {
			continue
		}
		// An object that stays as it is has been copied, not shifted.
		if from := holders[identity(c.After.Data)]; len(from) == 1 && from[0] != c.Key {
			if left := b.Change(from[0]); left != nil && left.Action != plan.NoOp {
				shifts[c.Key] = from[0]
			}
		}
	}
	return shifts
}
