package command

import (
	"fmt"
	"math"
	"time"

	"github.com/adrepl/adrepl/internal/format"
	"github.com/adrepl/adrepl/ir"
)

const timingPeriod = 300 * time.Millisecond

func (c *call) time() error {
	start := time.Now()
	x, err := c.expr()
	if err != nil {
		return err
	}
	entry, err := c.workspace.Evaluate(c.ctx, x)
	if err != nil {
		return err
	}
	f, args := hideConstants(entry.Func)

	var first time.Duration
	var deadline time.Time
	best, runs := time.Duration(math.MaxInt64), 0
	again := func() bool {
		took := time.Since(start)
		if deadline.IsZero() {
			first, deadline = took, time.Now().Add(timingPeriod)
		}
		best, runs = min(best, took), runs+1
		start = time.Now()
		return start.Before(deadline)
	}
	if err := c.Repeat(f, args, again); err != nil {
		return err
	}
	if best == 0 { // the clock is coarser than one run
		best = timingPeriod / time.Duration(runs)
	}
	return c.showText(fmt.Sprintf("time: %s per run (best of %d), first run %s", format.Duration(best), runs, format.Duration(first)))
}

// hideConstants turns the numbers written in an entry into parameters, so that
// the optimiser cannot work out the answer beforehand. It gives their values.
func hideConstants(entry *ir.Func) (*ir.Func, []ir.Data) {
	const longLiteral = 64 // no pass folds through an array of more elements
	f := entry.Clone()
	var args []ir.Data
	for in := range f.Body.All() {
		passesArguments := in.Op == ir.OpCall || in.Op.IsDerivative()
		makesData := in.Op.IsScalar() || in.Op == ir.OpArray || in.Op == ir.OpFill
		isOutermostData := in.Parent == f.Body && makesData && len(in.Args) <= longLiteral
		if !passesArguments && !isOutermostData {
			continue
		}
		for i, arg := range in.Args {
			if arg.IsConst() && !arg.Undef && !arg.Type.IsArray() {
				in.Args[i] = f.Body.AddParam(arg.Type, "")
				args = append(args, ir.Data{Type: arg.Type, Bits: arg.Bits})
			}
		}
	}
	return f, args
}
