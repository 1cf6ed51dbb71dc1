package ad

import (
	"context"
	"fmt"

	"github.com/adrepl/adrepl/ad/internal/lower"
	"github.com/adrepl/adrepl/ad/internal/vector"
	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/ir"
)

// A pass is a stage that rewrites a derivative in place. Its output is valid IR.
type pass struct {
	name    string
	summary string
	run     func(*derivative) // nil for a stage that is not run from this table
}

// stages is the life of a derivative. Forward mode goes from linearize straight to opt.
// Lowering and optimising wait until the outermost derivative is done.
func stages() []pass {
	return []pass{
		{"primal", "The function as it was written.", nil},
		{"linearize", "Each operation that varies and matters is followed by its tangent. This is forward mode.",
			(*derivative).linearize},
		{"unzip", "The control flow is laid out twice: all primal code, then all tangent code, which recalls the values it needs.",
			(*derivative).unzip},
		{"transpose", "The tangent code is linear, so it can run backwards, from the result's adjoint to the inputs'.",
			(*derivative).transpose},
		{"tape", "Each recalled value is pushed where it is computed, and popped where it is needed.",
			(*derivative).insertTape},
		{"trim", "Small calls are inlined, and a value is dropped from the tape if the reverse sweep can have it more cheaply.",
			(*derivative).trim},
		{"lower", lowerSummary, nil},
		{"opt", "Inlines calls, folds constants, shares equal values and drops dead code. This is the code that runs.", nil},
	}
}

const lowerSummary = "The tape becomes plain memory: a field for each slot, or one growing stack."

// Stages lists, in order and without code, the stages from a function to its running gradient.
func Stages() []Stage {
	return lists.Map(stages(), func(p pass) Stage { return Stage{Name: p.name, Summary: p.summary} })
}

// run takes d through the passes, and shows watch, if given, each stage.
func (d *derivative) run(watch func(pass)) error {
	for _, p := range lists.Filter(stages(), func(p pass) bool { return p.run != nil }) {
		if err := d.expander.ctx.Err(); err != nil {
			return err
		}
		if p.run(d); d.err != nil {
			return d.err
		}
		if after := d.expander.options.AfterPass; after != nil {
			if err := after(p.name, d.root); err != nil {
				return fmt.Errorf("after %s of %s: %w", p.name, d.request.primal.Name, err)
			}
		}
		if watch != nil {
			watch(p)
		}
		if !d.request.isReverse() {
			break
		}
	}
	return nil
}

// A TapeMode chooses between the lowerings of push and pop.
type TapeMode uint8

// The modes.
const (
	TapeAuto   TapeMode = iota // static for a small tape without loops or recursion, else the stack
	TapeStack                  // one growing stack
	TapeStatic                 // a field per slot, and an array per loop; an error where a loop has no bound
)

// Lower gives f with no push or pop left. It comes after the outermost derivative,
// because only push and pop say enough for another derivative to be taken.
func Lower(ctx context.Context, f *ir.Func, o Options) (*ir.Func, error) {
	f, err := vector.Group(ctx, f)
	if err == nil && o.Tape != TapeStack {
		f, err = lower.Static(ctx, f, o.Tape == TapeStatic)
	}
	if err == nil {
		f, err = lower.Stack(ctx, f)
	}
	if err == nil && o.AfterPass != nil {
		err = o.AfterPass("lower", f)
	}
	return f, err
}
