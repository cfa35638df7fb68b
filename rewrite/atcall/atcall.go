// Package atcall proposes to unblock a block in a module by setting an input that the module already has, such as a flag that
// says that an id is given, or a map for names that are computed. That needs no edit of the module, which may be downloaded.
//
// It goes by the types of the variables that the blocked argument reads, and never by their names. So most of what it
// proposes is wrong, and only a trial can tell which is not.
package atcall

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"planx/eval"
	"planx/eval/depend"
	"planx/eval/ref"
	"planx/explain/check"
	"planx/explain/trace"
	"planx/internal/ctyval"
	"planx/planread/addr"
	"planx/planread/config"
	"planx/rewrite/edit"
	"planx/rewrite/rule"
)

// Name is the rule name that a fix shows for these proposals.
const Name = "module-input"

// mostInputs is how many unset variables of one module are tried, the nearest to the blocked argument first.
const mostInputs = 8

// argument is an argument of a module call through which an unknown value enters the module.
type argument struct {
	q       *eval.Query
	finding *check.Finding
	module  *eval.Module
	*config.Attribute
	value cty.Value
}

// Propose gives the proposals for one finding.
func Propose(q *eval.Query, f *check.Finding) (proposals []*rule.Proposal) {
	if f.Kind != check.UnknownInstances || f.Block == nil || f.Expr == nil || f.Explanation.Trace == nil {
		return nil
	}
	for _, a := range argumentsOnTrace(q, f) {
		for _, input := range a.unsetInputs() {
			for n, p := range a.proposalsFor(input) {
				p.Rule, p.Site = Name, fmt.Sprint(Name, a.module.Config.Path, input.Name, n)
				proposals = append(proposals, p)
			}
		}
	}
	return proposals
}

// argumentsOnTrace lists the module call arguments on f's trace that planx may edit: those not in JSON or downloaded files.
func argumentsOnTrace(q *eval.Query, f *check.Finding) (found []argument) {
	f.Explanation.Trace.Walk(func(step *trace.Step) bool {
		if step.Variable == "" {
			return step.Kind != trace.Blocked
		}
		m := step.Scope.Module
		written := m.Argument(step.Variable)
		if written == nil || slices.ContainsFunc(found, func(a argument) bool { return a.Attribute == written }) {
			return true
		}
		if file := q.Config.Files[written.Range.Filename]; !file.JSON && !file.Downloaded {
			value, _ := q.Given(m, step.Variable).Value.UnmarkDeep()
			found = append(found, argument{q, f, m, written, value})
		}
		return true
	})
	return found
}

// unsetInputs lists the module's variables that the blocked argument reads, and that the call leaves at their defaults.
func (a argument) unsetInputs() (inputs []*config.Variable) {
	m := a.module.Config
	for _, n := range a.q.Graph.Upstream(depend.Referenced(a.finding.Block.Module.Config, a.finding.Expr)...) {
		if n.Kind == depend.Variable && n.Module == m && m.Call.Arguments[n.Name] == nil && len(inputs) < mostInputs {
			inputs = append(inputs, m.Variables[n.Name])
		}
	}
	return inputs
}

func (a argument) proposalsFor(input *config.Variable) []*rule.Proposal {
	ty := input.Type
	if ty == cty.DynamicPseudoType && input.Default != cty.NilVal {
		ty = input.Default.Type()
	}
	switch {
	case ty == cty.Bool:
		return a.flag(input)
	case ty == cty.Number:
		return a.length(input)
	case ctyval.IsSequence(ty):
		return a.keys(input)
	case ctyval.IsMapping(ty):
		return a.underKeys(input)
	}
	return nil
}

// flag proposes setting a bool input, but only if the module tests the unknown for being null or empty.
// For any other test, a constant could agree with every sample by chance.
func (a argument) flag(input *config.Variable) (proposals []*rule.Proposal) {
	turning := a.finding.Explanation.Turning
	if turning == nil || turning.Loss == nil || turning.Loss.Kind != trace.NullTest && turning.Loss.Kind != trace.EmptyTest {
		return nil
	}
	for _, flag := range []cty.Value{cty.True, cty.False} {
		if input.Default == cty.NilVal || !input.Default.RawEquals(flag) {
			p := a.setting(input, fmt.Sprint(flag.True()))
			p.Assumption, p.Excluded = a.Name+" is never null or empty in this call", rule.Nulls|rule.Empties
			proposals = append(proposals, p)
		}
	}
	return proposals
}

// length proposes setting a number input to the length of the list in a.
func (a argument) length(input *config.Variable) []*rule.Proposal {
	if !a.isList() {
		return nil
	}
	text := "length(" + a.text(a.Expr) + ")"
	if elements := a.writtenElements(); elements != nil {
		text = fmt.Sprint(len(elements))
	}
	p := a.setting(input, text)
	p.Assumption, p.Excluded = a.allDiffer(), rule.Nulls|rule.Empties|rule.Duplicates
	return []*rule.Proposal{p}
}

// keys proposes setting a list input to names for a's elements, or to a's own values in case the module only counts them.
func (a argument) keys(input *config.Variable) (proposals []*rule.Proposal) {
	values := a.text(a.Expr)
	if !a.isList() {
		values = "[" + values + "]"
	}
	same := a.setting(input, values)
	same.Assumption, same.Excluded = a.allDiffer(), rule.Nulls|rule.Empties|rule.Duplicates
	if elements := a.writtenElements(); elements != nil {
		names := a.namesOf(elements)
		for n, name := range names {
			names[n] = addr.Quote(name)
		}
		proposals = append(proposals, a.rekeying(a.setting(input, "["+strings.Join(names, ", ")+"]")))
	}
	return append(proposals, same)
}

// underKeys moves the unknown elements of a list into a map, each under a key of its own.
func (a argument) underKeys(input *config.Variable) (proposals []*rule.Proposal) {
	if !a.isList() {
		return nil
	}
	for _, form := range entryForms(input.Type) {
		kept, moved := a.split(form)
		p := a.rekeying(a.setting(input, moved))
		p.Title = "give the unknown elements of " + a.Name + " to " + a.call() + " as " + input.Name
		p.Edits = append(p.Edits, edit.Edit{File: a.Range.Filename, Start: a.Expr.Range().Start.Byte, End: a.Expr.Range().End.Byte, Text: kept})
		proposals = append(proposals, p)
	}
	return proposals
}

// entryForms lists format strings that make an element of the map type ty from one value: "%s" or "{ id = %s }".
func entryForms(ty cty.Type) []string {
	forms := []string{"%s"}
	if !ty.IsMapType() || !ty.ElementType().IsObjectType() {
		return forms
	}
	entry := ty.ElementType()
	required := slices.DeleteFunc(slices.Sorted(maps.Keys(entry.AttributeTypes())), entry.AttributeOptional)
	if len(required) == 1 {
		return []string{"{ " + required[0] + " = %s }", "%s"}
	}
	return forms
}

// split returns HCL for a list of a's known elements and for a map of the others. All are moved unless a is a list literal.
func (a argument) split(form string) (kept, moved string) {
	elements := a.writtenElements()
	if elements == nil {
		return "[]", "{ for position, item in " + a.text(a.Expr) + " : position => " + fmt.Sprintf(form, "item") + " }"
	}
	var known, entries []string
	for n, name := range a.namesOf(elements) {
		if a.value.Index(cty.NumberIntVal(int64(n))).IsWhollyKnown() {
			known = append(known, a.text(elements[n]))
			continue
		}
		if !hclsyntax.ValidIdentifier(name) {
			name = addr.Quote(name)
		}
		entries = append(entries, name+" = "+fmt.Sprintf(form, a.text(elements[n])))
	}
	return "[" + strings.Join(known, ", ") + "]", "{ " + strings.Join(entries, ", ") + " }"
}

// namesOf returns a distinct name for each element, taken from the element's expression where possible.
func (a argument) namesOf(elements []hclsyntax.Expression) (names []string) {
	for n, element := range elements {
		name := a.nameOf(element)
		if name == "" || slices.Contains(names, name) {
			name = strings.TrimPrefix(fmt.Sprint(name, "-", n), "-")
		}
		names = append(names, name)
	}
	return names
}

// nameOf is the text that an element starts with, or else the name of the first thing that it refers to.
func (a argument) nameOf(element hclsyntax.Expression) string {
	if template, ok := element.(*hclsyntax.TemplateExpr); ok && len(template.Parts) > 0 {
		if literal, ok := template.Parts[0].(*hclsyntax.LiteralValueExpr); ok && literal.Val.Type() == cty.String {
			if name := strings.Trim(literal.Val.AsString(), "-_./: "); name != "" {
				return name
			}
		}
	}
	for _, traversal := range element.Variables() {
		if r, problem := ref.Parse(traversal); problem == nil && r.Kind == ref.Resource {
			return r.Resource.Name
		} else if problem == nil {
			return r.Name
		}
	}
	return ""
}

// setting adds an argument to the call, below the one that has the unknown.
func (a argument) setting(input *config.Variable, value string) *rule.Proposal {
	return &rule.Proposal{
		Title:  "set the input " + input.Name + " of " + a.call(),
		Safety: rule.Assumes,
		Edits:  []edit.Edit{edit.LineAfter(a.q.Config.Source(a.Range.Filename), a.Range, input.Name+" = "+value)},
	}
}

func (a argument) rekeying(p *rule.Proposal) *rule.Proposal {
	p.Assumption, p.Excluded = a.allDiffer(), rule.Nulls|rule.Empties|rule.Duplicates
	if a.finding.Block.Repetition().ForEach != nil {
		p.Safety = rule.Rekeys
	}
	return p
}

func (a argument) allDiffer() string {
	return "the values of " + a.Name + " all differ, and none is null or empty"
}

func (a argument) call() string { return "module." + a.module.Config.Call.Name }

func (a argument) isList() bool {
	return a.value.IsKnown() && !a.value.IsNull() && ctyval.IsOrdered(a.value.Type())
}

// writtenElements is nil unless the argument is a list that is written out, with no comment in it to be lost.
func (a argument) writtenElements() []hclsyntax.Expression {
	list, ok := a.Expr.(*hclsyntax.TupleConsExpr)
	if !ok {
		return nil
	}
	tokens, _ := hclsyntax.LexExpression([]byte(a.text(list)), "", hcl.InitialPos)
	if slices.ContainsFunc(tokens, func(t hclsyntax.Token) bool { return t.Type == hclsyntax.TokenComment }) {
		return nil
	}
	return list.Exprs
}

func (a argument) text(e hclsyntax.Expression) string { return a.q.Config.Text(e.Range()) }
