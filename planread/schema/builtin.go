package schema

import "sync"

// Builtin is the source address of the provider that is part of the engines.
const Builtin = "terraform.io/builtin/terraform"

var builtin = sync.OnceValue(func() *catalog {
	return newCatalog(Cache{}, "", "", func() (entries, error) {
		return entries{
			Builtin + " resource terraform_data": []byte(`{"attributes": {
				"id":               {"type": "string", "computed": true},
				"input":            {"type": "dynamic", "optional": true},
				"output":           {"type": "dynamic", "computed": true},
				"triggers_replace": {"type": "dynamic", "optional": true}}}`),
			Builtin + " data terraform_remote_state": []byte(`{"attributes": {
				"backend":   {"type": "string", "required": true},
				"config":    {"type": "dynamic", "optional": true},
				"defaults":  {"type": "dynamic", "optional": true},
				"outputs":   {"type": "dynamic", "computed": true},
				"workspace": {"type": "string", "optional": true}}}`),
		}, nil
	})
})
