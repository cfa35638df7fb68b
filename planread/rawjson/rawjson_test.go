package rawjson_test

import (
	"encoding/json"
	"errors"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"planx/planread/rawjson"
)

const sample = `{"a": [1, -0.5e+3, true, false, null, {}, []], "q\"k": "long enough for a word \u00e9\n\ud83d\ude00", "b": {"c": "\"x\""}}`

// build reads a value as encoding/json does with UseNumber.
func build(r *rawjson.Reader) any {
	switch r.Peek() {
	case rawjson.Object:
		fields := map[string]any{}
		for key := range r.Fields() {
			fields[string(key)] = build(r)
		}
		return fields
	case rawjson.Array:
		elements := []any{}
		for range r.Elements() {
			elements = append(elements, build(r))
		}
		return elements
	case rawjson.String:
		return r.Text()
	case rawjson.Bool:
		return r.Bool()
	case rawjson.Number:
		return json.Number(r.Raw())
	default:
		r.Raw()
		return nil
	}
}

func FuzzAgreesWithTheStandardLibrary(f *testing.F) {
	for _, seed := range []string{sample, `[1,]`, `{"a":1,}`, `{"a" 1}`, `01`, `1.`, `-`, `"\x"`, `"\u12g4"`, "\"abcdefg\x01hijk\"", `tru`, `[1 2]`, `{1:2}`, "[1\x00]"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if !utf8.ValidString(text) || len(text) > rawjson.MaxDepth {
			t.Skip()
		}
		skipper, builder := rawjson.NewReader([]byte(text)), rawjson.NewReader([]byte(text))
		skipper.Raw()
		got := build(builder)
		for _, r := range []*rawjson.Reader{skipper, builder} {
			if valid := r.Err() == nil && len(r.Rest()) == 0; valid != json.Valid([]byte(text)) {
				t.Fatalf("%q: valid is %v (%v)", text, valid, r.Err())
			}
		}
		var want any
		decoder := json.NewDecoder(strings.NewReader(text))
		decoder.UseNumber()
		if json.Valid([]byte(text)) && (decoder.Decode(&want) != nil || !reflect.DeepEqual(got, want)) {
			t.Fatalf("%q reads as %#v, want %#v", text, got, want)
		}
	})
}

func problem(t *testing.T, r *rawjson.Reader) rawjson.Problem {
	t.Helper()
	fault, ok := errors.AsType[*rawjson.Error](r.Err())
	if !ok {
		t.Fatal("no fault was found")
	}
	return fault.Problem
}

func TestEveryPrefixIsCutOff(t *testing.T) {
	for end := range len(sample) {
		r := rawjson.NewReader([]byte(sample[:end]))
		if build(r); problem(t, r) != rawjson.CutOff {
			t.Errorf("%s: %v", sample[:end], r.Err())
		}
	}
}

func TestNestingIsLimited(t *testing.T) {
	deep := []byte(strings.Repeat("[", 1_000_000))
	skipper, builder := rawjson.NewReader(deep), rawjson.NewReader(deep)
	skipper.Raw()
	build(builder)
	if problem(t, skipper) != rawjson.TooDeep || problem(t, builder) != rawjson.TooDeep {
		t.Errorf("got %v and %v", skipper.Err(), builder.Err())
	}
}
