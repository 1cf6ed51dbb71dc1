package check

import (
	"context"

	"github.com/adrepl/adrepl/internal/preempt"
	"github.com/adrepl/adrepl/lang/internal/fault"
	"github.com/adrepl/adrepl/lang/internal/program"
	"github.com/adrepl/adrepl/lang/internal/typing"
)

// A Library is the built-ins, as far as checking needs them.
type Library interface {
	// Named is the built-in of a name, or nil.
	Named(name string) *program.Builtin
	// Names lists those that a program may use unqualified, sorted.
	Names() []string
	// TypeOf checks a use of a built-in.
	TypeOf(c *Checker, b *program.Builtin, u *Use) *typing.Type
}

// A Job is one request to the workspace.
type Job struct {
	ctx      context.Context
	steps    int
	builtins Library
}

func NewJob(ctx context.Context, library Library) *Job {
	return &Job{ctx: ctx, builtins: library}
}

// Step stops the job if it has been interrupted.
func (j *Job) Step() {
	preempt.Descend()
	const stepsPerPoll = 256
	if j.steps++; j.steps%stepsPerPoll == 0 && j.ctx.Err() != nil {
		fault.Abort(j.ctx.Err())
	}
}
