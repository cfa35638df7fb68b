package check

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"planx/eval"
	"planx/eval/depend"
	"planx/eval/ref"
)

// validate finds what the engine refuses before it evaluates anything.
func (c *checker) validate() {
	for _, d := range c.Config.Diagnostics {
		if d.Severity == hcl.DiagError {
			c.add(&entry{early: true, Finding: invalid("", d)})
		}
	}
	if c.Config.Diagnostics.HasErrors() {
		return // what failed to load would count as undeclared
	}
	for _, cycle := range c.Graph.Cycles(c.Config.Root) {
		var names []string
		for _, n := range append(cycle, cycle[0]) {
			names = append(names, n.String())
		}
		d := &hcl.Diagnostic{Summary: "A cycle of references", Detail: "Each needs the next: " + strings.Join(slices.Compact(names), ", ") + ".", Subject: cycle[0].Range().Ptr()}
		c.add(&entry{early: true, node: cycle[0], Finding: invalid(cycle[0].String(), d)})
	}
	seen := map[hcl.Range]bool{} // modules of one directory share their expressions
	for n := range c.nodes() {
		for _, r := range undeclared(n) {
			if !seen[r.Range] {
				seen[r.Range] = true
				summary, detail := eval.Undeclared(r)
				c.add(&entry{early: true, node: n, Finding: invalid(n.String(), &hcl.Diagnostic{Summary: summary, Detail: detail, Subject: &r.Range})})
			}
		}
	}
}

// undeclared leaves out the content of dynamic blocks, which the engine looks at only when there is an element.
func undeclared(n depend.Node) (refs []ref.Ref) {
	content := map[hclsyntax.Expression]bool{}
	for _, d := range dynamicBlocks(n) {
		for _, expr := range append(depend.BodyExpressions(d.Body), d.Dynamic.Labels...) {
			content[expr] = true
		}
	}
	for _, expr := range n.Expressions() {
		if content[expr] {
			continue
		}
		for _, t := range expr.Variables() {
			r, problem := ref.Parse(t)
			if problem != nil || !slices.Contains([]ref.Kind{ref.Variable, ref.Local, ref.Module, ref.Resource}, r.Kind) {
				continue
			}
			if _, declared := depend.Named(n.Module, t); !declared {
				refs = append(refs, r)
			}
		}
	}
	return refs
}

func invalid(address string, d *hcl.Diagnostic) *Finding {
	f := &Finding{Severity: Error, Kind: InvalidConfiguration, Address: address, Message: headline(d.Summary), Detail: d.Detail}
	if d.Subject != nil {
		f.Range = *d.Subject
	}
	return f
}

// headline puts the summary of a diagnostic in lower case, unless it starts with a name such as AWS.
func headline(summary string) string {
	summary = strings.TrimSuffix(summary, ".")
	first, size := utf8.DecodeRuneInString(summary)
	if word, _, _ := strings.Cut(summary[size:], " "); size == 0 || strings.ContainsFunc(word, unicode.IsUpper) {
		return summary
	}
	return string(unicode.ToLower(first)) + summary[size:]
}
