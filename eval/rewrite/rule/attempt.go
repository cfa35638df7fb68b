package rule

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"planx/eval"
	"planx/eval/explain"
	"planx/eval/ref"
	"planx/planread/addr"
	"planx/planread/config"
)

// access is an expression that only selects: a subject, and steps into it.
type access struct {
	subject string
	steps   []selection
	// repetition is set where the subject is a resource or a module call.
	repetition *config.Repetition
	// container is the subject's value.
	container cty.Value
}

type selection struct {
	text string // as written: .name or [key]
	key  string // as an expression
	// attribute says that the key is a name that was written after a dot.
	attribute bool
}

// upTo is the subject with its first n steps.
func (a access) upTo(n int) string {
	text := a.subject
	for _, step := range a.steps[:n] {
		text += step.text
	}
	return text
}

func (s *site) selections(t hcl.Traversal) (steps []selection) {
	for _, step := range t {
		switch key := ref.StepKey(step); {
		case key.Type() != cty.String:
			index := key.AsBigFloat().Text('f', -1)
			steps = append(steps, selection{text: "[" + index + "]", key: index})
		default:
			_, attribute := step.(hcl.TraverseAttr)
			steps = append(steps, selection{s.Config.Text(step.SourceRange()), addr.Quote(key.AsString()), attribute})
		}
	}
	return steps
}

func (s *site) accessOf(e expression) access {
	switch e := unparenthesised(e).(type) {
	case *hclsyntax.RelativeTraversalExpr:
		a := s.accessOf(e.Source)
		a.steps = append(a.steps, s.selections(e.Traversal)...)
		return a
	case *hclsyntax.IndexExpr:
		a := s.accessOf(e.Collection)
		a.steps = append(a.steps, selection{text: "[" + s.text(e.Key) + "]", key: s.text(e.Key)})
		return a
	case *hclsyntax.ScopeTraversalExpr:
		rest, a := e.Traversal[1:], access{}
		if it, _ := s.step.Scope.Bound(e.Traversal.RootName()); it != nil && it.Dynamic != nil {
			rest = rest[min(1, len(rest)):]
		} else if r, problem := ref.Parse(e.Traversal); it == nil && problem == nil {
			rest = r.Rest
			if resource := s.module().Resources[r.Resource]; r.Kind == ref.Resource && resource != nil {
				a.repetition = &resource.Repetition
			} else if call := s.module().Calls[r.Name]; r.Kind == ref.Module && call != nil {
				a.repetition = &call.Repetition
			}
		}
		head := e.Traversal[:len(e.Traversal)-len(rest)]
		a.subject, a.steps = s.Config.Text(head.SourceRange()), s.selections(rest)
		a.container = s.value(&hclsyntax.ScopeTraversalExpr{Traversal: head, SrcRange: head.SourceRange()})
		return a
	}
	return access{subject: s.operand(e), container: s.value(e)}
}

// exists is a test for the first step, on a subject that is a sequence, or a block with for_each.
func (a access) exists() (test string, ok bool) {
	switch {
	case len(a.steps) == 0 || a.steps[0].attribute:
	case a.repetition != nil && a.repetition.ForEach != nil:
		return fmt.Sprintf("contains(keys(%s), %s)", a.subject, a.steps[0].key), true
	case a.repetition != nil && a.repetition.Count != nil, isOrdered(a.container):
		return fmt.Sprintf("length(%s) > %s", a.subject, a.steps[0].key), true
	}
	return "", false
}

// provenByFirstStep reports whether nothing but a missing instance can make the access fail.
func (a access) provenByFirstStep() bool {
	literal := a.steps[0].key[0] == '"' || (a.steps[0].key[0] >= '0' && a.steps[0].key[0] <= '9' && len(a.steps[0].key) == 1)
	return a.repetition != nil && literal && (len(a.steps) == 1 || (len(a.steps) == 2 && a.steps[1].attribute))
}

// narrowAttempt replaces try or can, which give up on any unknown, by a test for just the absence that they guard against.
func narrowAttempt(s *site) []*Proposal {
	if call := s.step.Call("can"); call != nil && len(call.Args) == 1 && !s.fails(call.Args[0]) {
		if p := s.prefixTest(call); p != nil {
			return only(p)
		}
		return s.narrowCan(call, s.accessOf(call.Args[0]))
	}
	call := s.step.Call("try")
	if call == nil || call.ExpandFinal || len(call.Args) < 2 || s.step.Question.Aspect == explain.Mark {
		return nil
	}
	var proposals []*Proposal
	for _, nullable := range []bool{false, true} {
		p := exact("test for what try() guards against")
		if text, ok := s.withoutTry(call.Args, nullable, p); ok {
			if p.Edits = append(p.Edits, replace(call.Range(), text)); isOperation(text) {
				p.Edits[0] = s.replaceWithOperation(call, text)
			}
			if len(proposals) == 0 || !slices.Equal(proposals[0].Edits, p.Edits) {
				proposals = append(proposals, p)
			}
		}
	}
	return proposals
}

func isOperation(text string) bool {
	e, _ := config.ParseExpression([]byte("("+text+")"), "")
	if outer, ok := e.(*hclsyntax.ParenthesesExpr); ok {
		switch outer.Expression.(type) {
		case *hclsyntax.ConditionalExpr, *hclsyntax.BinaryOpExpr:
			return true
		}
	}
	return false
}

// withoutTry writes what try would give for these arguments, and notes in p what that assumes.
// With nullable, it also allows for a null on the way.
func (s *site) withoutTry(args []expression, nullable bool, p *Proposal) (string, bool) {
	first := args[0]
	if len(args) == 1 {
		if !neverFails(first) {
			p.assuming(0, "%s does not fail", s.name(first, "the last argument"))
		}
		return s.text(first), true
	}
	a := s.accessOf(first)
	test, indexed := a.exists()
	plain := len(a.steps) > 0 && a.repetition == nil && !slices.ContainsFunc(a.steps, func(step selection) bool { return step.key[0] >= '0' && step.key[0] <= '9' })
	if !indexed && !plain && !s.fails(first) {
		return "", false
	}
	fallback, ok := s.withoutTry(args[1:], nullable, p)
	if !ok {
		fallback = "try(" + s.Config.Text(hcl.RangeBetween(args[1].Range(), args[len(args)-1].Range())) + ")"
	}
	switch {
	case indexed:
		s.argueIndexed(a, first, args[1:], p)
		return fmt.Sprintf("%s ? %s : %s", test, s.text(first), fallback), true
	case plain && nullable:
		p.assuming(0, "%s is an object, a map or null", a.upTo(len(a.steps)-1))
		return selectedBy("merge({ (%[2]s) = %[3]s }, %[1]s)[%[2]s]", a, fallback), true
	case plain:
		p.assuming(Nulls, "%s is an object or a map, and not null", a.upTo(len(a.steps)-1))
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

func (s *site) argueIndexed(a access, first expression, rest []expression, p *Proposal) {
	if !a.provenByFirstStep() {
		p.assuming(Nulls|Empties, "%s fails only where %s has no such element", s.name(first, "the first argument"), a.subject)
	}
	// A conditional converts its arms to one type.
	fallback, isConstant := constant(rest[0])
	sameType := isConstant && (fallback.IsNull() || (!s.GuessesTypes() && fallback.Type().Equals(s.value(first).Type())))
	if len(rest) > 1 || !sameType {
		p.assuming(0, "the fallback has the type of %s", s.name(first, "the first argument"))
	}
}

// prefixTest replaces a pattern that only asks for a prefix, which an unknown string may be known to have.
func (s *site) prefixTest(can *hclsyntax.FunctionCallExpr) *Proposal {
	match := callOf(can.Args[0], "regex")
	if match == nil || len(match.Args) != 2 || !s.Profile.Refinements {
		return nil
	}
	pattern, ok := constant(match.Args[0])
	if !ok || pattern.Type() != cty.String {
		return nil
	}
	rest, anchored := strings.CutPrefix(strings.TrimSuffix(pattern.AsString(), ".*"), "^")
	compiled, err := regexp.Compile(rest)
	if !anchored || err != nil {
		return nil
	}
	prefix, whole := compiled.LiteralPrefix()
	if !whole || strings.ContainsAny(rest, "^$") {
		return nil
	}
	return exact("test for the prefix with startswith()", replace(can.Range(), fmt.Sprintf("try(startswith(%s, %s), false)", s.text(match.Args[1]), addr.Quote(prefix))))
}

func (s *site) narrowCan(call *hclsyntax.FunctionCallExpr, a access) []*Proposal {
	const title = "test for the key instead of calling can()"
	if test, ok := a.exists(); ok {
		p := exact(title, s.replaceWithOperation(call, test))
		if !a.provenByFirstStep() {
			p.assuming(Nulls|Empties, "%s fails only where %s has no such element", s.name(call.Args[0], "the argument"), a.subject)
		}
		return only(p)
	}
	if len(a.steps) == 0 {
		return nil
	}
	last := a.steps[len(a.steps)-1]
	container := a.upTo(len(a.steps) - 1)
	test := fmt.Sprintf("contains(keys(%s), %s)", container, last.key)
	if s.Profile.TryNeedsKnownReferences {
		return only(exact(title, replace(call.Range(), test)).assuming(Nulls, "%s is an object or a map, and not null", container))
	}
	p := exact(title, replace(call.Range(), "try("+test+", false)"))
	if last.key[0] != '"' {
		p.assuming(0, "%s is an object or a map, and %s is a string", container, last.key)
	}
	return only(p)
}

// dropTry leaves just the argument that try takes now.
func dropTry(s *site) []*Proposal {
	call := s.step.Call("try")
	if call == nil || call.ExpandFinal || len(call.Args) == 0 || s.fails(call.Args[0]) || s.step.Question.Aspect == explain.Mark {
		return nil
	}
	first := call.Args[0]
	// An access has a narrower rewrite, which keeps the fallback. What is wholly unknown may well fail.
	if a := s.accessOf(first); len(call.Args) > 1 && !neverFails(first) && ((len(a.steps) > 0 && a.repetition == nil) || !s.value(first).IsKnown()) {
		return nil
	} else if _, indexed := a.exists(); indexed && len(call.Args) > 1 {
		return nil
	}
	p := exact("drop the try()", unwrap(call, first, "", "")...)
	if isOperation(s.text(first)) {
		p.Edits = append(p.Edits[:0], s.replaceWithOperation(call, s.text(first)))
	}
	if len(call.Args) > 1 && !neverFails(first) {
		p.assuming(Nulls, "%s never fails, so that the fallback is not needed", s.name(first, "the first argument"))
	}
	return only(p)
}

// planTimeMark works because a conditional takes the marks of the arm that it does not take.
func planTimeMark(s *site) []*Proposal {
	call := s.step.Call("issensitive")
	if call == nil || call.ExpandFinal || !s.lost(explain.SensitivityTest) || eval.IsMapping(s.value(call.Args[0]).Type()) {
		return nil
	}
	p := exact("ask issensitive() about the mark alone", replace(call.Args[0].Range(), "true ? null : "+s.clause(call.Args[0])))
	return only(p.assuming(0, "what is not sensitive while planning does not become so during apply"))
}
