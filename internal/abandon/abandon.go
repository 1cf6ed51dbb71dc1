// Package abandon answers an interrupt at once, by leaving work behind.
package abandon

import (
	"context"
	"fmt"
	"runtime"
	"strings"
)

// Run runs work, and returns as soon as ctx ends, however seldom work
// looks at it. The work may then still be going on, until done is closed.
func Run[T any](ctx context.Context, work func() (T, error)) (result T, done <-chan struct{}, err error) {
	var value T
	var failure error
	finished := make(chan struct{})
	go func() {
		defer close(finished)
		defer func() {
			if thrown := recover(); thrown != nil {
				failure = Panic{fmt.Sprintf("%v (in %s)", thrown, PanicSite())}
			}
		}()
		value, failure = work()
	}()
	select {
	case <-finished:
		return value, nil, failure
	case <-ctx.Done():
		return result, finished, ctx.Err()
	}
}

// A Panic is a panic on another goroutine.
type Panic struct{ cause string }

func (p Panic) Error() string { return p.cause }

// PanicSite names the function that panicked. It is for a deferred function to call.
func PanicSite() string {
	callers := make([]uintptr, 32)
	frames := runtime.CallersFrames(callers[:runtime.Callers(3, callers)])
	for {
		frame, more := frames.Next()
		if !more || !strings.HasPrefix(frame.Function, "runtime.") {
			return fmt.Sprintf("%s, line %d", frame.Function[strings.LastIndexByte(frame.Function, '/')+1:], frame.Line)
		}
	}
}
