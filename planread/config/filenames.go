package config

import (
	"slices"
	"strings"
)

// splitSuffix cuts a configuration file's suffix off. It returns none for any other file.
func splitSuffix(name string) (stem, suffix string) {
	for _, suffix := range []string{".tf", ".tf.json", ".tofu", ".tofu.json"} {
		if stem, ok := strings.CutSuffix(name, suffix); ok {
			return stem, suffix
		}
	}
	return name, ""
}

// IsOverride reports whether the blocks of a file are merged into those of the others.
func IsOverride(baseName string) bool {
	stem, _ := splitSuffix(baseName)
	return stem == "override" || strings.HasSuffix(stem, "_override")
}

// configurationFiles picks from a directory's sorted names those that the engine loads, in the
// order in which it applies them.
func configurationFiles(names []string, openTofu bool) []string {
	var primary, overrides []string
	for _, name := range names {
		stem, suffix := splitSuffix(name)
		if suffix == "" || strings.HasPrefix(name, ".") {
			continue
		}
		form, bothEngines := strings.CutPrefix(suffix, ".tf")
		// For OpenTofu, a.tofu takes the place of a.tf, and a.tofu.json that of a.tf.json.
		_, hasTofuTwin := slices.BinarySearch(names, stem+".tofu"+form)
		switch {
		case !bothEngines && !openTofu:
		case bothEngines && openTofu && hasTofuTwin:
		case IsOverride(name):
			overrides = append(overrides, name)
		default:
			primary = append(primary, name)
		}
	}
	return append(primary, overrides...)
}

// variableFiles picks from the root's sorted names the variable files that the engine loads
// unasked, lowest precedence first.
func variableFiles(names []string) []string {
	var fixed, automatic []string
	for _, name := range names {
		switch base := strings.TrimSuffix(name, ".json"); {
		case base == "terraform.tfvars":
			fixed = append(fixed, name)
		case strings.HasSuffix(base, ".auto.tfvars"):
			automatic = append(automatic, name)
		}
	}
	return append(fixed, automatic...)
}
