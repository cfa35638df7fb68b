// Package english puts numbers and names into sentences.
package english

import (
	"fmt"
	"strings"
)

// Counted writes a number with its noun.
func Counted(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// FirstOf joins the first of some names with commas, and counts the rest.
func FirstOf(names []string, most int) string {
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
}

// Listed joins names for a sentence, and counts those past the first few.
func Listed(names []string) string {
	const shown = 3
	last := len(names) - 1
	if last < 1 || last > shown {
		return FirstOf(names, shown)
	}
	return FirstOf(names[:last], shown) + " and " + names[last]
}

// Capitalised gives a phrase its capital, unless it starts with a name, whose case matters.
func Capitalised(phrase string) string {
	if first, _, _ := strings.Cut(phrase, " "); first == "" || first == "planx" || strings.ContainsAny(first, "._[") || first[0] < 'a' || first[0] > 'z' {
		return phrase
	}
	return strings.ToUpper(phrase[:1]) + phrase[1:]
}

// Sentence is [Capitalised] with a full stop.
func Sentence(phrase string) string {
	if phrase == "" {
		return ""
	}
	return strings.TrimSuffix(Capitalised(phrase), ".") + "."
}
