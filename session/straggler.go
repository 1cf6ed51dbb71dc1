package session

import (
	"context"

	"github.com/adrepl/adrepl/internal/abandon"
)

// A straggler is a pass that an interrupt left behind. It is still using the
// workspace, so whatever else would use that has to wait.
type straggler struct {
	done    <-chan struct{} // nil if there is none
	waiting []func()
}

// compiling runs passes of the compiler. On a large function one of them can take
// longer than an interrupt may.
func compiling[T any](e *evaluation, passes func() (T, error)) (T, error) {
	e.straggler.settle()
	result, done, err := abandon.Run(e.ctx, passes)
	e.straggler.done = done
	return result, err
}

// after calls f now if the workspace is free, else at the next settle.
func (s *straggler) after(f func()) {
	if s.done == nil {
		f()
	} else {
		s.waiting = append(s.waiting, f)
	}
}

// settle waits until the workspace is free.
func (s *straggler) settle() {
	if s.done != nil {
		<-s.done
	}
	for _, f := range s.waiting {
		f()
	}
	*s = straggler{}
}

// settleBefore is settle, unless ctx ends first. It reports whether the workspace is free.
func (s *straggler) settleBefore(ctx context.Context) bool {
	if s.done != nil {
		select {
		case <-s.done:
		case <-ctx.Done():
		}
	}
	if ctx.Err() != nil {
		return false
	}
	s.settle()
	return true
}
