package plan

import (
	"bytes"
	"iter"

	"planx/planread/rawjson"
)

// mask is a decoded after_unknown, after_sensitive or similar JSON mask. A nil mask means false.
type mask struct {
	all      bool
	fields   map[string]*mask
	elements []*mask
}

func mayHoldTrue(raw Raw) bool { return bytes.Contains(raw, []byte("true")) }

func readMask(r *rawjson.Reader) *mask {
	switch r.Peek() {
	case rawjson.Bool:
		if r.Bool() {
			return &mask{all: true}
		}
	case rawjson.Array:
		m := &mask{}
		for range r.Elements() {
			m.elements = append(m.elements, readMask(r))
		}
		return m
	case rawjson.Object:
		m := &mask{}
		for name := range r.Fields() {
			if m.fields == nil {
				m.fields = map[string]*mask{}
			}
			m.fields[string(name)] = readMask(r)
		}
		return m
	default:
	}
	return nil
}

func (m *mask) whole() bool { return m != nil && m.all }

func (m *mask) isCollection() bool { return m != nil && !m.all }

func (m *mask) field(name string) *mask {
	if m == nil {
		return nil
	}
	return m.fields[name]
}

func (m *mask) element(i int) *mask {
	if m == nil || i >= len(m.elements) {
		return nil
	}
	return m.elements[i]
}

// SensitiveParts yields the JSON of each outermost part of the value that is sensitive and known.
func (v Value) SensitiveParts() iter.Seq[Raw] {
	return func(yield func(Raw) bool) {
		if len(v.Data) > 0 && v.MayBeSensitive() {
			readMask(rawjson.NewReader(v.Sensitive)).selectFrom(rawjson.NewReader(v.Data), yield)
		}
	}
}

func (m *mask) selectFrom(r *rawjson.Reader, yield func(Raw) bool) bool {
	switch {
	case m == nil:
	case m.all:
		return yield(r.Raw())
	case r.Peek() == rawjson.Object:
		for name := range r.Fields() {
			if !m.fields[string(name)].selectFrom(r, yield) {
				return false
			}
		}
	case r.Peek() == rawjson.Array:
		for i := range r.Elements() {
			if !m.element(i).selectFrom(r, yield) {
				return false
			}
		}
	}
	return true
}
