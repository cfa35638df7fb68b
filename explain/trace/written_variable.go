package trace

import (
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"planx/eval"
	"planx/internal/ctyval"
	"planx/planread/config"
	"planx/planread/datafile"
)

// input is the value that goes into a variable's type, with a way to ask about it.
type input struct {
	value cty.Value
	ask   func(Question) *Step
}

// writtenVariable asks a variable's type, and through it the argument, the file or the default that gives the value.
func (w *walker) writtenVariable(step *Step, m *eval.Module, decl *config.Variable) {
	given := w.given(step, m, decl)
	if w.query.Variable(m, decl.Name).Diagnostics.HasErrors() {
		step.add(given.ask(step.Question))
		return
	}
	if given.value.IsNull() && !decl.Nullable && decl.DefaultExpr != nil {
		step.Note = "It is not nullable, so its default replaces the null that it is given."
		null := given.ask(step.Question.about(Whole))
		defer step.guard(null)
		given = w.defaultOf(m, decl)
	}
	c := conversion{w: w, step: step, from: given.value, to: step.Value, constraint: decl.TypeExpr, ask: given.ask, source: asked{name: step.Name}}
	c.follow(step.Question)
	if m.Caller != nil && m.Argument(decl.Name) == nil {
		unset := unsetIn(m.Caller, decl.Name)
		if part, exists := step.Question.partOf(step.Value); !exists || isBlank(part) {
			step.add(unset)
		} else {
			step.guard(unset)
		}
	}
}

// unsetIn ends the walk at a module call that leaves a variable out.
func unsetIn(call *eval.Instance, variable string) *Step {
	step := literal(call.Scope(), call.Block.DeclRange(), cty.EmptyObjectVal, finding{kind: LeftOut, key: variable, isArgument: true})
	step.Name = call.Block.String()
	return step
}

// given finds what a variable gets, before its type has converted that.
func (w *walker) given(step *Step, m *eval.Module, decl *config.Variable) input {
	if argument := m.Argument(decl.Name); argument != nil {
		return w.inputAt(m.Caller.Scope(), argument.Expr)
	}
	r := w.query.Given(m, decl.Name)
	assigned, isAssigned := w.query.Variables[decl.Name]
	outside := func(note string) input {
		return input{r.Value, func(q Question) *Step {
			part, _ := q.partOf(r.Value)
			return supplied(m.Scope(), decl.DeclRange, step.Name, part, note)
		}}
	}
	switch {
	case r.Value == cty.NilVal && decl.DefaultExpr == nil && m.Caller != nil:
		return input{cty.DynamicVal, func(Question) *Step {
			return unsetIn(m.Caller, decl.Name)
		}}
	case r.Value == cty.NilVal:
		return w.defaultOf(m, decl)
	case len(r.Gaps) > 0:
		return input{r.Value, func(Question) *Step { return unavailable(m.Scope(), decl.DeclRange, step.Name, r.Gaps[0].Reason) }}
	case !r.Value.IsKnown():
		return outside("an input of the module")
	case isAssigned && givesSame(decl, assigned.Value, r.Value) && assigned.Expr == nil:
		return outside("set by " + assigned.Source)
	case isAssigned && givesSame(decl, assigned.Value, r.Value):
		return w.inVariableFile(step, m, assigned)
	case !isAssigned && decl.DefaultExpr != nil && givesSame(decl, decl.Default, r.Value):
		return w.defaultOf(m, decl)
	}
	// The plan holds the value, but not the flag or the file that it came from.
	return outside("set when the plan was made, by a flag, a file or the environment")
}

// givesSame reports whether two values are the same once a variable's type has converted them.
func givesSame(decl *config.Variable, a, b cty.Value) bool {
	if ctyval.SameData(a, b) {
		return true
	}
	first, firstErr := ctyval.Conform(a, decl.Type, decl.Defaults)
	second, secondErr := ctyval.Conform(b, decl.Type, decl.Defaults)
	return firstErr == nil && secondErr == nil && ctyval.SameData(first, second)
}

func (w *walker) inputAt(s eval.Scope, e hclsyntax.Expression) input {
	return input{w.result(s, e).Value, func(q Question) *Step { return w.ask(s, e, q) }}
}

func (w *walker) defaultOf(m *eval.Module, decl *config.Variable) input {
	return w.inputAt(m.Scope(), decl.DefaultExpr)
}

func (w *walker) inVariableFile(step *Step, root *eval.Module, assigned config.Assignment) input {
	if earlier := assigned.Overrides; earlier != nil {
		step.Note = assigned.Source + " replaces the whole value that " + earlier.Source + " gives it."
	}
	if native, ok := assigned.Expr.(hclsyntax.Expression); ok {
		return w.inputAt(root.Scope(), native)
	}
	return input{assigned.Value, func(q Question) *Step { return w.inJSONFile(root, step.Variable, assigned, q.on(assigned.Value)) }}
}

func (w *walker) inJSONFile(root *eval.Module, variable string, assigned config.Assignment, q Question) *Step {
	file := w.lines(assigned.Source)
	top := w.document(datafile.JSON, string(file.Bytes))
	if top == nil {
		return literal(root.Scope(), assigned.Range, assigned.Value, finding{kind: WrittenValue})
	}
	all := cty.ObjectVal(map[string]cty.Value{variable: assigned.Value})
	step := &Step{Scope: root.Scope(), Range: assigned.Range, Question: q, Value: assigned.Value}
	for _, one := range q.spelledOut(assigned.Value) {
		part, _ := one.partOf(assigned.Value)
		found := locate(top, all, one.under(cty.StringVal(variable)))
		end := literal(root.Scope(), file.Range(found.Span), part, found.finding)
		end.Question = one.at(nil)
		step.Causes = append(step.Causes, end)
	}
	return step
}
