package plan

import (
	"sync"

	"github.com/zclconf/go-cty/cty"
)

// DecodedVariable is the value of one of Variables, decoded with no type. It is decoded once, however many evaluations ask.
func (p *Plan) DecodedVariable(name string) (cty.Value, error) {
	decode, _ := p.decodedVariables.LoadOrStore(name, sync.OnceValues(func() (cty.Value, error) {
		return p.Variables[name].Decode(cty.DynamicPseudoType)
	}))
	return decode.(func() (cty.Value, error))()
}
