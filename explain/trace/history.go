package trace

import (
	"github.com/zclconf/go-cty/cty"

	"planx/eval"
	"planx/planread/addr"
	"planx/planread/plan"
)

// history says why instances and outputs change. What a plan shows by itself is worded in package change;
// history adds what needs the sources, and hands each unknown argument to its walker.
type history struct {
	query *eval.Query
	walk  *walker

	chains map[*eval.Instance][]Link
	drifts map[string]*plan.Change // by address; made on first use
	past   *snapshots              // made on first use
}

type hindsight = history

// changes returns the walker's history.
func (w *walker) changes() *history {
	if w.past == nil {
		w.past = &history{query: w.Query, walk: w, chains: map[*eval.Instance][]Link{}}
	}
	return w.past
}

func (w *walker) chain(i *eval.Instance) []Link             { return w.changes().chain(i) }
func (w *walker) vanished(object *eval.Object) bool         { return w.changes().vanished(object) }
func (w *walker) whyChanged(i *eval.Instance) *Explanation  { return w.changes().whyChanged(i) }
func (w *walker) whyInstance(i *eval.Instance) *Explanation { return w.changes().whyInstance(i) }
func (w *walker) whyRemoved(t addr.Target) *Explanation     { return w.changes().whyRemoved(t) }
func (w *walker) whyGone(address string) *Explanation       { return w.changes().whyGone(address) }
func (w *walker) changeNote(i *eval.Instance, path cty.Path) []string {
	return w.changes().attributeNotes(i, path)
}
func (w *walker) whyRepeated(b *eval.Block, instances []*eval.Instance) *Explanation {
	return w.changes().whyRepeated(b, instances)
}
func (w *walker) changesIn(module string) []*plan.Change {
	address, _ := addr.ParseModule(module)
	return w.changes().within(address)
}
