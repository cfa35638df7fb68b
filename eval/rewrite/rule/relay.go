package rule

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"planx/eval"
	"planx/eval/explain"
	"planx/eval/rewrite/edit"
	"planx/planread/addr"
	"planx/planread/config"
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
	source func(*explain.Step) (string, bool)
	// onlyIf, if set, makes what is carried depend on a known condition on the way.
	onlyIf func(condition, carried string) string
	// byKey makes it depend on the instance too, where the unknown comes through each.value.
	byKey bool
	// forAllKeys says that one new variable serves all the parts of the one beside it.
	forAllKeys bool
	// sameData says that what is carried holds all that the unknown does, and so has to be as secret.
	sameData bool

	edits []edit.Edit
	// arguments names those that the edits add, with their calls.
	arguments []string
	// threaded says that a variable was added.
	threaded bool
	reached  map[*explain.Step]bool
}

func (r *relay) add(edits ...edit.Edit) {
	for _, e := range edits {
		if !slices.Contains(r.edits, e) {
			r.edits = append(r.edits, e)
		}
	}
}

// from gives the carried expression in a step's scope. It is false if the source is not below the step.
func (r *relay) from(step *explain.Step) (string, bool) {
	if step.Expr != nil && inJSON(r.Config, step.Range.Filename) {
		return "", false
	}
	if text, ok := r.source(step); ok {
		return text, true
	}
	for _, cause := range step.Causes {
		if cause.Kind == explain.Blocked || !r.reaches(cause) {
			continue
		}
		text, ok := r.from(cause)
		switch {
		case !ok:
			return "", false
		case step.Variable != "":
			return r.throughVariable(step, text)
		case step.Kind == explain.Expression && cause.Scope.Module != step.Scope.Module:
			return r.throughOutput(step, cause, text)
		}
		if r.onlyIf != nil && r.inReach(step.Scope) {
			if condition := r.takenWhen(step, cause); condition != "" {
				text = r.onlyIf(condition, text)
			}
		}
		return text, true
	}
	return "", false
}

// inReach reports whether what is written in a scope means the same outside the loops there, or at the site.
func (r *relay) inReach(scope eval.Scope) bool {
	it, own := scope.Iteration, r.step.Scope.Iteration
	return it == nil || (own != nil && it.For != nil && it.For == own.For)
}

// reaches reports whether the source is at a step or below it.
func (r *relay) reaches(step *explain.Step) bool {
	if r.reached == nil {
		r.reached = map[*explain.Step]bool{}
	}
	if _, asked := r.reached[step]; !asked {
		_, here := r.source(step)
		r.reached[step] = here || slices.ContainsFunc(step.Causes, r.reaches)
	}
	return r.reached[step]
}

// takenWhen gives the known condition under which a step has its value from a cause, or "" if it always does.
func (r *relay) takenWhen(step, cause *explain.Step) string {
	if choice, ok := step.Expr.(*hclsyntax.ConditionalExpr); ok {
		switch cause.Expr {
		case choice.TrueResult:
			return r.clause(choice.Condition)
		case choice.FalseResult:
			return "!" + r.operand(choice.Condition)
		}
	}
	if call := step.Call("lookup"); call != nil && len(call.Args) == 3 && cause.Expr == call.Args[0] {
		return fmt.Sprintf("contains(keys(%s), %s)", r.text(call.Args[0]), r.text(call.Args[1]))
	}
	if call := step.Call("try"); call != nil && cause.Expr == call.Args[0] && !r.Profile.TryNeedsKnownReferences {
		if a := r.at(step).accessOf(cause.Expr); len(a.steps) > 0 && a.repetition == nil && a.last().isName() {
			return "try(" + hasKey(a.holder(), a.last()) + ", false)"
		}
	}
	if reference, ok := step.Expr.(*hclsyntax.ScopeTraversalExpr); ok && r.byKey && startsWith(reference.Traversal, "each", "value") {
		return r.unknownIn(step.Scope.Instance.Block, step)
	}
	return ""
}

// unknownIn lists the instances of a call in which a reference to each.value leaves a step's question open.
// It is a condition that never holds if one of their keys is not written in the sources, where planned values must not go.
func (r *relay) unknownIn(b *eval.Block, step *explain.Step) string {
	var keys []string
	instances, _ := r.Instances(b)
	for _, i := range instances {
		if key, _ := i.Key.Text(); !r.Eval(i.Scope(), step.Expr).Value.IsWhollyKnown() {
			if !isWrittenIn(b.Module.Config, key) {
				return "false"
			}
			keys = append(keys, addr.Quote(key))
		}
	}
	return "contains([" + strings.Join(keys, ", ") + "], each.key)"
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

func (r *relay) throughVariable(step *explain.Step, text string) (string, bool) {
	m := step.Scope.Module.Config
	if m.Call.Syntax == nil {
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

func (r *relay) throughOutput(reference, output *explain.Step, text string) (string, bool) {
	if e, diags := eval.ParseExpression(text); !diags.HasErrors() {
		if _, ok := constant(e); ok {
			return text, true
		}
	}
	m, old := output.Scope.Module.Config, output.Name[strings.LastIndex(output.Name, ".")+1:]
	head, found := strings.CutSuffix(r.text(reference.Expr), "."+old)
	if !found {
		head = "module." + m.Call.Name
	}
	if m.Outputs[old] == nil || (!found && output.Scope.Module.Caller.Block.Keyed()) {
		return "", false
	}
	name := old + r.suffix
	if !r.added(m, func(m *config.Module) bool { return m.Outputs[name] != nil }) {
		name = freeName(name, func(name string) bool { return m.Outputs[name] != nil })
		body := "value = " + text + r.secrecy(m.Outputs[old].Sensitive, m.Outputs[old].Ephemeral)
		r.add(r.addBlock(m.Outputs[old].Range, fmt.Sprintf("output %s {\n%s\n}", addr.Quote(name), body)))
	}
	return head + "." + name, true
}

// toAll relays to every step of the site, each of which may be reached through other calls.
func (r *relay) toAll(steps []*explain.Step) (text string, ok bool) {
	for _, step := range steps {
		if reached, found := r.from(step); found && !ok {
			text, ok = reached, true
		}
	}
	return text, ok
}

// spelledOut reports whether an expression at a step or below it has a key in its source. Any other key is a planned value.
func (s *site) spelledOut(from *explain.Step, key cty.Value) bool {
	text, ok := textOf(key)
	return ok && from.Find(func(step *explain.Step) bool { return step.Expr != nil && strings.Contains(s.text(step.Expr), text) }) != nil
}

// isWrittenIn reports whether a key is a name or a string in the sources of a module. Any other is a planned value.
func isWrittenIn(m *config.Module, key string) bool {
	return slices.ContainsFunc(m.Files, func(f *config.File) bool {
		tokens, _ := hclsyntax.LexConfig(f.Bytes, f.Name, hcl.InitialPos)
		return slices.ContainsFunc(tokens, func(token hclsyntax.Token) bool { return string(token.Bytes) == key })
	})
}
