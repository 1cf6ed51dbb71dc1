// Package engine is what the interpreter and the JIT have in common: the [Engine]
// interface, the [State] of a run, and the errors. It also has the [Probe], by which
// the views watch the interpreter.
package engine

import (
	"context"
	"errors"

	"github.com/adrepl/adrepl/ir"
)

const (
	// DefaultMaxMemory is the limit on arrays and tapes of an Env that sets none.
	DefaultMaxMemory = 2 << 30
	// MaxDepth is how many calls of recursive functions may be under way at once.
	MaxDepth = 100_000
)

// An Engine runs functions, one at a time.
type Engine interface {
	// Run calls f, in which no derivative op is left, and keeps the compiled code
	// for as long as f lives. A fault of the program is an *ir.Error, and an
	// interrupt is the context's error. Nothing of a run outlasts it but its Result.
	Run(ctx context.Context, f *ir.Func, args []ir.Data, env Env) (Result, error)
	// Close gives back the engine's memory.
	Close()
}

// An Env is the world outside a run. A function that the code never needs may be nil.
type Env struct {
	// MaxMemory limits arrays and tapes together, in bytes.
	MaxMemory int64
	// Global gives the value of a global, when it is first read.
	Global func(*ir.Global) ir.Data
	// Host carries out an OpHost. Its error ends the run as it is. It must not use
	// the engine that calls it.
	Host func(call *ir.Instr, args []ir.Data) ([]ir.Data, error)
	// Progress is called about every 50 ms, on the running goroutine, with how
	// far a counted loop at the top of the function has come, or with NoFraction.
	Progress func(fraction float64)
	// Again is asked after each complete run. While it says so, the function runs
	// anew on the same arguments and globals, which are loaded only once.
	Again func() bool
}

// NoFraction is the progress of work whose end is not known.
const NoFraction = -1.0

// A Result is what a successful run gave.
type Result struct {
	Values []ir.Data
	Writes []Write // in the order in which they were first written
}

// A Write is the last value that a run gave to a global.
type Write struct {
	Global *ir.Global
	Value  ir.Data
}

// ErrBudget ends a run that has used up Probe.Budget.
var ErrBudget = errors.New("the run took more steps than its budget")
