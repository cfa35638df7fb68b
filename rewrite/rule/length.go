package rule

import (
	"fmt"
	"strconv"
	"strings"

	"planx/eval/profile"
	"planx/explain/trace"
	"planx/internal/english"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// statedLength spells out the elements of an unknown list whose length the user has given.
func statedLength(s *site) []*Proposal {
	if s.step.Expr == nil || len(s.step.Causes) != 1 || s.value(s.step.Expr).IsKnown() {
		return nil
	}
	reference, ok := s.step.Expr.(*hclsyntax.ScopeTraversalExpr)
	length, stated := s.lengths[s.step.Causes[0].Name]
	if !ok || !stated {
		return nil
	}
	list := s.text(reference)
	text := s.byPosition(fmt.Sprint(length))
	if onEveryEngine(s.Profile, s.module(), func(p *profile.Profile) bool { return p.AssumeFunctions }) && s.value(reference).Type().IsListType() {
		text = fmt.Sprintf("assumelistlength(%s, %d, %d)", list, length, length)
	}
	p := exact("index "+list+" by position", replace(reference.Range(), text))
	return only(p.assuming(Nulls|Empties, "%s always has %s", list, english.Counted(length, "element")))
}

// byPosition writes the site's list with one element for each position.
func (s *site) byPosition(length string) string {
	list := s.operand(s.step.Expr)
	if s.value(s.step.Expr).Type().IsSetType() {
		list = "tolist(" + list + ")"
	}
	position := freeVariable("position", list, length)
	return fmt.Sprintf("tolist([for %s in range(%s) : %s[%s]])", position, length, list, position)
}

// derivedLength works out the length of an unknown collection from what the source makes it of.
func derivedLength(s *site) []*Proposal {
	e := s.step.Expr
	if e == nil || impure(e) || s.value(e).IsKnown() {
		return nil
	}
	if length := s.ownLength(); length != "" && s.lengths[s.step.Causes[0].Name] == 0 {
		return only(s.ofOwnLength(length))
	}
	call := s.step.Call("length", "keys", "values", "tolist", "sort")
	if call == nil || call.ExpandFinal || len(call.Args) != 1 {
		return nil
	}
	r := &relay{site: s, suffix: "_count", declaration: "description = \"How many elements %s has, for when its keys are not known until apply.\"\ntype = number\ndefault = null"}
	counts := map[*trace.Step]string{}
	for _, step := range s.steps {
		for counts[step] == "" && keepsLength(step) {
			step = step.Causes[0]
			counts[step] = s.at(step).entries()
		}
	}
	r.source = func(step *trace.Step) (string, bool) { return counts[step], counts[step] != "" }
	length, ok := r.toAll(s.steps)
	if !ok {
		return nil
	}
	collection := s.name(call.Args[0], "the collection")
	if r.threaded {
		length = fmt.Sprintf("%[1]s != null ? %[1]s : length(%[2]s)", length, s.text(call.Args[0]))
	}
	change := replace(call.Range(), s.byPosition(length))
	if trace.FunctionName(call) == "length" {
		change = s.replaceWithText(call, length)
	}
	p := exact("count what "+collection+" is made of", append(r.edits, change)...)
	if r.threaded {
		p.Notes = append(p.Notes, "Whoever adds or removes an element has to keep the new argument in step.")
	}
	return only(p.assuming(Duplicates|Nulls|Empties, "the keys of %s all differ", collection))
}

func (s *site) ofOwnLength(length string) *Proposal {
	e := s.step.Expr
	call := s.step.Call("slice", "cidrsubnets")
	subject := s.name(e, "the shuffled list")
	if call != nil {
		subject = s.name(e, "the result of "+trace.FunctionName(call)+"()")
	}
	p := s.argueMarks(exact("index "+subject+" by position", replace(e.Range(), s.byPosition(length))), e)
	switch n, err := strconv.Atoi(length); {
	case call == nil:
		p.assuming(Nulls|Empties, "%s always has %s elements", subject, brief(length, "that many"))
	case err != nil || n == 0 || trace.FunctionName(call) == "slice":
		p.assuming(Nulls|Empties, "nothing depends on the type of %s, which is lost where that is empty", subject)
	}
	return p
}

// ownLength is the length of the site's list where its own arguments state that, or else "".
func (s *site) ownLength() string {
	if call := s.step.Call("slice"); call != nil && len(call.Args) == 3 && s.everywhere(call.Args[1], cty.Value.IsKnown) && s.everywhere(call.Args[2], cty.Value.IsKnown) {
		if isConstant(call.Args[1], cty.Zero) {
			return s.text(call.Args[2])
		}
		return s.operand(call.Args[2]) + " - " + s.operand(call.Args[1])
	}
	if call := s.step.Call("cidrsubnets"); call != nil && !call.ExpandFinal {
		return fmt.Sprint(len(call.Args) - 1)
	} else if call != nil && len(call.Args) == 2 {
		return "length(" + s.text(call.Args[1]) + ")"
	}
	if len(s.step.Causes) != 1 || s.step.Causes[0].Origin == nil {
		return ""
	}
	i, a := s.step.Causes[0].Origin.Instance, s.accessOf(s.step.Expr)
	switch {
	case i == nil || i.Block.Resource.Addr.Type != "random_shuffle" || len(a.steps) == 0 || a.last().text != ".result":
		return ""
	case i.Block.Sets("result_count"):
		return a.holder() + ".result_count"
	}
	return "length(" + a.holder() + ".input)"
}

// keepsLength reports whether a step has as many elements as its first cause, or counts them.
func keepsLength(step *trace.Step) bool {
	if len(step.Causes) == 0 || (step.Kind != trace.Expression && step.Kind != trace.Definition) {
		return false
	}
	switch step.Expr.(type) {
	case nil, *hclsyntax.ScopeTraversalExpr, *hclsyntax.ParenthesesExpr:
		return len(step.Causes) == 1
	}
	return step.Call("length", "keys", "values", "tolist", "tomap", "toset", "sort", "reverse") != nil
}

// entries counts what the site's collection is made of, or is "".
func (s *site) entries() string {
	if s.step.Expr == nil || s.step.Scope.Iteration != nil {
		return ""
	}
	switch e := s.step.Expr.(type) {
	case *hclsyntax.ObjectConsExpr:
		if s.lost(trace.UnknownKey) {
			return fmt.Sprint(len(e.Items))
		}
	case *hclsyntax.ForExpr:
		switch {
		case e.Group:
		case !s.lost(trace.UnknownKey):
			return s.passesOverUnknownKeys(e)
		case e.CondExpr == nil:
			return "length(" + s.text(e.CollExpr) + ")"
		default:
			return fmt.Sprintf("length([%s : 1 if %s])", s.header(e), s.text(e.CondExpr))
		}
	}
	if call := s.step.Call("setproduct", "setunion"); call != nil && !call.ExpandFinal {
		var lengths []string
		for _, arg := range call.Args {
			if set := callOf(arg, "toset"); set != nil && len(set.Args) == 1 && !s.value(arg).IsWhollyKnown() {
				arg = set.Args[0]
			}
			lengths = append(lengths, "length("+s.text(arg)+")")
		}
		if trace.FunctionName(call) == "setunion" {
			return strings.Join(lengths, " + ")
		}
		return strings.Join(lengths, " * ")
	}
	if call := s.step.Call("zipmap", "toset", "sort"); call != nil && !call.ExpandFinal && len(call.Args) > 0 && isOrdered(s.value(call.Args[0])) {
		return "length(" + s.text(call.Args[0]) + ")"
	}
	return ""
}

// passesOverUnknownKeys counts what a for expression keeps of a map that another one makes with unknown keys, or is "".
func (s *site) passesOverUnknownKeys(loop *hclsyntax.ForExpr) string {
	made, _ := definition(s.module(), loop.CollExpr).(*hclsyntax.ForExpr)
	if made == nil || made.KeyExpr == nil || made.Group || s.value(made).IsKnown() || (loop.CondExpr != nil && mentions(loop.CondExpr, loop.KeyVar)) {
		return ""
	}
	return fmt.Sprintf("length([for %s in [%s : %s%s] : 1%s])", loop.ValVar, s.header(made), s.text(made.ValExpr), s.filter(made), s.filter(loop))
}
