package align_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"planx/internal/align"
	"planx/internal/testkit/live"
)

// longestCommon is the textbook answer, by dynamic programming.
func longestCommon(before, after []int) int {
	row := make([]int, len(after)+1)
	for _, old := range before {
		diagonal := 0
		for n, current := range after {
			above := row[n+1]
			if old == current {
				row[n+1] = diagonal + 1
			} else {
				row[n+1] = max(above, row[n])
			}
			diagonal = above
		}
	}
	return row[len(after)]
}

// edited replaces, drops, inserts and swaps elements at random.
func edited(random *rand.Rand, sequence []int, edits, alphabet int) []int {
	sequence = slices.Clone(sequence)
	for range edits {
		if len(sequence) == 0 {
			sequence = append(sequence, random.IntN(alphabet))
			continue
		}
		at, other := random.IntN(len(sequence)), random.IntN(len(sequence))
		switch random.IntN(4) {
		case 0:
			sequence[at] = random.IntN(2 * alphabet)
		case 1:
			sequence = slices.Delete(sequence, at, at+1)
		case 2:
			sequence = slices.Insert(sequence, at, random.IntN(2*alphabet))
		default:
			sequence[at], sequence[other] = sequence[other], sequence[at]
		}
	}
	return sequence
}

func TestDiffGivesTheNewSequenceAndIsTheShortest(t *testing.T) {
	rounds := map[int]int{0: 5, 1: 50, 3: 500, 10: 500, 100: 100, 1000: 6, 10_000: 1}
	for length, count := range rounds {
		if live.Full() {
			count *= 20
		}
		for seed := range count {
			random := rand.New(rand.NewPCG(uint64(length), uint64(seed)))
			alphabet := []int{1_000_000, 2, 20}[seed%3]
			before := make([]int, length)
			for n := range before {
				before[n] = random.IntN(alphabet)
			}
			after := edited(random, before, random.IntN(length/2+4), alphabet)

			var consumed, result []int
			kept := 0
			for _, pair := range align.Sequences(before, after) {
				if pair.Before != align.None {
					consumed = append(consumed, before[pair.Before])
				}
				switch {
				case pair.Before == align.None:
					result = append(result, after[pair.After])
				case pair.After != align.None:
					result = append(result, before[pair.Before])
					kept++
				}
			}
			if !slices.Equal(consumed, before) || !slices.Equal(result, after) {
				t.Fatalf("length %d, seed %d: the diff does not lead from the old sequence to the new", length, seed)
			}
			if want := longestCommon(before, after); kept != want {
				t.Fatalf("length %d, seed %d: the diff keeps %d elements, and %d can be kept", length, seed, kept, want)
			}
		}
	}
}
