package explain

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"planx/eval"
	"planx/eval/depend"
	"planx/eval/english"
	"planx/planread/addr"
	"planx/planread/plan"
)

// Origin is where an unknown is born.
type Origin struct {
	Kind    OriginKind
	Address string
	// Reason continues the address to a sentence: "is set when that resource is created".
	Reason string
	Range  hcl.Range
	// Instance and Path are unset for a function or an input.
	Instance *eval.Instance
	Path     cty.Path
	// MayHaveDefault says that, with no plan to tell, the provider might know the attribute after all.
	MayHaveDefault bool
	// Because leads from the instance's change back to the first real change. It is empty for a creation.
	Because []Link
	// Part is what is needed of an Input.
	Part Aspect

	doubted bool
}

// Recurs reports whether the unknown comes back in every plan, because an impure function is behind it.
func (o *Origin) Recurs() bool {
	return o.Kind == Impure || (len(o.Because) > 0 && strings.HasSuffix(o.Because[len(o.Because)-1].Address, "()"))
}

// OriginKind is the reason for which an unknown is born.
type OriginKind int

// The kinds of origin.
const (
	Created OriginKind = iota
	Replaced
	Updated
	Deferred
	Impure
	Input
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
}

func born(s eval.Scope, origin *Origin, value cty.Value) *Step {
	return &Step{Kind: Born, Scope: s, Name: origin.Address, Range: origin.Range, Origin: origin, Value: value}
}

// classify fills in an origin's kind and reason. It gives a step instead where the unknown is only planx's.
func (w *walker) classify(origin *Origin, object *eval.Object) *Step {
	i := origin.Instance
	switch {
	case object.Action == plan.Read:
		origin.Kind, origin.Reason = Deferred, "comes from a data source that is not read until apply"
		if i.Block.Resource.Addr.Mode == addr.Ephemeral {
			origin.Reason = "comes from an ephemeral resource that is not opened until apply"
		}
		if object.Change == nil || w.Base() != w.Evaluator {
			return w.doubtDeferral(i)
		}
	case object.Action.Replaces():
		origin.Kind, origin.Reason = Replaced, "is set anew when that resource is replaced"
	case object.Action == plan.Create:
		origin.Kind, origin.Reason = Created, "is set when that resource is created"
	default:
		origin.Kind, origin.Reason = Updated, "is computed again when that resource is updated"
	}
	return nil
}

// doubtDeferral is nil if a predicted deferral is real, and not just a result of what planx lacks.
func (w *walker) doubtDeferral(i *eval.Instance) *Step {
	d := w.Deferral(i)
	if d == nil || slices.ContainsFunc(d.Waits, func(wait eval.Wait) bool {
		return wait.Pending.Instance == nil || !w.merelyPossible(wait.Pending.Instance)
	}) {
		return nil
	}
	if trace := w.arguments(i, Question{}); trace != nil && trace.Find(func(s *Step) bool { return s.Kind == Born }) != nil {
		return nil
	}
	return lacking(i.Scope(), i.Block.DeclRange(), i.String(), "the engine can probably read it while planning, but planx has neither the result nor all that it depends on")
}

// merelyPossible reports whether an instance stands in for ones that planx cannot list, though the engine could.
func (w *walker) merelyPossible(i *eval.Instance) bool {
	for ; i != nil; i = i.Block.Module.Caller {
		if i.Key == addr.AnyKey {
			if step := w.blocked(i.Block); step == nil || step.Kind != Blocked {
				return true
			}
		}
	}
	return false
}

// arguments asks an instance's configuration.
func (w *walker) arguments(i *eval.Instance, q Question) *Step {
	return w.once(asked{name: i.String(), question: "arguments " + q.id()}, i.Block.DeclRange(), func() *Step {
		step := &Step{Kind: Definition, Scope: i.Scope(), Name: i.String(), Range: i.Block.DeclRange(), Question: q, Value: w.Configuration(i).Value}
		if len(q.Path) > 0 {
			name, _ := textOf(q.Path[0])
			step.Range = writtenAt(i.Block, name)
		}
		if w.body(step, i.Scope(), i.Block.Body(), w.Schema(i.Block), q); len(step.Causes) == 0 {
			return nil
		}
		return step
	})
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
		next = w.whyDeferred(i, object, &link)
	case object.Action.Replaces():
		next = w.whyReplaced(i, object, &link)
	case object.Action == plan.Create:
		link.Sentence = "is new"
	case object.Action == plan.Update:
		link.Sentence = "is updated in place" + w.changedArguments(i, object.Change)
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

func (w *walker) whyDeferred(i *eval.Instance, object *eval.Object, link *Link) []Link {
	d := w.Deferral(i)
	if object.Change != nil && object.Change.Reason == "read_because_check_nested" {
		link.Sentence = "is read again during apply, as it is part of a check block"
		return nil
	}
	if d != nil && d.UnknownArguments && (object.Change == nil || object.Change.Reason != "read_because_dependency_pending") {
		if next, ok := w.fromUnknown(link, w.arguments(i, Question{}), "waits because an argument is"); ok {
			return next
		}
	}
	if d == nil || len(d.Waits) == 0 {
		link.Sentence = "is not read until apply, for a reason that planx cannot find in the sources"
		return nil
	}
	wait := &d.Waits[0]
	pending := wait.Pending
	link.Wait, link.Range = wait, wait.Range
	link.Sentence = "waits because " + describeWait(wait, w.source(wait.Range))
	if pending.Instance == nil || pending.Action == plan.Delete || pending.Action == plan.Forget {
		return []Link{{Address: pending.Address, Sentence: "is removed"}}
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
	if w.IsLogged(i) {
		link.Sentence = "is replaced, and a log does not say which argument forces it"
		return nil
	}
	paths := []cty.Path{cty.GetAttrPath("triggers_replace")} // the only replacement that planx predicts
	if change := object.Change; change != nil {
		paths = change.ReplacePaths()
		switch change.Reason {
		case "replace_because_tainted":
			link.Sentence = "is replaced because it is tainted"
			return nil
		case "replace_by_request":
			link.Sentence = "is replaced because -replace asked for it"
			return nil
		case "replace_by_triggers":
			return w.whyTriggered(i, link)
		}
	}
	var changed []string
	for _, path := range paths {
		if !questionAt(path).Open(object.Value) || differsAlready(object.Change, path) {
			changed = append(changed, pathText(path))
		}
	}
	if len(changed) > 0 {
		link.Sentence = "is replaced because " + english.Listed(changed) + " changed" + w.shift(i, object.Change, paths)
		return nil
	}
	link.Sentence = "is replaced, and the plan does not say which argument forces it"
	for _, path := range paths {
		opening := "is replaced because " + pathText(path) + " is"
		if next, ok := w.fromUnknown(link, w.arguments(i, questionAt(path)), opening); ok {
			return next
		}
		link.Sentence = opening + " unknown until apply, by its provider's choice"
	}
	return nil
}

func (w *walker) whyTriggered(i *eval.Instance, link *Link) []Link {
	m := i.Block.Module
	link.Sentence = "is replaced by its replace_triggered_by"
	for _, expr := range i.Block.Resource.ReplaceTriggeredBy {
		for _, n := range depend.Referenced(m.Config, expr) {
			if n.Kind != depend.Resource {
				continue
			}
			if pending, ok := w.Pending(m.Block(n)); ok && pending.Instance != nil {
				link.Range, link.Sentence = expr.Range(), "is replaced because its replace_triggered_by names "+w.text(expr)+", which changes"
				return w.chain(pending.Instance)
			}
		}
	}
	return nil
}

func questionAt(path cty.Path) Question {
	keys := make([]cty.Value, len(path))
	for n, step := range path {
		keys[n] = eval.StepKey(step)
	}
	return Question{}.under(keys...)
}

func pathText(path cty.Path) string { return strings.TrimPrefix(addr.FormatPath(path), ".") }
