package trace

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"planx/eval"
	"planx/internal/ctyval"
	"planx/internal/english"
	"planx/planread/plan"
)

// Link is one sentence in a chain of changes, each caused by the next.
type Link struct {
	Address string
	// Instance is nil for a function, and for an object that is no longer configured.
	Instance *eval.Instance
	// Sentence continues the address.
	Sentence string
	Range    hcl.Range
	// Trace is set where an unknown argument is the cause.
	Trace *Step
	// Wait is set where a pending change defers a read.
	Wait *eval.Wait
	// Named are the arguments that the sentence speaks of.
	Named []cty.Path

	edited []cty.Path // the arguments that change for no reason that the plan shows
}

// chain says why an instance changes, back to the first change that someone made.
func (w *walker) chain(i *eval.Instance) []Link {
	if links, ok := w.chains[i]; ok {
		return links
	}
	w.chains[i] = nil
	link := Link{Address: i.String(), Instance: i, Range: i.Block.DeclRange()}
	var next []Link
	switch object := w.Object(i); {
	case object.Action == plan.Read:
		next = w.whyDeferred(i, &link)
	case object.Action.Replaces():
		next = w.whyReplaced(i, object, &link)
	case object.Action == plan.Create:
		link.Sentence = "is new"
		if w.vanished(object) {
			link.Sentence = "is created again, because its provider reports it gone: it was deleted outside the engine, or is no longer valid"
		}
	case object.Action == plan.Update:
		next = w.whyUpdated(i, object, &link)
	case w.Plan != nil && w.Plan.StateOnly && w.Existing(i) != nil:
		link.Sentence = "is in the state, which does not say whether it will change"
	default:
		link.Sentence = "does not change"
	}
	w.chains[i] = append([]Link{link}, next...)
	return w.chains[i]
}

// fromUnknown words a link whose cause is an unknown argument, and gives the chain behind that.
func (w *walker) fromUnknown(link *Link, trace *Step, opening string) ([]Link, bool) {
	origins := originsOf(trace, true)
	if len(origins) == 0 {
		return nil, false
	}
	first := origins[0]
	link.Trace, link.Sentence = trace, opening+" unknown until apply, through "+first.Address
	if len(trace.Causes) > 0 && trace.Causes[0].Kind == Expression {
		link.Range = trace.Causes[0].Range
	}
	if len(origins) > 1 {
		link.Sentence += fmt.Sprintf(" and %d more", len(origins)-1)
	}
	if first.Instance == nil {
		return []Link{{Address: first.Address, Sentence: first.Reason, Range: first.Range}}, true
	}
	return w.chain(first.Instance), true
}

func (w *walker) whyDeferred(i *eval.Instance, link *Link) []Link {
	d := w.Deferral(i)
	change := w.listedChange(i)
	if change != nil && change.Reason == "read_because_check_nested" {
		link.Sentence = "is read again during apply, as it is part of a check block"
		return nil
	}
	if d != nil && d.UnknownArguments && (change == nil || change.Reason != "read_because_dependency_pending") {
		if next, ok := w.fromUnknown(link, w.arguments(i, Question{}), "waits because an argument is"); ok {
			return next
		}
	}
	if d == nil || len(d.Waits) == 0 {
		link.Sentence = "is not read until apply, for a reason that planx cannot find in the sources"
		return nil
	}
	wait := &d.Waits[max(0, slices.IndexFunc(d.Waits, func(wait eval.Wait) bool { return !wait.Pending.Action.Removes() }))]
	pending := wait.Pending
	link.Wait, link.Range = wait, wait.Range
	link.Sentence = "waits because " + describeWait(wait, w.source(wait.Range))
	if pending.Instance == nil || pending.Action.Removes() {
		removal, _ := w.removal(pending.Change)
		return []Link{removal}
	}
	return w.chain(pending.Instance)
}

func describeWait(wait *eval.Wait, entry string) string {
	pending := wait.Pending.Address
	switch wait.Link {
	case eval.ByDependsOn:
		return fmt.Sprintf("its depends_on names %s, and %s has a change pending", entry, pending)
	case eval.ByModuleDependsOn:
		return fmt.Sprintf("%s has depends_on = [%s], which defers every read inside it while %s has a change pending", wait.Holder.Name(), entry, pending)
	case eval.ByCondition:
		return fmt.Sprintf("it has a precondition or postcondition, so all that it depends on counts, and %s has a change pending", pending)
	default:
		return fmt.Sprintf("it refers directly to a resource, so a change to any instance counts, and %s has one pending", pending)
	}
}

func (w *walker) whyReplaced(i *eval.Instance, object *eval.Object, link *Link) []Link {
	reason, paths := "", []cty.Path{cty.GetAttrPath("triggers_replace")} // the only argument for which planx predicts one
	if change := w.listedChange(i); change != nil && change.Action.Replaces() {
		reason, paths = change.Reason, change.ReplacePaths()
	} else if prior := w.Existing(i); prior != nil && prior.Tainted {
		reason = "replace_because_tainted"
	} else if _, triggered := w.Trigger(i); triggered {
		reason = "replace_by_triggers"
	}
	switch {
	case reason == "replace_because_tainted":
		link.Sentence = "is replaced because it is tainted"
	case reason == "replace_by_request":
		link.Sentence = "is replaced because -replace asked for it"
	case reason == "replace_by_triggers":
		return w.whyTriggered(i, link)
	case w.IsLogged(i):
		link.Sentence = "is replaced, and a log does not say which argument forces it"
	default:
		link.Sentence = "is replaced, and the plan does not say which argument forces it"
		if before, after, ok := w.sides(i); ok && object.Predicted && len(paths) > 0 && sameAt(before, after, paths) {
			link.Sentence, link.Named = "is replaced in the plan for "+listedPaths(paths)+", which with these inputs would not change", paths
			return nil
		}
		return w.whyDiffering(i, link, "is replaced because ", paths)
	}
	return nil
}

const (
	updatedBecause = "is updated in place, because "
	typeHint       = " (a plan does not show a change of type, as from set to list)"
)

func (w *walker) whyUpdated(i *eval.Instance, object *eval.Object, link *Link) []Link {
	link.Sentence = "is updated in place"
	before, after, ok := w.sides(i)
	if !ok {
		return nil
	}
	if !object.Predicted && ctyval.SameData(before, after) && !before.RawEquals(after) {
		link.Sentence += ", only because what is marked sensitive in it changes"
		return nil
	}
	link.Sentence += ", though planx sees no argument that differs" + typeHint
	opening := updatedBecause
	if object.Predicted && i.Block.Resource.Addr.Type != "terraform_data" { // only its provider knows which
		link.Sentence, opening = "is updated or replaced", "is updated or replaced, because "
	}
	return w.whyDiffering(i, link, opening, changedPaths(i, before, after))
}

// whyDiffering words a link whose cause is that the instance differs at some paths, and gives the chain behind that.
func (w *walker) whyDiffering(i *eval.Instance, link *Link, opening string, paths []cty.Path) []Link {
	object := w.Object(i)
	before, after, _ := w.sides(i)
	var changed, unknown []cty.Path
	for _, whole := range paths {
		for _, path := range heeded(i.Block.Resource, before, after, whole) {
			if questionAt(path).Open(object.Value) && !differsAlready(before, after, path) && !w.cannotStay(i, before, path) {
				unknown = append(unknown, path)
			} else {
				changed = append(changed, path)
			}
		}
	}
	if len(changed) > 0 {
		return w.whyKnownDiffer(i, link, opening, changed)
	}
	for _, path := range unknown {
		subject := opening + pathText(path) + " is"
		link.Named = []cty.Path{path}
		if next, ok := w.fromUnknown(link, w.arguments(i, questionAt(path)), subject); ok {
			return next
		}
		link.Sentence = subject + " unknown until apply, by its provider's choice"
		if w.arguments(i, questionAt(path)) != nil {
			link.Sentence = subject + " not known, and planx lacks what it is made from"
		}
	}
	return nil
}

func (w *walker) whyKnownDiffer(i *eval.Instance, link *Link, opening string, paths []cty.Path) []Link {
	link.Sentence, link.Named = opening+listedPaths(paths)+" changed", paths
	object := w.Object(i)
	change := object.Change
	if change == nil || object.Predicted {
		link.edited = paths
		return nil
	}
	if sameAt(decoded(change.Before), decoded(change.After), paths) {
		link.Sentence, link.edited = link.Sentence+", though its value looks the same"+typeHint, paths
		return nil
	}
	if w.undoesDrift(change, paths) {
		link.Sentence += " outside the engine, and the plan puts that back"
		return nil
	}
	if shift := w.shift(i, change, paths); shift != "" {
		link.Sentence, link.edited = link.Sentence+shift, paths
		return nil
	}
	var first *Origin
	for _, path := range paths {
		origin := w.changedUpstream(i, change, path)
		if origin == nil {
			link.edited = append(link.edited, path)
		}
		first = cmp.Or(first, origin)
	}
	if link.edited != nil { // that alone is cause enough
		link.Range = writtenAt(i.Block, pathText(link.edited[0][:1]))
		return nil
	}
	link.Sentence += " with " + first.Address
	return w.chainAt(w.SameInstance(first.Instance), first.Path)
}

// chainAt is chain for one attribute, since the instance may have other changes that do not matter here.
func (w *walker) chainAt(i *eval.Instance, path cty.Path) []Link {
	object, link, opening := w.Object(i), Link{Address: i.String(), Instance: i, Range: i.Block.DeclRange()}, updatedBecause
	if len(path) == 0 || !i.Block.Sets(pathText(path[:1])) || object.Predicted || object.Action == plan.Create {
		return w.chain(i)
	}
	if object.Action.Replaces() {
		opening = "is replaced, and "
	}
	next := w.whyDiffering(i, &link, opening, []cty.Path{path})
	if link.Sentence == "" {
		return w.chain(i)
	}
	return append([]Link{link}, next...)
}

func (w *walker) whyTriggered(i *eval.Instance, link *Link) []Link {
	trigger, found := w.Trigger(i)
	if !found {
		link.Sentence = "is replaced by its replace_triggered_by, and planx cannot tell by which entry"
		return nil
	}
	link.Range, link.Sentence = trigger.Entry.Range(), "is replaced because its replace_triggered_by names "+w.text(trigger.Entry)+", which changes"
	for n, step := range trigger.Path {
		trigger.Path[n] = stepOf(ctyval.StepKey(step))
	}
	return w.chainAt(trigger.Changed, trigger.Path)
}

// listedPaths leaves out a block that is named only for an argument in it.
func listedPaths(paths []cty.Path) string {
	var texts []string
	for _, path := range paths {
		if !slices.ContainsFunc(paths, func(other cty.Path) bool { return len(other) > len(path) && startsWith(other, path) }) {
			texts = append(texts, pathText(path))
		}
	}
	return english.Listed(texts)
}
