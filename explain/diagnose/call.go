package diagnose

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"planx/eval"
	"planx/eval/dialect"
	"planx/eval/funcs"
	"planx/explain/trace"
	"planx/internal/ctyval"
	"planx/planread/config"
)

// call explains a function that refuses its arguments.
func (d Diagnoser) call(at site, e *hclsyntax.FunctionCallExpr) *Diagnosis {
	s := at.scope
	if x := d.partlyUnknownArgument(s, e); x != nil {
		return x
	}
	if x := d.template(s, e); x != nil {
		return x
	}
	if x := d.lookup(at, e); x != nil {
		return x
	}
	if trace.FunctionName(e) == "try" {
		return d.failedTry(at, e)
	}
	// An error that names no argument may be about any.
	suspects := e.Args
	if n := slices.IndexFunc(e.Args, func(arg hclsyntax.Expression) bool { return arg.Range() == at.subject() }); n >= 0 {
		suspects = e.Args[n : n+1]
	}
	if x := d.badArgument(at, e, suspects); x != nil {
		return x
	}
	return &Diagnosis{Kind: BadArgument, Trail: d.written(s, e, trace.Whole)}
}

func (d Diagnoser) badArgument(at site, e *hclsyntax.FunctionCallExpr, suspects []hclsyntax.Expression) *Diagnosis {
	s, facts := at.scope, funcs.FactsOf(e.Name)
	arguments := make([]part, len(suspects))
	for n, suspect := range suspects {
		arguments[n].value = d.value(s, suspect)
	}
	if facts.PicksArgument() && !slices.ContainsFunc(arguments, func(p part) bool { return !isBlank(p.value) }) {
		return &Diagnosis{Kind: Null, Headline: phrase("every argument of %s() is null or empty", e.Name), Trail: d.written(s, e, trace.Whole)}
	}
	for n, suspect := range suspects {
		if arguments[n].value.IsNull() && (len(suspects) == 1 || !facts.TakesNull) {
			return d.unusable(s, suspect, "be an argument of "+e.Name+"()")
		}
	}
	if x := d.oddArgument(s, e, suspects, arguments); x != nil {
		return x
	}
	for n, suspect := range suspects {
		if null, ok := arguments[n].nullElement(); ok && mentionsNull(at) {
			return &Diagnosis{
				Kind: Null, Headline: phrase("%s%s is null, which %s() refuses", d.named(suspect), pathText(null.path), e.Name),
				Trail: d.written(s, suspect, trace.Shape, null.path...),
			}
		}
	}
	if len(suspects) != 1 {
		return nil
	}
	v := arguments[0].value
	x := &Diagnosis{Kind: BadArgument, Trail: d.written(s, suspects[0], trace.Whole)}
	if !v.Type().IsPrimitiveType() {
		x.Trail = d.written(s, suspects[0], trace.Keys)
	}
	return x
}

// oddArgument finds the one argument, or the one element of the only argument, whose type a function cannot square with the others.
func (d Diagnoser) oddArgument(s eval.Scope, e *hclsyntax.FunctionCallExpr, suspects []hclsyntax.Expression, arguments []part) *Diagnosis {
	var siblings []sibling
	switch flow := funcs.FactsOf(e.Name).Flow; {
	case len(suspects) == 1 && (flow == funcs.Converts || e.ExpandFinal):
		for _, member := range arguments[0].members() {
			siblings = append(siblings, sibling{part: member, expr: suspects[0]})
		}
	case flow == funcs.Merges || flow == funcs.Concatenates:
		for n, suspect := range suspects {
			siblings = append(siblings, sibling{part: arguments[n], expr: suspect})
		}
	}
	odd, ok := oddOneOut(siblings)
	if onlyKindsCount := funcs.FactsOf(e.Name).Flow != funcs.Converts; !ok || onlyKindsCount && odd.depth > 0 {
		return nil
	}
	return d.oddity(odd, func(p sibling) Phrase { return d.named(p.expr) }, func(p sibling, q trace.Question) *trace.Explanation {
		return d.tracer.Written(s, p.expr, q)
	})
}

// nullElement finds a null among the elements of a sequence, or of the sequences in it.
func (p part) nullElement() (part, bool) {
	for _, member := range p.members() {
		if member.value.IsNull() {
			return member, true
		}
		if ctyval.IsSequence(member.value.Type()) {
			if found, ok := member.nullElement(); ok {
				return found, true
			}
		}
	}
	return part{}, false
}

// mentionsNull reports whether a function's own words put its error down to a null.
func mentionsNull(at site) bool { return strings.Contains(at.diagnostic.Detail, "null") }

// isBlank reports whether a value is null, an empty string or an empty collection.
func isBlank(v cty.Value) bool {
	switch v = bare(v); {
	case !v.IsKnown():
		return false
	case v.IsNull():
		return true
	case v.Type() == cty.String:
		return v.AsString() == ""
	}
	return v.CanIterateElements() && v.LengthInt() == 0
}

// lookup explains lookup() and element() as the index that they stand for.
func (d Diagnoser) lookup(at site, e *hclsyntax.FunctionCallExpr) *Diagnosis {
	name := trace.FunctionName(e)
	if name != "lookup" && name != "element" || len(e.Args) != 2 || e.ExpandFinal {
		return nil
	}
	container, key := d.value(at.scope, e.Args[0]), d.value(at.scope, e.Args[1])
	if name == "element" && ctyval.IsOrdered(container.Type()) && !container.IsNull() {
		if !isBlank(container) {
			return nil // an index wraps around, so it is the index that is refused
		}
		x := lacking(d.named(e.Args[0]), container, key, false)
		x.Trail = d.written(at.scope, e.Args[0], trace.Length)
		return x
	}
	return d.selection(at, selection{container: e.Args[0], key: key, keyExpr: e.Args[1]})
}

// failedTry explains a try by the errors of its arguments.
func (d Diagnoser) failedTry(at site, e *hclsyntax.FunctionCallExpr) *Diagnosis {
	x := &Diagnosis{Kind: BadArgument, Headline: phrase("every argument of try() fails")}
	var trails []*trace.Explanation
	for _, argument := range e.Args {
		inner, ok := d.firstSite(at.scope, argument)
		if !ok {
			continue
		}
		reason := d.expression(inner)
		if reason.Headline.IsEmpty() {
			reason.Headline = phrase("%s", strings.TrimSuffix(inner.diagnostic.Detail, "."))
		}
		x.Facts, trails = append(x.Facts, phrase("%s.", reason.Headline)), append(trails, reason.Trail)
	}
	x.Trail = trace.Combine(trails...)
	return x
}

// template explains an error inside the template that a call renders. It is nil if there is none.
func (d Diagnoser) template(s eval.Scope, e *hclsyntax.FunctionCallExpr) *Diagnosis {
	inner, template, ok := d.q.TemplateScope(s, e)
	if !ok {
		return nil
	}
	variables := d.value(s, e.Args[1])
	for _, reference := range dialect.References(template) {
		name := cty.StringVal(reference.Traversal.RootName())
		if _, given := ctyval.Element(variables, name); given || !variables.IsKnown() || variables.IsNull() {
			continue
		}
		return &Diagnosis{
			Kind: MissingKey, Headline: phrase("the template needs the variable %s, which it is not given", name),
			Facts:   []Phrase{phrase("It is read at %s.", positionText(reference.Range()))},
			Missing: &Missing{Key: name, Collection: variables}, Trail: d.written(s, e.Args[1], trace.Whole, name),
		}
	}
	at, ok := d.firstSite(inner, template)
	if !ok {
		return nil
	}
	x := d.expression(at)
	if x.Headline.IsEmpty() {
		x.Facts = append(x.Facts, phrase("%s", at.diagnostic.Detail))
	}
	if x.InTemplate.Filename == "" && trace.FunctionName(e) == "templatefile" {
		x.InTemplate = at.expr.Range()
		x.InTemplate.Filename = path.Clean(x.InTemplate.Filename)
	}
	x.Values = withValues(x.Values, d.valuesIn(s, e)...)
	return x
}

func positionText(r hcl.Range) string {
	return fmt.Sprintf("%s:%d", path.Clean(r.Filename), r.Start.Line)
}

func isProviderCall(e *hclsyntax.FunctionCallExpr) bool {
	_, ok := eval.ParseProviderFunction(e.Name)
	return ok
}

// partlyUnknownArgument explains a provider's function that is handed an argument with unknowns in it,
// by an engine that should have skipped the call. It is nil for any other call.
func (d Diagnoser) partlyUnknownArgument(s eval.Scope, e *hclsyntax.FunctionCallExpr) *Diagnosis {
	name, ok := eval.ParseProviderFunction(e.Name)
	if !ok {
		return nil
	}
	engine := d.q.Profile
	skips := &engine.ProviderFunctionsSkipUnknowns
	if s.Module.Config.ProviderSource(name.Provider) == config.BuiltinProvider {
		skips = &engine.BuiltinProviderSkipsUnknowns
	}
	for _, argument := range e.Args {
		if v := d.value(s, argument); *skips || !v.IsKnown() || v.IsWhollyKnown() {
			continue
		}
		why := d.tracer.Ask(s, argument, trace.Question{})
		if len(why.Origins) == 0 {
			continue
		}
		fixed := "No release of it puts such a call off until apply yet."
		if since := engine.History(skips).Since(); since != "" {
			fixed = "That is fixed in " + since + "."
		}
		return &Diagnosis{
			Kind: PartlyUnknown, Scope: s, Expr: e, Values: d.valuesIn(s, e), Trail: why,
			Headline: phrase("%s() is given a value that is partly unknown", e.Name),
			Facts:    []Phrase{phrase("%s makes the call all the same. %s", engine.String(), fixed)},
		}
	}
	return nil
}
