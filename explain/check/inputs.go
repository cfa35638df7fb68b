package check

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"planx/eval"
	"planx/explain/trace"
	"planx/planread/config"
)

type inputPart struct {
	address string
	part    trace.Aspect
}

// inputNeeds holds, for each part of an input, the blocks that need it known.
type inputNeeds map[inputPart][]string

// note reports whether any of the origins is an input.
func (needs inputNeeds) note(b *eval.Block, origins []*trace.Origin) (found bool) {
	for _, o := range origins {
		if o.Kind != trace.Input {
			continue
		}
		found = true
		if key := (inputPart{o.Address, o.Part}); !slices.Contains(needs[key], b.Node().String()) {
			needs[key] = append(needs[key], b.Node().String())
		}
	}
	return found
}

func (needs inputNeeds) byVariable(root *config.Module) []Input {
	parts := slices.SortedFunc(maps.Keys(needs), func(a, b inputPart) int {
		return cmp.Or(cmp.Compare(a.address, b.address), cmp.Compare(a.part, b.part))
	})
	inputs := []Input{}
	for _, name := range slices.Sorted(maps.Keys(root.Variables)) {
		input := Input{Name: name}
		for _, p := range parts {
			if rest, ok := strings.CutPrefix(p.address, "var."+name); ok && (rest == "" || rest[0] == '.' || rest[0] == '[') {
				input.Needs = append(input.Needs, Need{Address: p.address, Part: p.part, Blocks: needs[p]})
			}
		}
		inputs = append(inputs, input)
	}
	return inputs
}
