// Package present is the one place where values and outside text become words that are safe to show.
//
// It masks secrets by mark and by value, and makes control characters visible instead of active.
// It lays nothing out and adds no colour. Text is masked whole, so present it before cutting or wrapping it.
package present

import (
	"strings"
	"sync"

	"github.com/zclconf/go-cty/cty"

	"planx/internal/mark"
	"planx/planread/plan"
)

// What stands in for a value that must not be shown.
const (
	Masked          = "(sensitive)"
	MaskedEphemeral = "(ephemeral)"
)

// Options says where a [Presenter] finds the secrets.
type Options struct {
	Plan *plan.Plan // may be nil
	// Marked returns more values whose marked parts are secret. It is called once, at first need.
	Marked func() []cty.Value
	// ShowSensitive turns masking off. Control characters are neutralised all the same.
	ShowSensitive bool
}

// Presenter words values and text for display. It is immutable and safe for concurrent use.
type Presenter struct {
	reveal  bool
	secrets func() []*secretSet
}

// New returns a presenter. It does no work until it is used.
func New(o Options) *Presenter {
	return &Presenter{reveal: o.ShowSensitive, secrets: sync.OnceValue(func() []*secretSet {
		set := &secretSet{}
		if o.Plan != nil {
			set.addPlan(o.Plan)
		}
		if o.Marked != nil {
			set.addMarked(o.Marked())
		}
		return set.appendTo(nil)
	})}
}

// With returns a presenter that also takes the marked parts of these values for secrets.
func (p *Presenter) With(values ...cty.Value) *Presenter {
	return &Presenter{reveal: p.reveal, secrets: sync.OnceValue(func() []*secretSet {
		set := &secretSet{}
		set.addMarked(values)
		return set.appendTo(p.secrets())
	})}
}

// Reveals reports whether masking is off.
func (p *Presenter) Reveals() bool { return p.reveal }

// Text returns outside text as one safe line: secrets masked, and control characters and line ends escaped.
func (p *Presenter) Text(text string) string { return Neutralise(p.Mask(text)) }

// Lines returns outside text as safe lines, with spaces for tabs. The lines stay as many as they were.
func (p *Presenter) Lines(text string) []string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = p.sourceLine(strings.TrimSuffix(line, "\r"), 0, 0).Text
	}
	return lines
}

// Mask masks secrets and leaves control characters alone. It is for text that an encoder will escape.
func (p *Presenter) Mask(text string) string { return replaceSpans(text, p.spans(text)) }

// HoldsSecret reports whether [Presenter.Mask] would change the text.
func (p *Presenter) HoldsSecret(text string) bool { return len(p.spans(text)) > 0 }

// Address is [Presenter.Text] for an address. Only keys are masked, as a block's name is not a value.
func (p *Presenter) Address(address string) string {
	if from := strings.IndexByte(address, '"'); from >= 0 {
		if spans := p.spans(address); len(spans) > 0 {
			address = replaceSpans(address, withinQuotes(address, spans))
		}
	}
	return Neutralise(address)
}

// withinQuotes keeps the spans that start inside a quoted string.
func withinQuotes(text string, spans []span) (kept []span) {
	quoted, i := false, 0
	for _, s := range spans {
		for ; i < s.start; i++ {
			switch text[i] {
			case '\\':
				i++
			case '"':
				quoted = !quoted
			}
		}
		if quoted || strings.Contains(text[s.start:s.end], `"`) {
			kept = append(kept, s)
		}
	}
	return kept
}

func (p *Presenter) spans(text string) (spans []span) {
	if p.reveal || len(text) < mark.MinSecretLength {
		return nil
	}
	for _, set := range p.secrets() {
		spans = set.find(text, spans)
	}
	return merge(spans)
}
