package pages

import (
	"bytes"
	"context"
	"sync/atomic"
	"testing"

	"planx/cli/demo"
	"planx/explain/change"
	"planx/internal/testkit/live"
	"planx/keymap"
	"planx/project"
)

// fuse is a context that ends once it has been asked a number of times whether it has.
type fuse struct {
	context.Context
	cancel context.CancelFunc
	left   atomic.Int64
}

func newFuse(t *testing.T, length int) *fuse {
	f := &fuse{}
	f.Context, f.cancel = context.WithCancel(t.Context())
	f.left.Store(int64(length))
	return f
}

func (f *fuse) Err() error {
	if f.left.Add(-1) < 0 {
		f.cancel()
	}
	return f.Context.Err()
}

// The next key cancels the job of the last, wherever that job is.
func TestAJobCancelledAnywhereLeavesNoTrace(t *testing.T) {
	t.Parallel()
	open := func() *Book {
		p := must(project.Open(t.Context(), project.Options{Files: demo.Files(), Stdin: bytes.NewReader(demo.Plan())}))
		t.Cleanup(p.Close)
		return New(p, Options{Keys: keymap.Default()})
	}
	answer := func(b *Book) (text string) {
		b.Diagnose(t.Context())
		path := b.Answer(t.Context(), b.Tree(t.Context(), change.Filter{}))
		for _, tab := range []Tab{WhyTab, FixTab} {
			walk(t, b.Page(t.Context(), path[len(path)-1].About, tab, false), 1, func(row *Row) { text += row.Text.String() + "\n" })
		}
		return text
	}
	want := answer(open())
	growth := 4.0
	if live.Full() {
		growth = 1.25
	}
	for length := 0; length < 4000; length = 1 + int(float64(length)*growth) {
		b := open()
		b.Diagnose(newFuse(t, length))
		b.Diagnose(t.Context())
		ctx := newFuse(t, length)
		b.Answer(ctx, b.Tree(ctx, change.Filter{}))
		b.Search(newFuse(t, length), "server")
		b.SearchValues(newFuse(t, length), "checkout")
		walk(t, b.Tree(t.Context(), change.Filter{}), 2, func(row *Row) {
			for tab := WhyTab; tab <= UsedByTab; tab++ {
				ctx := newFuse(t, length)
				for _, below := range b.Page(ctx, row.About, tab, false) {
					below.Prepare(ctx)
				}
			}
		})
		if got := answer(b); got != want {
			t.Fatalf("after jobs that were cancelled at check %d, the answer is\n%s\nand should be\n%s", length, got, want)
		}
	}
}
