package schema_test

import (
	"strings"
	"sync"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"planx/internal/mark"
	"planx/planread/addr"
	"planx/planread/schema"
)

var thing = sync.OnceValue(func() *schema.Block {
	return must(schema.Open(schema.Options{File: fixture})).Resource(six, sixThing)
})

func evaluate(t *testing.T, src string, variables map[string]cty.Value) cty.Value {
	t.Helper()
	expr, diags := hclsyntax.ParseExpression([]byte(src), "", hcl.InitialPos)
	if diags.HasErrors() {
		t.Fatal(diags)
	}
	v, diags := expr.Value(&hcl.EvalContext{Variables: variables})
	if diags.HasErrors() {
		t.Fatal(diags)
	}
	return v
}

func given(t *testing.T, src string) map[string]cty.Value {
	t.Helper()
	return evaluate(t, src, map[string]cty.Value{"unknown": cty.DynamicVal, "hidden": cty.StringVal("s").Mark(mark.Sensitive)}).AsValueMap()
}

func TestTypesByNestingMode(t *testing.T) {
	for _, c := range []struct{ name, value, want string }{
		{"single_block", `{value = 1}`, "P(number)"},
		{"single_block", `[{value = 1}]`, "P(number)"},
		{"single_block", `null`, "P(any)"},
		{"group_block", `null`, "P(any)"},
		{"list_block", `[{value = 1}, {value = "a"}]`, "tuple([P(number),P(string)])"},
		{"list_block", `{value = 1}`, "tuple([P(number)])"},
		{"list_block", `[]`, "tuple([])"},
		{"list_block", `unknown`, "any"},
		{"list_block", `[{}, unknown]`, "any"},
		{"map_block", `{a = {value = 1}, b = {value = "a"}}`, "object({a=P(number),b=P(string)})"},
		{"typed_list_block", `[{value = 1}, {}]`, "list(P(string))"},
		{"typed_list_block", `unknown`, "list(P(string))"},
		{"typed_set_block", `[{value = 1}]`, "set(P(string))"},
		{"typed_map_block", `{a = {value = 1}}`, "map(P(string))"},
		{"single_attr", `{value = 1}`, "P(number)"},
		{"list_attr", `[{value = 1}, {value = "a"}]`, "list(P(string))"},
		{"map_attr", `{a = {value = 1}, b = {value = "a"}}`, "map(P(string))"},
	} {
		v, err := thing().Object(given(t, "{"+c.name+" = "+c.value+"}"))
		got := typeexpr.TypeString(v.GetAttr(c.name).Type())
		for _, ty := range []string{"number", "string", "any"} {
			got = strings.ReplaceAll(got, "object({serial=string,value="+ty+"})", "P("+ty+")")
		}
		if err != nil || got != c.want {
			t.Errorf("%s = %s: got %s, %v; want %s", c.name, c.value, got, err, c.want)
		}
		if again, err := thing().Object(v.AsValueMap()); err != nil || !again.RawEquals(v) {
			t.Errorf("%s = %s changes when it is decoded again: %#v, %v", c.name, c.value, again, err)
		}
	}
}

func TestWrongArgumentsStillGiveAValue(t *testing.T) {
	for src, want := range map[string]string{
		`{secret = [hidden]}`:                       "string required",
		`{other = 1}`:                               `no argument or block named "other"`,
		`{single_block = [{}, {}]}`:                 "only one block",
		`{list_block = "a"}`:                        "must be an object",
		`{list_block = [null]}`:                     "must be an object",
		`{typed_map_block = [{}]}`:                  "one label",
		`{list_attr = [{value = 1}, {value = []}]}`: "",
	} {
		v, err := thing().Object(given(t, src))
		if err == nil || !strings.Contains(err.Error(), want) || v.Type().TestConformance(thing().ImpliedType()) != nil {
			t.Errorf("%s: got %#v, %v; want %q", src, v, err, want)
		}
		if v.ContainsMarked() != strings.Contains(src, "hidden") {
			t.Errorf("%s lost or gained a mark", src)
		}
	}
}

func TestAttributeWrittenAsBlocks(t *testing.T) {
	b := must(schema.ParseBlock([]byte(`{"attributes": {"ingress": {"optional": true, "type": ["set", ["object", {"port": "number", "self": "bool"}]]}}}`)))
	got := must(b.Object(given(t, `{ingress = [{port = "22"}]}`))).GetAttr("ingress")
	want := cty.SetVal([]cty.Value{cty.ObjectVal(map[string]cty.Value{"port": cty.NumberIntVal(22), "self": cty.NullVal(cty.Bool)})})
	if !got.RawEquals(want) {
		t.Errorf("got %#v", got)
	}
}

func TestCreatedAndMarked(t *testing.T) {
	config := must(thing().Object(given(t, `{
		secret = "a", token = "b", list_block = [{value = hidden}], typed_set_block = [{value = hidden}]
		map_attr = {k = {value = 1}}
	}`)))
	x := map[string]cty.Value{"x": thing().MarkSensitive(thing().Created(config))}
	unknown := cty.UnknownVal(cty.String)
	for src, want := range map[string]cty.Value{
		"x.id":                   unknown,
		"x.secret":               cty.StringVal("a").Mark(mark.Sensitive),
		"x.token":                cty.NullVal(cty.String),
		"x.group_block.serial":   unknown,
		"x.single_block == null": cty.True,
		"x.list_block[0].serial": unknown,
		"x.list_block[0].value":  cty.StringVal("s").Mark(mark.Sensitive),
		"x.map_attr.k.serial":    unknown,
	} {
		if got := evaluate(t, src, x); !got.RawEquals(want) {
			t.Errorf("%s = %#v, want %#v", src, got, want)
		}
	}
	if set := x["x"].GetAttr("typed_set_block"); !set.HasMark(mark.Sensitive) || set.IsWhollyKnown() {
		t.Errorf("the set is %#v", set)
	}
}

func TestPaths(t *testing.T) {
	b := thing()
	for _, c := range []struct {
		path string
		attr *schema.Attribute
		note string
	}{
		{"id", b.Attributes["id"], ""},
		{"missing", nil, ""},
		{"list_block", nil, "a tuple, not a list"},
		{"list_block[0].value.serial", b.Blocks["list_block"].Attributes["value"], "a tuple, not a list"},
		{"map_block.serial.value", b.Blocks["map_block"].Attributes["value"], "an object, not a map"},
		{`single_block["serial"]`, b.Blocks["single_block"].Attributes["serial"], "only its value"},
		{"list_attr[0]", b.Attributes["list_attr"], "converted to one type"},
		{"list_attr[0].serial", b.Attributes["list_attr"].Nested.Attributes["serial"], "converted to one type"},
		{"typed_list_block[0]", nil, ""},
	} {
		path := must(addr.Parse("six_thing.x." + c.path)).Path
		if got := b.AttributeAt(path); got != c.attr {
			t.Errorf("%s is held by %+v, want %+v", c.path, got, c.attr)
		}
		if got := b.TypeNote(path); !strings.Contains(got, c.note) || (got == "") != (c.note == "") {
			t.Errorf("%s has the note %q, want %q", c.path, got, c.note)
		}
	}
}
