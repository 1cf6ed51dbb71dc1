// Package interp runs finished IR on a register machine, which starts at once and
// works on every system that Go does.
//
// A [Machine] takes a function, its arguments and an [Env], and gives a [Result].
// Values go in and out as [ir.Data].
package interp

import (
	"fmt"

	"github.com/adrepl/adrepl/internal/engine"
	"github.com/adrepl/adrepl/ir"
)

// An Env is the world outside a run. The zero Env serves a function that reads no
// global and calls no host. Its fields are:
//
//	MaxMemory int64                                          // bytes of arrays and tapes; 0 means 2 GiB
//	Global    func(*ir.Global) ir.Data                       // gives a global, when it is first read
//	Host      func(*ir.Instr, []ir.Data) ([]ir.Data, error)  // carries out an [ir.OpHost]
//	Progress  func(fraction float64)                         // is called about every 50 ms; -1 if the end is not known
//	Again     func() bool                                    // is asked after each run whether to repeat it, for timing
type Env = engine.Env

// A Result is what a successful run gave. Its fields are:
//
//	Values []ir.Data // the function's results
//	Writes []Write   // the globals that it set, for the caller to keep
type Result = engine.Result

// A Write is the last value that a run gave to a global. Its fields are:
//
//	Global *ir.Global
//	Value  ir.Data
type Write = engine.Write

// checkCall refuses arguments that f cannot take.
func checkCall(f *ir.Func, args []ir.Data) error {
	if len(args) != len(f.Params()) {
		return fmt.Errorf("interp: %s takes %d arguments, not %d", f.Name, len(f.Params()), len(args))
	}
	for i, param := range f.Params() {
		if args[i].Type.Plain() != param.Type.Plain() {
			return fmt.Errorf("interp: argument %d of %s must be %v, not %v", i+1, f.Name, param.Type, args[i].Type)
		}
	}
	return nil
}
