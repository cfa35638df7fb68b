package plan_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"planx/internal/mark"
	"planx/internal/testkit/cases"
	"planx/internal/testkit/large"
	"planx/planread/addr"
	"planx/planread/plan"
)

func TestTheIndexFindsEveryRecordedInstance(t *testing.T) {
	for _, c := range cases.All(t) {
		if c.Plan == nil {
			continue
		}
		got, err := plan.Parse(c.Plan)
		// terraform-json drops this field, so the comparison with that cannot check it.
		if err != nil || got.Errored != strings.Contains(string(c.Plan), `"errored":true`) {
			t.Fatalf("%s: %+v, %v", c.Name, got, err)
		}
		for _, change := range got.Changes {
			if got.Block(change.ModuleAddress, change.Resource).Change(change.Key) != change {
				t.Errorf("%s: the index misses %s", c.Name, change.Address)
			}
		}
		for _, o := range got.Prior {
			if got.Block(o.ModuleAddress, o.Resource).Object(o.Key) != o {
				t.Errorf("%s: the index misses the object %s", c.Name, o.Address)
			}
		}
	}
}

func TestAnIndexThatAToolRewroteKeepsItsKey(t *testing.T) {
	p, err := plan.Parse([]byte(`{"format_version": "1.2", "resource_changes": [{"address": "a.b[1]", "index": 1.0}]}`))
	if err != nil || p.Changes[0].Key != addr.IntKey(1) {
		t.Errorf("got %v, %v", p, err)
	}
}

func TestModuleKeys(t *testing.T) {
	p, err := plan.Parse(large.Root{Instances: 2 * large.PerService}.Plan())
	if err != nil {
		t.Fatal(err)
	}
	if got := fmt.Sprint(p.ModuleKeys("", "service"), p.ModuleKeys("", "none")); got != `[["svc0000"] ["svc0001"]] []` {
		t.Errorf("got %s", got)
	}
}

func value(data, unknown, sensitive string) plan.Value {
	return plan.Value{Data: plan.Raw(data), Unknown: plan.Raw(unknown), Sensitive: plan.Raw(sensitive)}
}

type attributes = map[string]cty.Value

func TestDecode(t *testing.T) {
	a, unknown, dynamic := cty.StringVal("a"), cty.UnknownVal(cty.String), cty.DynamicPseudoType
	for name, c := range map[string]struct {
		value plan.Value
		ty    cty.Type
		want  cty.Value
	}{
		"long number":       {value(`12345678901234567890123`, ``, ``), dynamic, cty.MustParseNumberVal("12345678901234567890123")},
		"unknown output":    {value(``, `true`, `false`), dynamic, cty.DynamicVal},
		"absent":            {value(``, ``, ``), cty.String, cty.NullVal(cty.String)},
		"partly known list": {value(`["a",null]`, `[false,true]`, `[true,false]`), cty.List(cty.String), cty.ListVal([]cty.Value{a.Mark(mark.Sensitive), unknown})},
		"set of unknowns":   {value(`[null,null]`, `[true,true]`, `[false,false]`), cty.Set(cty.String), cty.SetVal([]cty.Value{unknown, unknown})},
		"key only unknown":  {value(`{"a":"a"}`, `{"b":true}`, `{}`), cty.Map(cty.String), cty.MapVal(attributes{"a": a, "b": unknown})},
		"skeleton is known": {value(`{"true":[]}`, `{"true":[]}`, `{}`), dynamic, cty.ObjectVal(attributes{"true": cty.EmptyTupleVal})},
		"mixed list":        {value(`["a",1]`, ``, ``), cty.List(dynamic), cty.TupleVal([]cty.Value{a, cty.NumberIntVal(1)})},
		"schema differs":    {value(`{"new":"a"}`, ``, ``), cty.Object(map[string]cty.Type{"old": cty.Bool}), cty.ObjectVal(attributes{"new": a, "old": cty.NullVal(cty.Bool)})},
	} {
		if got, err := c.value.Decode(c.ty); err != nil || !got.RawEquals(c.want) {
			t.Errorf("%s: got %#v, %v; want %#v", name, got, err, c.want)
		}
	}
}

func TestDecodeGuessingTellsCollectionsFromStrings(t *testing.T) {
	got, err := value(`{}`, `{"id":true,"ids":true,"key":true}`, `{"ids":[],"key":true}`).DecodeGuessing()
	unknown := cty.UnknownVal(cty.String)
	if want := cty.ObjectVal(attributes{"id": unknown, "ids": cty.DynamicVal, "key": unknown.Mark(mark.Sensitive)}); err != nil || !got.RawEquals(want) {
		t.Errorf("got %#v, %v", got, err)
	}
}

func TestDecodeRefuses(t *testing.T) {
	for data, want := range map[string]string{
		`1e999999999`:               "limit",
		strings.Repeat("9", 20_000): "limit",
		`["x"]`:                     "a list where the schema has number",
		`"x"`:                       "a string where the schema has number",
	} {
		if _, err := value(data, ``, ``).Decode(cty.Number); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.20s: %v; want %q", data, err, want)
		}
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(`{"a":["x",null,{"b":1.5}],"c":null}`, `{"a":[false,true,{}],"d":true}`, `{"a":[true,false,{"b":true}]}`)
	f.Add(`[[],[null],{"é":true}]`, `[true,[true]]`, `[[],true]`)
	dynamic := cty.DynamicPseudoType
	types := []cty.Type{
		dynamic, cty.Set(dynamic), cty.List(cty.Set(cty.String)), cty.Map(dynamic), cty.Tuple([]cty.Type{cty.Number, dynamic}),
		cty.Object(map[string]cty.Type{"a": cty.Set(cty.Map(dynamic)), "c": cty.List(dynamic)}),
	}
	f.Fuzz(func(t *testing.T, data, unknown, sensitive string) {
		v := value(data, unknown, sensitive)
		for _, ty := range types {
			got, err := v.Decode(ty)
			if plain, _ := got.UnmarkDeep(); err == nil && !v.MayBeUnknown() && !plain.IsWhollyKnown() {
				t.Errorf("%#v has an unknown that the mask lacks", got)
			}
		}
		got, err := v.DecodeGuessing()
		for part := range v.SensitiveParts() {
			if err == nil && !v.MayBeUnknown() && !got.ContainsMarked() && strings.Count(data, ":") < 2 {
				t.Errorf("%s is sensitive, but %#v has no mark", part, got)
			}
		}
	})
}

func BenchmarkParse(b *testing.B) {
	data := large.Root{Instances: 10_000}.Plan()
	b.SetBytes(int64(len(data)))
	b.ReportAllocs()
	for b.Loop() {
		if _, err := plan.Parse(data); err != nil {
			b.Fatal(err)
		}
	}
}
