package plan

import (
	"iter"

	"planx/planread/rawjson"
)

// Expression is all that a plan keeps of an expression. One that calls a function on constants has neither field.
type Expression struct {
	Constant   Raw
	References []string // each traversal, followed by its shorter forms: var.a.b, var.a
}

// ParseExpression reads an expression from the plan's "configuration". It is false if raw describes nested blocks instead.
func ParseExpression(raw Raw) (e Expression, ok bool) {
	r := rawjson.NewReader(raw)
	for key := range r.Fields() {
		switch string(key) {
		case "constant_value":
			e.Constant = r.Raw()
		case "references":
			for range r.Elements() {
				e.References = append(e.References, r.Text())
			}
		default:
			return Expression{}, false
		}
	}
	return e, r.Err() == nil
}

func constantOf(expression Raw) Raw {
	e, _ := ParseExpression(expression) // nested blocks have no constant
	return e.Constant
}

// Arguments yields the outline of each argument of a body, and that of all its nested blocks of each type.
func Arguments(body Raw) iter.Seq2[string, Raw] {
	return func(yield func(string, Raw) bool) {
		r := rawjson.NewReader(body)
		for name := range r.Fields() {
			if !yield(string(name), r.Raw()) {
				return
			}
		}
	}
}

// Blocks splits the outline of a list or set of nested blocks into their bodies. It is false for any other outline.
func Blocks(raw Raw) (bodies []Raw, ok bool) {
	r := rawjson.NewReader(raw)
	for range r.Elements() {
		bodies = append(bodies, r.Raw())
	}
	return bodies, r.Err() == nil
}
