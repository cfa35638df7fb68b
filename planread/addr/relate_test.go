package addr_test

import (
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"planx/planread/addr"
)

func parsed(t *testing.T, text string) addr.Target {
	t.Helper()
	target, err := addr.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return target
}

func TestContains(t *testing.T) {
	for _, c := range []struct {
		outer, inner string
		want         bool
	}{
		{"", "module.a.x.y", true},
		{"module.a", `module.a["k"].module.b.x.y[0]`, true},
		{"module.a", "module.ab.x.y", false},
		{"module.a[0]", "module.a[1].x.y", false},
		{"module.a[0]", "module.a", false},
		{"x.y", "x.y[3].id", true},
		{"x.y", "x.yz", false},
		{"x.y", "module.a.x.y", false},
		{"x.y", "data.x.y", false},
		{"module.a.x.y[1]", "module.a[0].x.y[1].tags", true},
		{"var.a.b", `var.a["b"][0]`, true},
		{"var.a.b", "var.a", false},
		{"var.a", "local.a", false},
	} {
		if got := parsed(t, c.outer).Contains(parsed(t, c.inner)); got != c.want {
			t.Errorf("%q contains %q: got %v", c.outer, c.inner, got)
		}
	}
}

func TestRelocate(t *testing.T) {
	for _, c := range []struct{ address, from, to, want string }{
		{"x.a[2]", "x.a", "module.m.x.b", "module.m.x.b[2]"},
		{"x.a", "x.a", `x.a["k"]`, `x.a["k"]`},
		{"x.a[0]", "x.a", `x.a["k"]`, ""},
		{"x.a[0]", "x.a[0]", "x.a", "x.a"},
		{"x.ab", "x.a", "x.b", ""},
		{"module.m.x.a", "x.a", "x.b", ""},
		{"module.m[1].module.n.x.a", "module.m", "module.o.module.p", "module.o.module.p[1].module.n.x.a"},
		{"module.m[1].x.a", "module.m[1]", `module.m["k"]`, `module.m["k"].x.a`},
		{"module.m[1].x.a", "module.m", `module.m["k"]`, ""},
	} {
		moved, ok := parsed(t, c.address).Relocate(parsed(t, c.from), parsed(t, c.to))
		if ok != (c.want != "") || ok && moved.String() != c.want {
			t.Errorf("%s, moved from %s to %s: got %s, %v", c.address, c.from, c.to, moved, ok)
		}
	}
}

func TestAddressOfAnExpression(t *testing.T) {
	e, _ := hclsyntax.ParseExpression([]byte(`module.m[each.key].x.a[0]`), "", hcl.InitialPos)
	open, err := addr.OfExpression(e, nil)
	if err != nil || open.String() != "module.m[*].x.a[0]" || !open.HasAnyKey() || open.WithoutKeys().String() != "module.m.x.a" {
		t.Errorf("with no keys: %s, %v", open, err)
	}
	keyed, err := addr.OfExpression(e, func(hclsyntax.Expression) cty.Value { return cty.StringVal("k") })
	if err != nil || keyed.String() != `module.m["k"].x.a[0]` || !open.Contains(keyed) {
		t.Errorf("with keys: %s, %v", keyed, err)
	}
	if inner, ok := keyed.RelativeTo(keyed.Module); !ok || inner.String() != "x.a[0]" || inner.In(keyed.Module).String() != keyed.String() {
		t.Errorf("inside its module: %s, %v", inner, ok)
	}
}
