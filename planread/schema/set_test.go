package schema_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"
	"golang.org/x/text/encoding/unicode"

	"planx/internal/testkit/testprovider"
	"planx/planread/addr"
	"planx/planread/config"
	"planx/planread/schema"
)

// The fixture is recorded from the test provider by TestSchemaMatchesEngines in eval/provider.
const fixture = "testdata/six.json"

var (
	six      = testprovider.Source("six")
	sixThing = addr.Resource{Mode: addr.Managed, Type: "six_thing"}
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func write(t *testing.T, path string, content []byte) {
	t.Helper()
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
}

func declaredThing() *tfjson.SchemaBlock {
	var all tfjson.ProviderSchemas
	if err := all.UnmarshalJSON(must(os.ReadFile(fixture))); err != nil {
		panic(err)
	}
	return all.Schemas[six].ResourceSchemas[sixThing.Type].Block
}

// origin is a provider that counts how often it is asked.
type origin struct {
	cache   schema.Cache
	stamp   string
	stopped bool
	fetches atomic.Int32
}

func (o *origin) open() *schema.Set {
	return must(schema.Open(schema.Options{Cache: o.cache, Release: func(string) (schema.Release, bool) {
		release := schema.Release{Key: "../" + six + "/1.0.0", Stamp: o.stamp}
		if !o.stopped {
			release.Fetch = func() ([]schema.Type, error) {
				o.fetches.Add(1)
				return []schema.Type{{Mode: addr.Managed, Name: sixThing.Type, Block: declaredThing()}}, nil
			}
		}
		return release, true
	}}))
}

func (o *origin) wantThing(t *testing.T, fetches int32) {
	t.Helper()
	set := o.open()
	if b := set.Resource(six, sixThing); b == nil || !b.ImpliedType().Equals(thing().ImpliedType()) || set.Problems() != nil {
		t.Fatalf("got %v, with the problems %v", b, set.Problems())
	}
	if got := o.fetches.Load(); got != fetches {
		t.Fatalf("%d fetches, want %d", got, fetches)
	}
}

func (o *origin) onlyFile(t *testing.T) string {
	t.Helper()
	files := must(os.ReadDir(o.cache.Dir))
	if len(files) != 1 {
		t.Fatalf("the cache holds %v, want one file", files)
	}
	return filepath.Join(o.cache.Dir, files[0].Name())
}

func newOrigin(t *testing.T) *origin {
	return &origin{cache: schema.Cache{Dir: t.TempDir()}, stamp: "one build"}
}

func TestCacheIsKeptUntilTheBuildChanges(t *testing.T) {
	o := newOrigin(t)
	o.wantThing(t, 1)
	o.wantThing(t, 1)
	o.stamp = "another build"
	o.wantThing(t, 2)
	o.onlyFile(t)
}

func TestDamagedCacheNeverGivesAWrongSchema(t *testing.T) {
	o := newOrigin(t)
	o.wantThing(t, 1)
	path := o.onlyFile(t)
	whole := must(os.ReadFile(path))
	o.stopped = true
	for i := range whole {
		flipped := []byte(string(whole))
		flipped[i] ^= 0x10
		for _, damaged := range [][]byte{flipped, whole[:i]} {
			write(t, path, damaged)
			if b := o.open().Resource(six, sixThing); b != nil && !b.ImpliedType().Equals(thing().ImpliedType()) {
				t.Fatalf("damage at byte %d gave %#v", i, b.ImpliedType())
			}
		}
	}
}

func TestDamagedCacheIsReplaced(t *testing.T) {
	for name, damage := range map[string]func(string) string{
		"empty":         func(string) string { return "" },
		"cut short":     func(s string) string { return s[:len(s)/2] },
		"future format": func(s string) string { return strings.Replace(s, "planx schemas 1", "planx schemas 9", 1) },
		"entry":         func(s string) string { i := strings.Index(s, "six_thing") + 30; return s[:i] + "xxxx" + s[i+4:] },
	} {
		t.Run(name, func(t *testing.T) {
			o := newOrigin(t)
			o.wantThing(t, 1)
			write(t, o.onlyFile(t), []byte(damage(string(must(os.ReadFile(o.onlyFile(t)))))))
			o.wantThing(t, 2)
			o.wantThing(t, 2)
		})
	}
}

func TestCacheThatCannotBeWrittenOnlyCostsTime(t *testing.T) {
	// Permissions do not stop root, but a file in the way does.
	o := newOrigin(t)
	write(t, filepath.Join(o.cache.Dir, "file"), nil)
	o.cache.Dir = filepath.Join(o.cache.Dir, "file", "planx")
	o.wantThing(t, 1)
	o.wantThing(t, 2)
}

func TestManyAtOnceShareOneCache(t *testing.T) {
	o := newOrigin(t)
	var all sync.WaitGroup
	for range 16 {
		all.Go(func() {
			if set := o.open(); set.Resource(six, sixThing) == nil || set.Problems() != nil {
				t.Errorf("no schema: %v", set.Problems())
			}
		})
	}
	all.Wait()
	o.onlyFile(t)
	o.wantThing(t, o.fetches.Load())
}

func TestProviderThatFailsIsAProblem(t *testing.T) {
	set := must(schema.Open(schema.Options{Release: func(string) (schema.Release, bool) {
		return schema.Release{Fetch: func() ([]schema.Type, error) { return nil, errors.New("it crashed") }}, true
	}}))
	if set.Has(six) || fmt.Sprint(set.Problems()) != "[cannot read the schema of "+six+": it crashed]" {
		t.Errorf("the problems are %v", set.Problems())
	}
}

func TestBuiltinProviderIsAlwaysThere(t *testing.T) {
	var none *schema.Set
	data := none.Resource(config.BuiltinProvider, addr.Resource{Mode: addr.Managed, Type: "terraform_data"})
	state := none.Resource(config.BuiltinProvider, addr.Resource{Mode: addr.Data, Type: "terraform_remote_state"})
	if data.Attributes["id"].Type != cty.String || !state.Attributes["outputs"].Computed || !none.Has(config.BuiltinProvider) || none.Has(six) {
		t.Error("a nil Set must have the built-in provider, and no other")
	}
}

// padded makes a file large enough to be cached.
func padded(content []byte) []byte { return append(content, strings.Repeat(" ", 1<<20)...) }

func TestCacheKeepsOnlyAFewLargeFiles(t *testing.T) {
	cache, content := schema.Cache{Dir: t.TempDir()}, must(os.ReadFile(fixture))
	write(t, filepath.Join(cache.Dir, "a-release.zip"), nil)
	for _, c := range []struct {
		content []byte
		want    int
	}{{content, 1}, {padded(content), 9}} {
		for range 10 {
			file := filepath.Join(t.TempDir(), "schema.json")
			write(t, file, c.content)
			must(schema.Open(schema.Options{File: file, Cache: cache}))
		}
		if got := must(os.ReadDir(cache.Dir)); len(got) != c.want || got[0].Name() != "a-release.zip" {
			t.Errorf("after files of %d bytes, the cache holds %v", len(c.content), got)
		}
	}
}

func TestFileAsPeopleSaveIt(t *testing.T) {
	clean := padded(must(os.ReadFile(fixture)))
	o := schema.Options{File: filepath.Join(t.TempDir(), "my schema.json"), Cache: schema.Cache{Dir: t.TempDir()}}
	for name, content := range map[string][]byte{
		"BOM":    append([]byte("\ufeff"), clean...),
		"UTF-16": must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(clean)),
		"CRLF":   []byte(strings.ReplaceAll(string(clean), `:{`, ":\r\n{")),
	} {
		write(t, o.File, content)
		for _, pass := range []string{"cold", "cached"} {
			if b := must(schema.Open(o)).Resource(six, sixThing); b == nil || !b.ImpliedType().Equals(thing().ImpliedType()) {
				t.Errorf("%s, %s: got %v", name, pass, b)
			}
		}
	}
	write(t, o.File, padded([]byte(`{"format_version": "1.0"}`)))
	if must(schema.Open(o)).Has(six) {
		t.Error("a changed file was answered from the cache")
	}
}

func TestFileThatIsNoSchema(t *testing.T) {
	file := filepath.Join(t.TempDir(), "schema.json")
	for content, want := range map[string]string{
		"":                          "providers schema -json",
		"Error: no lock file":       "providers schema -json",
		"{}":                        "no format_version",
		`{"format_version": "2.0"}`: "newer than this planx",
		`{"format_version": "1.2", "terraform_version": "1.9.1"}`: "a plan or a state",
	} {
		write(t, file, []byte(content))
		if _, err := schema.Open(schema.Options{File: file}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", content, err, want)
		}
	}
}

func FuzzParseBlock(f *testing.F) {
	for _, seed := range []string{
		`{"attributes": {"a": null}}`, `{"attributes": {"a": {}}}`, `{"block_types": {"a": null}}`,
		`{"attributes": {"a": {"type": ["object", {}, ["missing"]]}}}`, `{"attributes": {"a": {"type": ["list", null]}}}`,
		`{"attributes": {"a": {"nested_type": {"nesting_mode": "set", "attributes": {"b": {"type": "dynamic", "computed": true}}}}}}`,
		`{"block_types": {"a": {"nesting_mode": "group", "block": {"attributes": {"b": {"type": "bool", "sensitive": true}}}}}}`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, src []byte) {
		b, err := schema.ParseBlock(src)
		if err != nil {
			return
		}
		if errs := b.MarkSensitive(b.Created(must(b.Object(nil)))).Type().TestConformance(b.ImpliedType()); errs != nil {
			t.Errorf("an empty block does not have its own type: %v", errs)
		}
	})
}
