package config

import "slices"

// Sets reports whether the body has an argument or a nested block of that name.
func (b *Body) Sets(name string) bool {
	return b.Attributes[name] != nil || slices.ContainsFunc(b.Blocks, func(block *Block) bool { return block.Type == name })
}
