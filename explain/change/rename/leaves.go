package rename

import (
	"strconv"

	"github.com/zclconf/go-cty/cty"

	"planx/explain/change"
	"planx/internal/ctyval"
)

// leaf is a string, a number or a bool in an object. 80 and "80" are the same leaf.
type leaf struct {
	field *field
	text  string
}

// isText reports whether the leaf is more than a number or a bool.
func (l leaf) isText() bool {
	_, notNumber := strconv.ParseFloat(l.text, 64)
	return notNumber != nil && l.text != "true" && l.text != "false" && l.text != ""
}

// flatten takes a value apart. It calls known for each leaf, and unknown, which may be nil, for each unknown part.
func flatten(f *field, v cty.Value, known func(leaf), unknown func(*field)) {
	v, _ = v.Unmark()
	switch {
	case !v.IsKnown():
		if unknown != nil {
			unknown(f)
		}
	case v.IsNull():
	case v.Type().IsPrimitiveType():
		flattenScalar(f, v, known)
	default:
		eachPart(f, v, func(f *field, part cty.Value) { flatten(f, part, known, unknown) })
	}
}

func flattenScalar(f *field, v cty.Value, known func(leaf)) {
	var text string
	switch v.Type() {
	case cty.String:
		text = v.AsString()
		// A provider may store a JSON document in another spelling than it was given.
		if document := change.DecodeJSON(text); document != cty.NilVal && document.IsKnown() {
			flatten(f, document, known, nil)
			return
		}
	case cty.Bool:
		text = strconv.FormatBool(v.True())
	default:
		text = v.AsBigFloat().Text('f', -1)
	}
	// Many providers store what is unset as one of these.
	isBlank := text == "" || text == "0" || text == "false"
	if f.family.standIn || !isBlank {
		known(leaf{f, text})
	}
}

// eachPart visits the entries or elements of a known collection.
func eachPart(f *field, collection cty.Value, visit func(*field, cty.Value)) {
	isMapping, position := ctyval.IsMapping(collection.Type()), 0
	for key, part := range collection.Elements() {
		if isMapping {
			visit(f.child(key.AsString()), part)
		} else {
			visit(f.element(position), part)
		}
		position++
	}
}

// leafSet is the leaves of one object.
type leafSet struct {
	list []leaf
	has  map[leaf]bool
}

func (s *leafSet) add(l leaf) {
	if s.has == nil {
		s.has = map[leaf]bool{}
	}
	if !s.has[l] {
		s.list, s.has[l] = append(s.list, l), true
	}
}

// at lists the texts in a field: several where the elements of a sequence share it.
func (s *leafSet) at(f *field) (texts []string) {
	for _, l := range s.list {
		if l.field == f {
			texts = append(texts, l.text)
		}
	}
	return texts
}
