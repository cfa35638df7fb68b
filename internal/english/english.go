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
func FirstOf[Text ~string](names []Text, most int) Text {
	var text Text
	for i, name := range names[:min(len(names), most)] {
		if i > 0 {
			text += ", "
		}
		text += name
	}
	if len(names) > most {
		text += Text(fmt.Sprintf(" and %d more", len(names)-most))
	}
	return text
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
func Capitalised[Text ~string](phrase Text) Text {
	first, _, _ := strings.Cut(string(phrase), " ")
	isName := first == "planx" || strings.ContainsAny(first, "._[")
	if first == "" || isName || first[0] < 'a' || first[0] > 'z' {
		return phrase
	}
	return Text(strings.ToUpper(first[:1])) + phrase[1:]
}

// Sentence is [Capitalised] with a full stop.
func Sentence(phrase string) string {
	if phrase == "" {
		return ""
	}
	return strings.TrimSuffix(Capitalised(phrase), ".") + "."
}
