package rule

import (
	"regexp"
	"slices"

	"github.com/hashicorp/go-version"

	"planx/eval/profile"
	"planx/planread/config"
)

// Admitted lists the engines on which a module has to keep working: the one in use, and then one for each
// behaviour among the releases of both products that its required_version admits, oldest first.
// For a module with no required_version it is just the one in use.
func Admitted(inUse *profile.Profile, m *config.Module) []*profile.Profile {
	admitted := []*profile.Profile{inUse}
	constraints := requiredVersion(m)
	if len(constraints) == 0 {
		return admitted
	}
	for _, product := range []profile.Product{profile.Terraform, profile.OpenTofu} {
		for _, p := range distinctReleases(product, constraints) {
			if v, err := version.NewVersion(p.Version); err == nil && constraints.Check(v) {
				admitted = append(admitted, p)
			}
		}
	}
	return admitted
}

func requiredVersion(m *config.Module) (all version.Constraints) {
	for _, settings := range m.Settings {
		if attribute := settings.Body.Attributes["required_version"]; attribute != nil {
			text, _ := constantText(attribute.Expr)
			constraints, _ := version.NewConstraint(text) // the engine reports one that is malformed
			all = append(all, constraints...)
		}
	}
	return all
}

var versionNumber = regexp.MustCompile(`\d+(\.\d+)*`)

// distinctReleases lists the releases at which a product's behaviour changes, and those that constraints name,
// which may lie between two such changes. It leaves out what planx has no profile for.
func distinctReleases(product profile.Product, constraints version.Constraints) []*profile.Profile {
	first := "1.3.0"
	if product == profile.OpenTofu {
		first = "1.6.0"
	}
	oldest, _ := profile.For(product, first)
	releases := append([]*profile.Profile{oldest}, oldest.Later()...)
	for _, number := range versionNumber.FindAllString(constraints.String(), -1) {
		named, err := version.NewVersion(number)
		if err != nil {
			continue
		}
		if p, err := profile.For(product, named.String()); err == nil && p.Note == "" {
			releases = append(releases, p)
		}
	}
	slices.SortStableFunc(releases, func(a, b *profile.Profile) int {
		return version.Must(version.NewVersion(a.Version)).Compare(version.Must(version.NewVersion(b.Version)))
	})
	return slices.CompactFunc(releases, func(a, b *profile.Profile) bool { return a.Version == b.Version })
}

// onEveryEngine reports whether text in a module can rely on a behaviour that old releases lack.
// A called module that has no required_version may be used with any release.
func onEveryEngine(inUse *profile.Profile, m *config.Module, has func(*profile.Profile) bool) bool {
	if m.Parent != nil && len(requiredVersion(m)) == 0 {
		return false
	}
	return !slices.ContainsFunc(Admitted(inUse, m), func(p *profile.Profile) bool { return !has(p) })
}
