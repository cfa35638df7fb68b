package config

import (
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
)

// BenchmarkSecondCopy compares two ways to get the tree of a file whose content was already parsed.
func BenchmarkSecondCopy(b *testing.B) {
	src := []byte(strings.Repeat(`
# A comment, as modules have them.
resource "aws_subnet" "this" {
  count = var.create && length(var.cidrs) > 0 ? length(var.cidrs) : 0
  cidr  = try(element(var.cidrs, count.index), null)
  tags  = merge({ Name = "${var.name}-${count.index}" }, var.tags)
}
`, 100))
	body, _ := parseNative("a.tf", src)
	b.Run("parse", func(b *testing.B) {
		for b.Loop() {
			_, _ = parseNative("b.tf", src)
		}
	})
	b.Run("copy", func(b *testing.B) {
		for b.Loop() {
			withRanges(body, func(r hcl.Range) hcl.Range { return r })
		}
	})
}
