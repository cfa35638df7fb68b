package schema

import (
	"sync"

	"planx/planread/config"
)

var builtin = sync.OnceValue(func() *catalog {
	return newCatalog(Cache{}, "", "", func() (entries, error) {
		return entries{
			config.BuiltinProvider + " resource terraform_data": []byte(`{"attributes": {
				"id":               {"type": "string", "computed": true},
				"input":            {"type": "dynamic", "optional": true},
				"output":           {"type": "dynamic", "computed": true},
				"triggers_replace": {"type": "dynamic", "optional": true}}}`),
			config.BuiltinProvider + " data terraform_remote_state": []byte(`{"attributes": {
				"backend":   {"type": "string", "required": true},
				"config":    {"type": "dynamic", "optional": true},
				"defaults":  {"type": "dynamic", "optional": true},
				"outputs":   {"type": "dynamic", "computed": true},
				"workspace": {"type": "string", "optional": true}}}`),
		}, nil
	})
})
