package rule

import (
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"planx/explain/trace"
)

// guardAttempt works because the length of a tuple is known whatever it holds, while an error in it is still an error.
func guardAttempt(s *site) []*Proposal {
	call := s.step.Call("try", "can")
	if call == nil || call.ExpandFinal || len(call.Args) == 0 || !s.lost(trace.Try) || s.Profile.TryNeedsKnownReferences || impure(call) || !s.failuresAreKnown(call) {
		return nil
	}
	const settled = "whether %s fails does not hang on what is unknown in it"
	first, last := call.Args[0], call.Args[len(call.Args)-1]
	subject := s.name(first, "the argument")
	if trace.FunctionName(call) == "can" {
		return only(exact("let can() see only whether its argument fails", wrap(first, "length([", "])")...).assuming(Nulls, settled, subject))
	}
	if len(call.Args) == 1 {
		return nil
	}
	var choices, lists string
	for _, arg := range call.Args[:len(call.Args)-1] {
		text, test := s.clause(arg), "can(length(["+s.text(arg)+"]))"
		choices += fmt.Sprintf("%s ? %s : ", test, text)
		lists += fmt.Sprintf("[for %s in [1] : %s if %s], ", freeVariable("once", text), text, test)
	}
	const title = "ask can() whether the argument fails, and take it outside try()"
	converting := exact(title, s.replaceWithOperation(call, choices+s.text(last))).assuming(Nulls, settled, subject)
	converting.assuming(0, "the fallback has the type of %s", subject)
	// A conditional needs its arms to have one type, which tuples do not.
	keeping := exact(title, replace(call.Range(), "concat("+lists+"["+s.text(last)+"])[0]")).assuming(Nulls, settled, subject)
	if !s.neverFails(last) {
		keeping.assuming(0, "%s does not fail", s.name(last, "the last argument"))
	}
	return []*Proposal{converting, keeping}
}

// failuresAreKnown is false where the argument that try or can takes is wholly unknown, and so may well fail.
func (s *site) failuresAreKnown(call *hclsyntax.FunctionCallExpr) bool {
	return !slices.ContainsFunc(s.steps, func(step *trace.Step) bool {
		at := s.at(step)
		n := slices.IndexFunc(call.Args, func(arg expression) bool { return !at.fails(arg) })
		return n < 0 || !at.value(call.Args[n]).IsKnown()
	})
}
