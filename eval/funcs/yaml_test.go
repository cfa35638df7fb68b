package funcs_test

import (
	"testing"

	ctyjson "github.com/zclconf/go-cty/cty/json"

	"planx/eval/funcs"
)

func TestYAMLIsDecodedAsEachReleaseDoes(t *testing.T) {
	const integers = "[1_000, 0b11, -0x1F, +0x1F, 0o17, 017, 1_0.5, -0o7, 0x_1, '1_0', a_1]"
	for _, c := range []struct{ engine, text, want string }{
		{"tofu@1.11.5", "a: &a {x: 1}\nc:\n  <<: [*a]", "error"},
		{"terraform@1.15.5", "l: &l [{x: 1}]\n<<: *l", "error"},
		{"tofu@1.9.1", "c:\n  - '<<': []", "error"},
		{"tofu@1.12", "<<: [{x: 1}, {x: 2}]", `{"x":2}`},
		{"tofu@1.11.5", "x: 2\n<<: {x: 1}\nc: [<<, '<<: [a]']", `{"c":["\u003c\u003c","\u003c\u003c: [a]"],"x":1}`},
		{"terraform@1.9.8", integers, `[1000,"0b11",-31,31,15,17,"1_0.5",-7,1,"1_0","a_1"]`},
		{"terraform@1.10.3", integers, `["1_000","0b11","-0x1F","+0x1F",15,17,"1_0.5","-0o7","0x_1","1_0","a_1"]`},
	} {
		got := []byte("error")
		if value, err := library(t, c.engine, "").Lookup("yamldecode").Call(texts(c.text)); err == nil {
			got, _ = ctyjson.Marshal(value, value.Type())
		}
		if string(got) != c.want {
			t.Errorf("%s decodes %q as %s, want %s", c.engine, c.text, got, c.want)
		}
	}
}

func TestFactsHoldForEverySpellingAndRelease(t *testing.T) {
	if !funcs.FactsOf("core::try").PicksArgument() || !funcs.FactsOf("convert").HandsOn() || !funcs.FactsOf("uuid").Impure {
		t.Error("a fact is missing")
	}
	if facts := funcs.FactsOf("provider::aws::merge"); facts != (funcs.Facts{}) {
		t.Errorf("a provider's function has the facts %+v", facts)
	}
}
