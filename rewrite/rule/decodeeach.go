package rule

import (
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"planx/eval/ref"
	"planx/explain/trace"
	"planx/rewrite/edit"
)

// decodeEach moves a decoder from a loop, or from the instances of a block, to where each of their texts is written.
func decodeEach(s *site) []*Proposal {
	decoder := s.step.Call(decoders...)
	if decoder == nil || decoder.ExpandFinal || len(decoder.Args) == 0 {
		return nil
	}
	text := decoder.Args[len(decoder.Args)-1]
	if slices.ContainsFunc(decoder.Args, func(arg expression) bool { _, fixed := constant(arg); return !fixed && arg != text }) {
		return nil
	}
	decode := func(made string) string { return s.spliced(decoder.Range(), []edit.Edit{replace(text.Range(), made)}) }
	r, values := s.besideText(decoder), map[expression]string{}
	for _, step := range s.steps {
		if element := elementOnTheWay(step, producer(step)); element != nil && values[element.Expr] == "" && len(element.Question.Path) == 0 {
			value, edits := s.at(element).decodedElement(decode)
			values[element.Expr] = value
			r.add(edits...)
		}
	}
	p := exact("decode each text where it is written", r.inPlaceOf(decoder, values)...)
	s.argueChoice(p)
	p.Notes = append(p.Notes, "It makes a decoded copy of a collection, so a later change there has to be made in the copy too.")
	return only(p.assuming(0, "each of the texts can be decoded, even where it is not used"))
}

// elementOnTheWay finds the step between two others that reads the element of a loop or each.value.
func elementOnTheWay(step, last *trace.Step) *trace.Step {
	for ; step != last; step = step.Causes[0] {
		if reference, ok := step.Expr.(*hclsyntax.ScopeTraversalExpr); ok {
			if it, _ := step.Scope.Bound(reference.Traversal.RootName()); it != nil || startsWith(reference.Traversal, "each", "value") {
				return step
			}
		}
	}
	return nil
}

// decodedElement writes what the site's reference to an element decodes to, as an index into a decoded copy of the
// collection. It is "" unless that is written out, or made by a for expression.
func (s *site) decodedElement(decode func(string) string) (value string, edits []edit.Edit) {
	t := s.step.Expr.(*hclsyntax.ScopeTraversalExpr).Traversal
	var collection expression
	var index string
	var rest hcl.Traversal
	switch it, _ := s.step.Scope.Bound(t.RootName()); {
	case it == nil && s.step.Scope.Instance != nil:
		collection, index, rest = s.step.Scope.Instance.Block.Repetition().ForEach, "each.key", t[2:]
	case it == nil || it.For == nil || it != s.step.Scope.Iteration || it.For.ValVar != t.RootName():
		return "", nil
	default:
		collection, index, rest = it.For.CollExpr, s.around().indexName(it.For), t[1:]
		if index != it.For.KeyVar {
			edits = append(edits, s.bindIndex(it.For, index))
		}
	}
	form := "%s"
	if values := callOf(collection, "values"); values != nil && len(values.Args) == 1 {
		collection, form = values.Args[0], "values(%s)"
	}
	decodePart := func(element expression) string { return decode(s.partOf(element, rest)) }
	whole := s.value(collection)
	r := &relay{site: s, suffix: "_decoded", sameData: true,
		declaration: "description = \"What the texts in %s hold, for when they are not known until apply.\"\ntype = any\ndefault = null"}
	r.source = func(step *trace.Step) (string, bool) {
		if step.Expr == nil || step.Scope.Iteration != nil || impure(step.Expr) || whole.Type().IsSetType() || !sameKeysAs(whole, step.Value) || len(step.Question.Path) != len(rest)+1 {
			return "", false
		}
		table := s.mapped(step.Expr, decodePart)
		return table, table != ""
	}
	table, ok := r.from(s.step)
	if !ok {
		return "", nil
	}
	if !r.threaded {
		return fmt.Sprintf(form, table) + "[" + index + "]", append(edits, r.edits...)
	}
	// The loop over the table is empty for a caller that gives none.
	given := freeVariable("given", s.text(s.step.Expr), index)
	return fmt.Sprintf("concat([for %s in [%s] : %s[%s] if %[1]s != null], [try(%[5]s, null)])[0]",
		given, table, fmt.Sprintf(form, given), index, decode(s.text(s.step.Expr))), append(edits, r.edits...)
}

func sameKeysAs(a, b cty.Value) bool {
	first, ok := keysOf(a)
	second, _ := keysOf(b)
	return ok && slices.EqualFunc(first, second, cty.Value.RawEquals)
}

// partOf writes what a traversal selects from an expression.
func (s *site) partOf(e expression, steps hcl.Traversal) string {
	if len(steps) == 0 {
		return s.text(e)
	}
	name, _ := textOf(ref.StepKey(steps[0]))
	if _, items := literalItems(e); items[name] != nil {
		return s.partOf(items[name], steps[1:])
	}
	return access{subject: s.operand(e)}.then(steps).upTo(len(steps))
}

// mapped writes a tuple, an object or a for expression with a change to each element. It is "" for anything else.
func (s *site) mapped(collection expression, change func(expression) string) string {
	var elements []expression
	switch e := collection.(type) {
	case *hclsyntax.TupleConsExpr:
		elements = e.Exprs
	case *hclsyntax.ObjectConsExpr:
		for _, item := range e.Items {
			elements = append(elements, item.ValueExpr)
		}
	case *hclsyntax.ForExpr:
		if !e.Group {
			elements = []expression{e.ValExpr}
		}
	}
	if elements == nil {
		return ""
	}
	var edits []edit.Edit
	for _, element := range elements {
		edits = append(edits, replace(element.Range(), change(element)))
	}
	return s.spliced(collection.Range(), edits)
}
