// Package memory keeps the garbage collector from running while the heap is small.
//
// planx reads much and ends soon, so nearly all of its early heap is in use, and collecting that is wasted time.
package memory

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// floor is the size up to which the heap grows before it is collected.
const floor = 64 << 20

// Prepare sets up the heap of the process, unless GOGC does. It is called once, before all else.
func Prepare() {
	if os.Getenv("GOGC") == "" {
		pace(0)
	}
}

// pace sets the next collection at twice the live heap, as usual, but not below the floor.
func pace(int) {
	const usual, least = 100, 4 << 20 // Go never collects before least times the percentage
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(max(usual, int(100*floor/max(least, live[0].Value.Uint64()))-100))
	// This object is garbage at once, so its cleanup runs after the next collection.
	runtime.AddCleanup(new([32]byte), pace, 0)
}
