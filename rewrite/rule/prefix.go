package rule

import (
	"fmt"
	"regexp"
	"strings"

	"planx/eval/ref"
	"planx/planread/addr"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function/stdlib"
)

// testPrefix uses startswith for a test of how a text begins, since an unknown text may have a known prefix.
func testPrefix(s *site) []*Proposal {
	if s.step.Expr == nil || !s.Profile.Refinements {
		return nil
	}
	p := exact("test for the prefix with startswith()")
	if call := s.step.Call("can"); call != nil && len(call.Args) == 1 {
		if test, ok := s.anchoredMatch(callOf(call.Args[0], "regex")); ok {
			p.Edits = append(p.Edits, replace(call.Range(), "try("+test+", false)"))
			s.argueMarks(p, call.Args[0])
		}
	}
	if e, ok := s.step.Expr.(*hclsyntax.BinaryOpExpr); ok {
		for _, side := range []expression{e.LHS, e.RHS} {
			if test, holds := s.prefixComparison(e, side, p); test != "" {
				if !holds {
					test = "!" + parenthesised(test)
				}
				p.Edits = append(p.Edits, s.replaceWithText(e, test))
			}
		}
	}
	return only(p)
}

// prefixComparison writes a comparison of one side with a constant as a test for a prefix, or is "".
// It also tells what the comparison gives where the test passes, and notes in p what it assumes.
func (s *site) prefixComparison(e *hclsyntax.BinaryOpExpr, side expression, p *Proposal) (test string, holds bool) {
	other, fixed := constant(otherOf(side, e.LHS, e.RHS))
	if length := callOf(side, "length"); fixed && length != nil && len(length.Args) == 1 {
		test, anchored := s.anchoredMatch(callOf(length.Args[0], "regexall"))
		if holds, ok := tellsNoneFromSome(e, side, other); ok && anchored {
			return test, holds
		}
	}
	prefix, _ := textOf(other)
	if prefix == "" || (e.Op != hclsyntax.OpEqual && e.Op != hclsyntax.OpNotEqual) {
		return "", false
	}
	if text := leading(side, prefix); text != nil {
		test = s.startsWith(text, prefix)
		p.assuming(0, "no combining character follows the prefix")
	} else if text, separator := firstField(side); text != nil && !strings.Contains(prefix, separator) && !impure(text) {
		test = fmt.Sprintf("%s || tostring(%s) == %s", s.startsWith(text, prefix+separator), s.text(text), addr.Quote(prefix))
	}
	return test, e.Op == hclsyntax.OpEqual
}

func (s *site) startsWith(text expression, prefix string) string {
	return fmt.Sprintf("startswith(%s, %s)", s.text(text), addr.Quote(prefix))
}

// anchoredMatch writes a call of regex or regexall whose pattern only asks for a prefix. The call may be nil.
func (s *site) anchoredMatch(match *hclsyntax.FunctionCallExpr) (string, bool) {
	if match == nil || len(match.Args) != 2 {
		return "", false
	}
	pattern, _ := constantText(match.Args[0])
	rest, anchored := strings.CutPrefix(strings.TrimSuffix(pattern, ".*"), "^")
	compiled, err := regexp.Compile(rest)
	if !anchored || err != nil {
		return "", false
	}
	prefix, whole := compiled.LiteralPrefix()
	return s.startsWith(match.Args[1], prefix), whole && !strings.ContainsAny(rest, "^$")
}

// leading gives the text of which an expression takes as many characters as a prefix has, or nil.
func leading(e expression, prefix string) expression {
	call := callOf(e, "substr")
	length, err := stdlib.Strlen(cty.StringVal(prefix))
	if call == nil || err != nil || len(call.Args) != 3 || !isConstant(call.Args[1], cty.Zero) || !isConstant(call.Args[2], length) {
		return nil
	}
	return call.Args[0]
}

// firstField gives the text of which an expression takes what stands before a one-byte separator, or nil.
func firstField(e expression) (text expression, separator string) {
	var list expression
	if call := callOf(e, "element"); call != nil && len(call.Args) == 2 && isConstant(call.Args[1], cty.Zero) {
		list = call.Args[0]
	} else if first, ok := unparenthesised(e).(*hclsyntax.RelativeTraversalExpr); ok && len(first.Traversal) == 1 && ref.StepKey(first.Traversal[0]).RawEquals(cty.Zero) {
		list = first.Source
	}
	if call := callOf(list, "split"); call != nil && len(call.Args) == 2 {
		if separator, _ = constantText(call.Args[0]); len(separator) == 1 {
			return call.Args[1], separator
		}
	}
	return nil, ""
}
