package opt

import "github.com/adrepl/adrepl/ir"

// reserveSums gives a sparse array its room before the loop that adds to each of
// its elements, so that it does not grow piece by piece:
//
//	for i in 0..n carry d = zero { d[i] += v }    =>    for i in 0..n carry d = [0.0; n] { d[i] += v }
//
// The loop makes about n trips anyway, so the zeros cost a constant factor at most.
func reserveSums(f *ir.Func) (changed bool) {
	ir.Rebuild(f.Body, func(b *ir.Builder, in *ir.Instr) {
		if in.Op == ir.OpFor && in.Args[0].IsConst() && in.Args[0].Bits <= maxSmallArray {
			for k, start := range in.Starts() {
				if !start.IsZero() || !start.Type.IsSparse() || !isFlat(start) {
					continue
				}
				if ahead := furthestAddition(in, k); ahead >= 0 {
					hi := in.Hi()
					n := b.Value(ir.OpSelect, hi.Type, b.Binary(ir.OpLt, ir.Index(0), hi), b.Binary(ir.OpAdd, hi, ir.IntConst(ir.I64, ahead)), ir.Index(0))
					in.Starts()[k] = b.Value(ir.OpFill, start.Type, n, ir.Zero(start.Type.At(1)))
					changed = true
				}
			}
		}
		b.Keep(in)
	})
	return changed
}

// furthestAddition is the largest small c for which each trip ends by adding to
// element i + c of carry k, or -1.
func furthestAddition(loop *ir.Instr, k int) int64 {
	body, ahead := loop.Body(), int64(-1)
	for in := definedBy(body.Yield[k], ir.OpAccum); in != nil && in.Parent == body; in = definedBy(in.Args[0], ir.OpAccum) {
		if base, offset := splitOffset(in.Args[1]); base == body.Counter() && offset <= maxSmallArray {
			ahead = max(ahead, offset)
		}
	}
	return ahead
}
