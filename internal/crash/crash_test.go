package crash_test

import (
	"bytes"
	"sync/atomic"
	"testing"

	"planx/internal/crash"
)

func theBug() int { panic("broken") }

func TestPanicKeepsItsFirstStackAcrossGoroutines(t *testing.T) {
	defer func() {
		if p := crash.Of(recover()); p == nil || p.Cause != "broken" || !bytes.Contains(p.Stack, []byte("theBug")) {
			t.Errorf("recovered %+v", p)
		}
	}()
	var group crash.Group
	group.Go(func() { crash.Start(func() int { return crash.Start(theBug).Wait() }).Wait() })
	group.Wait()
}

func TestGroupDoesAllItsWork(t *testing.T) {
	var group crash.Group
	var done atomic.Int32
	for range 100 {
		group.Go(func() { done.Add(1) })
		if !group.TryGo(func() { done.Add(1) }) {
			done.Add(1)
		}
	}
	if group.Wait(); done.Load() != 200 {
		t.Errorf("%d of 200 ran", done.Load())
	}
}
