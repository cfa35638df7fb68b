package diagnose

import (
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"planx/eval"
	"planx/eval/dialect"
	"planx/eval/funcs"
	"planx/explain/trace"
	"planx/internal/ctyval"
	"planx/internal/english"
	"planx/planread/addr"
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
	if x := d.wellKnownRefusal(at, e); x != nil {
		return x
	}
	// An error that names no argument may be about any.
	suspects := e.Args
	if n := slices.IndexFunc(e.Args, func(arg hclsyntax.Expression) bool { return arg.Range() == at.subject() }); n >= 0 {
		suspects = e.Args[n : n+1]
	}
	if x := d.badArgument(at, e, suspects); x != nil {
		return x
	}
	succeeds := func(other eval.Scope) bool { return !d.fails(other, e) }
	return &Diagnosis{Kind: BadArgument, Trail: d.contrasted(s, e, d.written(s, e, trace.Whole), succeeds)}
}

// wellKnownRefusal explains the functions whose errors are about a part of an argument. It is nil for the others.
func (d Diagnoser) wellKnownRefusal(at site, e *hclsyntax.FunctionCallExpr) *Diagnosis {
	s, name := at.scope, trace.FunctionName(e)
	switch {
	case name == "try":
		return d.failedTry(at, e)
	case e.ExpandFinal:
	case name == "one" && len(e.Args) == 1:
		if elements := (part{value: d.value(s, e.Args[0])}).members(); len(elements) > 1 {
			x := d.surplus(s, e.Args[0], elements)
			x.Kind, x.Headline = BadArgument, phrase("one() is given %s", english.Counted(len(elements), "element"))
			return x
		}
	case name == "index" && len(e.Args) == 2:
		return d.absentElement(s, e.Args[0], e.Args[1])
	case (name == "yamldecode" || name == "jsondecode") && len(e.Args) == 1:
		return d.malformedDocument(at, e.Args[0])
	}
	return nil
}

// absentElement explains a value that is looked for in a list, and is not there.
func (d Diagnoser) absentElement(s eval.Scope, list, wanted hclsyntax.Expression) *Diagnosis {
	elements, value := d.value(s, list), d.value(s, wanted)
	if !ctyval.IsOrdered(elements.Type()) || elements.IsNull() {
		return nil
	}
	x := &Diagnosis{Kind: BadArgument, Headline: phrase("%s is not in %s", value, d.named(list)), Trail: d.written(s, wanted, trace.Whole)}
	var texts []string
	for _, element := range (part{value: elements}).members() {
		if isText(element.value) {
			texts = append(texts, element.value.AsString())
		}
	}
	if isText(value) && len(x.Trail.Culprits) > 0 && x.Trail.Culprits[0].Value.RawEquals(value) {
		if meant, ok := trace.NearName(value.AsString(), texts); ok {
			x.Trail = withEnd(x.Trail, func(c *trace.Culprit) {
				c.Kind, c.Written, c.Key, c.Note = trace.NearMiss, value.AsString(), meant, "did you mean "+addr.Quote(meant)+"?"
			})
			return x
		}
	}
	x.Trail = together(x.Trail, d.written(s, list, trace.Length))
	return x
}

// isText reports whether a value is a string that may be read and shown.
func isText(v cty.Value) bool {
	return v.Type() == cty.String && v.IsKnown() && !v.IsNull() && !v.IsMarked()
}

var lineInDetail = regexp.MustCompile(`on line (\d+)`)

// malformedDocument points into a YAML or JSON file that does not parse. It is nil where the text is not that of a file.
func (d Diagnoser) malformedDocument(at site, argument hclsyntax.Expression) *Diagnosis {
	value, trail := d.value(at.scope, argument), d.written(at.scope, argument, trace.Whole)
	if !isText(value) || len(trail.Culprits) == 0 {
		return nil
	}
	text, file := value.AsString(), trail.Culprits[0]
	if file.Range.Start.Byte != 0 || !file.Value.RawEquals(value) {
		return nil
	}
	line := 0
	if match := lineInDetail.FindStringSubmatch(at.diagnostic.Detail); match != nil {
		line, _ = strconv.Atoi(match[1]) // they are digits
	} else if bad, ok := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(text), new(any))); ok {
		line = 1 + strings.Count(text[:max(bad.Offset-1, 0)], "\n")
	}
	lines := strings.SplitAfter(text, "\n")
	if line < 1 || line > len(lines) {
		return nil
	}
	start := hcl.Pos{Line: line, Column: 1, Byte: len(strings.Join(lines[:line-1], ""))}
	content := strings.TrimRight(lines[line-1], "\r\n")
	end := hcl.Pos{Line: line, Column: 1 + utf8.RuneCountInString(content), Byte: start.Byte + len(content)}
	return &Diagnosis{Kind: BadArgument, Trail: withEnd(trail, func(c *trace.Culprit) {
		c.Range.Start, c.Range.End, c.Note = start, end, "parsing stops here"
	})}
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
				Kind: Null, Headline: phrase("%s%s is null, which %s() refuses", d.named(suspect), keyPath(null.path), e.Name),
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
	x.Trail = d.contrasted(s, suspects[0], x.Trail, func(other eval.Scope) bool { return !d.fails(other, e) })
	return x
}

// oddArgument finds the argument, or the element of the only argument, that is not of the kind that a function needs.
func (d Diagnoser) oddArgument(s eval.Scope, e *hclsyntax.FunctionCallExpr, suspects []hclsyntax.Expression, arguments []part) *Diagnosis {
	var siblings []sibling
	flow := funcs.FactsOf(e.Name).Flow
	for n, suspect := range suspects {
		parts := arguments[n : n+1]
		if flow == funcs.Converts || e.ExpandFinal && suspect == e.Args[len(e.Args)-1] {
			parts = arguments[n].members()
		}
		for _, p := range parts {
			siblings = append(siblings, sibling{part: p, expr: suspect})
		}
	}
	want, fits := cty.EmptyObject, ctyval.IsMapping
	switch flow {
	case funcs.Merges:
	case funcs.Concatenates:
		want, fits = cty.EmptyTuple, ctyval.IsOrdered
	case funcs.Converts:
		odd, ok := oddOneOut(siblings)
		if !ok {
			return nil
		}
		return d.oddity(odd, func(p sibling) Phrase { return d.named(p.expr) }, func(p sibling, q trace.Question) *trace.Explanation {
			return d.tracer.Written(s, p.expr, q)
		})
	default:
		return nil
	}
	for _, p := range siblings {
		if ty := p.value.Type(); ty != cty.DynamicPseudoType && !fits(ty) {
			return &Diagnosis{
				Kind: WrongType, Headline: phrase("%s%s is %s where %s is needed", d.named(p.expr), keyPath(p.path), kindOfType(ty), kindOfType(want)),
				Mismatch: &Mismatch{Path: p.path, Got: p.value, Want: want}, Trail: d.written(s, p.expr, trace.Type, p.path...),
			}
		}
	}
	return nil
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
			Kind: MissingKey, Headline: phrase("the template needs the variable %s, which it is not given", addr.Quote(name.AsString())),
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
		x.InTemplate = at.subject()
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
		origin := why.Origins[0]
		why.Culprits = []trace.Culprit{{Kind: trace.Supplied, Range: origin.Range, Name: origin.Address, Note: origin.Reason, Value: cty.DynamicVal}}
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
