package edit

import (
	"strings"
	"testing"
)

func TestApply(t *testing.T) {
	// In each source, «...» marks the bytes that text replaces.
	for name, test := range map[string]struct{ file, source, text, want string }{
		"formatted stays formatted": {"a.tf", "locals {\n  a = 1\n«»}\n", "longer=2\n", "locals {\n  a      = 1\n  longer = 2\n}\n"},
		"unformatted is left alone": {"a.tf", "a   =  «1» # why\nb=2\n", "f( 3 )", "a   =  f( 3 ) # why\nb=2\n"},
		"CRLF":                      {"a.tf", "a = 1 # c\r\n«»", "bb = 2\nc = 3\r\n", "a  = 1 # c\r\nbb = 2\r\nc  = 3\r\n"},
		"mixed line ends":           {"a.tf", "a=1\r\nb=2\n«»", "c=<<E\nx\r\ny\nE\n", "a=1\r\nb=2\nc=<<E\nx\r\ny\nE\n"},
		"BOM stays first":           {"a.tf", "«»\ufeffa = 1\n", "bb=2\n", "\ufeffbb = 2\na  = 1\n"},
		"no final newline":          {"a.tf", "a = «1»", "[1,2]", "a = [1, 2]"},
		"new file":                  {"a.tf", "«»", "moved {\nfrom=a.b\nto=a.c\n}\n", "moved {\n  from = a.b\n  to   = a.c\n}\n"},
		"JSON is never formatted":   {"a.tf.json", "«{}»\n", `{"a":1}`, "{\"a\":1}\n"},
	} {
		t.Run(name, func(t *testing.T) {
			head, rest, _ := strings.Cut(test.source, "«")
			old, tail, _ := strings.Cut(rest, "»")
			got, err := Apply(func(string) []byte { return []byte(head + old + tail) }, []Edit{{test.file, len(head), len(head + old), test.text}})
			if err != nil || string(got[test.file]) != test.want {
				t.Errorf("got %q, %v; want %q", got[test.file], err, test.want)
			}
		})
	}
}

func TestApplyOrdersEditsAndRefusesOverlaps(t *testing.T) {
	source := func(string) []byte { return []byte("a=bcd") }
	got, err := Apply(source, []Edit{{"f", 5, 5, ")"}, {"f", 2, 5, "x"}, {"f", 2, 2, "f("}, {"f", 2, 2, "g("}, {"f", 5, 5, ")"}})
	if err != nil || string(got["f"]) != "a=f(g(x))" {
		t.Errorf("got %q, %v", got["f"], err)
	}
	for _, edits := range [][]Edit{
		{{"f", 0, 3, ""}, {"f", 2, 4, ""}},
		{{"f", 0, 3, ""}, {"f", 1, 1, "x"}},
		{{"f", 4, 6, ""}},
		{{"f", 3, 2, ""}},
		{{"f", -1, 2, ""}},
	} {
		if got, err := Apply(source, edits); err == nil {
			t.Errorf("%v gave %q", edits, got["f"])
		}
	}
}
