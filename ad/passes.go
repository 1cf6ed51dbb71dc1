package ad

import (
	"fmt"

	"github.com/adrepl/adrepl/ir"
)

// A pass rewrites a derivative in place. Its output is valid IR.
type pass struct {
	name    string
	summary string
	run     func(*derivative)
}

// passes is the pipeline of reverse mode. Forward mode stops after the first.
// Lowering is not here, because it waits until the outermost derivative is done.
func passes() []pass {
	return []pass{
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
	}
}

const lowerSummary = "The tape becomes plain memory: a field for each slot, or one growing stack."

// A request says which derivative is wanted.
type request struct {
	op        ir.Op    // OpGrad, OpJVP or OpVJP
	primal    *ir.Func // prepared
	wrt       []bool   // the parameters that have tangents
	outputs   []bool   // the results that have tangents
	withValue bool
	// replay marks the derivative behind a checkpoint. Its seeds and adjoints stay sparse.
	replay bool
}

func (r request) isReverse() bool { return r.op != ir.OpJVP }

// A derivative is one request on its way through the passes.
type derivative struct {
	*expander
	request
	replays *replays
	err     error // the first; a pass that fails goes on with zeros

	root *ir.Func
	// private has the callees made for this derivative alone, which passes may change.
	private map[*ir.Func]bool
	// forwardHalf and forwardCall lead from a callee's second half, and from a call of it, to the first.
	forwardHalf map[*ir.Func]*ir.Func
	forwardCall map[*ir.Instr]*ir.Instr

	specialised map[variant]*ir.Func

	taped    map[*ir.Func]bool // the halves whose first parameter is this derivative's tape
	slots    []*slot
	lastSlot int // the highest slot number in use, at this order or a lower one
}

// run takes d through the passes, and shows watch, if given, each stage.
func (d *derivative) run(watch func(pass)) error {
	d.private, d.specialised = map[*ir.Func]bool{}, map[variant]*ir.Func{}
	for _, p := range passes() {
		if err := d.ctx.Err(); err != nil {
			return err
		}
		if p.run(d); d.err != nil {
			return d.err
		}
		if d.AfterPass != nil {
			if err := d.AfterPass(p.name, d.root); err != nil {
				return fmt.Errorf("after %s of %s: %w", p.name, d.primal.Name, err)
			}
		}
		if watch != nil {
			watch(p)
		}
		if !d.isReverse() {
			break
		}
	}
	return nil
}

func (d *derivative) fail(err error) {
	if d.err == nil {
		d.err = err
	}
}

func (d *derivative) newSlot() *ir.Slot {
	d.lastSlot++
	return &ir.Slot{Number: d.lastSlot}
}
