package trace

import (
	"bytes"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/agext/levenshtein"
	"github.com/zclconf/go-cty/cty"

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

// nearest lists up to three names that are like the wanted one, the likest first.
func nearest(wanted string, names []string) []string {
	distance := map[string]int{}
	var near []string
	for _, name := range names {
		if d := slips(wanted, name); d <= min(4, 1+len(wanted)/4) {
			distance[name], near = d, append(near, name)
		}
	}
	slices.SortStableFunc(near, func(a, b string) int { return distance[a] - distance[b] })
	return near[:min(3, len(near))]
}

// NearName finds the name that a wanted one is most likely a misspelling of, or the other way round.
// It is stricter than a suggestion needs to be, since it is used to put the blame on a line.
func NearName(wanted string, names []string) (near string, found bool) {
	allowed := 1
	if len(wanted) >= 10 {
		allowed = 2
	}
	for _, name := range names {
		tooShort := max(len(name), len(wanted)) < 3
		tooUnlike := len(name) > len(wanted)+allowed || len(wanted) > len(name)+allowed
		if name == wanted || tooShort || tooUnlike {
			continue
		}
		if d := slips(wanted, name); d <= allowed && !differsInNumber(name, wanted) { // node1 is no slip for node2
			near, found, allowed = name, true, d-1
		}
	}
	return near, found
}

// differsInNumber reports whether two names are the same but for their digits.
func differsInNumber(a, b string) bool {
	isDigit := unicode.IsDigit
	return strings.ContainsFunc(a, isDigit) && strings.ContainsFunc(b, isDigit) && slices.Equal(strings.FieldsFunc(a, isDigit), strings.FieldsFunc(b, isDigit))
}

// slips counts the slips of the pen between two names. Two swapped letters are one, and so is another case or separator throughout.
func slips(a, b string) int {
	plain := func(name string) string { return strings.ToLower(strings.ReplaceAll(name, "-", "_")) }
	if a != b && plain(a) == plain(b) {
		return 1
	}
	for n := 0; len(a) == len(b) && n+1 < len(a); n++ {
		if a[n] != b[n] {
			if a[n] == b[n+1] && a[n+1] == b[n] && a[n+2:] == b[n+2:] {
				return 1
			}
			break
		}
	}
	return levenshtein.Distance(a, b, nil)
}

// mostCompared bounds the names that one walker compares with wanted ones, since each of many keys may miss in the same large map.
const mostCompared = 300_000

// nearIn is NearName among the keys of a mapping, or the texts of a sequence.
func (f *files) nearIn(container cty.Value, wanted string) (string, bool) {
	if !isContainer(container) || f.compared > mostCompared {
		return "", false
	}
	f.compared += bare(container).LengthInt()
	return NearName(wanted, namesOf(container))
}

// isRarer reports whether the sources and the variable files have one word less often than another.
// Of two spellings, the slip is usually the one that is made once.
func (f *files) isRarer(word, other string) bool {
	texts := map[string][]byte{}
	for name, file := range f.query.Config.Files {
		texts[name] = file.Bytes
	}
	for _, assigned := range f.query.Variables {
		if assigned.Expr != nil {
			texts[assigned.Source] = f.bytes(assigned.Source)
		}
	}
	count := func(word string) int {
		return remembered(&f.words, word, func() (n int) {
			for _, text := range texts {
				n += countWord(text, word)
			}
			return n
		})
	}
	return count(word) < count(other)
}

// countWord counts a word where it is not part of a longer one.
func countWord(text []byte, word string) (n int) {
	continues := func(r rune, _ int) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }
	for from := 0; word != ""; {
		at := bytes.Index(text[from:], []byte(word))
		if at < 0 {
			break
		}
		start := from + at
		from = start + len(word)
		if !continues(utf8.DecodeLastRune(text[:start])) && !continues(utf8.DecodeRune(text[from:])) {
			n++
		}
	}
	return n
}
