package rule

import (
	"fmt"
	"regexp"
	"strings"

	"planx/planread/addr"

	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// prefixTest replaces a pattern that only asks for a prefix, which an unknown string may be known to have.
func (s *site) prefixTest(can *hclsyntax.FunctionCallExpr) *Proposal {
	match := callOf(can.Args[0], "regex")
	if match == nil || len(match.Args) != 2 || !s.Profile.Refinements {
		return nil
	}
	pattern, ok := constantText(match.Args[0])
	if !ok {
		return nil
	}
	rest, anchored := strings.CutPrefix(strings.TrimSuffix(pattern, ".*"), "^")
	compiled, err := regexp.Compile(rest)
	if !anchored || err != nil {
		return nil
	}
	prefix, whole := compiled.LiteralPrefix()
	if !whole || strings.ContainsAny(rest, "^$") {
		return nil
	}
	return exact("test for the prefix with startswith()", replace(can.Range(), fmt.Sprintf("try(startswith(%s, %s), false)", s.text(match.Args[1]), addr.Quote(prefix))))
}
