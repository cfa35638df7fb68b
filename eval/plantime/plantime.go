// Package plantime says what providers know of a new object while they plan it.
//
// A schema says only that an attribute is computed. Whether it waits for apply, has a default, or is worked out while
// planning is up to the provider's code. internal/cmd/probe asks the providers, and this package holds their answers.
package plantime

import (
	"embed"
	"encoding/json"
	"path"
	"strings"
	"sync"
)

//go:embed recorded
var recorded embed.FS

// Type is what a provider plans for the attributes of one resource type, where the configuration leaves them unset.
// An attribute of a nested block is named "block.attribute". One that is always null or empty is not listed.
type Type struct {
	// Unknown lists the attributes that waited for apply whatever the arguments were.
	Unknown []string `json:"unknown,omitempty"`
	// Defaults holds the attributes that always had the same value, with that value as JSON.
	Defaults map[string]json.RawMessage `json:"defaults,omitempty"`
	// Known holds the attributes that the provider can compute while planning, from its own configuration or from arguments.
	// Each maps to the arguments that must be known for that.
	Known map[string][]string `json:"known,omitempty"`
	// Sets holds the attributes that are sets with one object for each string in certain arguments.
	Sets map[string]Set `json:"sets,omitempty"`
	// Untried lists the arguments for which the provider refused every sample. If one is set, it may know more than is recorded.
	Untried []string `json:"untried,omitempty"`
}

// Set is a set of objects that the provider makes from arguments.
type Set struct {
	// From lists the arguments, each a string or a collection of strings.
	From []string `json:"from"`
	// When holds the values that other arguments must have. With any other, the whole set waits for apply.
	When map[string]string `json:"when,omitempty"`
	// Repeats names the attribute of each object that holds its string. Unknown names the others, all unknown strings.
	Repeats string   `json:"repeats"`
	Unknown []string `json:"unknown"`
}

// Of returns what is recorded of a managed resource type, or nil.
func Of(providerSource, resourceType string) *Type {
	provider := path.Base(providerSource)
	if path.Base(path.Dir(providerSource)) != "hashicorp" {
		return nil
	}
	key := [2]string{strings.TrimSuffix(provider, "-beta"), resourceType}
	found, ok := types.Load(key)
	if !ok {
		found, _ = types.LoadOrStore(key, read(key[0], resourceType))
	}
	return found.(*Type)
}

var (
	types sync.Map // provider and resource type to *Type
	files sync.Map // provider to its recording
)

// read parses one line of a recording, which is a type's name, a space, and its JSON.
func read(provider, resourceType string) *Type {
	file, ok := files.Load(provider)
	if !ok {
		content, _ := recorded.ReadFile("recorded/" + provider + ".txt") // most providers have none
		file, _ = files.LoadOrStore(provider, string(content))
	}
	_, rest, found := strings.Cut(file.(string), "\n"+resourceType+" ")
	line, _, _ := strings.Cut(rest, "\n")
	t := &Type{}
	if !found || json.Unmarshal([]byte(line), t) != nil {
		return nil
	}
	return t
}
