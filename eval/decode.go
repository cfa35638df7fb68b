package eval

import (
	"github.com/zclconf/go-cty/cty"

	"planx/planread/plan"
)

// Decode reads a value of a plan or a state as an object of an instance's type.
func (q *Query) Decode(i *Instance, raw plan.Value) (cty.Value, error) { return q.decode(i, raw) }
