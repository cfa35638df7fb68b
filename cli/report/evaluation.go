package report

import "github.com/zclconf/go-cty/cty"

// Evaluation is what `eval` prints.
type Evaluation struct {
	Value cty.Value
}

// Evaluation writes a value and nothing else, so that a script can use it.
func (p *Page) Evaluation(e Evaluation) {
	for _, line := range p.safe.With(e.Value).ValueLines(e.Value, p.Width) {
		p.line(line)
	}
}

// EvaluationJSON writes a value in the shape of a plan's after and after_unknown.
func (p *Page) EvaluationJSON(e Evaluation) error {
	safe := p.safe.With(e.Value)
	data := safe.Data(e.Value)
	return p.json(struct {
		header
		Known     bool   `json:"known"`
		Value     any    `json:"value"`
		Unknown   any    `json:"unknown"`
		Sensitive any    `json:"sensitive"`
		Type      string `json:"type"`
	}{p.header(), data.Unknown == false, data.Value, data.Unknown, data.Sensitive, safe.Type(e.Value)})
}
