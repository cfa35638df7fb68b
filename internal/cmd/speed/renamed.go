//go:build linux

package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"planx/internal/testkit/large"
	"planx/internal/testkit/live"
)

const stateFile = "terraform.tfstate"

var generatedID = regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`)

// halfRenamed makes a state in which two module calls have half of the instances each, and plans it with one call renamed.
// An apply of that size would take hours, so the state is that of one service, multiplied.
func halfRenamed(engine *live.Runner, dir string, size int) {
	check(large.Root{}.Write(dir))
	read := func(name string) string { return string(must(os.ReadFile(filepath.Join(dir, name)))) }
	main := read("main.tf")
	call := main[strings.Index(main, `module "service"`):strings.Index(main, `output "subnet_ids"`)]
	steady := strings.NewReplacer(`module "service"`, `module "steady"`, "each.key", `"steady-${each.key}"`).Replace(call)
	live.Write(t, dir, map[string]string{"steady.tf": steady})
	engine.Init(t, dir)
	engine.Apply(t, dir)

	var state map[string]json.RawMessage
	var resources []json.RawMessage
	check(json.Unmarshal([]byte(read(stateFile)), &state))
	check(json.Unmarshal(state["resources"], &resources))
	networkID := generatedID.FindString(string(resources[0]))
	for n, resource := range resources {
		var named struct{ Module string }
		check(json.Unmarshal(resource, &named))
		// Multiply copies what has the service in its address, and makes the ids differ if they hold its name too.
		text := generatedID.ReplaceAllStringFunc(string(resource), func(id string) string {
			if id == networkID {
				return id
			}
			return id + "-svc0000"
		})
		resources[n] = json.RawMessage(`{"address": ` + string(must(json.Marshal(named.Module))) + "," + text[1:])
	}
	state["resources"], state["outputs"] = must(json.Marshal(resources)), json.RawMessage("{}")
	ofOne, services := must(json.Marshal(state)), size/large.PerService/2
	renamed := strings.NewReplacer(`module "service"`, `module "app"`, "module.service", "module.app").Replace(main)
	live.Write(t, dir, map[string]string{stateFile: string(ofOne), "main.tf": renamed})
	multiply(engine, dir, services)
	live.Write(t, dir, map[string]string{stateFile: string(large.Multiply(ofOne, services))})
}
