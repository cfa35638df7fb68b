package verify_test

import (
	"encoding/json"
	"flag"
	"maps"
	"os"
	"strings"
	"testing"

	"planx/internal/testkit/live"
)

var record = flag.Bool("record", false, "make the plans and schemas in testdata again")

func TestRecord(t *testing.T) {
	if !*record {
		t.Skip("runs with -record")
	}
	live.Providers(t, "aws")
	engine := live.Engine(t, "tofu").Offline(t)

	dir := t.TempDir()
	engine.Prepare(t, dir, os.DirFS(builtin.path("before")), os.DirFS(builtin.path(".")))
	builtin.savePlan(t, engine.Plan(t, dir))

	dir = t.TempDir()
	engine.Prepare(t, dir, nil, os.DirFS(rewrites.path(".")))
	rewrites.savePlan(t, engine.Plan(t, dir))
	rewrites.saveSchema(t, engine.Must(t, dir, "providers", "schema", "-json"))
}

func (f fixture) savePlan(t *testing.T, planned live.Planned) {
	t.Helper()
	if planned.Failed {
		t.Fatalf("%s", planned.Log)
	}
	live.Write(t, f.path("."), map[string]string{"plan.json": string(planned.JSON)})
}

// saveSchema keeps only the resource types that the fixture names.
func (f fixture) saveSchema(t *testing.T, printed []byte) {
	t.Helper()
	var file struct {
		FormatVersion string `json:"format_version"`
		Providers     map[string]struct {
			Resources map[string]json.RawMessage `json:"resource_schemas"`
		} `json:"provider_schemas"`
	}
	if err := json.Unmarshal(printed, &file); err != nil {
		t.Fatal(err)
	}
	source := string(must(os.ReadFile(f.path("main.tf"))))
	for _, p := range file.Providers {
		maps.DeleteFunc(p.Resources, func(name string, _ json.RawMessage) bool { return !strings.Contains(source, `"`+name+`"`) })
	}
	live.Write(t, f.path("."), map[string]string{"schema.json": string(must(json.Marshal(file)))})
}
