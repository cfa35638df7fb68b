package present

import (
	"strings"
	"unicode"

	"github.com/zclconf/go-cty/cty"

	"planx/internal/ctyval"
	"planx/planread/plan"
	"planx/planread/rawjson"
)

// addPlan takes all that a plan marks, and the constants that its configuration declares sensitive.
func (s *secretSet) addPlan(p *plan.Plan) {
	for _, changes := range [][]*plan.Change{p.Changes, p.Drift} {
		for _, c := range changes {
			s.addValue(c.Before)
			s.addValue(c.After)
		}
	}
	for _, o := range p.Prior {
		s.addValue(o.Value)
	}
	for _, o := range p.Outputs {
		s.addValue(o.Before)
		s.addValue(o.After)
	}
	for _, values := range []map[string]plan.Value{p.Variables, p.PriorOutputs} {
		for _, v := range values {
			s.addValue(v)
		}
	}
	if p.Configuration != nil {
		given := map[string]plan.Raw{}
		for name, v := range p.Variables {
			given[name] = v.Data
		}
		s.addModule(p.Configuration, given)
	}
}

func (s *secretSet) addModule(m *plan.Module, given map[string]plan.Raw) {
	for name, variable := range m.Variables {
		if variable.Sensitive || variable.Ephemeral {
			s.addJSON(rawjson.NewReader(variable.Default))
			s.addJSON(rawjson.NewReader(given[name]))
		}
	}
	for _, output := range m.Outputs {
		if output.Sensitive {
			s.addJSON(rawjson.NewReader(output.Constant))
		}
	}
	for _, call := range m.Calls {
		s.addModule(call.Module, call.Constants)
	}
}

func (s *secretSet) addValue(v plan.Value) {
	for part := range v.SensitiveParts() {
		s.addJSON(rawjson.NewReader(part))
	}
}

func (s *secretSet) addJSON(r *rawjson.Reader) {
	switch r.Peek() {
	case rawjson.String:
		s.add(r.Text())
	case rawjson.Number:
		s.add(string(r.Raw()))
	case rawjson.Array:
		for range r.Elements() {
			s.addJSON(r)
		}
	case rawjson.Object:
		for key := range r.Fields() {
			s.addKey(string(key))
			s.addJSON(r)
		}
	default:
	}
}

// addKey takes a key of a marked mapping for a secret, unless it is a plain word. Those are mostly
// attribute names ("password", "db_user"), and masking them would make the source unreadable.
func (s *secretSet) addKey(key string) {
	if strings.ContainsFunc(key, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) }) {
		s.add(key)
	}
}

func (s *secretSet) addMarked(values []cty.Value) {
	for _, v := range values {
		s.addParts(v, false)
	}
}

func (s *secretSet) addParts(v cty.Value, marked bool) {
	marked = marked || v.IsMarked()
	v, _ = v.Unmark()
	switch ty := v.Type(); {
	case ty == cty.NilType || !v.IsKnown() || v.IsNull():
	case marked && ty == cty.String:
		s.add(v.AsString())
	case marked && ty == cty.Number:
		s.add(number(v))
	case v.CanIterateElements():
		for key, element := range v.Elements() {
			if marked && ctyval.IsMapping(ty) {
				s.addKey(key.AsString())
			}
			s.addParts(element, marked)
		}
	}
}
