package trace

import (
	"planx/eval"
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

// changes returns the walker's history.
func (w *walker) changes() *history {
	if w.past == nil {
		w.past = &history{query: w.query, walk: w, chains: map[*eval.Instance][]Link{}}
	}
	return w.past
}
