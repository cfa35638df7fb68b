package edits_test

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"planx/explain/review/edits"
	"planx/planread/config"
)

func all(*edits.Edit) bool  { return true }
func none(*edits.Edit) bool { return false }

// listed gives each edit as "KIND PATH BASE_LINES LINES".
func listed(documents ...*edits.Document) (texts []string) {
	lines := func(s edits.Side) string {
		if first, last := s.Lines(); s.Exists() {
			return fmt.Sprintf("%d-%d", first, last)
		}
		return "none"
	}
	for _, d := range documents {
		for _, e := range d.Edits {
			texts = append(texts, fmt.Sprint("~+-"[e.Kind:e.Kind+1], " ", e.Latest().In, strings.Join(e.Path, ""), " ", lines(e.Base), " ", lines(e.Now)))
		}
	}
	return texts
}

func compareSources(before, after []byte) ([]*edits.Document, error) {
	return edits.Module(map[string][]byte{"main.tf": before}, map[string][]byte{"main.tf": after})
}

// checkChoices wants every edit to parse when made alone or left out, and no difference to remain with all or none made.
func checkChoices(t *testing.T, d *edits.Document, before, after []byte) {
	t.Helper()
	for _, e := range d.Edits {
		for _, alone := range []bool{true, false} {
			text := d.With(func(other *edits.Edit) bool { return (other == e) == alone })
			if _, diags := config.ParseNative("main.tf", text); diags.HasErrors() {
				t.Fatalf("%s\n%s", diags[0].Summary, text)
			}
		}
	}
	for _, pair := range [][2][]byte{{d.With(none), before}, {d.With(all), after}} {
		if rest, err := compareSources(pair[0], pair[1]); err != nil || len(listed(rest...)) > 0 {
			t.Fatalf("%v: %q remain between\n%s\nand\n%s", err, listed(rest...), pair[0], pair[1])
		}
	}
}

var sourceCases = []struct {
	name, before, after string
	want                []string
}{
	{"layout and comments", "locals {\n  a = [1,2]\n  b = {x=1}\n}", "# new\nlocals {\n  b = {\n x = 1\n}\n}\nlocals {\n  a = [\n1,\n2,\n]\n}", nil},
	{"entries", "locals {\n m = {\n a = 1\n b = 2\n c = 3\n }\n}", "locals {\n m = {\n a = 9\n c = 3\n d = 4\n }\n}",
		[]string{"~ local.m.a 3-3 3-3", "- local.m.b 4-4 none", "+ local.m.d none 5-5"}},
	{"a key that is renamed", "locals {\n m = {\n a = 1\n b = 2\n }\n}", "locals {\n m = {\n z = 1\n b = 2\n }\n}", []string{"~ local.m 3-3 3-3"}},
	{"an element leaves a line that stays", `locals { l = ["a", "b", "c"] }`, `locals { l = ["a", "c"] }`, []string{"- local.l[1] 1-1 1-1"}},
	{"two differences in a line", `locals { l = max(1, 2) }`, `locals { l = max(2, 1) }`, []string{"~ local.l 1-1 1-1"}},
	{"a removal beside a change", "locals {\n l = [\n\"one two\",\n\"three four\",\n]\n}", "locals {\n l = [\n\"three five\",\n]\n}",
		[]string{"- local.l[0] 3-3 none", "~ local.l[0] 4-4 3-3"}},
	{"inside calls and loops", "locals {\n m = merge(\n{ for k in var.l : k => 1 },\n{ a = 1 },\n)\n}", "locals {\n m = merge(\n{ for k in var.l : k => 2 },\n{ a = 2 },\n)\n}",
		[]string{"~ local.m 3-3 3-3", "~ local.m.a 4-4 4-4"}},
	{"a heredoc", "locals {\n t = <<E\na\nb\nc\nE\n}", "locals {\n t = <<E\nx\nb\ny\nE\n}", []string{"~ local.t 3-3 3-3", "~ local.t 5-5 5-5"}},
	{"a one-line block gains an argument", `resource "t" "a" { x = 1 }`, "resource \"t\" \"a\" {\n x = 1\n y = 2\n}", []string{"+ t.a.y none 3-3"}},
	{"nested blocks", "resource \"t\" \"a\" {\n r { p = 1 }\n r { p = 2 }\n}", "resource \"t\" \"a\" {\n r { p = 0 }\n r { p = 1 }\n r { p = 3 }\n}",
		[]string{"+ t.a.r none 2-2", "~ t.a.r.p 3-3 4-4"}},
	{"a renamed call", "module \"a\" {\n source = \"./m\"\n}\noutput \"o\" { value = module.a.id }", "module \"b\" {\n source = \"./m\"\n}\noutput \"o\" { value = module.b.id }",
		[]string{"~ module.b 1-1 1-1", "~ output.o.value 4-4 4-4"}},
}

func TestSourcesComeApartIntoEdits(t *testing.T) {
	for _, c := range sourceCases {
		t.Run(c.name, func(t *testing.T) {
			for _, lineEnd := range []string{"\n", "\r\n"} {
				before, after := []byte(strings.ReplaceAll(c.before, "\n", lineEnd)), []byte(strings.ReplaceAll(c.after, "\n", lineEnd))
				documents, err := compareSources(before, append([]byte("\ufeff"), after...))
				if got := listed(documents...); err != nil || !slices.Equal(got, c.want) {
					t.Fatalf("got %q, %v", got, err)
				}
				checkChoices(t, documents[0], before, after)
			}
		})
	}
}

func TestADeclarationMayMoveToAnotherFileAndIsNeededByItsUses(t *testing.T) {
	documents, err := edits.Module(
		map[string][]byte{"a.tf": []byte(`resource "t" "a" { x = 1 }`)},
		map[string][]byte{"b.tf": []byte("resource \"t\" \"a\" { x = var.v }\nvariable \"v\" {}")})
	if got := listed(documents...); err != nil || !slices.Equal(got, []string{"~ t.a.x 1-1 1-1", "+ var.v none 2-2"}) {
		t.Fatalf("got %q, %v", got, err)
	}
	if use := documents[0].Edits[0]; use.File() != "b.tf" || !slices.Equal(use.Needs, documents[1].Edits) {
		t.Errorf("the use is in %s, and needs %v", use.File(), use.Needs)
	}
}

func TestDataComesApartIntoEdits(t *testing.T) {
	for _, c := range []struct {
		name, before, after string
		want                []string
	}{
		{"rows.csv", "a,b\n1,2\n", "a,b\n0,0\n0,4\n1,3\n", []string{"+  none 2-2", "+  none 3-3", "~  2-2 4-4"}},
		{"column.csv", "a\n1\n", "a,b\n1,2\n", []string{"~  1-2 1-2"}},
		{"entries.yaml", "top:\n  a: 1\n", "top:\n  a: 2\n  b:\n    x: 1\n  c: 1\n", []string{"~ .top 2-2 2-2", "+ .top none 3-4", "+ .top none 5-5"}},
		{"comma.json", "[\n1\n]", "[\n1,\n2\n]", []string{"~  2-2 2-3"}},
		{"if.tftpl", "a\nb\nc\n", "%{if x}\na\n%{endif}\nb\nd\n", []string{"+  none 1-3", "~  3-3 5-5"}},
		{"binary", "\x00a\nb", "\x00c\nd", []string{"~  1-2 1-2"}},
	} {
		if got := listed(edits.Data(c.name, []byte(c.before), []byte(c.after))); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q", c.name, got)
		}
	}
	if d := edits.Data("new", nil, []byte{}); d.With(none) != nil || d.With(all) == nil {
		t.Error("an empty file that is added must be told from none")
	}
}

func FuzzData(f *testing.F) {
	f.Add("a.yaml", []byte("a:\n  b: 1\nc: 2"), []byte("a:\n  d: 1\n\nc: 3\n"))
	f.Fuzz(func(t *testing.T, name string, before, after []byte) {
		if d := edits.Data(name, before, after); !bytes.Equal(d.With(none), before) || !bytes.Equal(d.With(all), after) {
			t.Errorf("it gives back %q and %q", d.With(none), d.With(all))
		}
	})
}

func FuzzSource(f *testing.F) {
	for _, c := range sourceCases {
		f.Add([]byte(c.before), []byte(c.after))
	}
	f.Fuzz(func(t *testing.T, before, after []byte) {
		if documents, err := compareSources(before, after); err == nil {
			for _, made := range []func(*edits.Edit) bool{none, all} {
				if _, diags := config.ParseNative("main.tf", documents[0].With(made)); diags.HasErrors() {
					t.Errorf("%s\n%s", diags[0].Summary, documents[0].With(made))
				}
			}
		}
	})
}
