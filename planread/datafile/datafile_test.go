package datafile_test

import (
	"strconv"
	"strings"
	"testing"

	"planx/planread/datafile"
)

var documents = []struct {
	name   string
	format datafile.Format
	text   string
	want   map[string]string // a path, with its steps joined by dots, to "LINE:COLUMN TEXT"
}{
	{"json", datafile.JSON, "\ufeff{\"a\": [1, {\"b\" : null}],\r\n \"é\": \"x\\\"y\", \"a2\": {}}", map[string]string{
		"a": `1:7 [1, {"b" : null}]`, "a.0": "1:8 1", "a.1.b": "1:18 null", "é": `2:7 "x\"y"`, "a2": "2:21 {}",
	}},
	{"json with a key twice", datafile.JSON, `{"a": 1, "a": 2}`, map[string]string{"a": "1:15 2"}},
	{"yaml", datafile.YAML, "\ufeffé: x # note\r\nlist:\r\n  - 'it''s'\r\n  - { k: \"v\\\"\", l: [1, 2] }\r\nempty:\r\non: 0x10\r\ntext: |\r\n  body\r\n", map[string]string{
		"é": "1:4 x", "list.0": "3:5 'it''s'", "list.1": `4:5 { k: "v\"", l: [1, 2] }`, "list.1.k": `4:10 "v\""`, "list.1.l.1": "4:24 2",
		"empty": "5:7 ", "true": "6:5 0x10", "text": "7:7 |",
	}},
	{"yaml with anchors", datafile.YAML, "base: &b\n  x: &n 1\n  z: 2\nown:\n  x: 0\n  <<: *b\n  z: 3\nboth: {<<: [*b], n2: *n}\n", map[string]string{
		"own.x": "2:6 &n 1", "own.z": "7:6 3", "both.z": "3:6 2", "both.n2": "2:6 &n 1",
	}},
	{"csv", datafile.CSV, "name,note\r\nweb,\"two\nlines\"\r\n\r\ndb,\r\n", map[string]string{
		"0.name": "2:1 web", "0.note": "2:5 \"two\nlines\"", "1": "5:1 db,", "1.note": "5:4 ",
	}},
}

func TestEachPartHasItsPosition(t *testing.T) {
	for _, d := range documents {
		top, err := datafile.Parse(d.format, []byte(d.text))
		if err != nil {
			t.Fatalf("%s: %v", d.name, err)
		}
		for path, want := range d.want {
			node := top
			for step := range strings.SplitSeq(path, ".") {
				if n, err := strconv.Atoi(step); err == nil {
					node = node.Elements[n]
				} else if entry, ok := node.Entry(step); ok {
					node = entry.Value
				} else {
					t.Fatalf("%s: %s is missing", d.name, path)
				}
			}
			at := datafile.Range("f", []byte(d.text), node.Span).Start
			if got := strconv.Itoa(at.Line) + ":" + strconv.Itoa(at.Column) + " " + d.text[node.Start:node.End]; got != want {
				t.Errorf("%s: %s is %q, want %q", d.name, path, got, want)
			}
		}
	}
}

func FuzzSpansLieInTheText(f *testing.F) {
	for _, d := range documents {
		f.Add(int(d.format), []byte(d.text))
	}
	f.Fuzz(func(t *testing.T, format int, text []byte) {
		inside := func(s datafile.Span) {
			if s.Start < 0 || s.End < s.Start || s.End > len(text) {
				t.Fatalf("%v is not a span of %q", s, text)
			}
		}
		for _, s := range datafile.ScanYAML(text).PlainScalars {
			inside(s)
		}
		seen := map[*datafile.Node]bool{}
		var visit func(*datafile.Node)
		visit = func(n *datafile.Node) {
			if n == nil || seen[n] {
				return
			}
			seen[n] = true
			inside(n.Span)
			for _, entry := range n.Entries {
				inside(entry.KeySpan)
				visit(entry.Value)
			}
			for _, element := range n.Elements {
				visit(element)
			}
		}
		top, _ := datafile.Parse(datafile.Format(format), text)
		visit(top)
	})
}
