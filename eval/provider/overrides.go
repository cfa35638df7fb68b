package provider

import (
	"os"
	"path/filepath"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"planx/planread/config"
)

// DevOverrides returns, by provider source, the directories that the user's CLI configuration names in
// dev_overrides. The engines run the build that lies there, whatever init installed and the lock file says.
func DevOverrides(environ []string, readsTofuFiles bool) map[string]string {
	home := config.Getenv(environ, "HOME")
	var candidates []string
	switch named := config.Getenv(environ, "TF_CLI_CONFIG_FILE"); {
	case named != "":
		candidates = []string{named}
	case home == "":
	case readsTofuFiles:
		candidates = []string{filepath.Join(home, ".tofurc"), filepath.Join(home, ".terraformrc")}
	default:
		candidates = []string{filepath.Join(home, ".terraformrc")}
	}
	for _, name := range candidates {
		if source, err := os.ReadFile(name); err == nil {
			return parseOverrides(source)
		}
	}
	return nil
}

// parseOverrides goes by tokens, since the file is in the first version of HCL, whose quoted names no longer parse.
func parseOverrides(source []byte) map[string]string {
	tokens, _ := hclsyntax.LexConfig(source, "", hcl.InitialPos) // the engine reports what is wrong with the file
	overrides := map[string]string{}
	inside, provider := false, ""
	for _, token := range tokens {
		switch text := string(token.Bytes); {
		case token.Type == hclsyntax.TokenIdent && text == "dev_overrides":
			inside = true
		case token.Type == hclsyntax.TokenCBrace:
			inside = false
		case !inside || token.Type != hclsyntax.TokenQuotedLit:
		case provider == "":
			provider = config.NormalizeProviderSource(text)
		default:
			overrides[provider], provider = text, ""
		}
	}
	return overrides
}
