// Package secret finds what must not be shown, beyond what the engine marks.
//
// Secrets follow the data, not the spelling. Three things are secret though they have no mark:
//
//   - What is written to make a secret: a literal, a variable or an entry of a data file that only feeds sensitive
//     arguments. A walk over the syntax finds these, so the result does not depend on any secret's text.
//   - An echo, which is an attribute that repeats a sensitive argument, and all that is derived from it.
//     A second evaluation with those marks put back finds these.
//   - A repeat of a secret's text where there is nothing to follow: in a plan with no sources, in a comment, in a message.
//
// The package says where secrets are. Package present masks them.
package secret

import (
	"context"
	"sync"

	"planx/eval"
	"planx/planread/plan"
)

// Masked stands in for a secret.
const Masked = "(sensitive)"

// Secrets are those of one plan and its sources. Each kind is found when it is first asked for.
// A nil *Secrets has none. It is safe for concurrent use.
type Secrets struct {
	plan      *plan.Plan      // may be nil
	evaluator *eval.Evaluator // nil with no sources
	// other holds the secrets of another version of the sources, which count here too.
	other *Secrets

	written   func() *written
	derived   func() *derived
	texts     func() *texts
	messages  func() *finder
	public    func() map[string]bool
	fileSpans sync.Map // file name to quotedFile
}

// Of returns the secrets of a plan and its sources, either of which may be nil. It does no work yet.
func Of(p *plan.Plan, e *eval.Evaluator) *Secrets {
	s := &Secrets{plan: p, evaluator: e}
	s.written = sync.OnceValue(s.findWritten)
	s.derived = sync.OnceValue(s.findDerived)
	s.texts = sync.OnceValue(s.findTexts)
	s.messages = sync.OnceValue(s.findMessages)
	s.public = sync.OnceValue(s.findPublic)
	return s
}

// In returns the secrets of another evaluation over the same plan, such as one of earlier sources.
// What is secret here is secret there too: a variable that has since been declared sensitive, for one.
func (s *Secrets) In(e *eval.Evaluator) *Secrets {
	if s == nil || e == s.evaluator {
		return s
	}
	if s.other != nil && e == s.other.evaluator { // as when an assumption is taken back
		return s.other
	}
	next := Of(s.plan, e)
	next.other = s
	return next
}

// query cannot be cancelled, since a search that was cut short would let secrets through.
func query(e *eval.Evaluator) *eval.Query { return e.Query(context.Background()) }

func (s *Secrets) hasSources() bool { return s != nil && s.evaluator != nil }
