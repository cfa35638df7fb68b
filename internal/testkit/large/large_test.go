package large_test

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"planx/internal/testkit/large"
	"planx/internal/testkit/live"
)

func TestMultipliedPlanIsTheEnginesPlan(t *testing.T) {
	for _, root := range []large.Root{{Instances: 150}, {Instances: 150, Blocked: true}} {
		t.Run(fmt.Sprintf("%+v", root), func(t *testing.T) {
			engine, dir := live.Engine(t, "tofu"), t.TempDir()
			if err := root.Write(dir); err != nil {
				t.Fatal(err)
			}
			engine.Init(t, dir)
			planned := engine.Plan(t, dir)
			if planned.Failed != root.Blocked {
				t.Fatalf("errors: %q", planned.Errors)
			}
			// The engine lists modules and relevant attributes in no fixed order.
			anyOrder := cmpopts.SortSlices(func(a, b any) bool { return name(a) < name(b) })
			if diff := cmp.Diff(decode(t, planned.JSON), decode(t, root.Plan()), anyOrder); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func name(element any) string {
	object, _ := element.(map[string]any)
	return fmt.Sprint(object["address"], object["resource"], object["attribute"])
}

func decode(t *testing.T, text []byte) (plan map[string]any) {
	t.Helper()
	if err := json.Unmarshal(text, &plan); err != nil {
		t.Fatal(err)
	}
	delete(plan, "timestamp")
	return plan
}
