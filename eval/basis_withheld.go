package eval

import "planx/planread/config"

// Withheld is a basis in which some root variables are given a value that planx does not have. Their defaults do not apply.
// reasons says why, by name.
func Withheld(b Basis, reasons map[string]string) Basis { return &withheld{b, reasons} }

type withheld struct {
	Basis
	reasons map[string]string
}

func (w *withheld) under() Basis { return w.Basis }

func (w *withheld) input(q *Query, decl *config.Variable) Result {
	if reason, isWithheld := w.reasons[decl.Name]; isWithheld {
		return unavailableInput(decl, reason)
	}
	return w.Basis.input(q, decl)
}
