package provider_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"
	"golang.org/x/mod/sumdb/dirhash"

	"planx/eval/provider"
	"planx/internal/testkit/testprovider"
	"planx/planread/addr"
	"planx/planread/config"
	"planx/planread/schema"
)

func locked(version string, hashes ...string) *config.Lock {
	return &config.Lock{Providers: map[string]*config.LockedProvider{six: {Address: six, Version: version, Hashes: hashes}}}
}

func thing(set *schema.Set, name string) *schema.Block {
	return set.Resource(testprovider.Source(name), addr.Resource{Mode: addr.Managed, Type: name + "_thing"})
}

func TestLockFileIsCheckedBeforeStart(t *testing.T) {
	log, o := testprovider.NewLog(t), installed(t)
	dir := filepath.Dir(testprovider.Program(providersDir(o.Dir), "six"))
	hash, err := dirhash.HashDir(dir, "", dirhash.Hash1)
	if err != nil {
		t.Fatal(err)
	}
	for _, hashes := range [][]string{{"zh:00"}, {"h1:another platform", hash}} {
		o.Lock = locked(testprovider.Version, hashes...)
		_, pool := open(t, o)
		wantWorking(t, pool, "locked")
	}

	if err := os.WriteFile(filepath.Join(dir, "added"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	set, pool := open(t, o)
	_, err = misbehave(t.Context(), pool, "shout")
	wantUnavailable(t, err, "does not match any checksum")
	if thing(set, "six") != nil || !strings.Contains(fmt.Sprint(set.Problems()), "does not match any checksum") {
		t.Errorf("the schema's problems are %v", set.Problems())
	}
	if n := len(log.Processes("start")); n != 2 {
		t.Errorf("%d starts, want only the 2 before the change", n)
	}
}

func TestReleaseThatCannotBeChosen(t *testing.T) {
	o := installed(t)
	o.Lock = locked("2.0.0")
	_, pool := open(t, o)
	_, err := misbehave(t.Context(), pool, "shout")
	wantUnavailable(t, err, "not installed")

	versions := filepath.Join(providersDir(o.Dir), six)
	if err := os.CopyFS(filepath.Join(versions, "2.0.0"), os.DirFS(filepath.Join(versions, testprovider.Version))); err != nil {
		t.Fatal(err)
	}
	o.Lock = nil
	_, pool = open(t, o)
	_, err = misbehave(t.Context(), pool, "shout")
	wantUnavailable(t, err, "several releases")
}

func TestSchemaIsAskedForOnceAndThenNeedsNoProvider(t *testing.T) {
	log, o := testprovider.NewLog(t), installed(t)
	for _, o.Start = range []bool{true, true, false} {
		set, _ := open(t, o)
		for _, name := range testprovider.Names {
			b := thing(set, name)
			if b == nil {
				t.Fatalf("no schema for %s: %v", name, set.Problems())
			}
			if !b.Attributes["token"].WriteOnly || !b.Attributes["secret"].Sensitive || b.ImpliedType().AttributeType("list_block") != cty.DynamicPseudoType {
				t.Errorf("%s has the wrong schema: %#v", name, b.ImpliedType())
			}
		}
	}
	if n := len(log.Processes("start")); n != 2 {
		t.Errorf("%d starts, want one for each provider", n)
	}

	// In a fresh checkout the lock file alone finds the cached release.
	o.Dir = t.TempDir()
	for version, want := range map[string]bool{testprovider.Version: true, "1.0.1": false} {
		o.Lock = locked(version)
		if set, _ := open(t, o); set.Has(six) != want {
			t.Errorf("with %s locked, Has = %t", version, !want)
		}
	}
}

func TestDevOverrideComesBeforeTheLockFile(t *testing.T) {
	built, settings := filepath.Dir(testprovider.Program(providersDir(installed(t).Dir), "six")), filepath.Join(t.TempDir(), "cli.tfrc")
	text := fmt.Sprintf("provider_installation {\n  dev_overrides {\n    # \"a/b\" = \"c\"\n    %q = %q\n  }\n  direct { exclude = [\"x/y\", \"x/z\"] }\n}\n", six, filepath.ToSlash(built))
	if err := os.WriteFile(settings, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	overrides := provider.DevOverrides([]string{"TF_CLI_CONFIG_FILE=" + settings}, true)
	set, pool, err := provider.Open(provider.Options{Dir: t.TempDir(), Lock: locked("9.9.9", "h1:other"), Overrides: overrides, Start: true, Cache: &schema.Cache{}})
	if err != nil {
		t.Fatal(err)
	}
	defer pool.Close()
	if len(overrides) != 1 || thing(set, "six") == nil {
		t.Errorf("with the overrides %v: %v", overrides, set.Problems())
	}
}
