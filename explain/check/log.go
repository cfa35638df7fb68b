package check

import (
	"bytes"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"planx/explain/trace"
	"planx/planread/config"
	"planx/planread/planlog"
)

// compareWithLog lets the engine's own errors confirm findings, and keeps those that planx has no finding for.
func (c *checker) compareWithLog() {
	if c.log != nil {
		for _, e := range engineErrors(c.log, c.found) {
			if !c.Stale() || c.outlivesEdit(e.Finding) {
				e.Address = c.addressAt(e.Address, e.Range)
				c.add(e)
			}
		}
		for _, e := range c.found {
			if e.Logged == nil && e.Severity == Error && len(e.Behind) == 0 && c.log.Summary != "" && !c.Stale() {
				e.Severity, e.Detail = Warning, strings.TrimSpace(e.Detail+" The engine did not refuse it in this run, but would with an empty state.")
			}
		}
	}
	if c.PlanIsCurrent() && c.Plan.Errored && !c.hasErrors() {
		c.add(&entry{Finding: unexplained("A plan does not hold the engine's errors, and planx finds none in the sources, so a provider or a data source may have failed. " +
			"`" + c.Profile.Command() + " plan -json | planx check` shows the engine's own errors.")})
	}
}

// engineErrors attaches each error of the log to the findings at its place, and gives an entry for each of the others.
func engineErrors(log *planlog.Log, found []*entry) (others []*entry) {
	type identity struct{ summary, detail, address, place string }
	seen := map[identity]bool{}
	for n := range log.Diagnostics {
		d := &log.Diagnostics[n]
		f := &Finding{Severity: Error, Kind: EngineError, Address: d.Address, Message: headline(d.Summary), Detail: d.Detail, Logged: d}
		if d.Range != nil {
			f.Range = *d.Range
			f.Range.Filename = path.Clean(filepath.ToSlash(f.Range.Filename))
		}
		id := identity{d.Summary, d.Detail, d.Address, f.Range.String()}
		if !d.IsError() || seen[id] {
			continue
		}
		seen[id] = true
		matched := false
		for _, e := range found {
			if e.confirmedBy(f) {
				e.Logged, e.Severity, e.Behind, matched = d, Error, nil, true
			}
		}
		if !matched {
			f.Explanation = &trace.Explanation{Address: f.Address, Verdict: trace.Error}
			others = append(others, &entry{Finding: f, cause: "log " + d.Summary + f.Range.String()})
		}
	}
	return others
}

func (e *entry) confirmedBy(logged *Finding) bool {
	switch {
	case logged.Range.Filename == "":
		return e.Kind == InvalidConfiguration && strings.HasPrefix(logged.Message, "cycle") && strings.Contains(e.Message, "cycle")
	case e.node.Module != nil && slices.ContainsFunc(e.node.Conditions(), func(rule *config.Condition) bool {
		// The engine puts a failed validation where the value is given, and names the rule in its text.
		return rule.Condition != nil && rule.Condition.Range() == e.Range && strings.HasSuffix(filepath.ToSlash(logged.Detail), " "+rule.DeclRange.String()+".")
	}):
		return true
	case !e.Range.Overlaps(logged.Range):
		return false
	case e.Kind == UnknownInstances:
		// A null, a wrong type and a failed call have the same place, and some the same summary.
		return strings.Contains(logged.Detail, "apply")
	}
	return true
}

// outlivesEdit reports whether a logged error may still stand in edited sources, and moves it to where its source now is.
func (c *checker) outlivesEdit(f *Finding) bool {
	d, source := f.Logged, c.Config.Source(f.Range.Filename)
	// planx judges these itself, and has not found them again.
	if slices.Contains([]string{"Invalid count argument", "Invalid for_each argument", "Invalid enabled argument", "Invalid import id argument", "Call to unknown function"}, d.Summary) {
		return false
	}
	if d.Snippet == nil || source == nil {
		return true
	}
	at := bytes.Index(source, []byte(d.Snippet.Code))
	if at < 0 {
		return false
	}
	if bytes.Count(source, []byte(d.Snippet.Code)) == 1 {
		shift, lines := at+d.Snippet.Start-f.Range.Start.Byte, 1+bytes.Count(source[:at], []byte("\n"))-d.Snippet.StartLine
		for _, pos := range []*hcl.Pos{&f.Range.Start, &f.Range.End} {
			pos.Byte, pos.Line = pos.Byte+shift, pos.Line+lines
		}
	}
	return true
}

// addressAt names the declaration at a place, where the engine gave no address.
func (c *checker) addressAt(given string, at hcl.Range) string {
	if given != "" || at.Filename == "" {
		return given
	}
	for n := range c.nodes() {
		if n.Range().Overlaps(at) || slices.ContainsFunc(n.Expressions(), func(e hclsyntax.Expression) bool { return e.Range().Overlaps(at) }) {
			return n.String()
		}
	}
	return ""
}

func unexplained(detail string) *Finding {
	return &Finding{
		Severity: Error, Kind: UnexplainedFailure, Message: "the plan failed, and planx cannot tell why", Detail: detail,
		Explanation: &trace.Explanation{Verdict: trace.Error},
	}
}
