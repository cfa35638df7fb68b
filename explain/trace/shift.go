package trace

import (
	"fmt"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"planx/eval"
	"planx/planread/addr"
	"planx/planread/plan"
)

// shift notices an instance that takes over the values of a neighbour in its own count, or in that of a module around it.
// It says so as the end of a sentence.
func (w *walker) shift(i *eval.Instance, change *plan.Change, paths []cty.Path) string {
	for counted := i; counted != nil; counted = counted.Block.Module.Caller {
		if index, numbered := counted.Key.Int(); numbered {
			if words := w.shiftIn(counted, index, change, paths); words != "" {
				return words
			}
		}
	}
	return ""
}

// shiftIn asks that the count shrinks or grows by as much as the values move. Without that they may be swapped, or equal by chance.
func (w *walker) shiftIn(counted *eval.Instance, index int, change *plan.Change, paths []cty.Path) string {
	const farthest = 16
	b := counted.Block
	does := func(index int, does func(plan.Action) bool) *plan.Change {
		module, key := change.ModuleAddress, addr.IntKey(index)
		if b.Call != nil {
			module, key = b.String()+key.String()+module[len(counted.String()):], change.Key
		}
		if c := w.Plan.Block(module, change.Resource).Change(key); c != nil && does(c.Action) {
			return c
		}
		return nil
	}
	instances, _ := w.Instances(b)
	after := decoded(change.After)
	for distance := 1; distance <= farthest; distance++ {
		for _, way := range []struct {
			from, end int
			atEnd     func(plan.Action) bool
			what      string
		}{
			{index + distance, len(instances) - 1 + distance, plan.Action.Removes, "removed"},
			{index - distance, len(instances) - distance, func(a plan.Action) bool { return a == plan.Create }, "inserted"},
		} {
			neighbour := does(way.from, func(a plan.Action) bool { return !slices.Contains([]plan.Action{plan.NoOp, plan.Create}, a) })
			if neighbour == nil || does(way.end, way.atEnd) == nil || !sameAt(decoded(neighbour.Before), after, paths) {
				continue
			}
			name := addr.IntKey(way.from).String()
			if b.Call != nil {
				name = b.Name() + name
			}
			return fmt.Sprintf(": it gets what %s had, as count indexes shift when an earlier element is %s (for_each would keep them)", name, way.what)
		}
	}
	return ""
}
