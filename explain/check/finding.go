// Package check finds all that stops a plan, or may, in one run, and groups it by cause.
//
// It blames only what package trace can show, and never passes a failed plan as clean.
// Its sentences may quote sources and the engine's log; package present makes them safe to show.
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
	// Undecided lists the blocks whose instances planx cannot work out. They are not findings.
	Undecided []Undecided
	// Accepted holds the warnings that someone has accepted, which are then in no cause.
	Accepted []Accepted
	// Inputs is set when the evaluator has UnknownInputs: what each root variable must have known, in name order.
	Inputs []Input
}

// Cause is a group of findings that one change could cure. The first finding is the one to read.
type Cause struct {
	Findings []*Finding
	// Upgrade is a sentence, set where a later release of the engine alone would do.
	Upgrade string
	// TwoStep lists shell commands, the shortest first. After running any one of them, a plain plan no longer fails here.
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
	// Caveat is set if an error was downgraded to a warning. It is the last part of Detail, which says why.
	Caveat string
	// Range has no file name where no source is known.
	Range hcl.Range
	// Behind lists the addresses of the errors that stop the engine before it reaches this finding.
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

	// node is the declaration that fails. It has no module where the finding belongs to none.
	node depend.Node
	// cause is equal for findings that one change could cure.
	cause string
	// early says that the engine meets it while validating, and so never starts to plan.
	early bool
	// inAllInstances says that all instances of the block fail alike, and share this finding. Scope is that of the first.
	inAllInstances bool
	// tentative says that it rests on a weak guess, so it is reported only if the engine's log or plan confirms it.
	tentative bool
	// guess is a sentence that names the guess on which it rests, if there is one.
	guess string
	// upgrade is a sentence, set where a later release cures it for certain.
	upgrade string
	// evaluated is set for an error that planx met in an expression or a condition.
	evaluated *diagnose.Error
}

// Severity says how sure it is that the engine refuses something.
type Severity string

// The severities.
const (
	// Error means that the engine refuses this.
	Error Severity = "error"
	// Warning means that the engine may refuse this, or will with an empty state, or that the plan does needless harm.
	Warning Severity = "warning"
)

// Accepted is a warning that a comment or the repository's settings accept.
type Accepted struct {
	*Finding
	Reason string
}

// Undecided is a block whose count, for_each or enabled depends on a value that is unavailable to planx.
type Undecided struct {
	Address, Argument string
	// Unavailable is the first such value. Its Name and Note say which and why.
	Unavailable *trace.Step
	// EngineKnows says that the engine is sure to have all such values while planning, so the block is not blocked.
	EngineKnows bool
}

// Input says which parts of a root variable have to be known while planning. It has no needs if none do.
type Input struct {
	Name  string
	Needs []Need
}

// Need is a part of a root variable that some count, for_each or enabled depends on.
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

// Unchecked lists the undecided blocks whose count, for_each or enabled may turn out to be unknown to the engine too.
func (r *Report) Unchecked() []Undecided {
	return slices.DeleteFunc(slices.Clone(r.Undecided), func(u Undecided) bool { return u.EngineKnows })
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
func (f *Finding) Headline(words *present.Presenter) present.Safe {
	if f.Diagnosis == nil || f.Diagnosis.Headline.IsEmpty() {
		return words.Text(f.Message)
	}
	return f.Diagnosis.Headline.Text(words)
}

// Declaration is the address of the finding's declaration, with no instance keys. It is empty if there is none.
func (f *Finding) Declaration() string {
	if f.node.Module == nil {
		return ""
	}
	return f.node.String()
}

func (f *Finding) isError() bool { return f.Severity == Error }

// doubt downgrades f from an error to a warning, and adds the reason to its Detail.
func (f *Finding) doubt(reason string) {
	f.Severity, f.Caveat, f.Detail = Warning, reason, strings.TrimSpace(f.Detail+" "+reason)
}

// invalid is the finding for an error in the sources.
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
	restOfWord, _, _ := strings.Cut(summary[size:], " ")
	if size == 0 || strings.ContainsFunc(restOfWord, unicode.IsUpper) {
		return summary
	}
	return string(unicode.ToLower(first)) + summary[size:]
}
