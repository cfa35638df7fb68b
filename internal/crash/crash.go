// Package crash carries a panic from the goroutine that raised it to the one that reports it, with its stack.
//
// A panic that leaves a goroutine ends the process before anything is cleaned up, and one that is recovered and
// raised again elsewhere loses the frames that tell where the bug is. This package words nothing.
package crash

import (
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
)

// Panic is a recovered panic.
type Panic struct {
	Cause any    // what was first given to panic; it may hold a secret
	Stack []byte // of the goroutine that first panicked
}

// Of takes the result of recover, within the deferred function. It returns nil if there was no panic.
func Of(recovered any) *Panic {
	if recovered == nil {
		return nil
	}
	if carried, ok := recovered.(*Panic); ok {
		return carried
	}
	return &Panic{Cause: recovered, Stack: debug.Stack()}
}

// Task is a function that runs on a goroutine of its own.
type Task[T any] struct {
	done     chan struct{}
	result   T
	panicked *Panic
}

// Start begins a task. If nobody waits for it, its panic is dropped with its result.
func Start[T any](compute func() T) *Task[T] {
	t := &Task[T]{done: make(chan struct{})}
	go func() {
		defer close(t.done)
		defer func() { t.panicked = Of(recover()) }()
		t.result = compute()
	}()
	return t
}

// Done is closed once the task has ended.
func (t *Task[T]) Done() <-chan struct{} { return t.done }

// Wait returns the task's result, or raises its panic again as a [*Panic].
func (t *Task[T]) Wait() T {
	<-t.done
	if t.panicked != nil {
		panic(t.panicked)
	}
	return t.result
}

// Group runs functions on as many goroutines as there are processors. Its zero value is ready for use.
type Group struct {
	prepare sync.Once
	slots   chan struct{}
	running sync.WaitGroup
	first   atomic.Pointer[Panic]
}

// Go starts work, once a processor is free.
func (g *Group) Go(work func()) {
	g.freeSlots() <- struct{}{}
	g.start(work)
}

// TryGo starts work only if a processor is free now, and reports whether it did.
func (g *Group) TryGo(work func()) bool {
	select {
	case g.freeSlots() <- struct{}{}:
		g.start(work)
		return true
	default:
		return false
	}
}

// Wait returns when all the work has ended. It raises the first panic again, as a [*Panic].
func (g *Group) Wait() {
	g.running.Wait()
	if panicked := g.first.Load(); panicked != nil {
		panic(panicked)
	}
}

func (g *Group) freeSlots() chan struct{} {
	g.prepare.Do(func() { g.slots = make(chan struct{}, runtime.GOMAXPROCS(0)) })
	return g.slots
}

func (g *Group) start(work func()) {
	g.running.Go(func() {
		defer func() {
			g.first.CompareAndSwap(nil, Of(recover()))
			<-g.slots
		}()
		work()
	})
}
