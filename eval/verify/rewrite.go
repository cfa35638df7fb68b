package verify

import (
	"encoding/json"
	"reflect"
	"strings"

	"github.com/zclconf/go-cty/cty"
)

// Rewrite is a way in which a planned value may differ from its argument.
type Rewrite uint8

// The rewrites. Only Ignored applies to the built-in provider, and none to outputs.
const (
	JSONEncoded Rewrite = iota
	NullToZero
	EmptyToNull
	Defaulted
	SetOrder
	LessKnown
	WriteOnly
	Ignored
)

var rewriteWords = [...]struct{ name, doc string }{
	JSONEncoded: {"json", "JSON was encoded again"},
	NullToZero:  {"null-to-zero", "null became a zero value"},
	EmptyToNull: {"empty-to-null", "an empty value became null, or a null element was dropped"},
	Defaulted:   {"default", "the provider filled in what was null or not written"},
	SetOrder:    {"set-order", "the elements were ordered, and repeats dropped, as in a set"},
	LessKnown:   {"less-known", "the plan knows less than the argument"},
	WriteOnly:   {"write-only", "the argument is write-only, so the plan holds null"},
	Ignored:     {"ignore-changes", "ignore_changes kept the existing value"},
}

// Rewrites lists every rewrite.
func Rewrites() []Rewrite { return rewriteSet(1<<len(rewriteWords) - 1).list() }

// String is the rewrite's short name, such as "set-order".
func (r Rewrite) String() string { return rewriteWords[r].name }

// Doc says in a clause what happened.
func (r Rewrite) Doc() string { return rewriteWords[r].doc }

type rewriteSet uint32

func (s rewriteSet) list() []Rewrite {
	var all []Rewrite
	for r := range Rewrite(len(rewriteWords)) {
		if s&(1<<r) != 0 {
			all = append(all, r)
		}
	}
	return all
}

// isZero is for a known, unmarked value that is not null.
func isZero(v cty.Value) bool {
	switch ty := v.Type(); {
	case ty == cty.String:
		return v.AsString() == ""
	case ty == cty.Bool:
		return v.False()
	case ty == cty.Number:
		return v.AsBigFloat().Sign() == 0
	default:
		return v.CanIterateElements() && v.LengthInt() == 0
	}
}

// sameJSON reports whether two texts are JSON objects or arrays with the same content.
func sameJSON(a, b string) bool {
	left, ok := decodeJSON(a)
	right, ok2 := decodeJSON(b)
	return ok && ok2 && reflect.DeepEqual(left, right)
}

func decodeJSON(text string) (v any, ok bool) {
	text = strings.TrimSpace(text)
	if !strings.HasPrefix(text, "{") && !strings.HasPrefix(text, "[") {
		return nil, false
	}
	err := json.Unmarshal([]byte(text), &v)
	return v, err == nil
}
