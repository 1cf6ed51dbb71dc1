package lower

import (
	"context"

	"github.com/adrepl/adrepl/lang/internal/check"
	"github.com/adrepl/adrepl/lang/internal/fault"
	"github.com/adrepl/adrepl/lang/internal/program"
	"github.com/adrepl/adrepl/lang/internal/typing"
)

// maxTypeDepth bounds the types that a generic function is used with.
const maxTypeDepth = 32

// A Library is the built-ins, as far as lowering needs them.
type Library interface {
	check.Library
	// Emit lowers a call of a built-in. Its options are the arguments that have names.
	Emit(l *Lowerer, b *program.Builtin, args []Value, options map[string]Value, result *typing.Type) Value
}

// A Job is a request to the workspace that may lower functions.
type Job struct {
	*check.Job
	library Library
	created []*program.Instance // withdrawn if the job fails
}

// Run does work as one job. No unfinished function stays in the cache.
func Run(ctx context.Context, library Library, work func(*Job)) error {
	j := &Job{Job: check.NewJob(ctx, library), library: library}
	return fault.Catch(func() { j.Attempt(func() { work(j) }) })
}

// Attempt keeps the functions that work lowers only if all of them are sound.
func (j *Job) Attempt(work func()) {
	first, sound := len(j.created), false
	defer func() {
		if !sound {
			for _, inst := range j.created[first:] {
				inst.Drop()
			}
		}
		j.created = j.created[:first]
	}()
	work()
	refuseEndlessDerivatives(j.created[first:])
	sound = true
}
