package provider_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"planx/eval/provider"
	"planx/internal/testkit/live"
	"planx/internal/testkit/testprovider"
	"planx/planread/addr"
	"planx/planread/config"
	"planx/planread/schema"
)

var record = flag.Bool("record", false, "write the schema fixture of planread/schema again")

// initialised has the engine install one test provider, under the local name p, beside the given source.
func initialised(t *testing.T, engine *live.Runner, name, source string) string {
	t.Helper()
	mirror := t.TempDir()
	testprovider.Install(t, mirror)
	dir := live.Dir(t, map[string]string{"main.tf": source, "providers.tf": fmt.Sprintf(`
terraform {
  required_providers {
    p         = { source = %q }
    terraform = { source = %q }
  }
}`, testprovider.Source(name), config.BuiltinProvider)})
	engine.Init(t, dir, "-plugin-dir="+mirror)
	return dir
}

// started opens the providers that an engine installed, under the lock file that it wrote.
func started(t *testing.T, dir string) (*schema.Set, *provider.Pool) {
	t.Helper()
	lock, err := config.ReadLock(dir)
	if err != nil {
		t.Fatal(err)
	}
	return open(t, provider.Options{Dir: dir, Lock: lock, Start: true, Cache: &schema.Cache{}})
}

func spelled(t *testing.T, b *schema.Block) string {
	t.Helper()
	text, err := json.Marshal(b)
	if err != nil || b == nil {
		t.Fatalf("no schema: %v", err)
	}
	return string(text)
}

func TestSchemaMatchesEngines(t *testing.T) {
	for _, engine := range []*live.Runner{live.Engine(t, "tofu"), live.Engine(t, "terraform")} {
		for _, name := range testprovider.Names {
			dir := initialised(t, engine, name, "")
			printed := engine.Must(t, dir, "providers", "schema", "-json")
			live.Write(t, dir, map[string]string{"schema.json": string(printed)})
			fromEngine, _ := open(t, provider.Options{SchemaFile: filepath.Join(dir, "schema.json"), Cache: &schema.Cache{}})
			fromProvider, _ := started(t, dir)
			if got, want := spelled(t, thing(fromProvider, name)), spelled(t, thing(fromEngine, name)); got != want {
				t.Errorf("%s on %s:\n got %s\nwant %s", name, engine.Name, got, want)
			}
			checkBuiltinSchemas(t, printed)
			if *record && engine.Name == "tofu" && name == "six" {
				if err := os.WriteFile("../../planread/schema/testdata/six.json", printed, 0o644); err != nil {
					t.Fatal(err)
				}
			}
		}
	}
}

func checkBuiltinSchemas(t *testing.T, printed []byte) {
	t.Helper()
	type types map[string]struct{ Block json.RawMessage }
	var file struct {
		Providers map[string]struct {
			Managed types `json:"resource_schemas"`
			Data    types `json:"data_source_schemas"`
		} `json:"provider_schemas"`
	}
	if err := json.Unmarshal(printed, &file); err != nil {
		t.Fatal(err)
	}
	builtin := file.Providers[config.BuiltinProvider]
	for mode, all := range map[addr.Mode]types{addr.Managed: builtin.Managed, addr.Data: builtin.Data} {
		if len(all) == 0 {
			t.Error("the engine printed no built-in schema")
		}
		for name, declared := range all {
			want, _ := schema.ParseBlock(declared.Block)
			got := (*schema.Set)(nil).Resource(config.BuiltinProvider, addr.Resource{Mode: mode, Type: name})
			if spelled(t, got) != spelled(t, want) {
				t.Errorf("%s:\n got %s\nwant %s", name, spelled(t, got), spelled(t, want))
			}
		}
	}
}
