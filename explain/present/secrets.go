package present

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"planx/internal/mark"
	"planx/planread/addr"
)

// pieceLength bounds the work at each offset of a text: longer secrets are kept as pieces of this size.
const pieceLength = 64

// secretSet finds any number of secrets in a text in one pass.
type secretSet struct {
	pieces  map[string]struct{}
	lengths map[string][]int // of the pieces that start with these mark.MinSecretLength bytes
	// starts has a bit for the hash of each key of lengths, and spares most offsets the map.
	starts [1 << 10]uint64
}

// appendTo adds the set to a list, unless it is empty. It leaves the given list as it was.
func (s *secretSet) appendTo(sets []*secretSet) []*secretSet {
	if len(s.pieces) == 0 {
		return sets
	}
	return append(slices.Clip(sets), s)
}

// add takes text for a secret in the forms in which it turns up: as it is, line by line, and inside HCL and JSON strings.
func (s *secretSet) add(text string) {
	if len(text) < mark.MinSecretLength {
		return
	}
	s.addForm(text)
	if !strings.ContainsFunc(text, needsEscape) {
		return
	}
	if strings.Contains(text, "\n") {
		for line := range strings.Lines(text) {
			s.add(strings.TrimSpace(line))
		}
	}
	inJSON, _ := json.Marshal(text) // a string always encodes
	for _, quoted := range []string{string(inJSON), addr.Quote(text)} {
		s.addForm(quoted[1 : len(quoted)-1])
	}
}

func needsEscape(r rune) bool { return r < ' ' || r > '~' || strings.ContainsRune(`"\<>&{`, r) }

func (s *secretSet) addForm(text string) {
	if s.pieces == nil {
		s.pieces, s.lengths = map[string]struct{}{}, map[string][]int{}
	}
	length := min(len(text), pieceLength)
	for i := 0; i < len(text); i += length {
		piece := text[min(i, len(text)-length):][:length]
		s.pieces[piece] = struct{}{}
		start := piece[:mark.MinSecretLength]
		if !slices.Contains(s.lengths[start], length) {
			s.lengths[start] = append(s.lengths[start], length)
			word, bit := startBit(start)
			s.starts[word] |= bit
		}
	}
}

func startBit(text string) (word uint32, bit uint64) {
	hash := (uint32(text[0]) | uint32(text[1])<<8 | uint32(text[3])<<16 | uint32(text[5])<<24) * 2654435761 >> 16
	return hash / 64, 1 << (hash % 64)
}

// span is a range of bytes.
type span struct{ start, end int }

func (s *secretSet) find(text string, found []span) []span {
	for i := 0; i+mark.MinSecretLength <= len(text); i++ {
		if word, bit := startBit(text[i:]); s.starts[word]&bit == 0 {
			continue
		}
		for _, length := range s.lengths[text[i:i+mark.MinSecretLength]] {
			if _, ok := s.pieces[text[i:min(i+length, len(text))]]; ok {
				found = extend(found, span{i, min(i+length, len(text))})
			}
		}
	}
	return found
}

// extend appends a span, or joins it to the last one if it starts within that or right after it.
func extend(spans []span, s span) []span {
	if n := len(spans) - 1; n >= 0 && spans[n].start <= s.start && s.start <= spans[n].end {
		spans[n].end = max(spans[n].end, s.end)
		return spans
	}
	return append(spans, s)
}

// merge orders spans and joins those that touch.
func merge(spans []span) []span {
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	merged := spans[:0]
	for _, s := range spans {
		merged = extend(merged, s)
	}
	return merged
}

func replaceSpans(text string, spans []span) string {
	if len(spans) == 0 {
		return text
	}
	var b strings.Builder
	done := 0
	for _, s := range spans {
		if s.start >= len(text) {
			break
		}
		b.WriteString(text[done:s.start])
		b.WriteString(Masked)
		done = min(s.end, len(text))
	}
	b.WriteString(text[done:])
	return b.String()
}
