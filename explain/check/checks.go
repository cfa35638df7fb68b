package check

// Check looks for one sort of finding. It may read the findings of the checks before it, and never alters them:
// what needs all findings at once, such as comparing them with the engine's log, is done after the last check.
type Check struct {
	Name string
	// Doc says what it finds, as a phrase in lower case.
	Doc string
	// refusal says that it finds what the engine refuses in the sources, so that an edit can cause or cure it.
	refusal bool
	run     func(*pass) []*Finding
}

// Checks lists the checks in the order in which they run, which is the order in which the engine would meet their findings.
var Checks = []Check{
	{Name: "load", Doc: "files and blocks that the engine cannot load", refusal: true, run: loadErrors},
	{Name: "cycles", Doc: "declarations that wait for each other", refusal: true, run: cycles},
	{Name: "undeclared", Doc: "references to what is not declared", refusal: true, run: undeclaredReferences},
	{Name: "instances", Doc: "a count, for_each or enabled that is unknown or secret", refusal: true, run: refusedInstances},
	{Name: "provider-functions", Doc: "calls of a provider's function where the engine does not offer it", refusal: true, run: providerFunctions},
	{Name: "imports", Doc: "an import whose id or for_each is unknown", refusal: true, run: unknownImports},
	{Name: "expressions", Doc: "expressions and conditions that fail with the values at hand", refusal: true, run: evaluationErrors},
	{Name: "validation", Doc: "expressions that fail whatever the values are", refusal: true, run: validationErrors},
	{Name: "assertions", Doc: "check blocks that do not hold", run: failedAssertions},
	{Name: "protections", Doc: "instances that a plan destroys in spite of prevent_destroy", run: preventedDestroys},
	{Name: "incomplete-plan", Doc: "instances missing from a plan that does not say whether it failed", run: incompletePlan},
	{Name: "replacements", Doc: "instances replaced only because an argument is unknown", run: needlessReplacements},
}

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
	IncompletePlan        Kind = "incomplete-plan"
	ForbiddenDestroy      Kind = "forbidden-destroy"
)

// KindInfo describes a kind in one sentence.
type KindInfo struct {
	Kind    Kind
	Meaning string
}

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
		{IncompletePlan, "The plan lacks a declared instance, and its engine does not record whether a plan failed."},
		{ForbiddenDestroy, "The plan destroys or replaces an object, and --fail-on destroy is given."},
	}
}
