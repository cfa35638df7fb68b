package eval

import (
	"github.com/zclconf/go-cty/cty"

	"planx/eval/depend"
	"planx/planread/addr"
	"planx/planread/config"
)

// Marker adds marks that the engine would not have. The query, instance and module are those of the marking snapshot.
type Marker interface {
	// Object gives the attributes of a resource instance, from those that the unmarked snapshot has.
	Object(q *Query, i *Instance, unmarked *Object) cty.Value
	// Declared gives the value of a variable, a local or an output, from the one that was computed.
	Declared(n depend.Node, computed cty.Value) cty.Value
}

// Marking makes a snapshot with the same instances and data as e, and with more marks. It shows what is derived from
// the values that a marker marks. Its errors mean nothing: the engine refuses marks in many places.
func (e *Evaluator) Marking(marker Marker) *Evaluator {
	next := e.vary(e.Inputs)
	next.Basis = marking{Basis: next.Basis, of: e, marker: marker}
	return next
}

type marking struct {
	Basis
	of     *Evaluator
	marker Marker
}

func (m marking) under() Basis { return m.Basis }

func (m marking) keys(q *Query, b *Block) ([]addr.Key, bool) {
	unmarked := q.queryOf(m.of)
	same := unmarked.SameBlock(b)
	if same == nil {
		return nil, false
	}
	return unmarked.Basis.keys(unmarked, same)
}

func (m marking) object(q *Query, i *Instance) *Object {
	unmarked := q.queryOf(m.of)
	same := unmarked.SameInstance(i)
	if same == nil {
		return m.Basis.object(q, i)
	}
	object := *unmarked.Object(same)
	object.Value = m.marker.Object(q, i, &object)
	return &object
}

func (m marking) input(q *Query, decl *config.Variable) Result {
	return m.of.Basis.input(q.queryOf(m.of), decl)
}

func (m marking) declared(q *Query, module *Module, kind addr.Kind, name string, computed Result) Result {
	n := depend.Node{Module: module.Config, Kind: depend.Output, Name: name}
	switch kind {
	case addr.KindVariable:
		n.Kind = depend.Variable
	case addr.KindLocal:
		n.Kind = depend.Local
	default:
	}
	r := m.Basis.declared(q, module, kind, name, computed)
	r.Value = m.marker.Declared(n, r.Value)
	return r
}
