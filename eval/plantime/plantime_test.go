package plantime

import (
	"io/fs"
	"strings"
	"testing"
)

func TestEveryRecordedTypeIsRead(t *testing.T) {
	names, _ := fs.Glob(recorded, "recorded/*.txt")
	for _, name := range names {
		content, _ := recorded.ReadFile(name)
		lines := strings.Split(strings.TrimSpace(string(content)), "\n")[1:]
		if len(lines) == 0 {
			t.Errorf("%s has no types", name)
		}
		source := "registry.opentofu.org/hashicorp/" + strings.TrimSuffix(strings.TrimPrefix(name, "recorded/"), ".txt")
		for _, line := range lines {
			if resourceType, _, _ := strings.Cut(line, " "); Of(source, resourceType) == nil {
				t.Errorf("%s of %s is not read", resourceType, source)
			}
		}
	}
}

func TestOnlyTheRecordedProviderAndTypeMatch(t *testing.T) {
	for _, c := range []struct {
		source, resourceType string
		want                 bool
	}{
		{"registry.terraform.io/hashicorp/aws", "aws_vpc", true},
		{"registry.terraform.io/hashicorp/google-beta", "google_storage_bucket", true},
		{"registry.terraform.io/hashicorp/aws", "aws_vp", false},
		{"example.com/someone/aws", "aws_vpc", false},
		{"registry.terraform.io/hashicorp/azurerm", "azurerm_subnet", false},
	} {
		if got := Of(c.source, c.resourceType) != nil; got != c.want {
			t.Errorf("%s of %s is recorded: %t, want %t", c.resourceType, c.source, got, c.want)
		}
	}
}
