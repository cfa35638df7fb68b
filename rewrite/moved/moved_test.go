package moved_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"planx/explain/change/rename"
	"planx/internal/testkit/live"
	"planx/planread/addr"
	"planx/planread/config"
	"planx/rewrite/moved"
)

func TestPatchAppendsToTheFileOfEachModule(t *testing.T) {
	sources, err := config.Load(live.Dir(t, map[string]string{
		"main.tf":          `module "inner" { source = "./inner" }`,
		"moved.tf":         "\ufeff# Older moves.\r\n# None yet.",
		"inner/moved.tofu": "# It hides a moved.tf.\n",
	}), config.Options{OpenTofuFiles: true})
	if err != nil {
		t.Fatal(err)
	}
	block := func(m *config.Module, key string) *rename.Block {
		from := addr.Target{Kind: addr.KindResource, Resource: addr.Resource{Type: "t", Name: "a"}}
		to := from
		to.Key = addr.StringKey(key)
		return &rename.Block{From: from, To: to, Module: m}
	}
	patch, err := moved.Patch(sources, []*rename.Block{block(sources.Root, `${x}"`), block(sources.Root.Called("inner"), "k")})
	if err != nil {
		t.Fatal(err)
	}
	got := map[string]string{}
	for _, change := range patch {
		got[change.Name] = string(change.After)
	}
	want := map[string]string{
		"moved.tf":         "\ufeff# Older moves.\r\n# None yet.\r\n\r\nmoved {\r\n  from = t.a\r\n  to   = t.a[\"$${x}\\\"\"]\r\n}\r\n",
		"inner/moved.tofu": "# It hides a moved.tf.\n\nmoved {\n  from = t.a\n  to   = t.a[\"k\"]\n}\n",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
