package memory_test

import (
	"runtime"
	"runtime/metrics"
	"testing"
	"time"

	"planx/internal/memory"
)

func TestHeapGrowsToTheFloorOrToTwiceWhatIsLive(t *testing.T) {
	t.Setenv("GOGC", "")
	memory.Prepare()
	for _, c := range []struct{ live, goal uint64 }{{0, 64}, {20, 64}, {100, 200}, {0, 64}} {
		held := make([]byte, c.live<<20)
		goal := []metrics.Sample{{Name: "/gc/heap/goal:bytes"}}
		for deadline := time.Now().Add(time.Minute); ; time.Sleep(time.Millisecond) {
			runtime.GC()
			metrics.Read(goal)
			if got := goal[0].Value.Uint64() >> 20; got > c.goal-10 && got < c.goal+10 {
				break
			} else if time.Now().After(deadline) {
				t.Fatalf("with %d MB in use, the next collection is at %d MB, want about %d", c.live, got, c.goal)
			}
		}
		runtime.KeepAlive(held)
	}
}
