// Package review arranges a plan by cause, for someone who has to approve it: similar changes folded, outliers kept visible,
// and noise set apart. Given an earlier version of the files, it ties each change to the edits that cause it.
//
// It runs no program and writes no file. What it infers, and does not evaluate, it marks as such.
package review

import (
	"context"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"planx/eval"
	"planx/explain/change"
	"planx/explain/change/rename"
	"planx/explain/present"
	"planx/planread/addr"
	"planx/planread/plan"
)

// Inputs is what a review is made from.
type Inputs struct {
	Plan      *plan.Plan
	Presenter *present.Presenter
	// Evaluator is nil with a plan alone.
	Evaluator *eval.Evaluator
	// Base is nil for a review without edits. It needs an Evaluator.
	Base *Base
}

// Review is a plan by cause. It does not change, and is safe for concurrent use.
type Review struct {
	Plan *plan.Plan
	// Entries has each object that the plan does something to, in the plan's order.
	Entries []*Entry
	// Groups has each entry exactly once, the most harmful first.
	Groups []*Group

	// The rest is set only with a base.
	Base *Base
	// Edits is in the order of files and lines.
	Edits []*Edit
	// Causes has each edit exactly once, the most harmful first.
	Causes []*Cause
	// Unexplained lists the entries that no edit causes.
	Unexplained []*Entry
	// Caveats are whole sentences on what planx had to infer or leave out.
	Caveats []string

	safe, baseSafe *present.Presenter
	byAddress      map[string]*Entry
}

// Entry is the change to one object.
type Entry struct {
	Change *plan.Change
	// Details are the differences that an update or a replacement makes, without those that only repeat or follow others.
	Details []Detail
	// Follows is the change that this one is a consequence of, or nil.
	Follows *Entry
	// Recurs is the call, such as timestamp(), that brings the change about in every plan, or nil.
	Recurs *Call
	// UndoesDrift says that the change only takes back what was done outside the engine.
	UndoesDrift bool
	// Move is set where the object seems to be destroyed or created only for want of a moved block.
	Move *rename.Move

	// Edits are those that cause the change. Reason is set if there is a base and none does.
	Edits  []*Edit
	Reason string

	shown *plan.Change // Change, plus the sensitive marks that the engine left off
	group *Group
	// onlyMoves is set in a cause's copy of the entry if that cause only moves the object, and other edits update it.
	onlyMoves bool
}

func (e *Entry) category() change.Category {
	if e.onlyMoves {
		return change.Move
	}
	return change.CategoryOf(e.Change)
}

// Call is a call of a function in the sources.
type Call struct {
	Name  string // with its parentheses
	Range hcl.Range
}

// First is the change at the start of the chain that the entry follows, which may be itself.
func (e *Entry) First() *Entry {
	for e.Follows != nil {
		e = e.Follows
	}
	return e
}

// New reviews a plan. It fails only if the base cannot be read, or ctx ends.
func New(ctx context.Context, in Inputs) (*Review, error) {
	r := &Review{Plan: in.Plan, Base: in.Base, safe: in.Presenter, byAddress: map[string]*Entry{}}
	var q *eval.Query
	if in.Evaluator != nil {
		q = in.Evaluator.Query(ctx)
	}
	for _, c := range in.Plan.Changes {
		if change.CategoryOf(c) == change.Unchanged {
			continue
		}
		e := &Entry{Change: c}
		if r.Entries = append(r.Entries, e); c.Deposed == "" {
			r.byAddress[c.Address] = e
		}
	}
	var past *history
	if in.Base != nil {
		var err error
		if past, err = r.readHistory(q); err != nil {
			return nil, err
		}
	}
	r.describe(q)
	r.findDrift()
	r.follow(q)
	r.findMoves(q)
	r.Groups = fold(r.Entries)
	if past != nil {
		r.attribute(past)
	}
	return r, ctx.Err()
}

// Within lists the entries of an instance, or of all in a block or a module.
func (r *Review) Within(target addr.Target) []*Entry {
	return slices.DeleteFunc(slices.Clone(r.Entries), func(e *Entry) bool { return !target.Contains(e.Change.Instance().Target()) })
}
