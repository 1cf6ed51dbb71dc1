package lang

import (
	"context"
	"fmt"

	"github.com/adrepl/adrepl/internal/preempt"
	"github.com/adrepl/adrepl/ir"
)

// The limits of what is compiled.
const (
	MaxTypeSize        = 20_000  // scalars, fields and elements written into one type
	MaxFunctionNesting = 200     // function values captured within function values
	MaxSpecialisations = 100_000 // functions lowered for one entry
)

// maxTypeDepth bounds the types that a generic function is used with.
const maxTypeDepth = 32

// A failure carries an error from deep in the checker or the lowerer up to catch.
type failure struct{ err error }

// fail stops the work with an error in the user's program.
func fail(span ir.Span, help, format string, args ...any) {
	panic(failure{&ir.Error{Span: span, Message: fmt.Sprintf(format, args...), Help: help}})
}

func catch(work func()) (err error) {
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

// fault is the error in the user's program, if any, that stops work. An interrupt passes through.
func fault(work func()) *ir.Error {
	err := catch(work)
	if problem, ok := err.(*ir.Error); ok || err == nil {
		return problem
	}
	panic(failure{err})
}

// A job is one request to the workspace.
type job struct {
	ctx     context.Context
	steps   int
	depth   int         // of functions being lowered
	created []*instance // withdrawn if the job fails
}

// step stops the job if it has been interrupted.
func (j *job) step() {
	preempt.Descend()
	const stepsPerPoll = 256
	if j.steps++; j.steps%stepsPerPoll == 0 && j.ctx.Err() != nil {
		panic(failure{j.ctx.Err()})
	}
}

// run does work as one job. No unfinished function stays in the cache.
func run(ctx context.Context, work func(*job)) error {
	j := &job{ctx: ctx}
	return catch(func() { j.attempt(func() { work(j) }) })
}

// attempt keeps the functions that work lowers only if all of them are sound.
func (j *job) attempt(work func()) {
	first, depth, sound := len(j.created), j.depth, false
	defer func() {
		if !sound {
			for _, inst := range j.created[first:] {
				inst.drop()
			}
		}
		j.created, j.depth = j.created[:first], depth
	}()
	work()
	refuseEndlessDerivatives(j.created[first:])
	sound = true
}
