// Package rule is the table of rewrites: each looks at one place in a trace and proposes edits.
//
// A rule argues the safety of what it proposes. It does not know whether the edit frees anything: package rewrite tries that.
package rule

import (
	"slices"

	"planx/eval/rewrite/edit"
)

// Rule is one kind of rewrite.
type Rule struct {
	Name string
	Doc  string
	// One of these is set. atStep looks at each step of a trace, and atFinding once at the finding.
	atStep, atFinding func(*site) []*Proposal
}

// All lists the rules.
func All() []Rule {
	return []Rule{
		{Name: "tolist", Doc: "make both arms of an unknown choice lists", atStep: listArms},
		{Name: "push-conditional", Doc: "choose element by element", atStep: pushConditional},
		{Name: "known-side-first", Doc: "let the known operand decide", atStep: knownSideFirst},
		{Name: "narrow-try", Doc: "test for what try or can guards against", atStep: narrowAttempt},
		{Name: "drop-try", Doc: "drop a try around what does not fail", atStep: dropTry},
		{Name: "read-source", Doc: "read the argument that a computed attribute echoes", atStep: readSource},
		{Name: "filter-known-part", Doc: "apply compact, distinct or sort only where no unknown is", atStep: filterKnownPart},
		{Name: "distinct-by-known", Doc: "tell duplicates by their known attributes", atStep: distinctByKnown},
		{Name: "skip-set", Doc: "do without a conversion to or from a set", atStep: skipSet},
		{Name: "list-variable", Doc: "let a set variable take a list", atStep: listVariable},
		{Name: "skip-round-trip", Doc: "pass a value on as it was before it was encoded", atStep: skipRoundTrip},
		{Name: "decode-first", Doc: "decode a template first, and put the unknowns in after", atStep: decodeFirst},
		{Name: "stated-length", Doc: "index an unknown list by position, for the length that --assume gives", atStep: statedLength},
		{Name: "refine", Doc: "mark an unknown as not null", atStep: refine},
		{Name: "known-switch", Doc: "answer a null or empty test with a known flag", atStep: knownSwitch},
		{Name: "plan-time-mark", Doc: "ask issensitive about the mark alone", atStep: planTimeMark},
		{Name: "drop-depends-on", Doc: "drop the depends_on entries that defer a read", atStep: dropDependsOn},
		{Name: "read-through-local", Doc: "refer to a changing resource through a local", atStep: readThroughLocal},
		{Name: "nonsensitive", Doc: "unmark the keys or the predicate alone", atStep: unmarkDecision},
		{Name: "nonsensitive-keys", Doc: "iterate over the unmarked keys, and leave the values marked", atFinding: unmarkKeys},
		{Name: "pure-function", Doc: "use plantimestamp or uuidv5", atStep: pureFunction},
		{Name: "static-keys", Doc: "key instances by what is known", atStep: staticKeys},
		{Name: "hoist", Doc: "call a provider function in a local", atFinding: hoist},
		{Name: "required-provider", Doc: "declare the provider of a function", atFinding: requireProvider},
	}
}

// Safety is what a rewrite promises. The values are part of the JSON format.
type Safety string

// The safety levels.
const (
	// Exact keeps instances, values, sensitivity and ordering, whatever the unknowns and the inputs turn out to be.
	Exact Safety = "exact"
	// Assumes is Exact, given a stated assumption.
	Assumes Safety = "assumes"
	// Rekeys changes instance keys.
	Rekeys Safety = "rekeys"
)

// Rank is 0 for the safest level.
func (s Safety) Rank() int { return slices.Index([]Safety{Exact, Assumes, Rekeys}, s) }

// Proposal is an edit that has not been tried yet.
type Proposal struct {
	Rule string
	// Title is a verb phrase.
	Title  string
	Safety Safety
	// Assumption is a clause, such as "var.id is never null".
	Assumption string
	// Excluded are the cases that the assumption rules out.
	Excluded Case
	Notes    []string
	Edits    []edit.Edit
	// Fragile says that a later change to the inputs could make this do harm that an alternative would not.
	Fragile bool
	// Site tells proposals apart, and stays the same when other edits move the source.
	Site string
}

// Case is a set of awkward cases.
type Case uint

// The cases.
const (
	// Nulls, Empties and Duplicates are what unknowns may turn out to be.
	Nulls Case = 1 << iota
	Empties
	Duplicates
	// Numerals are strings that a decoder would take for numbers.
	Numerals
	// BrokenEchoes are computed attributes that differ from the argument that they should repeat.
	BrokenEchoes
	// SecretKeys are keys and predicates that were sensitive for a reason.
	SecretKeys
	// SecretNames are names that are secret themselves, and not just part of a sensitive value.
	SecretNames
	// FreshValues are the new results that an impure function gives on every run.
	FreshValues
	// LostOrder is a need for an ordering that the edit gives up.
	LostOrder
)

// Size is how many bytes the edits remove and add.
func (p *Proposal) Size() int {
	size := 0
	for _, e := range p.Edits {
		size += e.End - e.Start + len(e.Text)
	}
	return size
}
