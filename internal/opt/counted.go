package opt

import (
	"slices"

	"github.com/adrepl/adrepl/internal/loops"
	"github.com/adrepl/adrepl/ir"
)

// countLoops turns a while loop that only counts into a for, which the other
// passes and the JIT understand better:
//
//	while i < n { …; i += 1 }    =>    for j in i..n { …; i += 1 }
func countLoops(f *ir.Func) (changed bool) {
	ir.Rebuild(f.Body, func(b *ir.Builder, in *ir.Instr) {
		lo, hi := rangeOf(in)
		if lo == nil {
			b.Keep(in)
			return
		}
		body, carries := in.Body(), in.Carries()
		trip, trips, instrs := body.Counter(), in.Results[carries], body.Instrs
		in.Op, in.Args[0], in.Args[1] = ir.OpFor, lo, hi
		in.Results, body.Yield = in.Results[:carries], body.Yield[:carries]
		body.Params[0], body.Instrs = &ir.Value{Type: trip.Type, Owner: body}, nil
		redefine(b.In(body), trip, ir.OpSub, body.Counter(), lo)
		body.Instrs = append(body.Instrs, instrs...)
		b.Keep(in)
		redefine(b, trips, ir.OpSelect, b.Binary(ir.OpLt, lo, hi), b.Binary(ir.OpSub, hi, lo), ir.Index(0))
		changed = true
	})
	return changed
}

// rangeOf gives the range of a loop that tests only i < hi, before its first trip
// and after each i += 1; or nil.
func rangeOf(loop *ir.Instr) (lo, hi *ir.Value) {
	if loop.Op != ir.OpLoop {
		return nil, nil
	}
	body := loop.Body()
	next, hi := lessThan(body.Yield[loop.Carries()])
	k := slices.Index(body.Yield, next)
	if k < 0 || next.Type != ir.I64.Type() || hi.Block() == body {
		return nil, nil
	}
	if step, ok := loops.Stride(loop, k); !ok || step != 1 {
		return nil, nil
	}
	lo, start := loop.Starts()[k], loop.Args[1]
	if first, limit := lessThan(start); first != nil && sameValue(first, lo) && sameValue(limit, hi) ||
		start.IsConst() && lo.IsConst() && hi.IsConst() && lo.Int() < hi.Int() == !start.IsZero() {
		return lo, hi
	}
	return nil, nil
}

// lessThan gives x and y if cond is x < y.
func lessThan(cond *ir.Value) (x, y *ir.Value) {
	if def := definedBy(cond, ir.OpLt); def != nil {
		return def.Args[0], def.Args[1]
	} else if def := definedBy(cond, ir.OpGt); def != nil {
		return def.Args[1], def.Args[0]
	}
	return nil, nil
}
