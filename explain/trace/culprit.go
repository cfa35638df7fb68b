package trace

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"planx/eval"
	"planx/eval/funcs"
	"planx/internal/mark"
	"planx/planread/addr"
)

// mostCulprits is how many culprits an explanation names.
const mostCulprits = 4

// Culprit is a position at which the data that decides a value is written.
type Culprit struct {
	Kind CulpritKind
	// Range may be in a source, a variable file, a data file or a template.
	Range hcl.Range
	// Name is the address of the last named value on the way, such as var.hosts["db"].networks[1]. It may be empty.
	Name string
	// Note says in a few words what is at Range, and can stand beside a caret.
	Note string
	// Value is the part that is written there, or the container that lacks it. It is marked if it goes into a secret.
	Value cty.Value
	// Key is the name that is wanted, for the kinds from LeftOut to OptionalDefault. Written is what a NearMiss has for it.
	Key, Written string
	// Decides says that it picks the value, as a condition or a key does, and is not part of it.
	Decides bool
	Step    *Step

	way *way
}

// CulpritKind is the way in which a culprit decides a value.
type CulpritKind int

// The kinds of culprit.
const (
	// WrittenValue is a literal, or the constructor of a collection.
	WrittenValue CulpritKind = iota
	// LeftOut is a container or a block that lacks a key.
	LeftOut
	// NearMiss is a key or a text that is almost the one that is wanted.
	NearMiss
	// DroppedByType is an object type that does not list an attribute which it is given.
	DroppedByType
	// OptionalDefault is the default of an optional attribute, or the optional() that has none.
	OptionalDefault
	// Typed is the constraint or the call that gives a value its type.
	Typed
	// Marked is where a value becomes sensitive or ephemeral.
	Marked
	// Supplied is a value that is written in no file: it comes from a flag, the plan, a provider or the engine.
	Supplied
)

// finding is what the walk has found at one of its ends.
type finding struct {
	kind CulpritKind
	// key and written are as in Culprit.
	key, written string
	// part is the value that is written there, where the step has only its text.
	part *cty.Value

	isPosition bool // the key that is left out is an index
	isArgument bool // it is an argument of a block
	isValue    bool // a near miss is in the key that is looked up, not among those that exist
	isMissing  bool // an optional attribute has no default
}

func (f finding) note() string {
	key := addr.Quote(f.key)
	switch {
	case f.kind == LeftOut && f.isPosition:
		return "has no element " + f.key
	case f.kind == LeftOut && f.isArgument:
		return "does not set " + f.key
	case f.kind == LeftOut:
		return "has no " + key
	case f.kind == NearMiss && f.isValue:
		return "written here; did you mean " + key + "?"
	case f.kind == NearMiss:
		return fmt.Sprintf("has %s, but %s is wanted", addr.Quote(f.written), key)
	case f.kind == DroppedByType:
		return "this type drops " + key
	case f.kind == OptionalDefault && f.isMissing:
		return key + " is optional and has no default, so it is null"
	case f.kind == OptionalDefault:
		return "the default of " + key
	case f.kind == Typed:
		return "gets its type here"
	}
	return "written here"
}

// way is a route from the step that was asked to another one.
type way struct {
	files *files
	step  *Step
	from  *way
	// choices counts the conditions, keys and filters on the route. With none, the step is part of the value itself.
	choices int
	// veiled says that the step goes into a secret, by this route or another.
	veiled bool
}

// waysThrough finds the most direct route to each end of a trace, in the order of the walk.
func waysThrough(trace *Step, f *files) (ends []*way) {
	veiled := veiledSteps(trace)
	seen := map[*Step]bool{}
	var later []*way
	var visit func(*way)
	visit = func(at *way) {
		if seen[at.step] {
			return
		}
		seen[at.step], at.veiled = true, veiled[at.step]
		if at.step.Kind == Literal || at.step.Kind == MarkSource {
			ends = append(ends, at)
		}
		for _, cause := range at.step.Causes {
			next := &way{files: f, step: cause, from: at, choices: at.choices}
			if at.step.guards[cause] {
				next.choices++
				later = append(later, next)
			} else {
				visit(next)
			}
		}
	}
	for later = []*way{{files: f, step: trace}}; len(later) > 0; {
		next := later[0]
		later = later[1:]
		visit(next)
	}
	return ends
}

// veiledSteps finds all that goes into a sensitive variable, output or attribute. Nothing marks it, but it is the same secret.
func veiledSteps(trace *Step) map[*Step]bool {
	veiled := map[*Step]bool{}
	trace.Walk(func(s *Step) bool {
		if s.veils {
			s.Walk(func(inner *Step) bool {
				isNew := !veiled[inner]
				veiled[inner] = true
				return isNew
			})
		}
		return !s.veils
	})
	return veiled
}

// part is the value that the step was asked about, masked if it goes into a secret.
func (at *way) part() cty.Value {
	part, _ := at.step.Question.partOf(at.step.Value)
	if decoded := at.step.finding.part; decoded != nil {
		part = *decoded
	}
	if at.veiled {
		return part.Mark(mark.Sensitive)
	}
	return part
}

// name is the address of a definition with the path that it was asked for, unless the keys on that are secret.
func (at *way) name() string {
	s := at.step
	if at.veiled || s.Value.IsMarked() || s.isExpansion {
		return s.Name
	}
	q, v := s.Question, s.Value
	for n, key := range q.Path {
		element, exists := elementAt(v, key)
		if !exists || v.IsMarked() {
			return s.Name + q.at(q.Path[:n]).spelledPathText()
		}
		v = element
	}
	return s.Name + q.spelledPathText()
}

// nameUpTo is name, but for the container where a key was found missing which a type has since filled in.
func (at *way) nameUpTo(found finding) string {
	if found.kind != LeftOut && found.kind != NearMiss {
		return at.name()
	}
	for n, key := range slices.Backward(at.step.Question.Path) {
		if name, _ := textOf(key); name == found.key {
			container, step := *at, *at.step
			container.step, step.Question.Path = &step, step.Question.Path[:n]
			return container.name()
		}
	}
	return at.name()
}

// holder names the nearest definition on the route, if the step gives just what that was asked for, and not an ingredient of it.
func (at *way) holder() string {
	for outer := at.from; outer != nil && !outer.step.computes; outer = outer.from {
		if outer.step.Kind != Definition {
			continue
		}
		isKey := outer.step.Question.Aspect == Name || outer.step.isExpansion && len(outer.step.Question.Path) > 0
		if isKey || at.step.finding.kind == WrittenValue && !isSamePart(at.part(), outer.part()) {
			return ""
		}
		return outer.nameUpTo(at.step.finding)
	}
	return ""
}

// isSamePart is a quick test of whether a value became another by being handed on. It does not look inside collections.
func isSamePart(written, named cty.Value) bool {
	if isContainer(written) && isContainer(named) {
		return bare(written).LengthInt() == bare(named).LengthInt()
	}
	return !isContainer(written) && !isContainer(named) && alike(written, named)
}

func (at *way) culprit() Culprit {
	found := at.step.finding
	c := Culprit{Range: at.step.Range, Name: at.step.Name, Value: at.part(), Decides: at.choices > 0, Step: at.step, way: at}
	text, isText := textOf(c.Value)
	if c.Name == "" {
		c.Name = at.holder()
	}
	for outer := at.from; outer != nil; outer = outer.from {
		if slip := outer.step.slip; slip.kind == NearMiss && found.kind == WrittenValue && isText && text == slip.written {
			found = slip
		}
	}
	c.Kind, c.Key, c.Written, c.Note = found.kind, found.key, found.written, found.note()
	switch {
	case at.step.Kind == MarkSource:
		c.Kind, c.Note = Marked, at.step.Name+" "+at.step.Note
	case found.kind == Supplied:
		c.Note = at.step.Note
	case c.Value.IsMarked() && found.kind == NearMiss: // what a secret has, or nearly has, is part of it
		c.Kind, c.Written, c.Note = WrittenValue, "", finding{}.note()
	}
	return c
}

// isIncidental reports whether a culprit is a constant beside the data, as the dash in "${a}-${b}" or the 0 in n > 0.
func (c Culprit) isIncidental() bool {
	return c.way.from != nil && c.way.from.step.computes && c.Kind == WrittenValue && !isContainer(c.Value)
}

// isFallback reports whether a culprit is a constant that stands in, as the null in try(x, null) or the 0 in on ? 1 : 0.
// When a value is wrong, that is seldom where the mistake is.
func (c Culprit) isFallback() bool {
	for at := c.way; at.from != nil && at.from.step.Kind == Expression; at = at.from {
		if at.from.step.fallback == at.step {
			return true
		}
	}
	return false
}

// remoteness orders files by how likely the reader is to have written them.
type remoteness int

const (
	inData remoteness = iota // a variable file, or a data file of the reader's own
	inRootModule
	inOwnModule
	inDownloadedModule
	nowhere
)

func (c Culprit) remoteness() remoteness {
	m := c.Step.Scope.Module.Config
	isSource := c.way.files.query.Config.Files[c.Range.Filename] != nil
	switch {
	case c.Kind == Supplied && c.Step.Scope.Instance != nil && isSource, c.Range.Filename == eval.TypedFile:
		return nowhere
	case m.Downloaded && (isSource || strings.HasPrefix(c.Range.Filename, m.Dir+"/")):
		return inDownloadedModule
	case !isSource:
		return inData
	case m.Parent == nil:
		return inRootModule
	}
	return inOwnModule
}

func flag(set bool) int {
	if set {
		return 1
	}
	return 0
}

// asSource orders culprits for "where is this written?": the data itself comes first, wherever it is.
func asSource(a, b Culprit) int {
	return cmp.Or(
		a.way.choices-b.way.choices,
		flag(a.isIncidental())-flag(b.isIncidental()),
		flag(b.Kind == NearMiss)-flag(a.Kind == NearMiss),
		int(a.remoteness()-b.remoteness()),
	)
}

// suspicion is how well a culprit would explain a wrong value. Less is likelier, field by field.
type suspicion [4]int

func (c Culprit) suspicion() suspicion {
	distance := c.way.choices
	if c.isFallback() || c.isIncidental() {
		distance += 2
	}
	// Most arguments of a module are rightly left unset, so anything that is written says more.
	plainness := flag(c.Kind != NearMiss) + flag(c.Step.finding.isArgument)
	return suspicion{flag(c.remoteness() > inRootModule), distance, plainness, int(c.remoteness())}
}

// asMistake orders culprits for "who made it so?": what the root module and its files pass in comes before what modules do with it.
func asMistake(a, b Culprit) int {
	first, second := a.suspicion(), b.suspicion()
	return slices.Compare(first[:], second[:])
}

// traced explains a value by the trace of a question from whereWritten.
func (w *walker) traced(address string, value cty.Value, trace *Step, order func(a, b Culprit) int) *Explanation {
	x := &Explanation{Address: address, Value: value, Trace: trace}
	if trace != nil && (trace.Question.written || trace.Kind == Literal) {
		w.addWritten(x, trace, order)
	}
	if x.Derived {
		return x
	}
	return w.explain(address, value, trace, true) // it leads to marks, to errors, or to what is unavailable
}

func (w *walker) addCulprits(x *Explanation, trace *Step, order func(a, b Culprit) int) {
	if trace == nil {
		return
	}
	x.candidates = nil
	for _, end := range waysThrough(trace, w.files) {
		x.candidates = append(x.candidates, end.culprit())
	}
	slices.SortStableFunc(x.candidates, order)
	x.Culprits = onePerLine(x.candidates)
}

// onePerLine takes the first culprits that are on different lines.
func onePerLine(all []Culprit) (taken []Culprit) {
	for _, c := range all {
		isTaken := slices.ContainsFunc(taken, func(other Culprit) bool { return sameLine(other.Range, c.Range) })
		if !isTaken && len(taken) < mostCulprits {
			taken = append(taken, c)
		}
	}
	return taken
}

func sameLine(a, b hcl.Range) bool { return a.Filename == b.Filename && a.Start.Line == b.Start.Line }

// Combine makes one explanation of an error from the answers about its operands, any of which may be nil.
// It keeps the culprits that are likeliest to hold the mistake: of each answer, the best and its equals.
// An answer that leads only into modules gives way to one that leads to what they are given.
func Combine(answers ...*Explanation) *Explanation {
	combined := &Explanation{}
	var firsts, seconds []Culprit
	for _, x := range answers {
		if x == nil {
			continue
		}
		if combined.Trace == nil {
			*combined = *x
		}
		ranked := slices.SortedStableFunc(slices.Values(x.candidates), asMistake)
		for n, c := range ranked {
			best, own := ranked[0].suspicion(), c.suspicion()
			if n == 0 {
				firsts = append(firsts, c)
			} else if slices.Equal(best[:3], own[:3]) {
				seconds = append(seconds, c)
			}
		}
	}
	if len(firsts) == 0 {
		return combined
	}
	slices.SortStableFunc(firsts, asMistake)
	if firsts[0].Kind == NearMiss { // a slip of the pen explains all
		isOther := func(c Culprit) bool { return c.Kind != NearMiss }
		firsts, seconds = slices.DeleteFunc(firsts, isOther), slices.DeleteFunc(seconds, isOther)
	}
	combined.candidates = append(firsts, seconds...)
	combined.Culprits = onePerLine(combined.candidates)
	combined.Lines, combined.Derived = combined.Culprits[0].Lines(), true
	return combined
}

// Lines is the way from what was asked to the culprit. Each line's step has just the part that was asked for as its value.
func (c Culprit) Lines() []Line {
	var route []*way
	for at := c.way; at != nil; at = at.from {
		route = append(route, at)
	}
	slices.Reverse(route)
	var lines []Line
	for n, at := range route {
		shown := *at.step
		shown.Value = at.part()
		line := Line{Role: Pass, Expression: at.name(), Range: innermost(route[n:]), Step: &shown}
		if shown.Kind == Expression {
			line.Expression = at.files.textAt(line.Range)
		}
		switch {
		case at == c.way:
			line.Role, line.Expression, line.Note = End, c.Name, c.Note
		case shown.Note != "" && !shown.Value.IsMarked():
			line.Role, line.Note = Spread, shown.Note
		case n == 0:
			line.Role = Start
		case at.readsTemplateVariable():
			line.Role = Spread
		case shown.Kind != Definition:
			continue
		}
		lines = append(lines, line)
	}
	return lines
}

// readsTemplateVariable reports whether the step is a reference in a template file to a variable that the call gives.
func (at *way) readsTemplateVariable() bool {
	reference, ok := at.step.Expr.(*hclsyntax.ScopeTraversalExpr)
	if !ok || at.files.query.Config.Files[at.step.Range.Filename] != nil {
		return false
	}
	it, _ := at.step.Scope.Bound(reference.Traversal.RootName())
	return it != nil && it.BindsTemplateVariable()
}

// innermost narrows the range of the first step on a route, from a large object or list to the entry that the route takes.
func innermost(route []*way) hcl.Range {
	at := route[0].step.Range
	for n, next := range route[1:] {
		outer, inner := route[n].step, next.step.Range
		switch outer.Expr.(type) {
		case nil, *hclsyntax.ObjectConsExpr, *hclsyntax.TupleConsExpr, *hclsyntax.ParenthesesExpr, *hclsyntax.ForExpr:
		default:
			if !outer.hasFlow(funcs.Merges) && !outer.hasFlow(funcs.Concatenates) && !outer.hasFlow(funcs.Flattens) || outer.Note != "" {
				return at
			}
		}
		isInside := inner.Filename == at.Filename && at.ContainsOffset(inner.Start.Byte)
		// An attribute that nested blocks set has the range of the first one's header, or of its for_each.
		isInNestedBlock := outer.Kind == Definition && outer.Scope.Instance != nil && next.step.Expr != nil
		if !isInside && !isInNestedBlock || next.step.Kind == Definition {
			return at
		}
		at = inner
	}
	return at
}

// Literals lists every end of the trace of a written question.
func Literals(trace *Step) (ends []*Step) {
	trace.Walk(func(s *Step) bool {
		if s.Kind == Literal {
			ends = append(ends, s)
		}
		return true
	})
	return ends
}
