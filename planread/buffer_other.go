//go:build !linux

package planread

func newBuffer(size int64) []byte { return make([]byte, size) }
