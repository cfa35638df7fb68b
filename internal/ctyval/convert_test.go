package ctyval

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"planx/internal/mark"
)

func randomValue(r *rand.Rand, depth int) cty.Value {
	leaves := []cty.Value{
		cty.StringVal("1"), cty.StringVal("a"), cty.NumberIntVal(1), cty.True, cty.NullVal(cty.DynamicPseudoType), cty.NullVal(cty.String),
		cty.UnknownVal(cty.String).RefineNotNull(), cty.DynamicVal, cty.StringVal("a").Mark(mark.Sensitive), cty.ListValEmpty(cty.String),
		cty.NullVal(cty.String).Mark(mark.Sensitive), cty.UnknownVal(cty.String).Refine().StringPrefixFull("a").NewValue(), cty.UnknownVal(cty.Number),
		cty.NumberFloatVal(1<<53 - 1), cty.NumberFloatVal(1 << 62), cty.NumberFloatVal(0.5), cty.Zero, cty.Zero.Negate(), cty.NumberIntVal(-3),
	}
	if depth == 0 {
		return leaves[r.IntN(1+r.IntN(len(leaves)))]
	}
	elements, named := make([]cty.Value, r.IntN(4)), map[string]cty.Value{}
	for i := range elements {
		elements[i] = randomValue(r, depth-1)
		named[string(rune('a'+i))] = elements[i]
	}
	v, collection := cty.TupleVal(elements), []func(cty.Type) cty.Type{cty.List, cty.Set}[r.IntN(2)]
	if depth%2 == r.IntN(8)/7 {
		v, collection = cty.ObjectVal(named), cty.Map
	}
	if converted, err := convert.Convert(v, collection(cty.DynamicPseudoType)); err == nil && r.IntN(3) == 0 {
		return converted
	}
	return v
}

func randomType(r *rand.Rand, depth int) cty.Type {
	if depth == 0 || r.IntN(6) == 0 {
		return []cty.Type{cty.String, cty.String, cty.Number, cty.DynamicPseudoType}[r.IntN(4)]
	}
	inner := randomType(r, depth-1)
	object := cty.ObjectWithOptionalAttrs(map[string]cty.Type{"a": inner, "c": inner}, []string{"c"})
	return [][]cty.Type{{cty.Map(inner), object}, {cty.List(inner), cty.Set(inner)}}[depth%2][r.IntN(2)]
}

func TestConvertGivesWhatCtyGives(t *testing.T) {
	r, converted := rand.New(rand.NewPCG(1, 0)), 0
	for range 40_000 {
		depth := 1 + r.IntN(3)
		v, ty := randomValue(r, depth), randomType(r, depth)
		want, wantErr := convert.Convert(v, ty)
		got, err := Convert(v, ty)
		if (err == nil) != (wantErr == nil) || err == nil && !got.RawEquals(want) {
			t.Fatalf("%#v to %#v\ngives %#v, %v\nwant  %#v, %v", v, ty, got, err, want, wantErr)
		}
		if err == nil {
			converted++
		}
	}
	if converted < 5000 {
		t.Errorf("only %d values convert", converted)
	}
}

func TestSetGivesWhatCtyGives(t *testing.T) {
	r, many := rand.New(rand.NewPCG(1, 0)), 0
	for range 20_000 {
		list, err := convert.Convert(randomValue(r, 1+r.IntN(2)), cty.List(cty.DynamicPseudoType))
		if err != nil || !list.IsKnown() || list.IsMarked() || list.LengthInt() == 0 {
			continue
		}
		copies := 2
		if !list.IsWhollyKnown() && r.IntN(50) == 0 {
			copies = manyUnknowns
			many++
		}
		elements := slices.Repeat(list.AsValueSlice(), copies)
		got, want := Set(elements), cty.SetVal(elements)
		first, _ := elements[0].UnmarkDeep()
		if !got.RawEquals(want) || !got.Length().RawEquals(want.Length()) || !got.HasElement(first).RawEquals(want.HasElement(first)) {
			t.Fatalf("%#v\ngives %#v\nwant  %#v", elements, got, want)
		}
	}
	if many < 10 {
		t.Errorf("only %d sets hold many unknowns", many)
	}
}

func TestUnifyGivesWhatCtyGives(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	for range 5000 {
		depth := r.IntN(3)
		a, b := randomValue(r, depth).Type(), randomValue(r, depth).Type()
		types := []cty.Type{a, b, a}
		want, _ := convert.UnifyUnsafe(types)
		if got := Unify(slices.Values(types)); (got == cty.NilType) != (want == cty.NilType) || got != cty.NilType && !got.Equals(want) {
			t.Fatalf("%#v\ngives %#v\nwant  %#v", types, got, want)
		}
	}
}

func TestConformGivesWhatHCLGives(t *testing.T) {
	r, filled := rand.New(rand.NewPCG(1, 0)), 0
	for _, constraint := range []string{"list(%s)", "set(%s)", "map(%s)"} {
		for _, attribute := range []string{`string, "x"`, "number, 2", "bool, true", "any, 2"} {
			source := fmt.Sprintf(constraint, "object({a = optional("+attribute+"), c = optional("+attribute+")})")
			expr, _ := hclsyntax.ParseExpression([]byte(source), "", hcl.InitialPos)
			ty, defaults, _ := typeexpr.TypeConstraintWithDefaults(expr)
			for range 2000 {
				elements, named := []cty.Value{}, map[string]cty.Value{}
				for _, key := range []string{"x", "y"} {
					named[key] = cty.ObjectVal(map[string]cty.Value{"a": randomValue(r, 0)})
					elements = append(elements, named[key])
				}
				v, err := convert.Convert(cty.TupleVal(elements), cty.List(cty.DynamicPseudoType))
				if ty.IsMapType() {
					v, err = convert.Convert(cty.ObjectVal(named), cty.Map(cty.DynamicPseudoType))
				}
				if err != nil {
					continue
				}
				want, wantErr := convert.Convert(defaults.Apply(v), ty)
				got, err := Conform(v, ty, defaults)
				if (err == nil) != (wantErr == nil) || err == nil && !got.RawEquals(want) {
					t.Fatalf("%#v to %s\ngives %#v, %v\nwant  %#v, %v", v, source, got, err, want, wantErr)
				}
				if err == nil {
					filled++
				}
			}
		}
	}
	if filled < 5000 {
		t.Errorf("only %d values conform", filled)
	}
}
