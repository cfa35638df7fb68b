package config_test

import (
	"encoding/json"
	"strings"
	"testing"

	"planx/internal/testkit/live"
	"planx/planread/config"
)

func TestPrecedence(t *testing.T) {
	c := load(t, files{
		"main.tf": `
			variable "a" {}
			variable "b" {}
			variable "c" {}
			variable "d" {}
			variable "e" { type = list(number) }
			variable "f" { type = any }
			variable "g" { type = number }
			variable "h" {}`,
		"terraform.tfvars":      "\ufeffb = 1\r\nc = 1\r\nundeclared = 1\r\n",
		"terraform.tfvars.json": `{"c": "${2}", "d": 2}`,
		".a.auto.tfvars.json":   `{"d": 3, "h": 3}`,
		"b.auto.tfvars":         "d = 4",
		"my vars/x.tfvars":      "e = [5]\nf = 5",
	})
	environ := []string{"TF_VAR_a=[0]", "TF_VAR_b=0", "TF_VAR_other=0", "TF_VAR_e=overridden ["}
	assignments, err := c.Assignments(environ, []config.VarFlag{{Text: "e=[6]"}, {File: true, Text: "my vars/x.tfvars"}, {Text: `f={ k = "=" }`}, {Text: "g=7"}})
	if err != nil {
		t.Fatal(err)
	}
	values, sources := map[string]string{}, map[string]string{}
	for name, assignment := range assignments {
		values[name], sources[name] = jsonOf(t, assignment.Value), assignment.Source
		equal(t, assignment.Explicit, strings.Contains("efg", name))
	}
	equal(t, values, files{"a": `"[0]"`, "b": "1", "c": `"${2}"`, "d": "4", "e": "[5]", "f": `{"k":"="}`, "g": `"7"`, "h": "3"})
	equal(t, []string{sources["a"], sources["d"], sources["g"]}, []string{"TF_VAR_a", "b.auto.tfvars", "-var"})

	t.Run("as the engine has it", func(t *testing.T) {
		planned := live.Engine(t, "tofu").WithEnv(environ...).Plan(t, c.Dir, "-var=e=[6]", "-var-file=my vars/x.tfvars", `-var=f={ k = "=" }`, "-var=g=7")
		var plan struct {
			Variables map[string]struct{ Value json.RawMessage }
		}
		if err := json.Unmarshal(planned.JSON, &plan); err != nil {
			t.Fatal(err, planned.Errors)
		}
		for name, value := range values {
			equal(t, value, string(plan.Variables[name].Value))
		}
	})
}

func TestErrorsNameTheSourceAndNeverTheValue(t *testing.T) {
	for _, test := range []struct{ flag, file, content, want string }{
		{flag: "v=hunter2", want: "-var gives to var.v"},
		{flag: `v=["hunter2`, want: "-var gives to var.v"},
		{flag: `v={for k in [1, 2] : "hunter2" => k}`, want: "Duplicate object key"},
		{flag: "hunter2", want: "NAME=VALUE"},
		{flag: "w=hunter2", want: `"w"`},
		{file: "terraform.tfvars", content: "\nv = hunter2", want: "terraform.tfvars:2: Variables not allowed"},
		{file: "terraform.tfvars", content: `v = "%{hunter2}"`, want: "terraform.tfvars:1"},
		{file: "terraform.tfvars", content: `variable "hunter2" {}`, want: "not blocks"},
		{file: "terraform.tfvars", content: "\xff\xfev\x00", want: "UTF-16"},
		{file: "terraform.tfvars.json", content: "{\n\"v\": hunter2}", want: "terraform.tfvars.json:2: Invalid JSON"},
		{file: "terraform.tfvars.json", content: "\ufeff{}", want: "Byte order mark"},
	} {
		sources := files{"main.tf": `variable "v" { type = list(string) }`}
		var flags []config.VarFlag
		if test.file != "" {
			sources[test.file] = test.content
		} else {
			flags = append(flags, config.VarFlag{Text: test.flag})
		}
		_, err := load(t, sources).Assignments(nil, flags)
		if err == nil || strings.Contains(err.Error(), "hunter2") || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%+v: got %v", test, err)
		}
	}
}
