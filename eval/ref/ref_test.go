package ref_test

import (
	"fmt"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"planx/eval/ref"
	"planx/planread/addr"
)

func TestWhatAnExpressionSelects(t *testing.T) {
	keys := map[string]cty.Value{"known": cty.StringVal("k"), "later": cty.DynamicVal, "secret": cty.StringVal("s").Mark("sensitive")}
	keyOf := func(e hclsyntax.Expression) cty.Value { return keys[hcl.ExprAsKeyword(e)] }
	for text, want := range map[string]string{
		`var.a.b`:                  `a ["b"] whole`,
		`("${local.a}")[known].c`:  `a ["k"]["c"] whole`,
		`data.t.n[known][later].c`: `data.t.n ["k"] part`,
		`resource.t.n[secret]`:     `t.n  part`,
		`module.m[*].out`:          `m  part`,
		`upper(var.a)`:             `none`,
		`var[known]`:               `Invalid reference`,
	} {
		e, diags := hclsyntax.ParseExpression([]byte(text), "", hcl.InitialPos)
		if diags.HasErrors() {
			t.Fatal(diags)
		}
		if got := describe(ref.Traversal(e, keyOf)); got != want {
			t.Errorf("%s selects %s, want %s", text, got, want)
		}
	}
}

func describe(t hcl.Traversal, whole bool) string {
	if t == nil {
		return "none"
	}
	r, problem := ref.Parse(t)
	if problem != nil {
		return problem.Summary
	}
	name, extent := r.Name, "part"
	if r.Kind == ref.Resource {
		name = r.Resource.String()
	}
	if whole {
		extent = "whole"
	}
	return fmt.Sprint(name, " ", addr.FormatPath(ref.Steps(r.Rest)), " ", extent)
}
