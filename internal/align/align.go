// Package align lines up two sequences, so that a diff of them removes and adds as little as possible.
package align

import (
	"time"
	"unicode/utf8"

	"github.com/sergi/go-diff/diffmatchpatch"
)

// None stands in a [Pair] for the side that lacks the element.
const None = -1

// Pair is a position in the old sequence and one in the new.
type Pair struct{ Before, After int }

// The search for the shortest diff is quadratic where elements change places. Past exactUpTo
// elements that both sides have, it gets searchTime, and what it has not lined up by then is removed and added.
const (
	exactUpTo  = 20_000
	searchTime = 2 * time.Second
)

// Sequences returns every position of both sequences once, in the order of a diff:
// equal elements are paired, and between two such pairs the removed come before the added.
func Sequences[T comparable](before, after []T) []Pair {
	pairs := make([]Pair, 0, max(len(before), len(after)))
	var next Pair
	skipTo := func(end Pair) {
		for ; next.Before < end.Before; next.Before++ {
			pairs = append(pairs, Pair{next.Before, None})
		}
		for ; next.After < end.After; next.After++ {
			pairs = append(pairs, Pair{None, next.After})
		}
	}
	for _, kept := range common(before, after) {
		skipTo(kept)
		pairs = append(pairs, kept)
		next = Pair{kept.Before + 1, kept.After + 1}
	}
	skipTo(Pair{len(before), len(after)})
	return pairs
}

// common returns a longest common subsequence.
func common[T comparable](before, after []T) []Pair {
	letters := sharedLetters(before, after)
	oldText, oldPositions := spell(before, letters)
	newText, newPositions := spell(after, letters)

	differ := diffmatchpatch.New()
	differ.DiffTimeout = 0
	if max(len(oldText), len(newText)) > exactUpTo {
		differ.DiffTimeout = searchTime
	}
	var kept []Pair
	for _, run := range differ.DiffMainRunes(oldText, newText, false) {
		length := utf8.RuneCountInString(run.Text)
		if run.Type == diffmatchpatch.DiffEqual {
			for n := range length {
				kept = append(kept, Pair{oldPositions[n], newPositions[n]})
			}
		}
		if run.Type != diffmatchpatch.DiffInsert {
			oldPositions = oldPositions[length:]
		}
		if run.Type != diffmatchpatch.DiffDelete {
			newPositions = newPositions[length:]
		}
	}
	return kept
}

// sharedLetters gives a letter to each element that both sequences have, since the library compares text.
// The others can never be paired, and leaving them out makes the usual diff linear.
func sharedLetters[T comparable](before, after []T) map[T]rune {
	const firstLetter = 0xE000 // no surrogate follows, which would not survive in a string
	inBefore := make(map[T]bool, len(before))
	for _, element := range before {
		inBefore[element] = true
	}
	letters := map[T]rune{}
	for _, element := range after {
		letter := rune(firstLetter + len(letters))
		if inBefore[element] && letters[element] == 0 && letter <= utf8.MaxRune {
			letters[element] = letter
		}
	}
	return letters
}

// spell returns the letters of those elements that have one, and the position of each in the sequence.
func spell[T comparable](sequence []T, letters map[T]rune) (text []rune, positions []int) {
	for position, element := range sequence {
		if letter, shared := letters[element]; shared {
			text, positions = append(text, letter), append(positions, position)
		}
	}
	return text, positions
}
