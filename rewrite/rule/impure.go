package rule

import (
	"fmt"

	"github.com/zclconf/go-cty/cty"

	"planx/explain/trace"
)

// pureFunction swaps a function that is unknown while planning for one that is not.
func pureFunction(s *site) []*Proposal {
	call := s.step.Call("timestamp", "uuid")
	switch {
	case call == nil:
		return nil
	case trace.FunctionName(call) == "timestamp" && s.Profile.Has("plantimestamp"):
		p := exact("use the time of the plan", replace(call.NameRange, "plantimestamp"))
		return only(p.assuming(FreshValues, "the time of the plan will do for the time of the apply"))
	case trace.FunctionName(call) == "timestamp":
		return nil
	}
	// The name has to differ wherever uuid() gave another value: by place, by instance and by pass.
	seed := fmt.Sprintf("%s:%d:%d", s.placementOf(s.module(), call).node, call.Range().Start.Line, call.Range().Start.Column)
	if i := s.step.Scope.Instance; i != nil && i.Block.Repetition().ForEach != nil {
		seed += "/${each.key}"
	} else if i != nil && i.Block.Repetition().Count != nil {
		seed += "/${count.index}"
	}
	for it := s.step.Scope.Iteration; it != nil; it = it.Outer.Iteration {
		switch name := it.Names()[0]; {
		case it.Dynamic != nil:
			seed += "/${jsonencode(" + name + ".key)}"
		case it.For.KeyVar == "" && it.Value.ContainsMarked():
			return nil
		case it.Value.Type() == cty.String && it.For.KeyVar == "":
			seed += "/${" + name + "}"
		default:
			seed += "/${jsonencode(" + name + ")}"
		}
	}
	p := exact("derive the id from a name", replace(call.Range(), `uuidv5("url", "`+seed+`")`))
	return only(p.assuming(FreshValues, "the id may be the same in every run, in each instance of this module, and for equal elements of a loop"))
}
