package addr_test

import (
	"slices"
	"strings"
	"testing"

	"planx/planread/addr"
)

var wellFormed = map[string]addr.Kind{
	``:                              addr.KindModule,
	`module.a["x"].module.b[0]`:     addr.KindModule,
	`module.a[*].for_each`:          addr.KindModule,
	`module.a.ids[0]`:               addr.KindModule,
	`module.a.aws_x.y[0].tags["k"]`: addr.KindResource,
	`data.x.y`:                      addr.KindResource,
	`ephemeral.x.y["a.b"].z`:        addr.KindResource,
	`x.y["q\"\\\n$${a}%%{b}\u001b\u202e é"]`: addr.KindResource,
	`local.x[0]`:     addr.KindLocal,
	`module.a.var.x`: addr.KindVariable,
	`output.x.y`:     addr.KindOutput,
}

func TestAddressesPrintAsTheyWereWritten(t *testing.T) {
	for text, kind := range wellFormed {
		got, err := addr.Parse(text)
		if err != nil || got.Kind != kind || got.String() != text {
			t.Errorf("Parse(%s) = %s of kind %d, %v; want kind %d", text, got, got.Kind, err, kind)
		}
	}
}

func TestMalformedAddressesNameTheFault(t *testing.T) {
	for text, want := range map[string]string{
		`aws_x`:          `must follow "aws_x"`,
		`module`:         `must follow "module"`,
		`data.x`:         `must follow "x"`,
		`x.y[key]`:       "a shell removes",
		`x.y[1.5]`:       "whole number",
		`x.y[1e99]`:      "whole number",
		`module.a[0][1]`: "one key at most",
		`1 + 1`:          "write it like",
	} {
		if _, err := addr.Parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Parse(%s): %v; want %q", text, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for text := range wellFormed {
		f.Add(text)
	}
	for _, text := range []string{`module.a-b[""].module._[007]`, `module.a["$${x}"]`, `module.a[9999999999]`, `module.a.`, `module.a[0]module.b`} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		first, err := addr.Parse(text)
		isModule := err == nil && first.Kind == addr.KindModule && len(first.Path) == 0
		if module, err := addr.ParseModule(text); (err == nil) != isModule || isModule && !slices.Equal(module, first.Module) {
			t.Errorf("%q reads as the module %s, %v, and as the address %s", text, module, err, first)
		}
		if err != nil {
			return
		}
		second, err := addr.Parse(first.String())
		if err != nil || second.String() != first.String() {
			t.Errorf("%q printed as %s, which reads as %s, %v", text, first, second, err)
		}
	})
}
