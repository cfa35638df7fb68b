package funcs_test

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"errors"
	seeded "math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"

	"planx/eval/funcs"
	"planx/eval/profile"
	"planx/internal/mark"
	"planx/internal/testkit/live"
)

func library(t *testing.T, engine, dir string) *funcs.Library {
	t.Helper()
	p, err := profile.Parse(engine)
	if err != nil {
		t.Fatal(err)
	}
	return funcs.New(p, funcs.Env{Dir: dir})
}

func texts(all ...string) []cty.Value {
	values := make([]cty.Value, len(all))
	for i, s := range all {
		values[i] = cty.StringVal(s)
	}
	return values
}

func TestEveryNameOfAProfileIsDefined(t *testing.T) {
	for _, engine := range []string{"tofu@1.6", "tofu@1.13", "terraform@1.3", "terraform@1.15"} {
		p, _ := profile.Parse(engine)
		l := funcs.New(p, funcs.Env{})
		for _, name := range p.Functions() {
			if needsSyntax := name == "try" || name == "can" || name == "convert"; (l.Lookup(name) == nil) != needsSyntax {
				t.Errorf("%s: %s is %v", engine, name, l.Lookup(name))
			}
		}
	}
	if library(t, "terraform", "").Lookup("urldecode") != nil {
		t.Error("Terraform has a function that only OpenTofu has")
	}
}

func TestFileFunctions(t *testing.T) {
	dir := live.Dir(t, map[string]string{"a[1]/abc.txt": "abc", "a[1]/saved.txt": "\ufeffa\r\n", "a[1]/sub/raw.bin": "\xff", "a[1]/sub/é.txt": ""})
	dir = filepath.Join(dir, "a[1]") // the working directory's name is no pattern
	l := library(t, "tofu", dir)
	for _, c := range []struct {
		call []string
		want cty.Value
	}{
		{[]string{"file", "abc.txt"}, cty.StringVal("abc")},
		{[]string{"file", filepath.Join(dir, "sub", "..", "abc.txt")}, cty.StringVal("abc")},
		{[]string{"file", "saved.txt"}, cty.StringVal("\ufeffa\r\n")},
		{[]string{"filebase64", "sub/raw.bin"}, cty.StringVal("/w==")},
		{[]string{"filemd5", "abc.txt"}, cty.StringVal("900150983cd24fb0d6963f7d28e17f72")},
		{[]string{"filebase64sha256", "abc.txt"}, cty.StringVal("ungWv48Bz+pBQUDeXa4iI7ADYaOWF3qctBD/YfIAFa0=")},
		{[]string{"fileexists", "abc.txt"}, cty.True},
		{[]string{"fileexists", "absent"}, cty.False},
		{[]string{"fileset", ".", "**/*.txt"}, cty.SetVal(texts("abc.txt", "saved.txt", "sub/é.txt"))},
		{[]string{"fileset", "sub", "../a*"}, cty.SetVal(texts("../abc.txt"))},
		{[]string{"fileset", "absent", "*"}, cty.SetValEmpty(cty.String)},
		{[]string{"abspath", "sub/../x"}, cty.StringVal(filepath.ToSlash(filepath.Join(dir, "x")))},
	} {
		if got, err := l.Lookup(c.call[0]).Call(texts(c.call[1:]...)); err != nil || !got.RawEquals(c.want) {
			t.Errorf("%q gives %#v and %v", c.call, got, err)
		}
	}
	for _, c := range []struct {
		function, path, message string
		unavailable             bool
	}{
		{"file", "absent", `no file "absent"`, true},
		{"filesha1", "absent", `no file "absent"`, true},
		{"file", "sub", "is a directory", false},
		{"fileexists", "sub", "not a regular file", false},
		{"file", "sub/raw.bin", "use filebase64", false},
	} {
		_, err := l.Lookup(c.function).Call(texts(c.path))
		if err == nil || !strings.Contains(err.Error(), c.message) || errors.As(err, new(*funcs.Unavailable)) != c.unavailable {
			t.Errorf("%s(%q) gives %#v", c.function, c.path, err)
		}
	}
}

func TestLargeFileIsRefusedButHashed(t *testing.T) {
	dir := live.Dir(t, map[string]string{"large": ""})
	if err := os.Truncate(filepath.Join(dir, "large"), funcs.MaxText+1); err != nil {
		t.Fatal(err)
	}
	l := library(t, "tofu", dir)
	if _, err := l.Lookup("file").Call(texts("large")); !errors.Is(err, funcs.ErrTooLarge) {
		t.Errorf("file gives %v", err)
	}
	if _, err := l.Lookup("filemd5").Call(texts("large")); err != nil {
		t.Errorf("filemd5 gives %v", err)
	}
}

func TestRSADecrypt(t *testing.T) {
	key, err := rsa.GenerateKey(rand.Reader, 1024)
	if err != nil {
		t.Fatal(err)
	}
	sealed, err := rsa.EncryptPKCS1v15(rand.Reader, &key.PublicKey, []byte("hello")) //nolint:staticcheck // the padding that the engines use
	if err != nil {
		t.Fatal(err)
	}
	private := pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)})
	got, err := library(t, "tofu", "").Lookup("rsadecrypt").Call(texts(base64.StdEncoding.EncodeToString(sealed), string(private)))
	if err != nil || !got.RawEquals(cty.StringVal("hello")) {
		t.Errorf("%#v, %v", got, err)
	}
}

func TestAssumptionsRefineUnknownsAndCheckValues(t *testing.T) {
	l := library(t, "tofu@1.13", "")
	text, list, two := cty.UnknownVal(cty.String), cty.UnknownVal(cty.List(cty.String)), cty.NumberIntVal(2)
	for _, c := range []struct {
		function string
		args     []cty.Value
		want     cty.Value // cty.NilVal for an error
	}{
		{"assumenotnull", []cty.Value{text}, text.RefineNotNull()},
		{"assumenotnull", []cty.Value{cty.NullVal(cty.String)}, cty.NilVal},
		{"assumenotnull", []cty.Value{cty.DynamicVal}, cty.NilVal},
		{"assumestringprefix", texts("ab-c", "ab-"), cty.StringVal("ab-c")},
		{"assumestringprefix", texts("x", "ab-"), cty.NilVal},
		{"assumelistlengthmin", []cty.Value{list, two}, list.Refine().CollectionLengthLowerBound(2).NewValue()},
		{"assumelistlengthmin", []cty.Value{cty.ListVal(texts("a")), two}, cty.NilVal},
		{"assumeequal", []cty.Value{text, cty.StringVal("a")}, cty.StringVal("a")},
		{"assumeequal", texts("b", "a"), cty.NilVal},
	} {
		got, err := l.Lookup(c.function).Call(c.args)
		if (err != nil) != (c.want == cty.NilVal) || err == nil && !got.RawEquals(c.want) {
			t.Errorf("%s(%#v) gives %#v and %v", c.function, c.args, got, err)
		}
	}
}

func TestFasterBodiesGiveWhatCtyGives(t *testing.T) {
	l, r := library(t, "terraform@1.15.5", ""), seeded.New(seeded.NewPCG(1, 0))
	object := func(a, b cty.Value) cty.Value { return cty.ObjectVal(map[string]cty.Value{"a": a, "b": b}) }
	a, b, unknown := cty.StringVal("a"), cty.StringVal("b"), cty.UnknownVal(cty.String)
	pools := [][]cty.Value{
		{a, b, a.Mark(mark.Sensitive), cty.NullVal(cty.String), unknown, unknown.RefineNotNull()},
		{cty.Zero, cty.Zero.Negate(), cty.NumberFloatVal(0.1), cty.MustParseNumberVal("0.1"), cty.UnknownVal(cty.Number)},
		{object(a, b), object(b, a), object(a, unknown)},
		{cty.DynamicVal, cty.NullVal(cty.DynamicPseudoType)},
	}
	list := func() cty.Value {
		pool, elements := pools[r.IntN(len(pools))], make([]cty.Value, r.IntN(5))
		for i := range elements {
			elements[i] = pool[r.IntN(len(pool))]
		}
		return cty.TupleVal(elements)
	}
	for range 3000 {
		for name, stock := range map[string]function.Function{"distinct": stdlib.DistinctFunc, "setunion": stdlib.SetUnionFunc} {
			args := []cty.Value{list()}
			if stock.VarParam() != nil {
				args = append(args, list())
			}
			got, err := l.Lookup(name).Call(args)
			want, wantErr := l.Adopt(stock).Call(args)
			if (err == nil) != (wantErr == nil) || !got.RawEquals(want) {
				t.Fatalf("%s of %#v\ngives %#v, %v\nwant  %#v, %v", name, args, got, err, want, wantErr)
			}
		}
	}
}
