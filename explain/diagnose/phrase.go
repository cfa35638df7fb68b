package diagnose

import (
	"fmt"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"planx/explain/present"
	"planx/internal/english"
)

// Phrase is text with values in it. The values keep their marks until the phrase is shown.
type Phrase struct {
	format string
	parts  []any
}

// source is a piece of a source file.
type source struct {
	text string
	at   hcl.Range
}

// phrase takes a format with one %s for each part. A part is a string, a source, a cty.Value, a []cty.Value or a Phrase.
func phrase(format string, parts ...any) Phrase { return Phrase{format, parts} }

// IsEmpty reports whether the phrase says nothing.
func (p Phrase) IsEmpty() bool { return p.format == "" }

const (
	// valueWidth is how many columns of a value a phrase shows.
	valueWidth = 60
	// mostListed is how many values of a list a phrase shows.
	mostListed = 8
)

// Text gives the phrase as one line that is safe to show.
func (p Phrase) Text(words *present.Presenter) string {
	texts := make([]any, len(p.parts))
	for n, part := range p.parts {
		switch part := part.(type) {
		case string:
			texts[n] = words.Text(part)
		case source:
			texts[n] = words.Text(part.text)
		case cty.Value:
			texts[n] = words.Brief(part, valueWidth)
		case []cty.Value:
			texts[n] = listText(words, part)
		case Phrase:
			texts[n] = part.Text(words)
		}
	}
	return fmt.Sprintf(p.format, texts...)
}

func listText(words *present.Presenter, values []cty.Value) string {
	texts := make([]string, len(values))
	for n, value := range values[:min(len(values), mostListed)] {
		texts[n] = words.Brief(value, valueWidth)
	}
	last := len(texts) - 1
	if last < 1 || last >= mostListed {
		return english.FirstOf(texts, mostListed)
	}
	return english.FirstOf(texts[:last], mostListed) + " and " + texts[last]
}
