package rule

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"planx/eval/depend"
	"planx/planread/config"
	"planx/rewrite/edit"
)

// placement is where an expression stands in its module.
type placement struct {
	node depend.Node
	// around lists the expressions that hold it, outermost first, and then itself.
	around []expression
}

func (p placement) expression() expression { return p.around[len(p.around)-1] }

func (p placement) parent() expression {
	if len(p.around) < 2 {
		return nil
	}
	return p.around[len(p.around)-2]
}

// binder is the innermost for expression that binds a name for the expression, or nil.
func (p placement) binder(name string) *hclsyntax.ForExpr {
	for n, outer := range slices.Backward(p.around[:len(p.around)-1]) {
		if loop, ok := outer.(*hclsyntax.ForExpr); ok && p.around[n+1] != loop.CollExpr && (loop.KeyVar == name || loop.ValVar == name) {
			return loop
		}
	}
	return nil
}

type pathFinder struct {
	path  []expression
	visit func(path []expression)
}

func (f *pathFinder) Enter(node hclsyntax.Node) hcl.Diagnostics {
	if e, ok := node.(expression); ok {
		f.path = append(f.path, e)
		f.visit(f.path)
	} else if scope, ok := node.(hclsyntax.ChildScope); ok {
		return hclsyntax.Walk(scope.Expr, f) // the library leaves the parts of a for expression out
	}
	return nil
}

func (f *pathFinder) Exit(node hclsyntax.Node) hcl.Diagnostics {
	if _, ok := node.(expression); ok {
		f.path = f.path[:len(f.path)-1]
	}
	return nil
}

// placements finds the expressions of a module that match.
func (s *site) placements(m *config.Module, match func(expression) bool) []placement {
	return s.placementsIn(m, hcl.Range{}, match)
}

// placementsIn looks only in the arguments that overlap a range, unless that is empty.
func (s *site) placementsIn(m *config.Module, at hcl.Range, match func(expression) bool) (found []placement) {
	seen := map[expression]bool{}
	for _, n := range s.Nodes(m) {
		for _, root := range n.Expressions() {
			if at.Filename != "" && !root.Range().Overlaps(at) {
				continue
			}
			_ = hclsyntax.Walk(root, &pathFinder{visit: func(path []expression) {
				if e := path[len(path)-1]; match(e) && !seen[e] {
					seen[e], found = true, append(found, placement{n, slices.Clone(path)})
				}
			}})
		}
	}
	return found
}

func (s *site) placementOf(m *config.Module, e expression) placement {
	if found := s.placementsIn(m, e.Range(), func(other expression) bool { return other == e }); len(found) > 0 {
		return found[0]
	}
	return placement{around: []expression{e}}
}

// referencesTo finds the references in a module that start with ROOT.NAME.
func (s *site) referencesTo(m *config.Module, root, name string) []placement {
	return s.placements(m, func(e expression) bool {
		reference, ok := e.(*hclsyntax.ScopeTraversalExpr)
		return ok && startsWith(reference.Traversal, root, name)
	})
}

// errorsAreCaught reports whether an expression stands in try or can, where it matters for which values it fails.
func (s *site) errorsAreCaught(e expression) bool {
	return slices.ContainsFunc(s.placementOf(s.module(), e).around, func(outer expression) bool { return callOf(outer, "try", "can") != nil })
}

// replaceWithOperation replaces an expression by one with an operator, in parentheses where its place needs them.
func (s *site) replaceWithOperation(e expression, text string) edit.Edit {
	if s.needsParentheses(e, text) {
		text = "(" + text + ")"
	}
	return replace(e.Range(), text)
}

// wrapInOperation is replaceWithOperation for a text that holds the expression, whose own bytes stay as they are.
func (s *site) wrapInOperation(e expression, opening, closing string) []edit.Edit {
	if s.needsParentheses(e, opening+s.text(e)+closing) {
		opening, closing = "("+opening, closing+")"
	}
	return wrap(e, opening, closing)
}

func (s *site) needsParentheses(e expression, operation string) bool {
	switch parent := s.placementOf(s.module(), e).parent().(type) {
	case *hclsyntax.BinaryOpExpr, *hclsyntax.UnaryOpExpr, *hclsyntax.RelativeTraversalExpr, *hclsyntax.SplatExpr, *hclsyntax.ObjectConsKeyExpr:
		return true
	case *hclsyntax.IndexExpr:
		return parent.Collection == e
	case *hclsyntax.ConditionalExpr:
		_, chooses := parsed(operation).(*hclsyntax.ConditionalExpr)
		return chooses
	case *hclsyntax.ObjectConsExpr, nil:
		return strings.Contains(operation, "\n") && s.Profile.ProviderFunctionsInParentheses
	}
	return false
}

// replaceWithText is replaceWithOperation for a text that may have no operator.
func (s *site) replaceWithText(e expression, text string) edit.Edit {
	if isOperation(text) {
		return s.replaceWithOperation(e, text)
	}
	return replace(e.Range(), text)
}

// replaceWithArgument leaves just one argument of a call.
func (s *site) replaceWithArgument(call *hclsyntax.FunctionCallExpr, argument expression) []edit.Edit {
	if s.operand(argument) != s.text(argument) {
		return []edit.Edit{s.replaceWithOperation(call, s.text(argument))}
	}
	return unwrap(call, argument, "", "")
}
