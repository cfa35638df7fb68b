package change

import (
	"strconv"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"
	"github.com/zclconf/go-cty/cty"
)

// mostComparisons bounds the search for the old element that each new one grew from.
const mostComparisons = 40_000

// pair is a position in the old list and one in the new; none is -1.
type pair struct{ before, after int }

const none = -1

// align lines up two sequences on their longest common subsequence.
func align(before, after []string) []pair {
	var pairs []pair
	i, j := 0, 0
	keepUpTo := func(end int) {
		for ; i < end; i, j = i+1, j+1 {
			pairs = append(pairs, pair{i, j})
		}
	}
	for _, edit := range lcs.DiffLines(before, after) {
		keepUpTo(edit.Start)
		for ; i < edit.End; i++ {
			pairs = append(pairs, pair{i, none})
		}
		for ; j < edit.ReplEnd; j++ {
			pairs = append(pairs, pair{none, j})
		}
	}
	keepUpTo(len(before))
	return pairs
}

func (d differ) elements(path cty.Path, before, after cty.Value) []*Entry {
	was, is := elementsOf(before), elementsOf(after)
	var entries []*Entry
	for _, p := range matchEdited(align(fingerprints(was), fingerprints(is)), was, is) {
		index, old, current := p.after, cty.NilVal, cty.NilVal
		if p.before != none {
			old = was[p.before]
		}
		if p.after == none {
			index = p.before
		} else {
			current = is[p.after]
		}
		e := d.part(path, cty.IndexStep{Key: cty.NumberIntVal(int64(index))}, old, current)
		if e.Op == Changed && p.before != p.after {
			e.Note = "was [" + strconv.Itoa(p.before) + "]"
		}
		entries = append(entries, e)
	}
	return entries
}

// matchEdited joins a removed element with the added one that it most resembles. They need not be
// neighbours, since an edit can move an element of a set anywhere.
func matchEdited(pairs []pair, was, is []cty.Value) []pair {
	var removed, added []int
	for at, p := range pairs {
		if p.after == none {
			removed = append(removed, at)
		} else if p.before == none {
			added = append(added, at)
		}
	}
	joined := func(from, to int) { pairs[to].before, pairs[from].before = pairs[from].before, none }
	if len(removed)*len(added) <= mostComparisons {
		fields := map[int]map[string]bool{}
		for _, from := range removed {
			fields[from] = fieldPrints(was[pairs[from].before])
		}
		for _, to := range added {
			if from := mostAlike(fieldPrints(is[pairs[to].after]), removed, fields); from != none {
				joined(from, to)
				delete(fields, from)
			}
		}
	}
	// What is left is an edit if it stays in its place and is not a plain value swapped for another.
	removedFrom := map[int]int{}
	for _, from := range removed {
		removedFrom[pairs[from].before] = from
	}
	for _, to := range added {
		from, ok := removedFrom[pairs[to].after]
		if ok && pairs[to].before == none && editable(was[pairs[from].before], is[pairs[to].after]) {
			joined(from, to)
		}
	}
	kept := pairs[:0]
	for _, p := range pairs {
		if p != (pair{none, none}) {
			kept = append(kept, p)
		}
	}
	return kept
}

func editable(before, after cty.Value) bool {
	shape := sharedShape(before, after)
	return !after.IsKnown() || shape == Object || shape == List || shape == Text && isLong(after)
}

// mostAlike picks the candidate that shares the most fields, if that is at least half of them.
// One that shares them all has only moved, and stays a removal and an addition.
func mostAlike(fields map[string]bool, candidates []int, candidateFields map[int]map[string]bool) int {
	best, most := none, max((len(fields)+1)/2, 1)-1
	for _, candidate := range candidates {
		shared := 0
		for field := range candidateFields[candidate] {
			if fields[field] {
				shared++
			}
		}
		if shared == len(fields) && shared == len(candidateFields[candidate]) && shared > 0 {
			return none
		}
		if shared > most {
			best, most = candidate, shared
		}
	}
	return best
}

func fieldPrints(v cty.Value) map[string]bool {
	if shapeOf(v) != Object {
		return nil
	}
	prints := map[string]bool{}
	for name, member := range v.AsValueMap() {
		if !member.IsNull() {
			prints[name+"="+fingerprint(member)] = true
		}
	}
	return prints
}

func elementsOf(v cty.Value) []cty.Value {
	if unset(v) {
		return nil
	}
	return v.AsValueSlice()
}

func fingerprints(values []cty.Value) []string {
	prints := make([]string, len(values))
	for i, v := range values {
		prints[i] = fingerprint(v)
	}
	return prints
}

// fingerprint is equal for values that are equal apart from their marks.
func fingerprint(v cty.Value) string {
	var b strings.Builder
	writeFingerprint(&b, v)
	return b.String()
}

func writeFingerprint(b *strings.Builder, v cty.Value) {
	v, _ = v.Unmark()
	switch shape := shapeOf(v); shape {
	case Text:
		b.WriteString(strconv.Quote(v.AsString()))
	case Object, List:
		b.WriteByte('(')
		for key, element := range v.Elements() {
			if shape == Object {
				writeFingerprint(b, key)
			}
			writeFingerprint(b, element)
			b.WriteByte(',')
		}
		b.WriteByte(')')
	default:
		b.WriteString(v.GoString())
	}
}
