package code_test

import (
	"math/rand/v2"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"planx/rewrite/code"
)

func parse(t *testing.T, text string) hclsyntax.Expression {
	t.Helper()
	// As an argument, where a line may not end outside brackets.
	file, diags := hclsyntax.ParseConfig([]byte("a = "+text+"\n"), "", hcl.InitialPos)
	if diags.HasErrors() {
		t.Fatalf("%s: %s", text, diags)
	}
	return file.Body.(*hclsyntax.Body).Attributes["a"].Expr
}

func valueOf(t *testing.T, text string) cty.Value {
	t.Helper()
	v, diags := parse(t, text).Value(nil)
	if diags.HasErrors() {
		t.Fatalf("%s: %s", text, diags)
	}
	return v
}

// number builds a random expression, and works out its value without the text.
func number(r *rand.Rand, depth int) (code.Expr, int) {
	if depth == 0 {
		n := r.IntN(7) - 3
		return code.Int(n), n
	}
	a, x := number(r, depth-1)
	b, y := number(r, r.IntN(depth))
	switch r.IntN(5) {
	case 0:
		return code.Binary(a, hclsyntax.OpSubtract, b), x - y
	case 1:
		return code.Binary(b, hclsyntax.OpSubtract, a), y - x
	case 2:
		return code.Binary(a, hclsyntax.OpMultiply, b), x * y
	case 3:
		return code.Tuple(code.Object(code.Item{Key: code.Text("k"), Value: a})).EachAttr("k").Index(code.Int(0)), x
	}
	condition, holds := truth(r, depth-1)
	if holds {
		return code.If(condition, a, b), x
	}
	return code.If(condition, a, b), y
}

func truth(r *rand.Rand, depth int) (code.Expr, bool) {
	if depth == 0 {
		holds := r.IntN(2) == 0
		return code.Bool(holds), holds
	}
	a, x := truth(r, depth-1)
	b, y := truth(r, r.IntN(depth))
	switch r.IntN(5) {
	case 0:
		return a.And(b), x && y
	case 1:
		return a.Or(b), x || y
	case 2:
		return b.Is(a), x == y
	case 3:
		return code.Not(a), !x
	}
	size, n := number(r, depth-1)
	return size.Exceeds(code.Int(0)), n > 0
}

func TestWhatIsBuiltMeansWhatItsPartsDo(t *testing.T) {
	for seed := range uint64(500) {
		e, want := number(rand.New(rand.NewPCG(seed, 0)), 4)
		if got := valueOf(t, e.String()); !got.Equals(cty.NumberIntVal(int64(want))).True() {
			t.Errorf("%s is %#v, not %d", e, got, want)
		}
	}
}

func TestParenthesesStandOnlyWhereTheyHelp(t *testing.T) {
	a, b, c := code.Name("a"), code.Name("b"), code.Name("c")
	item := func(key, value code.Expr) code.Item { return code.Item{Key: key, Value: value} }
	source := func(text string) code.Expr {
		return code.Of(parse(t, "("+text+"\n)").(*hclsyntax.ParenthesesExpr).Expression, text)
	}
	for want, got := range map[string]code.Expr{
		"a && b && c":                          a.And(b.And(c)),
		"(a || b) && c":                        a.Or(b).And(c),
		"a != null ? a : (b ? c : a)":          code.If(a.IsNot(code.Null), a, code.If(b, c, a)),
		"(a[*].id)[0]":                         source("a[*].id").Index(code.Int(0)),
		"!(a\n&& b)":                           code.Not(source("a\n&& b")),
		"f(a ? [\n] : b)":                      code.Call("f", source("a ? [\n] : b")),
		"f((<<E\nx\nE\n))":                     code.Call("f", source("<<E\nx\nE")),
		`a["b c"].d`:                           a.Attr("b c").Attr("d"),
		`"x-${a}/${b}"`:                        code.Template(source(`"x-${a}"`), code.Text("/"), b),
		`"${"$"}${a}"`:                         code.Template(code.Text("$"), a),
		`{ k = a, "for" = b, (c) = c }`:        code.Object(item(code.Text("k"), a), item(code.Text("for"), b), item(c, c)),
		"[for a_2 in a ? b : c : a.a_2]":       code.For(code.Fresh("a", a.Attr("a_2")), code.If(a, b, c)).Tuple(a.Attr("a_2")),
		"{ for a, b in c : a => b if b != c }": code.Loop{Key: a, Value: b, In: c, If: b.IsNot(c)}.Object(a, b),
	} {
		if parse(t, got.String()); got.String() != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestAReplacementFitsItsParent(t *testing.T) {
	difference := code.Binary(code.Name("a"), hclsyntax.OpSubtract, code.Name("b"))
	parent := parse(t, "x - y").(*hclsyntax.BinaryOpExpr)
	if left, right := difference.InPlaceOf(parent.LHS, parent), difference.InPlaceOf(parent.RHS, parent); left != "a - b" || right != "(a - b)" {
		t.Errorf("got %s on the left and %s on the right", left, right)
	}
}
