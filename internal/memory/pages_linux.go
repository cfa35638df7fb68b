package memory

import "syscall"

func preferHugePages(buffer []byte) {
	_ = syscall.Madvise(buffer, syscall.MADV_HUGEPAGE) // it is only advice, and is refused for a small buffer
}

// Reserve returns a buffer that costs only as much as is written to it, or nil if address space is limited.
// It is never freed. On the Go heap, its full size would count as live memory and delay the next garbage collection.
func Reserve(size int) []byte {
	buffer, _ := syscall.Mmap(-1, 0, size, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_PRIVATE|syscall.MAP_ANON|syscall.MAP_NORESERVE)
	preferHugePages(buffer)
	return buffer
}
