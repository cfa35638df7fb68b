package trace

import (
	"slices"
	"strings"

	"github.com/agext/levenshtein"

	"planx/eval"
	"planx/eval/depend"
)

// Near lists the declared addresses that a mistyped one may have meant.
func Near(q *eval.Query, address string) []string {
	var declared []string
	for c := range q.Config.Root.All() {
		prefix := ""
		if modules := q.Modules(c); len(modules) > 0 {
			// Stay in the instance that was named, if one was.
			m := modules[max(0, slices.IndexFunc(modules, func(m *eval.Module) bool { return strings.HasPrefix(address, m.Qualify("")) }))]
			prefix = m.Qualify("")
		}
		for _, n := range q.Nodes(c) {
			if n.Kind != depend.Provider {
				n.Module = q.Config.Root
				declared = append(declared, prefix+n.String())
			}
		}
	}
	near := nearest(address, declared)
	for _, candidate := range declared {
		if len(near) < 3 && strings.HasSuffix(candidate, "."+address) {
			near = append(near, candidate)
		}
	}
	return near
}

func nearest(wanted string, names []string) []string {
	distance := map[string]int{}
	var near []string
	for _, name := range names {
		if d := levenshtein.Distance(wanted, name, nil); d <= min(4, 1+len(wanted)/4) {
			distance[name], near = d, append(near, name)
		}
	}
	slices.SortStableFunc(near, func(a, b string) int { return distance[a] - distance[b] })
	return near[:min(3, len(near))]
}
