package check

import (
	"iter"
	"slices"

	"planx/eval"
	"planx/eval/depend"
	"planx/explain/trace"
	"planx/planread/plan"
	"planx/planread/planlog"
)

// checker collects the findings of one run.
type checker struct {
	*eval.Query
	tracer   trace.Tracer
	log      *planlog.Log
	report   *Report
	found    []*entry
	failures failures
	// base and edits are set where the sources are an edit of those that the plan was made from.
	base  *eval.Query
	edits *depend.Changes
	// only, if set, picks the declarations to evaluate.
	only    func(depend.Node) bool
	summary bool
}

// entry is a finding with what grouping and ordering need to know of it.
type entry struct {
	*Finding
	node depend.Node // has no module where the finding belongs to no declaration
	// cause is equal for findings that one change could cure.
	cause string
	// early says that the engine meets it while validating, and so never starts to plan.
	early bool
	// upgrade is set where a later release cures it for certain.
	upgrade string
}

// Run checks the configuration that q evaluates. log is the engine's, and may be nil.
func Run(q *eval.Query, log *planlog.Log) *Report {
	report := Survey(q, log)
	report.AddWaysAround(q)
	return report
}

// Summary is Run for an overview. Once the failure of a plan is explained, it does not look for single
// instances that failed too, which takes the count and for_each of every block.
func Summary(q *eval.Query, log *planlog.Log) *Report {
	c := newChecker(q, log)
	c.summary = true
	report := c.survey()
	report.AddWaysAround(q)
	return report
}

// Survey is Run without each cause's Upgrade and TwoStep, which may cost more than all the rest.
func Survey(q *eval.Query, log *planlog.Log) *Report { return newChecker(q, log).survey() }

func (c *checker) survey() *Report {
	c.refusals()
	c.assertions()
	c.markHidden()
	c.protections()
	c.compareWithLog()
	c.replacements()
	c.listMissing()
	c.group()
	c.report.found = c.found
	return c.report
}

// Refusals lists, ungrouped, what the engine refuses or might. It validates all the sources, but evaluates only the declarations that are picked.
func Refusals(q *eval.Query, picks func(depend.Node) bool) (findings []*Finding) {
	c := newChecker(q, nil)
	c.only = picks
	c.refusals()
	for _, e := range c.found {
		findings = append(findings, e.Finding)
	}
	return findings
}

func newChecker(q *eval.Query, log *planlog.Log) *checker {
	c := &checker{Query: q, tracer: trace.NewTracer(q), log: log, report: &Report{}}
	if q.Base() != q.Evaluator || q.Fresh() || q.UnknownInputs() {
		c.log = nil // it speaks of another run
	}
	if base := q.Base(); base.PlanIsCurrent() && base.Config != q.Config && len(q.Assumptions()) == 0 {
		c.base, c.edits = base.Query(q.Context()), depend.Compare(base.Config, q.Config, q.Graph)
	}
	return c
}

func (c *checker) refusals() {
	if !c.PlanIsCurrent() { // a plan shows that validation passed
		c.validate()
	}
	c.instances()
	if !c.provenToPlan() {
		c.providerFunctions()
		c.imports()
		c.evaluationErrors()
	}
	c.validationErrors()
	c.sensitiveBlocks()
}

// WithoutSources reports what a plan and a log say by themselves. Either may be nil.
func WithoutSources(p *plan.Plan, log *planlog.Log) *Report {
	report := &Report{}
	if log != nil {
		for _, e := range engineErrors(log, nil) {
			report.Causes = append(report.Causes, &Cause{Findings: []*Finding{e.Finding}})
		}
	}
	if p != nil && p.Errored {
		report.Missing = absentFromPlan(p.Configuration, "", plannedBlocks(p))
		if len(report.Causes) == 0 {
			report.Causes = []*Cause{{Findings: []*Finding{unexplained(
				"A plan does not hold the engine's errors, and planx has no sources to find them in. Run it in the configuration's directory, or name that with --chdir.")}}}
		}
	}
	return report
}

func (c *checker) provenToPlan() bool { return c.PlanIsCurrent() && c.PlanSucceeded() }

// asPlanned reports whether an edit leaves a node as it was when the engine got past it.
func (c *checker) asPlanned(n depend.Node) bool {
	if c.edits == nil || c.edits.Affects(n) {
		return false
	}
	planned, _ := c.edits.Before(n)
	return !c.base.Skipped(planned)
}

func (c *checker) add(e *entry) {
	if e.Explanation == nil {
		e.Explanation = &trace.Explanation{Address: e.Address, Verdict: trace.Error}
	}
	if e.Argument == "" && e.Kind == InvalidConfiguration && e.node.Module != nil {
		for _, block := range dynamicBlocks(e.node) {
			if block.Dynamic.ForEach.Range() == e.Range {
				e.Argument = dynamicArgument(block)
			}
		}
	}
	if e.cause == "" {
		e.cause = e.Range.String() + e.Message
	}
	c.found = append(c.found, e)
}

// nodes yields every declaration of every module.
func (c *checker) nodes() iter.Seq[depend.Node] {
	return func(yield func(depend.Node) bool) {
		for m := range c.Config.Root.All() {
			for _, n := range c.Nodes(m) {
				if c.Err() != nil || !yield(n) {
					return
				}
			}
		}
	}
}

// picked yields the declarations to evaluate.
func (c *checker) picked() iter.Seq[depend.Node] {
	return func(yield func(depend.Node) bool) {
		for n := range c.nodes() {
			if (c.only == nil || c.only(n)) && !yield(n) {
				return
			}
		}
	}
}

func (c *checker) errors() []*entry {
	return slices.DeleteFunc(slices.Clone(c.found), func(e *entry) bool { return e.Severity != Error })
}

func (c *checker) hasErrors() bool {
	return slices.ContainsFunc(c.found, func(e *entry) bool { return e.Severity == Error })
}
