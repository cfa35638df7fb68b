package rule

import (
	"fmt"

	"planx/eval"
	"planx/explain/check"
	"planx/planread/addr"
	"planx/rewrite/edit"
)

func requireProvider(s *site) []*Proposal {
	f := s.finding
	if f.Kind != check.ProviderFunctionScope || f.Scope.Module == nil || undeclaredProvider(f) == "" {
		return nil
	}
	m, name := f.Scope.Module.Config, undeclaredProvider(f)
	p := exact("declare the provider " + name)
	source, evident := m.ProviderSource(name), name == "terraform"
	for _, r := range m.Resources {
		evident = evident || r.Provider.LocalName == name
	}
	for parent := m.Parent; parent != nil && !evident; parent = parent.Parent {
		if required := parent.RequiredProviders[name]; required != nil {
			source, evident = required.Source, true
		}
	}
	if !evident {
		p.assuming(0, "%s means %s", name, source)
		p.Notes = append(p.Notes, "Run "+s.Profile.Command()+" init to install it.")
	}
	entry := "{ source = " + addr.Quote(source) + " }"
	for _, settings := range m.Settings {
		for _, block := range settings.Body.Blocks {
			if block.Type == "required_providers" {
				p.Edits = s.addArgument(block, name, entry)
				return only(p)
			}
		}
	}
	p.Edits = []edit.Edit{s.addBlock(s.enclosing(f.Range), fmt.Sprintf("terraform {\nrequired_providers {\n%s = %s\n}\n}", name, entry))}
	return only(p)
}

// undeclaredProvider is the local name that a finding's call uses, if required_providers lacks it.
func undeclaredProvider(f *check.Finding) string {
	lines := f.Explanation.Lines
	if name, ok := eval.ParseProviderFunction(lines[len(lines)-1].Expression); ok && f.Scope.Module.Config.RequiredProviders[name.Provider] == nil {
		return name.Provider
	}
	return ""
}
