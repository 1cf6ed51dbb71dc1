package inspect

import (
	"cmp"
	"errors"
	"slices"

	"github.com/adrepl/adrepl/ad"
	"github.com/adrepl/adrepl/internal/engine"
	"github.com/adrepl/adrepl/ir"
)

// A Cost is the work and the memory of a function and of its derivatives.
type Cost struct {
	Subject
	// Runs has the function, forward mode and reverse mode. An imported derivative has only itself.
	Runs            []engine.Counts
	Inputs, Outputs int // floats
	Tapes           []TapeCost
	// Peak is that of the tape under the settings in force.
	Peak          int64
	HasCheckpoint bool
}

// A TapeCost is the size of the tape under one setting of --save.
type TapeCost struct {
	Save                  string // empty for an imported derivative
	Pushes, Stack, Static int64
	NoStatic              *ir.Error // why there is no static tape, if there is none
	Snapshots             int       // the most at a time
	// Times and Bytes are the stack's size over the run, each the most in a stretch.
	Times, Bytes []float64
}

// Cost runs the call for :cost.
func (c *Call) Cost() (*Cost, error) {
	cost := &Cost{Subject: c.subject(), HasCheckpoint: hasCheckpoint(c.f)}
	cost.Assumed = "" // the seeds make no difference
	results, err := c.count(cost, c.f, c.args)
	if err == nil && c.ownSweeps {
		return cost, c.addTapeCost(cost, "", c.f, c.args)
	}
	if err = cmp.Or(c.needsDerivative(), err); err != nil {
		return nil, err
	}
	cost.Inputs, cost.Outputs = len(c.presentFloats()), len(flatten(results))
	ones := func(int) float64 { return 1 }
	if _, err := c.count(cost, c.derivative(ir.OpJVP, true), slices.Concat(c.args, filled(c.varying(), ones))); err != nil {
		return nil, err
	}
	reverse, operands := c.derivative(ir.OpGrad, true), c.args
	if !c.isScalar() {
		reverse, operands = c.derivative(ir.OpVJP, true), slices.Concat(c.args, filled(withFloats(results), ones))
	}
	if _, err := c.count(cost, reverse, operands); err != nil {
		return nil, err
	}
	for _, save := range []string{"all", "min"} {
		if err := c.addTapeCost(cost, save, reverse, operands); err != nil {
			return nil, err
		}
	}
	return cost, nil
}

func (c *Call) count(cost *Cost, f *ir.Func, args []ir.Data) ([]ir.Data, error) {
	final, err := c.Compile(f, c.Options)
	if err != nil {
		return nil, err
	}
	cost.Runs = append(cost.Runs, engine.Counts{})
	return c.watch(final, args, engine.Probe{Counts: &cost.Runs[len(cost.Runs)-1]})
}

func (c *Call) addTapeCost(cost *Cost, save string, reverse *ir.Func, operands []ir.Data) error {
	options := c.Options
	if save != "" {
		options.SaveAll = save == "all"
	}
	code, m, err := c.weigh(reverse, operands, options)
	if err != nil {
		return err
	}
	if options.SaveAll == c.Options.SaveAll {
		cost.Peak = m.stack.peak
		if isStatic, err := c.isStatic(code); err != nil {
			return err
		} else if isStatic {
			cost.Peak = m.static.peak
		}
	}
	tape := TapeCost{Save: save, Pushes: m.pushes, Stack: m.stack.peak, Static: m.static.peak, Snapshots: m.mostSnapshots}
	tape.Times, tape.Bytes = m.history()
	options.Tape = ad.TapeStatic
	if _, err = ad.Lower(c.Context, code, options); err != nil && !errors.As(err, &tape.NoStatic) {
		return err
	}
	cost.Tapes = append(cost.Tapes, tape)
	return nil
}

// weigh runs f with its derivatives expanded, which is the code that it gives, and measures its tapes.
func (t Tools) weigh(f *ir.Func, operands []ir.Data, options ad.Options) (*ir.Func, *tapeMeter, error) {
	code, err := ad.Expand(t.Context, f, options)
	if err != nil {
		return nil, nil, err
	}
	m := newTapeMeter()
	_, err = t.watch(code, operands, engine.Probe{Tracer: m})
	return code, m, err
}

// isStatic reports whether the settings in force lower the tapes of f to structs.
func (c *Call) isStatic(f *ir.Func) (bool, error) {
	if c.Options.Tape != ad.TapeAuto {
		return c.Options.Tape == ad.TapeStatic, nil
	}
	lowered, err := ad.Lower(c.Context, f, c.Options)
	if err != nil {
		return false, err
	}
	for _, g := range ir.Reachable(lowered) {
		for in := range g.Body.All() {
			if in.Op == ir.OpTape {
				return false, nil
			}
		}
	}
	return true, nil
}
