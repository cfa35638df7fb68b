package rule

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"planx/explain/trace"
	"planx/planread/addr"
	"planx/planread/config"
	"planx/rewrite/edit"
)

// relay carries something known along the way that an unknown takes: through a new variable beside each
// variable on that way, and a new output beside each output. The variables have defaults, so other callers stay as they are.
type relay struct {
	*site
	// suffix ends the new names.
	suffix string
	// declaration is the body of a new variable block. %s in it is the name of the variable that it stands beside.
	declaration string
	// source gives what is carried, in the scope of the step at which it is to be had.
	source func(*trace.Step) (string, bool)
	// onlyIf, if set, makes what is carried depend on a known condition on the way.
	onlyIf func(condition, carried string) string
	// byKey makes it depend on the instance too, where the unknown comes through each.value.
	byKey bool
	// isFlag says that what is carried is a bool, which is false where a module has no instance.
	isFlag bool
	// forAllKeys says that one new variable serves all the parts of the one beside it.
	forAllKeys bool
	// sameData says that what is carried holds all that the unknown does, and so has to be as secret.
	sameData bool

	edits []edit.Edit
	// arguments names those that the edits add, with their calls.
	arguments []string
	// threaded says that a variable was added.
	threaded bool
	reached  map[*trace.Step]bool
}

func (r *relay) add(edits ...edit.Edit) {
	for _, e := range edits {
		if !slices.Contains(r.edits, e) {
			r.edits = append(r.edits, e)
		}
	}
}

// from gives the carried expression in a step's scope. It is false if the source is not below the step.
func (r *relay) from(step *trace.Step) (string, bool) { return r.within(step, step) }

// within is from for a step that an outer one selects from. That is the step itself where none does.
func (r *relay) within(outer, step *trace.Step) (string, bool) {
	if step.Expr != nil && inJSON(r.Config, step.Range.Filename) {
		return "", false
	}
	if text, ok := r.source(step); ok {
		return r.conditional(r.instanceExists(outer, step), step, text), true
	}
	n := slices.IndexFunc(step.Causes, func(cause *trace.Step) bool { return cause.Kind != trace.Blocked && r.reaches(cause) })
	if n < 0 {
		return "", false
	}
	cause, selector := step.Causes[n], step.Causes[n]
	if cause.Expr != nil && cause.Expr == selectedFrom(step.Expr) {
		selector = outer
	}
	text, ok := r.within(selector, cause)
	switch {
	case !ok:
		return "", false
	case step.Variable != "":
		return r.throughVariable(step, text)
	case step.Kind == trace.Expression && cause.Scope.Module != step.Scope.Module:
		return r.throughOutput(outer, step, cause, text)
	}
	return r.conditional(r.takenWhen(step, cause), step, text), true
}

// selectedFrom is what an index or an attribute is taken of, or nil.
func selectedFrom(e expression) expression {
	switch e := e.(type) {
	case *hclsyntax.RelativeTraversalExpr:
		return e.Source
	case *hclsyntax.IndexExpr:
		return e.Collection
	}
	return nil
}

// reaches reports whether the source is at a step or below it.
func (r *relay) reaches(step *trace.Step) bool {
	if r.reached == nil {
		r.reached = map[*trace.Step]bool{}
	}
	if _, asked := r.reached[step]; !asked {
		_, here := r.source(step)
		r.reached[step] = here || slices.ContainsFunc(step.Causes, r.reaches)
	}
	return r.reached[step]
}

// added reports whether an earlier edit of the same fix declared a name.
func (r *relay) added(m *config.Module, has func(*config.Module) bool) bool {
	for original := range r.Base().Config.Root.All() {
		if original.Dir == m.Dir {
			return has(m) && !has(original)
		}
	}
	return false
}

// secrecy gives the arguments that make a new declaration as secret as the one beside it.
func (r *relay) secrecy(sensitive, ephemeral bool) (arguments string) {
	if r.sameData && sensitive {
		arguments += "\nsensitive = true"
	}
	if r.sameData && ephemeral {
		arguments += "\nephemeral = true"
	}
	return arguments
}

func (r *relay) throughVariable(step *trace.Step, text string) (string, bool) {
	m := step.Scope.Module.Config
	if m.Call == nil || m.Call.Syntax == nil {
		return "", false
	}
	name := step.Variable
	for _, key := range step.Question.Path {
		if !r.forAllKeys && r.spelledOut(r.step, key) && hclsyntax.ValidIdentifier(key.AsString()) {
			name += "_" + key.AsString()
		}
	}
	name += r.suffix
	if !r.added(m, func(m *config.Module) bool { return m.Variables[name] != nil }) {
		name = freeName(name, func(name string) bool { return m.Variables[name] != nil })
		old := m.Variables[step.Variable]
		body := fmt.Sprintf(r.declaration, old.Name) + r.secrecy(old.Sensitive, old.Ephemeral)
		r.add(r.addBlock(old.Range, fmt.Sprintf("variable %s {\n%s\n}", addr.Quote(name), body)))
	}
	if argument := fmt.Sprint(m.Call.Range, name); m.Call.Arguments[name] == nil && !slices.Contains(r.arguments, argument) {
		r.arguments = append(r.arguments, argument)
		r.add(r.addArgument(m.Call.Syntax, name, text)...)
	}
	r.threaded = true
	return "var." + name, true
}

// throughOutput gets the step that selects the output, the reference that it starts with, and the output.
func (r *relay) throughOutput(outer, reference, output *trace.Step, text string) (string, bool) {
	exists := r.instanceExists(outer, reference)
	if e := parsed(text); e != nil {
		if _, ok := constant(e); ok {
			return r.conditional(exists, reference, text), true
		}
	}
	m, old := output.Scope.Module.Config, output.Name[strings.LastIndex(output.Name, ".")+1:]
	form, a := "module."+m.Call.Name+".%s", r.at(outer).accessOf(outer.Expr)
	switch {
	case m.Outputs[old] == nil:
		return "", false
	case !output.Scope.Module.Caller.Block.Keyed():
	case len(a.steps) > 0 && r.inReach(a.upTo(1), reference.Scope):
		form = strings.ReplaceAll(a.upTo(1), "%", "%%") + ".%s"
	case r.isFlag && isNoneOrOne(m.Call.Count):
		form, exists = "anytrue("+a.subject+"[*].%s)", ""
	default:
		return "", false
	}
	name := old + r.suffix
	if !r.added(m, func(m *config.Module) bool { return m.Outputs[name] != nil }) {
		name = freeName(name, func(name string) bool { return m.Outputs[name] != nil })
		body := "value = " + text + r.secrecy(m.Outputs[old].Sensitive, m.Outputs[old].Ephemeral)
		r.add(r.addBlock(m.Outputs[old].Range, fmt.Sprintf("output %s {\n%s\n}", addr.Quote(name), body)))
	}
	return r.conditional(exists, reference, fmt.Sprintf(form, name)), true
}

// toAll relays to every step of the site, each of which may be reached through other calls.
func (r *relay) toAll(steps []*trace.Step) (text string, ok bool) {
	for _, step := range steps {
		if reached, found := r.from(step); found && !ok {
			text, ok = reached, true
		}
	}
	return text, ok
}
