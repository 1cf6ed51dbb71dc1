// Package preempt stands in for the scheduler's pre-emption, which Go lacks on
// WebAssembly. Without it no timer fires while an entry runs, so nothing could
// interrupt the entry or show its progress.
package preempt

import (
	"context"
	"runtime"
)

// AtPolls returns ctx. On WebAssembly its Err, which all long work polls, also lets other goroutines run.
func AtPolls(ctx context.Context) context.Context {
	if runtime.GOARCH != "wasm" {
		return ctx
	}
	return &yielding{Context: ctx}
}

type yielding struct {
	context.Context
	polls int // there is only one thread
}

func (y *yielding) Err() error {
	const pollsPerYield = 2
	if y.polls++; y.polls%pollsPerYield == 0 {
		runtime.Gosched()
	}
	return y.Context.Err()
}

var descents int

// Descend is for each level of a recursion that may go deep. Go's calls also fill
// the browser's stack, which is small and cannot grow, but a yield empties it.
func Descend() {
	const descentsPerYield = 64
	if runtime.GOARCH != "wasm" {
		return
	}
	if descents++; descents%descentsPerYield == 0 {
		runtime.Gosched()
	}
}
