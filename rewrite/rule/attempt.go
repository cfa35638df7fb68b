package rule

import (
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"planx/explain/trace"
	"planx/rewrite/edit"
)

// narrowAttempt replaces try or can, which give up on any unknown, by a test for just the absence that they guard against.
func narrowAttempt(s *site) []*Proposal {
	if call := s.step.Call("can"); call != nil && len(call.Args) == 1 && !s.fails(call.Args[0]) {
		return s.narrowCan(call, s.accessOf(call.Args[0]))
	}
	call := s.step.Call("try")
	if call == nil || call.ExpandFinal || len(call.Args) < 2 || s.step.Question.Aspect == trace.Mark {
		return nil
	}
	var proposals []*Proposal
	for _, nullable := range []bool{false, true} {
		p := exact("test for what try() guards against")
		if text, ok := s.withoutTry(call, call.Args, nullable, p); ok {
			p.Edits = []edit.Edit{s.replaceWithText(call, text)}
			if len(proposals) == 0 || !slices.Equal(proposals[0].Edits, p.Edits) {
				proposals = append(proposals, p)
			}
		}
	}
	return proposals
}

// withoutTry writes what try would give for the last arguments of a call, and notes in p what that assumes.
// With nullable, it also allows for a null on the way.
func (s *site) withoutTry(call *hclsyntax.FunctionCallExpr, args []expression, nullable bool, p *Proposal) (string, bool) {
	first, last := args[0], args[len(args)-1]
	if len(args) == 1 {
		// It used to be evaluated only where all the others failed.
		if !s.neverFails(last) {
			p.assuming(0, "%s does not fail", s.name(last, "the last argument"))
		}
		return s.text(last), true
	}
	a := s.accessOf(first)
	test, indexed := a.exists()
	if !indexed && !a.selectsByKeys() && !s.fails(first) {
		return "", false
	}
	fallback, ok := s.withoutTry(call, args[1:], nullable, p)
	if !ok {
		if fallback = "try(" + s.Config.Text(hcl.RangeBetween(args[1].Range(), last.Range())) + ")"; !indexed && !s.neverFails(last) {
			p.assuming(0, "not all of the other arguments fail")
		}
	}
	switch {
	case indexed:
		s.argueIndexed(call, a, args, p)
		return fmt.Sprintf("%s ? %s : %s", parenthesisedChoice(s.unlessNull(a, test)), s.text(first), fallback), true
	case a.selectsByKeys() && nullable:
		p.assuming(0, "%s is an object, a map or null", brief(a.holder(), "what it selects from"))
		return selectedBy("merge({ (%[2]s) = %[3]s }, %[1]s)[%[2]s]", a, fallback), true
	case a.selectsByKeys():
		if s.isMeantToBeNull(a) {
			p.drawback = lastResort
		}
		p.assuming(Nulls, "%s is an object or a map, and not null", brief(a.holder(), "what it selects from"))
		return selectedBy("lookup(%s, %s, %s)", a, fallback), true
	}
	// A conditional would need both to have one type, which an index does not.
	return fmt.Sprintf("[try(%s, null), %s][can(%s) ? 0 : 1]", s.text(first), fallback, s.text(first)), !impure(first)
}

func selectedBy(form string, a access, fallback string) string {
	text := a.subject
	for n, step := range a.steps {
		missing := "{}"
		if n == len(a.steps)-1 {
			missing = fallback
		}
		text = fmt.Sprintf(form, text, step.key, missing)
	}
	return text
}

func (s *site) argueIndexed(call *hclsyntax.FunctionCallExpr, a access, args []expression, p *Proposal) {
	subject := s.name(args[0], "the first argument")
	s.argueExistence(a, subject, p)
	// A conditional converts its arms to one type, even a null.
	switch fallback, fixed := constant(args[1]); {
	case len(args) == 2 && fixed && fallback.IsNull():
		if !s.typeIsHidden(call) {
			p.assuming(0, "it does no harm that the null gets the type of %s", subject)
		}
	case len(args) > 2 || !fixed || !fallback.Type().Equals(s.declaredType(a)):
		p.assuming(0, "the fallback has the type of %s", subject)
	}
}

func (s *site) argueExistence(a access, subject string, p *Proposal) {
	if !a.provenByFirstStep() {
		p.assuming(Nulls|Empties, "%s fails only where %s has no such element", subject, brief(a.subject, "the collection"))
	}
}

func (s *site) narrowCan(call *hclsyntax.FunctionCallExpr, a access) []*Proposal {
	const title = "test for the key instead of calling can()"
	if test, ok := a.exists(); ok {
		p := exact(title, s.replaceWithOperation(call, s.unlessNull(a, test)))
		s.argueExistence(a, s.name(call.Args[0], "the argument"), p)
		return only(p)
	}
	if len(a.steps) == 0 {
		return nil
	}
	test, holder := hasKey(a.holder(), a.last()), brief(a.holder(), "what it selects from")
	if s.Profile.TryNeedsKnownReferences {
		return only(exact(title, s.replaceWithText(call, s.unlessNull(a, test))).assuming(Nulls, "%s is an object or a map, and not null", holder))
	}
	p := s.argueMarks(exact(title, replace(call.Range(), "try("+test+", false)")), call.Args[0])
	if !a.last().isName() {
		p.assuming(0, "%s is never a list", holder)
	}
	return only(p)
}

// dropTry leaves just the argument that try takes now.
func dropTry(s *site) []*Proposal {
	call := s.step.Call("try")
	if call == nil || call.ExpandFinal || len(call.Args) == 0 || s.fails(call.Args[0]) || s.step.Question.Aspect == trace.Mark {
		return nil
	}
	first := call.Args[0]
	p := exact("drop the try()", s.replaceWithArgument(call, first)...)
	if len(call.Args) == 1 || s.neverFails(first) {
		return only(p)
	}
	// An access has a narrower rewrite, which keeps the fallback. What is wholly unknown may well fail.
	a := s.accessOf(first)
	if _, indexed := a.exists(); indexed || (len(a.steps) > 0 && a.repetition == nil) || (!s.value(first).IsKnown() && !onlyMakesText(first)) {
		return nil
	}
	p.Fragile = true
	return only(p.assuming(Nulls, "%s never fails, so that the fallback is not needed", s.name(first, "the first argument")))
}

// onlyMakesText reports whether an expression is a template, or a call that takes any text.
func onlyMakesText(e expression) bool {
	_, template := unparenthesised(e).(*hclsyntax.TemplateExpr)
	return template || callOf(e, "format", "join", "lower", "upper", "replace", "trimspace", "tostring", "basename", "jsonencode") != nil
}

// unlessNull keeps a test from failing on a subject that the source shows to be null for some inputs.
func (s *site) unlessNull(a access, test string) string {
	if !s.isMeantToBeNull(a) {
		return test
	}
	return a.subject + " == null ? false : " + test
}

func parenthesisedChoice(text string) string {
	if _, ok := parsed(text).(*hclsyntax.ConditionalExpr); ok {
		return "(" + text + ")"
	}
	return text
}
