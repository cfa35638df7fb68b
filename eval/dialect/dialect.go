// Package dialect evaluates expressions as one release of an engine does.
//
// Stock HCL does the work. Each tree is copied once, with thin wrappers where
// releases differ, where planx must be able to stop, and where cty is slow.
// The package knows no scopes: every reference goes to a Host.
//
// It never panics, and no diagnostic of its own holds a marked value.
package dialect

import (
	"cmp"
	"errors"
	"fmt"
	"sync"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"planx/eval/funcs"
	"planx/eval/profile"
)

// Host supplies what one evaluation needs from outside: the values of references, provider functions and a work budget.
type Host interface {
	// Resolve gives the value of a whole reference whose name no for expression
	// binds. It gets the node of the original tree. Compiler.Traverse applies
	// the steps past the object that it names.
	Resolve(ref *hclsyntax.ScopeTraversalExpr) (cty.Value, hcl.Diagnostics)
	// ProviderFunction finds the function of a provider:: call. A
	// *funcs.Unavailable error makes the call unknown.
	ProviderFunction(call *hclsyntax.FunctionCallExpr) (function.Function, error)
	// Unavailable is told when a call is made unknown because planx cannot tell
	// its result. For a call inside a template, it gets the call that renders it.
	Unavailable(call *hclsyntax.FunctionCallExpr, reason string)
	// Spend is charged 1 for each iteration and call, and 1 more for each 16
	// values that a result holds. If it returns false the evaluation stops at
	// once, past try and can, with an unknown and no diagnostic.
	Spend(work int) bool
}

// Options configure a Compiler.
type Options struct {
	Profile *profile.Profile
	Env     funcs.Env
	// GuessedTypes says that values come from a plan with no schema: an unknown
	// string may be of any type, and tuples and objects may be lists, sets and
	// maps. Such a guess then decides no comparison and causes no error.
	GuessedTypes bool
}

// Compiler evaluates expressions. It is safe for concurrent use, and never
// changes the trees that it is given.
type Compiler struct {
	profile  *profile.Profile
	library  *funcs.Library
	guessing bool

	compiled  sync.Map // hclsyntax.Expression to its wrapped copy
	templates sync.Map // templateKey to *template
	// unedited, in a compiler for edited sources, is the compiler of the original sources. Otherwise it is nil.
	unedited *Compiler
}

// New returns a Compiler. It does no work until it is used.
func New(o Options) *Compiler {
	return &Compiler{profile: o.Profile, library: funcs.New(o.Profile, o.Env), guessing: o.GuessedTypes}
}

// ForEditedSources returns a Compiler that uses what c has compiled, and adds nothing to it.
// The syntax trees of an edit are thus freed together with the edit's snapshot.
func (c *Compiler) ForEditedSources() *Compiler {
	return &Compiler{profile: c.profile, library: c.library, guessing: c.guessing, unedited: cmp.Or(c.unedited, c)}
}

// Value evaluates any node of any tree. The node's wrapped copy is made once
// and kept for as long as the Compiler.
func (c *Compiler) Value(expr hclsyntax.Expression, host Host) (cty.Value, hcl.Diagnostics) {
	if literal, ok := expr.(*hclsyntax.LiteralValueExpr); ok && literal.Val.Type() != cty.Number {
		return literal.Val, nil
	}
	return evaluate(host, expr.Range, func(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
		kept, ok := c.compiled.Load(expr)
		if !ok && c.unedited != nil {
			kept, ok = c.unedited.compiled.Load(expr)
		}
		if !ok {
			kept, _ = c.compiled.LoadOrStore(expr, scope{Compiler: c}.compile(expr))
		}
		return kept.(hclsyntax.Expression).Value(ctx)
	})
}

// Call calls one built-in function on values, converting them as HCL does.
// What planx cannot tell is a *funcs.Unavailable error.
func (c *Compiler) Call(name string, args []cty.Value) (cty.Value, error) {
	call := &hclsyntax.FunctionCallExpr{Name: name}
	for _, arg := range args {
		call.Args = append(call.Args, &hclsyntax.LiteralValueExpr{Val: arg})
	}
	host := &noScope{left: funcs.MaxSize}
	result, diags := evaluate(host, call.Range, func(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
		return scope{Compiler: c, onValues: true}.compile(call).Value(ctx)
	})
	switch {
	case diags.HasErrors():
		return cty.DynamicVal, errors.New(diags[0].Detail)
	case host.left < 0:
		return cty.DynamicVal, funcs.ErrTooLarge
	}
	return result, host.unavailable
}

// noScope is the Host for Compiler.Call, whose arguments are values and so have no references to resolve.
type noScope struct {
	left        int
	unavailable error
}

func (h *noScope) Resolve(ref *hclsyntax.ScopeTraversalExpr) (cty.Value, hcl.Diagnostics) {
	return ref.Value(nil)
}

func (h *noScope) ProviderFunction(call *hclsyntax.FunctionCallExpr) (function.Function, error) {
	return function.Function{}, &funcs.Unavailable{Reason: fmt.Sprintf("%s needs its provider", call.Name)}
}

func (h *noScope) Unavailable(_ *hclsyntax.FunctionCallExpr, reason string) {
	h.unavailable = &funcs.Unavailable{Reason: reason}
}

func (h *noScope) Spend(work int) bool {
	h.left -= work
	return h.left >= 0
}
