package ctyval

import (
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"
)

// Fingerprint returns a text to index values by. It is equal for values that hold the same, marks aside.
// It spells secrets out, so it is never for showing.
func Fingerprint(v cty.Value) string {
	var b strings.Builder
	writeFingerprint(&b, v)
	return b.String()
}

func writeFingerprint(b *strings.Builder, v cty.Value) {
	v, _ = v.Unmark()
	switch ty := v.Type(); {
	case !v.IsKnown() || v.IsNull():
		b.WriteString(v.GoString())
	case ty == cty.String:
		b.WriteString(strconv.Quote(v.AsString()))
	case IsMapping(ty):
		b.WriteByte('{')
		for key, element := range v.Elements() {
			writeFingerprint(b, key)
			writeFingerprint(b, element)
			b.WriteByte(',')
		}
		b.WriteByte('}')
	case IsSequence(ty):
		b.WriteByte('[')
		for _, element := range v.Elements() {
			writeFingerprint(b, element)
			b.WriteByte(',')
		}
		b.WriteByte(']')
	default:
		b.WriteString(v.GoString())
	}
}
