//go:build !linux

package memory

func preferHugePages([]byte) {}

// Reserve returns nil, as it does on Linux where address space is limited.
func Reserve(int) []byte { return nil }
