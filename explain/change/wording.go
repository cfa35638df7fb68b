package change

import (
	"strings"

	"planx/planread/addr"
	"planx/planread/plan"
)

// Symbol is the sign of a change, in ASCII. A replacement's gives its order, as the engines' does.
func Symbol(c *plan.Change) string {
	if lacksOrder(c) {
		return "-+"
	}
	switch c.Action {
	case plan.DeleteThenCreate:
		return "-/+"
	case plan.ForgetThenCreate:
		return "./+"
	case plan.CreateThenForget:
		return "+/."
	default:
		return CategoryOf(c).Symbol()
	}
}

// lacksOrder reports whether a replacement comes from a log, which gives neither its values nor its order.
func lacksOrder(c *plan.Change) bool { return c.Action.Replaces() && len(c.Before.Data) == 0 }

// Verb says what the plan does to an object, and in which order.
func Verb(c *plan.Change) string {
	if lacksOrder(c) {
		return "replace"
	}
	switch c.Action {
	case plan.Update:
		return "update in place"
	case plan.DeleteThenCreate:
		return "replace: destroy, then create"
	case plan.CreateThenDelete:
		return "replace: create, then destroy"
	case plan.ForgetThenCreate:
		return "replace: forget, then create"
	case plan.CreateThenForget:
		return "replace: create, then forget"
	case plan.Delete:
		return "destroy"
	case plan.Forget:
		return "forget: leave the state without being destroyed"
	case plan.Read:
		return "read during apply"
	case plan.Other:
		return "an action that this planx does not know"
	default:
		return CategoryOf(c).String()
	}
}

// DriftVerb says what happened to an object outside the engine.
func DriftVerb(c *plan.Change) string {
	switch {
	case c.Action == plan.Delete:
		return "deleted outside the engine"
	case c.Action == plan.NoOp && moves(c):
		return "moved from " + c.PreviousAddress
	}
	return "changed outside the engine"
}

// Notes returns what else the plan says of a change: its reason, a move, an import, that it is deposed.
func Notes(c *plan.Change) []string {
	var notes []string
	if reason := Reason(c); reason != "" {
		notes = append(notes, "because "+reason)
	}
	if moves(c) {
		notes = append(notes, "moved from "+c.PreviousAddress)
	}
	switch {
	case c.ImportID != "":
		notes = append(notes, "imported from the id "+addr.Quote(c.ImportID))
	case c.Importing:
		notes = append(notes, "imported")
	}
	if c.Deposed != "" {
		notes = append(notes, "deposed object "+c.Deposed+", left by a replacement that did not finish")
	}
	return notes
}

// Reason words the engine's reason for an action, to follow "because". It is "" if the engine gave none.
func Reason(c *plan.Change) string {
	switch c.Reason {
	case "replace_because_tainted":
		return "it is tainted"
	case "replace_because_cannot_update":
		var names []string
		for _, path := range c.ReplacePaths() {
			names = append(names, PathText(path))
		}
		if len(names) == 0 {
			return "the provider cannot update it in place"
		}
		return strings.Join(names, ", ") + " cannot be updated in place"
	case "replace_by_request":
		return "-replace asks for it"
	case "replace_by_triggers":
		return "something in its replace_triggered_by changes"
	case "delete_because_no_resource_config":
		return "its block is no longer in the configuration"
	case "delete_because_wrong_repetition":
		return "its block gained, lost or swapped count or for_each"
	case "delete_because_count_index":
		return "its index is past the count"
	case "delete_because_each_key":
		return "its key is no longer in for_each"
	case "delete_because_no_module":
		return "its module instance is no longer in the configuration"
	case "delete_because_no_move_target":
		return "it moved to an address that is not in the configuration"
	case "delete_because_enabled_false":
		return "enabled is false"
	case "read_because_config_unknown":
		return "its arguments are not known until apply"
	case "read_because_dependency_pending":
		return "it depends on something with a pending change"
	case "read_because_check_nested":
		return "a check block reads it again"
	}
	return strings.ReplaceAll(c.Reason, "_", " ")
}
