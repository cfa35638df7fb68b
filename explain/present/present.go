// Package present is the one place where values and outside text become words that are safe to show.
//
// It masks what is marked and what package secret finds, and makes control characters visible instead of active.
// It lays nothing out and adds no colour. Text is masked whole, so present it before cutting or wrapping it.
package present

import (
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"planx/eval"
	"planx/eval/depend"
	"planx/explain/secret"
	"planx/planread/addr"
	"planx/planread/config"
	"planx/planread/plan"
)

// What stands in for a value that must not be shown.
const (
	Masked          = secret.Masked
	MaskedEphemeral = "(ephemeral)"
)

// Options says where a [Presenter] finds the secrets.
type Options struct {
	Plan      *plan.Plan      // may be nil
	Evaluator *eval.Evaluator // nil with no sources
	// ShowSensitive turns masking off. Control characters are neutralised all the same.
	ShowSensitive bool
}

// Presenter words values and text for display. It is immutable and safe for concurrent use.
type Presenter struct {
	secrets *secret.Secrets // nil when masking is off
	config  *config.Config  // nil with no sources
}

// New returns a presenter. It does no work until it is used.
func New(o Options) *Presenter {
	p := &Presenter{}
	if !o.ShowSensitive {
		p.secrets = secret.Of(o.Plan, o.Evaluator)
	}
	if o.Evaluator != nil {
		p.config = o.Evaluator.Config
	}
	return p
}

// For returns the presenter of another evaluation: of earlier or edited sources, or under assumptions.
// It quotes that evaluation's files, and knows the secrets of both.
func (p *Presenter) For(e *eval.Evaluator) *Presenter {
	return &Presenter{secrets: p.secrets.In(e), config: e.Config}
}

// Secrets are those that the presenter masks. They are nil when masking is off.
func (p *Presenter) Secrets() *secret.Secrets { return p.secrets }

// Reveals reports whether masking is off.
func (p *Presenter) Reveals() bool { return p.secrets == nil }

// Text returns a sentence as one safe line: secrets masked, and control characters and line ends escaped.
func (p *Presenter) Text(text string) Safe { return Neutralise(p.Mask(text)) }

// Lines returns a message as safe lines, with spaces for tabs. The lines stay as many as they were.
func (p *Presenter) Lines(text string) []Safe { return linesOf(text, p.secrets.InProse) }

// StringLines is [Presenter.Lines] for the text of a value.
func (p *Presenter) StringLines(text string) []Safe { return linesOf(text, p.secrets.InValue) }

func linesOf(text string, find func(string) []secret.Span) (lines []Safe) {
	for line := range strings.SplitSeq(text, "\n") {
		line = strings.TrimSuffix(line, "\r")
		lines = append(lines, sourceLine(line, find(line), 0, 0).Text)
	}
	return lines
}

// Mask masks the secrets in a message and leaves control characters alone. It is for text that an encoder will escape.
func (p *Presenter) Mask(text string) string { return masked(text, p.secrets.InProse(text)) }

// HoldsSecret reports whether a string with no mark would be masked, in whole or in part.
func (p *Presenter) HoldsSecret(text string) bool { return len(p.secrets.InValue(text)) > 0 }

// Address makes an address, a name or a command safe. It masks nothing: the engine prints these too,
// and an altered one would name something else.
func (p *Presenter) Address(address string) Safe { return Neutralise(address) }

// ValueOf adds to v, the value of e, the marks that the engine lacks: on an echo of a secret, on what is derived from
// one, and on what only feeds sensitive arguments. Use this or a method below on every value whose source is known.
func (p *Presenter) ValueOf(s eval.Scope, e hclsyntax.Expression, v cty.Value) cty.Value {
	return p.secrets.ValueOf(s, e, v)
}

// Declared is [Presenter.ValueOf] for the whole value of a variable, a local or an output.
func (p *Presenter) Declared(m *eval.Module, n depend.Node, v cty.Value) cty.Value {
	return p.secrets.Declared(m, n, v)
}

// Object is [Presenter.ValueOf] for the attributes of an instance.
func (p *Presenter) Object(i *eval.Instance, v cty.Value) cty.Value { return p.secrets.Object(i, v) }

// At is [Presenter.ValueOf] for the value at an address. If address does not parse, it returns v unchanged.
func (p *Presenter) At(address string, v cty.Value) cty.Value {
	target, err := addr.Parse(address)
	if err != nil {
		return v
	}
	return p.secrets.At(target, v)
}

// Iteration is [Presenter.ValueOf] for the key and the value of an iteration.
func (p *Presenter) Iteration(it *eval.Iteration) *eval.Iteration { return p.secrets.Iteration(it) }

// Change is [Presenter.ValueOf] for both sides of an entry of a plan.
func (p *Presenter) Change(c *plan.Change) *plan.Change { return p.secrets.Change(c) }

func masked(text string, spans []secret.Span) string { return secret.Replace(text, spans, Masked) }
