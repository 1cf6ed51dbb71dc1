// Package fault carries an error in the user's program out of the checker or the
// lowerer. It does so by a panic, so that their rules read without error returns.
package fault

import (
	"fmt"

	"github.com/adrepl/adrepl/ir"
)

// Abort stops the work with any error.
func Abort(err error) { panic(failure{err}) }

// A failure carries an error from deep in the checker or the lowerer up to catch.
type failure struct{ err error }

// At stops the work with an error in the user's program.
func At(span ir.Span, help, format string, args ...any) {
	panic(failure{&ir.Error{Span: span, Message: fmt.Sprintf(format, args...), Help: help}})
}

// Catch does work, and gives the error that stopped it, if any.
func Catch(work func()) (err error) {
	defer func() {
		switch caught := recover().(type) {
		case nil:
		case failure:
			err = caught.err
		default:
			panic(caught)
		}
	}()
	work()
	return nil
}

// In is the error in the user's program, if any, that stops work. An interrupt passes through.
func In(work func()) *ir.Error {
	err := Catch(work)
	if problem, ok := err.(*ir.Error); ok || err == nil {
		return problem
	}
	panic(failure{err})
}
