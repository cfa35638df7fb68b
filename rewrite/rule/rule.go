// Package rule is the table of rewrites: each looks at one place in a trace and proposes edits.
//
// A rule argues the safety of what it proposes. It does not know whether the edit frees anything: package rewrite tries that.
package rule

import (
	"slices"

	"planx/rewrite/edit"
)

// Rule is one kind of rewrite.
type Rule struct {
	Name string
	// One of these is set. atStep looks at each step of a trace, and atFinding once at the finding.
	atStep, atFinding func(*site) []*Proposal
	// reveals says that the rule can make a whole value known, so it is also asked about the arguments that defer a read.
	reveals bool
}

// All lists the rules.
func All() []Rule {
	return []Rule{
		{Name: "tolist", atStep: listArms},
		{Name: "push-conditional", atStep: pushConditional},
		{Name: "push-index", atStep: pushIndex},
		{Name: "same-either-way", atStep: sameEitherWay},
		{Name: "known-side-first", atStep: knownSideFirst},
		{Name: "test-prefix", atStep: testPrefix},
		{Name: "narrow-try", atStep: narrowAttempt, reveals: true},
		{Name: "guard-try", atStep: guardAttempt, reveals: true},
		{Name: "drop-try", atStep: dropTry},
		{Name: "read-source", atStep: readSource, reveals: true},
		{Name: "read-argument", atStep: readArgument},
		{Name: "filter-known-part", atStep: filterKnownPart},
		{Name: "distinct-by-known", atStep: distinctByKnown},
		{Name: "drop-duplicate", atStep: dropDuplicate},
		{Name: "skip-set", atStep: skipSet},
		{Name: "list-variable", atStep: listVariable},
		{Name: "spell-out", atStep: spellOut},
		{Name: "skip-round-trip", atStep: skipRoundTrip, reveals: true},
		{Name: "decode-first", atStep: decodeFirst},
		{Name: "decode-each", atStep: decodeEach},
		{Name: "stated-length", atStep: statedLength},
		{Name: "derived-length", atStep: derivedLength},
		{Name: "refine", atStep: refine},
		{Name: "known-switch", atStep: knownSwitch},
		{Name: "plan-time-mark", atStep: planTimeMark},
		{Name: "drop-depends-on", atStep: dropDependsOn},
		{Name: "read-through-local", atStep: readThroughLocal},
		{Name: "move-condition", atStep: moveCondition},
		{Name: "nonsensitive", atStep: unmarkDecision},
		{Name: "nonsensitive-keys", atFinding: unmarkKeys},
		{Name: "pure-function", atStep: pureFunction, reveals: true},
		{Name: "static-keys", atStep: staticKeys},
		{Name: "hoist", atFinding: hoist},
		{Name: "required-provider", atFinding: requireProvider},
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
	// OldKeys tells which instance is which after a rekeying.
	OldKeys []KeyTable
	// Fragile says that a later change to the inputs could make this do harm that an alternative would not.
	Fragile bool
	// drawback is how many more bytes of edit it is worth to avoid something else that is bad about this.
	drawback int
	// Site tells proposals apart, and stays the same when other edits move the source.
	Site string
}

// KeyTable is an expression that maps new keys to old ones, in the modules of a directory.
type KeyTable struct{ Dir, Expression string }

// Case is a set of awkward cases.
type Case uint

// The cases.
const (
	// Nulls, Empties and Duplicates are what unknowns may turn out to be.
	Nulls Case = 1 << iota
	Empties
	Duplicates
	// Misses are lookups that find nothing.
	Misses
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

// Size is how many bytes the edits remove and add, with a surcharge for what makes them a poor choice.
func (p *Proposal) Size() int {
	size := p.drawback
	for _, e := range p.Edits {
		size += e.End - e.Start + len(e.Text)
	}
	return size
}

const (
	// repetition is the drawback of writing out what a local holds.
	repetition = 100
	// lastResort is the drawback of an assumption that the source itself shows to be false for other inputs.
	lastResort = 5000
)
