package schema

import (
	"sync"

	"planx/planread/config"
)

// The schemas of the built-in provider, before and after terraform_data gained its store block.
var (
	builtin          = sync.OnceValue(func() *catalog { return builtinCatalog(`{}`) })
	builtinWithStore = sync.OnceValue(func() *catalog { return builtinCatalog(storeBlock) })
)

const storeBlock = `{"store": {"nesting_mode": "single", "block": {"attributes": {
	"input":            {"type": "dynamic", "optional": true, "write_only": true},
	"version":          {"type": "dynamic", "optional": true},
	"sensitive":        {"type": "bool", "optional": true},
	"replace":          {"type": "bool", "optional": true},
	"output":           {"type": "dynamic", "computed": true},
	"sensitive_output": {"type": "dynamic", "computed": true, "sensitive": true}}}}}`

func builtinCatalog(blocksOfData string) *catalog {
	return newCatalog(Cache{}, "", "", func() (entries, error) {
		return entries{
			config.BuiltinProvider + " resource terraform_data": []byte(`{"block_types": ` + blocksOfData + `, "attributes": {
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
}
