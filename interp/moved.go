package interp

import (
	"context"

	"github.com/adrepl/adrepl/internal/engine"
	"github.com/adrepl/adrepl/ir"
)

// These names have moved to package engine, and go once their last use has.
type (
	Engine = engine.Engine
	State  = engine.State
	Probe  = engine.Probe
	Counts = engine.Counts
	Tracer = engine.Tracer
	Frame  = engine.Frame
)

const (
	MaxDepth         = engine.MaxDepth
	NoFraction       = engine.NoFraction
	DefaultMaxMemory = engine.DefaultMaxMemory
)

var (
	Abort       = engine.Abort
	NewState    = engine.NewState
	ErrBudget   = engine.ErrBudget
	MemoryError = engine.MemoryError
	StackError  = engine.StackError
	IndexError  = engine.IndexError
)

func (m *Machine) Watch(ctx context.Context, f *ir.Func, args []ir.Data, env Env, probe Probe) (Result, error) {
	return engine.Watch(ctx, m, f, args, env, probe)
}
