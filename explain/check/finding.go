// Package check finds all that stops a plan, or may, in one run, and groups it by cause.
//
// It blames only what package trace can show, and never passes a failed plan as clean.
// Its sentences may quote sources and the engine's log; package present makes them safe to show.
package check

import (
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"planx/eval"
	"planx/explain/diagnose"
	"planx/explain/present"
	"planx/explain/trace"
	"planx/planread/planlog"
)

// Report is the result of a check.
type Report struct {
	// Causes has errors first, and among them first those that the engine meets first.
	Causes []*Cause
	// Missing lists the blocks that a failed plan lacks, without instance keys.
	Missing []string
	// Undecided lists the blocks whose instances the engine would know, but planx does not. They are not findings.
	Undecided []Undecided
	// Inputs is set when the evaluator has UnknownInputs: what each root variable must have known, in name order.
	Inputs []Input

	found []*entry
}

// Cause is a group of findings that one change could cure. The first finding is the one to read.
type Cause struct {
	Findings []*Finding
	// Upgrade is a sentence, set where a later release of the engine alone would do.
	Upgrade string
	// TwoStep lists shell commands, the shortest first. After any one of them, a plain plan gets past this cause.
	TwoStep []string
}

// Finding is one thing that the engine refuses, or might.
type Finding struct {
	Severity Severity
	Kind     Kind
	// Address has the keys of module instances, and none of its own unless the finding is about one instance.
	Address string
	// Argument is count, for_each, enabled, dynamic.NAME.for_each or an argument's name. It may be empty.
	Argument string
	// Message is the headline: lower case, with no address and no full stop.
	Message string
	// Detail is whole sentences, or empty.
	Detail string
	// Range has no file name where no source is known.
	Range hcl.Range
	// Behind lists the addresses of the findings that hide this one from the engine.
	Behind []string
	// Explanation is never nil. It has no lines where there is no unknown or mark to follow.
	Explanation *trace.Explanation
	// Diagnosis is what planx can tell of an error beyond the engine's words. It may be nil.
	Diagnosis *diagnose.Diagnosis
	// Logged is the engine's own diagnostic, where the log has one for this finding.
	Logged *planlog.Diagnostic

	// Block, Scope and Expr say what was evaluated, as far as they apply.
	Block *eval.Block
	Scope eval.Scope
	Expr  hclsyntax.Expression
}

// Severity says how sure it is that the engine refuses something.
type Severity string

// The severities.
const (
	// Error means that the engine refuses this.
	Error Severity = "error"
	// Warning means that it may, or will on a rebuild, or that the plan does needless harm.
	Warning Severity = "warning"
)

// Kind is the sort of a finding. The values are part of the JSON format.
type Kind string

// The kinds of finding.
const (
	UnknownInstances      Kind = "unknown-instances"
	SensitiveInstances    Kind = "sensitive-instances"
	ProviderFunctionScope Kind = "provider-function-scope"
	UnknownImport         Kind = "unknown-import"
	ReplacedByUnknown     Kind = "replaced-by-unknown"
	PreventedDestroy      Kind = "prevented-destroy"
	InvalidConfiguration  Kind = "invalid-configuration"
	FailedAssertion       Kind = "failed-assertion"
	EngineError           Kind = "engine-error"
	UnexplainedFailure    Kind = "unexplained-failure"
)

// Kinds lists each kind with what it means.
func Kinds() []KindInfo {
	return []KindInfo{
		{UnknownInstances, "A count, for_each or enabled argument is not known until apply."},
		{SensitiveInstances, "A count, for_each or enabled argument, or the for_each of a dynamic block, is sensitive or ephemeral where the engine forbids that."},
		{ProviderFunctionScope, "A provider function is called where the engine does not offer it."},
		{UnknownImport, "The id or for_each of an import block is not known until apply."},
		{ReplacedByUnknown, "An instance is replaced only because an argument is not known until apply."},
		{PreventedDestroy, "The plan destroys or replaces an instance that has prevent_destroy."},
		{InvalidConfiguration, "The sources have an error that planx finds itself."},
		{FailedAssertion, "An assertion of a check block does not hold."},
		{EngineError, "The engine's log has an error of another kind."},
		{UnexplainedFailure, "The plan failed, and planx cannot tell why."},
	}
}

// KindInfo describes a kind in one sentence.
type KindInfo struct {
	Kind    Kind
	Meaning string
}

// Undecided is a block whose count, for_each or enabled hangs on a value that is not available to planx.
type Undecided struct {
	Address, Argument string
	// Gap is the first such value. Its Name and Note say which and why.
	Gap *trace.Step
}

// Input says which parts of a root variable have to be known while planning. It has no needs if none do.
type Input struct {
	Name  string
	Needs []Need
}

// Need is one part of an input that decides instances.
type Need struct {
	// Address is the variable with a path, such as var.rules[*].port.
	Address string
	// Part is the whole value, its keys, its length or its nullness.
	Part trace.Aspect
	// Blocks lists the addresses of the blocks that are blocked without it.
	Blocks []string
}

// Findings lists the findings of all causes, in order.
func (r *Report) Findings() []*Finding {
	var all []*Finding
	for _, cause := range r.Causes {
		all = append(all, cause.Findings...)
	}
	return all
}

// Count says how many findings have a severity.
func (r *Report) Count(severity Severity) int {
	n := 0
	for _, f := range r.Findings() {
		if f.Severity == severity {
			n++
		}
	}
	return n
}

// InDynamicBlock reports whether the finding is about the for_each of a dynamic block.
func (f *Finding) InDynamicBlock() bool { return strings.HasPrefix(f.Argument, "dynamic.") }

// Headline says what is wrong in one line that is safe to show. Unlike Message, it names the values at fault.
func (f *Finding) Headline(words *present.Presenter) string {
	if f.Diagnosis == nil || f.Diagnosis.Headline.IsEmpty() {
		return words.Text(f.Message)
	}
	return f.Diagnosis.Headline.Text(words)
}
