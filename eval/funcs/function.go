package funcs

import (
	"errors"
	"slices"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"planx/eval/profile"
	"planx/planread/coerce"
)

// Function is a function as one release calls it.
type Function struct {
	impl     function.Function
	params   []function.Parameter
	variadic *function.Parameter
	profile  *profile.Profile
	own      bool // defined by the engines, not by cty or a provider

	// before sees the converted arguments first, to refuse them or to answer in
	// impl's place; cty.NilVal and no error leave the call to impl. cty walks
	// each argument twice in search of marks, which this can avoid.
	before func(args []cty.Value) (cty.Value, error)
}

// Adopt makes a function from elsewhere, such as a provider's, follow the
// release's calling rules.
func (l *Library) Adopt(impl function.Function) *Function {
	f := from(impl)
	f.profile = l.profile
	return f
}

// Parameter returns the parameter that takes argument i, or nil if none does.
func (f *Function) Parameter(i int) *function.Parameter {
	if i >= 0 && i < len(f.params) {
		return &f.params[i]
	}
	return f.variadic
}

// Accepts returns an error unless the function takes that many arguments.
func (f *Function) Accepts(count int) error {
	switch {
	case count < len(f.params):
		return errors.New("no value is given for its parameter " + f.params[count].Name)
	case count > len(f.params) && f.variadic == nil:
		return errors.New("too many arguments are given")
	}
	return nil
}

// Call converts the arguments as HCL does and calls the function.
func (f *Function) Call(given []cty.Value) (cty.Value, error) {
	if err := f.Accepts(len(given)); err != nil {
		return cty.DynamicVal, err
	}
	args := make([]cty.Value, len(given))
	for i, arg := range given {
		var err error
		if args[i], err = coerce.Convert(arg, f.Parameter(i).Type); err != nil {
			return cty.DynamicVal, function.NewArgError(i, err)
		}
	}
	if f.before != nil {
		if result, err := f.before(args); err != nil {
			return cty.DynamicVal, err
		} else if result != cty.NilVal {
			return result, nil
		}
	}
	result, err := f.impl.Call(args)
	switch {
	case errors.As(err, &function.PanicError{}):
		// Its text holds a stack trace and raw values.
		return cty.DynamicVal, errCrash
	case err != nil:
		return cty.DynamicVal, err
	case result.IsMarked() && !f.profile.SkippedCallsKeepMarks && f.skips(args):
		result = unmarked(result)
	case f.own && f.profile.OwnFunctionsMarkUnknowns && !result.IsKnown() && f.skips(args):
		result = result.WithSameMarks(f.seen(args)...)
	case !f.profile.Refinements && untyped(result) && !result.IsKnown() && !f.skips(args):
		// Early cty did not skip a call for an untyped argument, so the function passed its marks on.
		for i, arg := range args {
			if untyped(arg) && !f.Parameter(i).AllowDynamicType {
				result = result.WithSameMarks(arg)
			}
		}
	}
	return result, nil
}

// Unknown stands for a result that is not available. It has a type if the
// function always gives the same one, and is then known not to be null if the
// function promises that.
func (f *Function) Unknown() cty.Value {
	args := make([]cty.Value, len(f.params))
	for i, p := range f.params {
		args[i] = cty.UnknownVal(p.Type)
	}
	if unknown, err := f.impl.Call(args); err == nil && !unknown.IsKnown() {
		return unknown
	}
	if ty, err := f.impl.ReturnTypeForValues(args); err == nil {
		return cty.UnknownVal(ty)
	}
	return cty.DynamicVal
}

var errCrash = errors.New("the function cannot handle these arguments")

// skips reports whether cty answers with an unknown instead of calling impl.
func (f *Function) skips(args []cty.Value) bool {
	for i, arg := range args {
		if p := f.Parameter(i); !arg.IsKnown() && !p.AllowUnknown || untyped(arg) && !p.AllowDynamicType && f.profile.Refinements {
			return true
		}
	}
	return false
}

// seen returns the arguments whose marks go to an unknown result, if the function
// takes unknowns wherever it takes marks: none if cty would still skip it.
func (f *Function) seen(args []cty.Value) (seen []cty.Value) {
	for i, arg := range args {
		p := f.Parameter(i)
		if !arg.IsKnown() && !p.AllowUnknown && !p.AllowMarked || untyped(arg) && !p.AllowDynamicType {
			return nil
		}
		if !p.AllowUnknown {
			seen = append(seen, arg)
		}
	}
	return seen
}

func from(impl function.Function) *Function {
	return &Function{impl: impl, params: impl.Params(), variadic: impl.VarParam()}
}

func (f *Function) with(before func(args []cty.Value) (cty.Value, error)) *Function {
	f.before = before
	return f
}

// refining wraps a cty function that takes unknowns only to refine its result.
// Before refinements, cty skipped it.
func (l *Library) refining(impl function.Function) *Function {
	if l.profile.Refinements {
		return from(impl)
	}
	spec := function.Spec{
		Params: impl.Params(), VarParam: impl.VarParam(), Type: impl.ReturnTypeForValues,
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) { return impl.Call(args) },
	}
	for i := range spec.Params {
		spec.Params[i].AllowUnknown = false
	}
	if spec.VarParam != nil {
		spec.VarParam.AllowUnknown = false
	}
	return from(function.New(&spec))
}

// reimplemented gives a cty function whose result is never null a faster body.
func reimplemented(original function.Function, impl function.ImplFunc) *Function {
	return from(function.New(&function.Spec{
		Params: original.Params(), VarParam: original.VarParam(), Type: original.ReturnTypeForValues, RefineResult: notNull, Impl: impl,
	}))
}

// define makes a function. If all its parameters take marked values, settled
// arguments go straight to the implementation.
func define(spec function.Spec) *Function {
	f := from(function.New(&spec))
	f.own = true
	if slices.ContainsFunc(f.params, func(p function.Parameter) bool { return !p.AllowMarked }) ||
		f.variadic != nil && !f.variadic.AllowMarked {
		return f
	}
	return f.with(func(args []cty.Value) (cty.Value, error) {
		for i, arg := range args {
			if p := f.Parameter(i); !arg.IsKnown() || arg.IsNull() && (!p.AllowNull || !p.AllowDynamicType) {
				return cty.NilVal, nil
			}
		}
		ty, err := spec.Type(args)
		if err != nil {
			return cty.NilVal, err
		}
		result, err := spec.Impl(args, ty)
		if err == nil && spec.RefineResult != nil && !result.IsKnown() {
			result = result.RefineWith(spec.RefineResult)
		}
		return result, err
	})
}

// allowance is a kind of argument that a parameter takes as it is. cty deals
// with every other kind before the implementation runs.
type allowance uint8

const (
	nulls allowance = 1 << iota
	unknowns
	marked
	dynamic

	anything = nulls | unknowns | marked | dynamic
)

func param(name string, ty cty.Type, allow allowance) function.Parameter {
	return function.Parameter{
		Name: name, Type: ty,
		AllowNull: allow&nulls != 0, AllowUnknown: allow&unknowns != 0,
		AllowMarked: allow&marked != 0, AllowDynamicType: allow&dynamic != 0,
	}
}

func text(name string) function.Parameter   { return param(name, cty.String, 0) }
func number(name string) function.Parameter { return param(name, cty.Number, 0) }

func value(name string, allow allowance) function.Parameter {
	return param(name, cty.DynamicPseudoType, allow)
}

func params(list ...function.Parameter) []function.Parameter { return list }

func notNull(b *cty.RefinementBuilder) *cty.RefinementBuilder { return b.NotNull() }

// returning is the spec of a function with a result of one type, never null.
func returning(ty cty.Type, list []function.Parameter, impl func(args []cty.Value) (cty.Value, error)) function.Spec {
	return function.Spec{
		Params: list, Type: function.StaticReturnType(ty), RefineResult: notNull,
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) { return impl(args) },
	}
}

// unrefined drops the promise that an unknown result is not null.
func unrefined(spec function.Spec) function.Spec {
	spec.RefineResult = nil
	return spec
}

// onText makes a function from one string to another.
func onText(p function.Parameter, impl func(string) (string, error)) *Function {
	return define(returning(cty.String, params(p), func(args []cty.Value) (cty.Value, error) {
		arg, marks := args[0].Unmark()
		result, err := impl(arg.AsString())
		return cty.StringVal(result).WithMarks(marks), err
	}))
}

func infallible(impl func(string) string) func(string) (string, error) {
	return func(s string) (string, error) { return impl(s), nil }
}

// impure makes a function whose result is a string that no plan knows.
func impure(list []function.Parameter, variadic *function.Parameter) *Function {
	spec := returning(cty.String, list, func([]cty.Value) (cty.Value, error) { return cty.UnknownVal(cty.String), nil })
	spec.VarParam = variadic
	return define(spec)
}

func untyped(v cty.Value) bool { return v.Type() == cty.DynamicPseudoType }

// settled reports whether v is known and not null.
func settled(v cty.Value) bool { return v.IsKnown() && !v.IsNull() }

func unmarked(v cty.Value) cty.Value {
	v, _ = v.Unmark()
	return v
}
