package eval_test

import (
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"planx/eval"
	"planx/internal/testkit/live"
	"planx/planread/schema"
)

func TestSecretsWithoutAPlan(t *testing.T) {
	dir := live.Dir(t, map[string]string{
		"child/main.tf": variable(`default = "s-default"`+"\nsensitive = true") + "output \"o\" {\n value = \"s-output\"\n sensitive = true\n}",
		"main.tf": call("count = 0\nv = \"s-unused\"") + "module \"used\" { source = \"./child\" }\n" + local(`[for s in ["s-loop"] : sensitive(s)]`) + `
resource "a_thing" "x" {
  name = "plain"
  dynamic "login" {
    for_each = ["s-nested"]
    content {
      password = login.value
      token    = "s-write-only"
    }
  }
}
resource "b_thing" "x" {
  dynamic "part" {
    for_each = ["s-dynamic"]
    content { text = sensitive(part.value) }
  }
}`,
		"schema.json": `{"format_version": "1.0", "provider_schemas": {"registry.opentofu.org/hashicorp/a": {"resource_schemas": {"a_thing": {"block": {
			"attributes": {"name": {"type": "string", "optional": true}},
			"block_types": {"login": {"nesting_mode": "list", "block": {"attributes": {
				"password": {"type": "string", "optional": true, "sensitive": true},
				"token": {"type": "string", "optional": true, "write_only": true}}}}}}}}}}}`,
	})
	in := inputs(dir, defaultEngine)
	in.Schemas = must(schema.Open(schema.Options{File: dir + "/schema.json"}))
	var found strings.Builder
	for _, secret := range eval.New(in).Query(t.Context()).Secrets() {
		for _, part := range cty.DeepValues(secret) {
			if part.IsMarked() {
				found.WriteString(shown(part))
			}
		}
	}
	for _, want := range []string{"s-default", "s-output", "s-unused", "s-loop", "s-nested", "s-write-only", "s-dynamic"} {
		if !strings.Contains(found.String(), want) {
			t.Errorf("%s is not among %s", want, &found)
		}
	}
	if strings.Contains(found.String(), "plain") {
		t.Errorf("a plain argument is among %s", &found)
	}
}
