package planlog_test

import (
	"testing"
	"testing/fstest"

	"planx/planread/config"
	"planx/planread/planlog"
)

func FuzzParseText(f *testing.F) {
	const source = "locals {\n  v = é.a[1]\n}\n"
	c, err := config.Load(".", config.Options{FS: fstest.MapFS{"main.tf": {Data: []byte(source)}}})
	if err != nil {
		f.Fatal(err)
	}
	f.Add("1 │ Error: Invalid index\n2 │\n3 │   on main.tf line 2, in locals:\n4 │    2:   v = é.a\x1b[4m[1]\x1b[0m\n5 │     ├──\n6 │     │ é.a is empty\n")
	f.Add("Error: x\n\n  with a.b,\n  on main.tf line 2:\n   2:   v = é.a[1]\n\nprose\n  # a.b will be created\nPlan: 1 to add, 0 to change, 0 to destroy.")
	f.Fuzz(func(t *testing.T, text string) {
		log, err := planlog.ParseText(text)
		if err != nil {
			return
		}
		for _, d := range log.Located(c).Diagnostics {
			isLocated := d.Snippet != nil && d.Range.Filename == "main.tf" && d.Snippet.IsIn([]byte(source))
			if isLocated && (d.Range.Start.Byte > d.Range.End.Byte || d.Range.End.Byte > len(source)) {
				t.Errorf("%q gives the range %#v", text, d.Range)
			}
		}
	})
}
