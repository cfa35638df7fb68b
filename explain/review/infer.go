package review

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"planx/eval"
	"planx/eval/depend"
	"planx/explain/change"
	"planx/explain/compare"
	"planx/explain/review/edits"
	"planx/planread/addr"
	"planx/planread/config"
	"planx/planread/plan"
)

// infer attributes changes to the edits whose earlier side planx cannot evaluate. Such an edit gets the changes that it
// reaches, that would remain with no other edit made, and that have no plainer reason.
func (a *attribution) infer() {
	none := a.none.Query(a.q.Context())
	order := map[*Entry]int{}
	for n, e := range a.review.Entries {
		order[e] = n
	}
	// A provider's version comes last, as it reaches everything.
	for _, isLastResort := range []bool{false, true} {
		var found []func()
		for _, e := range a.edits {
			if (e.role == providerVersion) != isLastResort {
				continue
			}
			causes, why := a.inference(e, none)
			for _, t := range a.targets {
				if causes != nil && !slices.Contains(t.Edits, e) && causes(t) {
					found = append(found, func() { e.Changes, t.Edits, e.Inferred = append(e.Changes, t.Entry), append(t.Edits, e), why })
				}
			}
		}
		for _, record := range found {
			record()
		}
	}
	a.inferFollowers()
	for _, e := range a.edits {
		slices.SortFunc(e.Changes, func(x, y *Entry) int { return order[x] - order[y] })
		if len(e.Changes) > 0 {
			e.Idle = ""
		}
	}
}

// inferFollowers gives a change with no edit the inferred edits of the change that it follows. No experiment leaves such
// edits out, so none has found their indirect effects.
func (a *attribution) inferFollowers() {
	for _, t := range a.targets {
		if len(t.Edits) > 0 || ownReason(t.Entry) != "" {
			continue
		}
		for earlier := t.Follows; earlier != nil && len(t.Edits) == 0; earlier = earlier.Follows {
			for _, e := range earlier.Edits {
				if e.Inferred != "" {
					e.Changes, t.Edits = append(e.Changes, t.Entry), append(t.Edits, e)
				}
			}
		}
	}
}

// inference returns a test for whether e causes a change, and the text for e.Inferred. It is nil if evaluating e is enough.
func (a *attribution) inference(e *Edit, none *eval.Query) (causes func(target) bool, why string) {
	remains := func(t target) bool { return ownReason(t.Entry) == "" && persists(none, t) }
	switch {
	case e.role == refactoring:
		return a.refactors(e), ""
	case e.role == moduleVersion:
		return func(t target) bool {
				return a.reached[e][t.node] && remains(t) || a.isMovedInside(e, t)
			},
			"the earlier version of the module is not installed, so this is what no other edit explains"
	case e.role == providerVersion:
		return func(t target) bool { return len(t.Edits) == 0 && a.isOfProvider(e, t) && a.isProvidersDoing(none, t) },
			"only the provider knows what its versions do, so this is what no other edit explains"
	case len(e.readers) > 0:
		reached := a.reach.from(e.readers)
		return func(t target) bool { return reached[t.node] && remains(t) },
			"a data source reads the file, and planx lacks its earlier result"
	}
	return nil, ""
}

// callsOf lists the addresses, without keys, of the module call that an edit is in.
func (a *attribution) callsOf(e *Edit) (calls []addr.Module) {
	for _, m := range a.modulesOf(a.q.Config, e.Edit) {
		calls = append(calls, addr.ModuleOf(m.Path).Child(e.Now.In.Labels[0], addr.NoKey))
	}
	return calls
}

// isMovedInside reports whether t only moves within the module whose version e changes, by that module's own moved block.
func (a *attribution) isMovedInside(e *Edit, t target) bool {
	previous, moves := t.Change.PreviousInstance()
	if !moves || change.CategoryOf(t.Change) != change.Move || len(t.Edits) > 0 {
		return false
	}
	return slices.ContainsFunc(a.callsOf(e), func(call addr.Module) bool { return call.Contains(previous.Module) && call.Contains(t.address.Module) })
}

func (a *attribution) isOfProvider(e *Edit, t target) bool {
	source := config.NormalizeProviderSource(t.Change.Provider)
	if e.File() == lockFile {
		return config.NormalizeProviderSource(e.Now.In.Labels[0]) == source
	}
	return len(e.Path) > 1 && slices.ContainsFunc(a.modulesOf(a.q.Config, e.Edit), func(m *config.Module) bool {
		return m.ProviderSource(strings.TrimPrefix(e.Path[1], ".")) == source
	})
}

// refactors gives the test for the changes that a new moved, import or removed block names.
func (a *attribution) refactors(e *Edit) func(target) bool {
	var tests []func(target) bool
	isEdited := func(header hcl.Range) bool { return e.Kind == edits.Added && header.Overlaps(e.Now.Range) }
	for _, m := range a.modulesOf(a.q.Config, e.Edit) {
		module := addr.ModuleOf(m.Path)
		for _, block := range m.Moved {
			from, errFrom := addr.OfTraversal(block.From)
			to, errTo := addr.OfTraversal(block.To)
			if errFrom == nil && errTo == nil && isEdited(block.DeclRange) {
				tests = append(tests, func(t target) bool {
					previous, moves := t.Change.PreviousInstance()
					return moves && (from.In(module).Contains(previous.Target()) || to.In(module).Contains(t.address.Target()))
				})
			}
		}
		for _, block := range m.Imports {
			if to, err := addr.OfExpression(block.To, nil); err == nil && isEdited(block.DeclRange) {
				tests = append(tests, func(t target) bool { return t.Change.Importing && to.In(module).Contains(t.address.Target()) })
			}
		}
		for _, block := range m.Removed {
			if from, err := addr.OfTraversal(block.From); err == nil && isEdited(block.DeclRange) {
				tests = append(tests, func(t target) bool { return t.Change.Action.Removes() && from.In(module).Contains(t.address.Target()) })
			}
		}
	}
	return func(t target) bool {
		return slices.ContainsFunc(tests, func(test func(target) bool) bool { return test(t) })
	}
}

// providerExperiment remembers which provider configurations an edit alters.
type providerExperiment struct {
	experiment
	differs map[nodeKey]bool
}

// reconfigures reports whether an edit alters the configuration of a change's provider.
func (a *attribution) reconfigures(e *Edit, p providerExperiment, t target) bool {
	m := declaredModule(a.q.Config, t.address.Module)
	if m == nil || m.Resources[t.address.Resource] == nil {
		return false
	}
	for _, n := range a.q.Graph.Needs(depend.OfResource(m, t.address.Resource)) {
		if n.Kind != depend.Provider || !a.reached[e][keyOf(n)] {
			continue
		}
		differs, known := p.differs[keyOf(n)]
		if !known {
			differs = !(compare.Rules{}).Same(providerValues(p.all, n), providerValues(p.without(), n))
			p.differs[keyOf(n)] = differs
		}
		return differs
	}
	return false
}

// providerValues evaluates all that is written in a provider block.
func providerValues(q *eval.Query, original depend.Node) cty.Value {
	var values []cty.Value
	if n, declared := original.In(q.Config); declared {
		for _, m := range q.Modules(n.Module) {
			for _, s := range q.Scopes(m, n) {
				for _, expr := range n.Expressions() {
					values = append(values, q.Eval(s, expr).Value)
				}
			}
		}
	}
	return cty.TupleVal(values)
}

// isProvidersDoing reports whether part of a change comes from no argument of its block, as when default_tags changes tags_all.
func (a *attribution) isProvidersDoing(none *eval.Query, t target) bool {
	if ownReason(t.Entry) != "" && t.Change.Action != plan.Create {
		return false
	}
	if t.Change.Action == plan.Update && len(a.unsetAttributes(t)) > 0 {
		return true
	}
	// In another region or account, the provider finds none of its objects.
	return t.UndoesDrift && persists(none, t)
}

// unsetAttributes lists the attributes that get another known value, though neither version of their block sets them.
func (a *attribution) unsetAttributes(t target) (paths []cty.Path) {
	now := declaredBody(a.q.Config, t.address.Module, t.address.Resource)
	earlier := declaredBody(a.earlier, t.address.Module, t.address.Resource)
	for _, d := range t.Details {
		if name := d.Path[0]; !d.isUnknown() && !now.Sets(name) && !earlier.Sets(name) {
			paths = append(paths, cty.GetAttrPath(name))
		}
	}
	return paths
}

// ownReason returns why e happens regardless of any edit, such as a tainted object or drift, or "".
func ownReason(e *Entry) string {
	switch c := e.Change; {
	case c.Deposed != "":
		return "it is left over from a replacement that did not finish"
	case c.Action == plan.Invoke:
		return "an action is invoked by the change of its resource, or by -invoke"
	case e.Recurs != nil:
		return fmt.Sprintf("%s at %s differs on every run", e.Recurs.Name, position(e.Recurs.Range))
	case c.Reason == plan.BecauseTainted || c.Reason == plan.BecauseRequested || c.Reason == plan.BecauseInCheck:
		return change.Reason(c)
	case e.UndoesDrift && c.Action == plan.Create:
		return "it was deleted outside the engine"
	case e.UndoesDrift:
		return "it was changed outside the engine"
	case e.Follows != nil:
		if reason := ownReason(e.First()); reason != "" {
			return "it follows " + e.First().Change.Address + ": " + reason
		}
	}
	return ""
}

func position(r hcl.Range) string { return fmt.Sprintf("%s:%d", r.Filename, r.Start.Line) }

// explainRest gives a reason to each change that no edit causes.
func (a *attribution) explainRest() {
	none := a.none.Query(a.q.Context())
	var outside []nodeKey
	for name := range a.variables.outside {
		outside = append(outside, nodeKey{kind: depend.Variable, name: name})
	}
	fromOutside, mentionsOutside := a.reach.from(outside), false
	for _, e := range a.review.Entries {
		if len(e.Edits) > 0 {
			continue
		}
		a.review.Unexplained = append(a.review.Unexplained, e)
		address := e.Change.Instance()
		t := target{e, address, keyOfInstance(address)}
		switch e.Reason = ownReason(e); {
		case e.Reason != "":
		case fromOutside[t.node]:
			e.Reason, mentionsOutside = "it may come from a variable that no file here sets", true
		case change.CategoryOf(e.Change) == change.Move || change.CategoryOf(e.Change) == change.Import || persists(none, t):
			e.Reason = a.base.Name + " has it too" + a.whatElse(t)
		default:
			e.Reason = "planx finds no single edit that causes it"
		}
	}
	if mentionsOutside {
		a.caveats = append(a.caveats, a.variables.outsideCaveat())
	}
}

// whatElse suggests why the base would plan t too: it is not applied yet, or a data source has new data.
func (a *attribution) whatElse(t target) string {
	if m := declaredModule(a.q.Config, t.address.Module); m != nil && m.Resources[t.address.Resource] != nil {
		isData := func(n depend.Node) bool { return n.Kind == depend.Resource && n.Resource.Mode == addr.Data }
		n := depend.OfResource(m, t.address.Resource)
		if _, known := a.dataBehind[t.node]; !known {
			upstream := a.q.Graph.Upstream(n)[1:]
			a.dataBehind[t.node] = slices.ContainsFunc(upstream, isData)
		}
		if a.dataBehind[t.node] {
			return ": not applied, or new data"
		}
	}
	return ": not applied yet"
}
