// Package stale finds evidence that a plan or a log was made from other sources than those at hand.
//
// It compares what the engine recorded with what the sources say, and never looks at the time of a file.
// Finding nothing proves nothing: a plan keeps no trace of an edit that changes none of its values.
package stale

import (
	"fmt"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"planx/eval/depend"
	"planx/eval/ref"
	"planx/planread/config"
)

// Evidence is one thing on which the sources and the engine's record disagree.
type Evidence struct {
	// Subject is an address or a position. It holds no value.
	Subject string
	// File is the source that must have changed. It is empty if that cannot be told.
	File string
	// Weak says that there are other explanations, such as a provider that respells a value or a plan that was targeted.
	Weak bool
}

// Invalid lists the faults that no engine would have planned with: errors of syntax, and references to nothing.
// A plan has no outline of locals, so this is the only trace of one that was deleted.
func Invalid(c *config.Config, graph *depend.Graph) []Evidence {
	var found []Evidence
	for _, d := range c.Diagnostics {
		// A module that is not installed here says nothing about the plan.
		if d.Severity == hcl.DiagError && d.Subject != nil && !config.NeedsInit(d) {
			found = append(found, Evidence{Subject: position(*d.Subject), File: d.Subject.Filename})
		}
	}
	visited := map[string]bool{}
	for m := range c.Root.All() {
		if visited[m.Dir] {
			continue
		}
		visited[m.Dir] = true
		for _, r := range graph.Index(m).All {
			if namesDeclaration(r.Kind) && r.Target.Module == nil {
				found = append(found, Evidence{Subject: c.Text(r.Range) + " at " + position(r.Range)})
			}
		}
	}
	return found
}

func namesDeclaration(kind ref.Kind) bool {
	return kind == ref.Variable || kind == ref.Local || kind == ref.Module || kind == ref.Resource
}

func position(r hcl.Range) string { return fmt.Sprintf("%s:%d", r.Filename, r.Start.Line) }

func bySubject(a, b Evidence) int { return strings.Compare(a.Subject, b.Subject) }
