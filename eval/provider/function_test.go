package provider_test

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/zclconf/go-cty/cty"

	"planx/eval/funcs"
	"planx/eval/profile"
	"planx/eval/provider"
	"planx/internal/mark"
	"planx/internal/testkit/testprovider"
	"planx/planread/config"
	"planx/planread/schema"
)

func TestMain(m *testing.M) { testprovider.Main(m) }

var six = testprovider.Source("six")

// installed gives the options of a directory that has the test providers, and an empty cache.
func installed(t *testing.T) provider.Options {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "a root [1]")
	testprovider.Install(t, providersDir(dir))
	return provider.Options{Dir: dir, Start: true, Cache: &schema.Cache{Dir: t.TempDir()}}
}

func providersDir(root string) string { return filepath.Join(root, ".terraform", "providers") }

func open(t *testing.T, o provider.Options) (*schema.Set, *provider.Pool) {
	t.Helper()
	set, pool, err := provider.Open(o)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(pool.Close)
	return set, pool
}

func callAs(ctx context.Context, pool *provider.Pool, engine, source, name string, args ...cty.Value) (cty.Value, error) {
	p, err := profile.Parse(engine)
	if err != nil {
		return cty.NilVal, err
	}
	f, err := pool.Function(ctx, source, name, p)
	if err != nil {
		return cty.NilVal, err
	}
	return f.Call(args)
}

func misbehave(ctx context.Context, pool *provider.Pool, how string) (cty.Value, error) {
	return callAs(ctx, pool, "tofu", six, "misbehave", cty.StringVal(how))
}

func wantUnavailable(t *testing.T, err error, reason string) {
	t.Helper()
	if u, ok := errors.AsType[*funcs.Unavailable](err); !ok || !strings.Contains(u.Reason, reason) {
		t.Errorf("got %v, want unavailable because %q", err, reason)
	}
}

func wantWorking(t *testing.T, pool *provider.Pool, fresh string) {
	t.Helper()
	if v, err := callAs(t.Context(), pool, "tofu", six, "echo", cty.StringVal(fresh)); err != nil || !v.RawEquals(cty.StringVal(fresh)) {
		t.Errorf("echo(%q) = %#v, %v", fresh, v, err)
	}
}

type callCase struct {
	engine, function string
	args             []cty.Value
	want             cty.Value
	refusal          string
}

func (c callCase) check(t *testing.T, pool *provider.Pool, source string) {
	t.Helper()
	got, err := callAs(t.Context(), pool, c.engine, source, c.function, c.args...)
	_, unavailable := errors.AsType[*funcs.Unavailable](err)
	switch {
	case c.refusal != "" && (err == nil || unavailable || !strings.Contains(err.Error(), c.refusal) || strings.Contains(err.Error(), "hunter2")):
		t.Errorf("%s %s%#v: got the error %v, want %q", source, c.function, c.args, err, c.refusal)
	case c.refusal == "" && (err != nil || !got.RawEquals(c.want)):
		t.Errorf("%s %s%#v = %#v, %v; want %#v", source, c.function, c.args, got, err, c.want)
	}
}

func args(values ...cty.Value) []cty.Value { return values }

var (
	a       = cty.StringVal("a")
	unknown = cty.UnknownVal(cty.String)
	partly  = cty.ListVal(args(a, unknown))
	secret  = cty.StringVal("hunter2").Mark(mark.Sensitive)
)

func TestCalls(t *testing.T) {
	_, pool := open(t, installed(t))
	nested := cty.ObjectVal(map[string]cty.Value{"set": cty.SetVal(args(a)), "big": cty.MustParseNumberVal("12345678901234567890123")})
	cases := []callCase{
		{"tofu", "count_strict", args(cty.ListVal(args(a, a))), cty.NumberIntVal(2), ""},
		{"tofu", "count_strict", args(partly), cty.UnknownVal(cty.Number), ""},
		{"terraform", "count_strict", args(partly), cty.UnknownVal(cty.Number), ""},
		{"tofu@1.8.4", "count_strict", args(partly), cty.NilVal, "received an unknown value"},
		{"tofu@1.8.4", "count_strict", args(cty.UnknownVal(partly.Type())), cty.UnknownVal(cty.Number), ""},
		{"tofu", "count_strict", args(cty.NullVal(partly.Type())), cty.NilVal, "must not be null"},
		{"tofu", "count_lenient", args(partly), cty.NumberIntVal(1), ""},
		{"tofu", "count_lenient", args(cty.UnknownVal(partly.Type())), cty.Zero, ""},
		{"tofu", "echo", args(nested), nested, ""},
		{"tofu", "echo", args(cty.NullVal(cty.String)), cty.NullVal(cty.String), ""},
		{"tofu", "arity", nil, cty.Zero, ""},
		{"tofu", "arity", args(a, a, a), cty.NumberIntVal(3), ""},
		{"tofu", "arity", args(a, secret), cty.NumberIntVal(2).Mark(mark.Sensitive), ""},
		{"tofu", "arity", args(unknown, secret), cty.UnknownVal(cty.Number).Mark(mark.Sensitive), ""},
		{"tofu", "count_strict", args(cty.ListVal(args(a.Mark(mark.Ephemeral)))), cty.NumberIntVal(1).Mark(mark.Ephemeral), ""},
		{"tofu", "misbehave", args(a), cty.NilVal, `cannot "a"`},
		{"tofu", "misbehave", args(secret), cty.NilVal, "message is hidden"},
		{"tofu", "missing", nil, cty.NilVal, `no function named "missing"`},
	}
	for _, name := range testprovider.Names {
		for _, c := range cases {
			c.check(t, pool, testprovider.Source(name))
		}
	}
}

func TestBuiltinFunctionsNeedNoPool(t *testing.T) {
	object := cty.ObjectVal(map[string]cty.Value{"a": a, "bb": cty.True})
	for _, c := range []callCase{
		{"tofu", "encode_tfvars", args(object), cty.StringVal("a  = \"a\"\nbb = true\n"), ""},
		{"tofu", "decode_tfvars", args(cty.StringVal("a = \"a\"\nbb = true")), object, ""},
		{"tofu", "decode_tfvars", args(cty.StringVal("a = var.x")), cty.NilVal, "Variables not allowed"},
		{"tofu", "decode_tfvars", args(secret), cty.NilVal, "message is hidden"},
		{"tofu", "encode_expr", args(secret), cty.StringVal(`"hunter2"`).Mark(mark.Sensitive), ""},
		{"tofu", "encode_expr", args(partly), cty.NilVal, "not wholly known"},
		{"terraform", "encode_expr", args(partly), unknown.Refine().NotNull().StringPrefixFull("[").NewValue(), ""},
		{"tofu@1.9.1", "encode_expr", args(a), cty.NilVal, "has no functions"},
	} {
		c.check(t, nil, config.BuiltinProvider)
	}
}

func TestNothingStartsUnlessAllowedAndNeeded(t *testing.T) {
	log, o := testprovider.NewLog(t), installed(t)
	open(t, o)
	o.Start = false
	set, pool := open(t, o)
	_, err := misbehave(t.Context(), pool, "shout")
	wantUnavailable(t, err, "--providers")
	if set.Has(six) || len(log.Processes("start")) > 0 {
		t.Error("a provider was started")
	}
}

func TestEqualCallsReachOneProviderOnce(t *testing.T) {
	log := testprovider.NewLog(t)
	_, pool := open(t, installed(t))
	var callers sync.WaitGroup
	for i := range 20 {
		callers.Go(func() { wantWorking(t, pool, fmt.Sprint(i%2)) })
	}
	callers.Wait()
	if starts, calls := len(log.Processes("start")), len(log.Processes("echo")); starts != 1 || calls != 2 {
		t.Errorf("%d starts and %d calls, want 1 and 2", starts, calls)
	}
}

func TestHangOrCrashCostsOneAnswer(t *testing.T) {
	for how, reason := range map[string]string{"hang": "did not answer within", "crash": "crashed"} {
		t.Run(how, func(t *testing.T) {
			log, o := testprovider.NewLog(t), installed(t)
			o.CallTimeout = 2 * time.Second
			_, pool := open(t, o)
			for range 2 {
				_, err := misbehave(t.Context(), pool, how)
				wantUnavailable(t, err, reason)
			}
			if n := len(log.Processes("misbehave")); n != 1 {
				t.Errorf("the failed call was made %d times", n)
			}
			if _, err := misbehave(t.Context(), pool, "shout"); err != nil {
				t.Errorf("the next call failed too: %v", err)
			}
		})
	}
}

func TestFunctionThatKeepsCrashingIsGivenUp(t *testing.T) {
	log := testprovider.NewLog(t)
	_, pool := open(t, installed(t))
	for i := range 10 {
		_, err := misbehave(t.Context(), pool, fmt.Sprint("crash ", i))
		wantUnavailable(t, err, "crashed")
	}
	if n := len(log.Processes("misbehave")); n != 3 {
		t.Errorf("it was called %d times, want 3", n)
	}
	wantWorking(t, pool, "another function")
}

func TestInterruptEndsAHangAndIsNotRemembered(t *testing.T) {
	log := testprovider.NewLog(t)
	_, pool := open(t, installed(t))
	for calls := 1; calls <= 2; calls++ {
		ctx, interrupt := context.WithCancel(t.Context())
		done := make(chan error)
		go func() { _, err := misbehave(ctx, pool, "hang"); done <- err }()
		eventually(t, "the call arrives", func() bool { return len(log.Processes("misbehave")) == calls })
		interrupt()
		wantUnavailable(t, <-done, "canceled")
	}
	wantWorking(t, pool, "after an interrupt")
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}
