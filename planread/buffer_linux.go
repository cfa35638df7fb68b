package planread

import "syscall"

// newBuffer asks for huge pages, since faulting in small ones is most of the cost of reading a file.
func newBuffer(size int64) []byte {
	buffer := make([]byte, size)
	_ = syscall.Madvise(buffer, syscall.MADV_HUGEPAGE) // it is only advice, and is refused for a small buffer
	return buffer
}
