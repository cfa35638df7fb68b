package config

import (
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// settings decodes a terraform block.
func (d *decoder) settings(block *hclsyntax.Block, override bool) {
	d.module.Settings = append(d.module.Settings, block)
	for _, requirements := range nestedBlocks(block.Body, "required_providers") {
		for _, entry := range inSourceOrder(requirements.Body.Attributes) {
			if first := d.module.RequiredProviders[entry.Name]; first != nil && !override {
				d.fail(entry.NameRange, "Duplicate required provider", "The provider %q was already required at %s.", entry.Name, first.Range)
				continue
			}
			d.module.RequiredProviders[entry.Name] = &RequiredProvider{Name: entry.Name, Source: requiredSource(entry), Range: entry.SrcRange}
		}
	}
}

func requiredSource(entry *hclsyntax.Attribute) string {
	// The object as a whole is no constant: configuration_aliases holds references.
	if object, ok := entry.Expr.(*hclsyntax.ObjectConsExpr); ok {
		for _, item := range object.Items {
			if source := constantString(item.ValueExpr); source != "" && constantString(item.KeyExpr) == "source" {
				return NormalizeProviderSource(source)
			}
		}
	}
	return impliedProviderSource(entry.Name)
}

func (d *decoder) provider(declared *declaration) *Provider {
	body := declared.merged
	return &Provider{
		Name:      declared.Labels[0],
		Alias:     constantString(argument(body, "alias")),
		ForEach:   argument(body, "for_each"),
		Body:      d.body(body, []string{"alias", "version", "for_each"}, nil),
		DeclRange: declared.DefRange(),
	}
}
