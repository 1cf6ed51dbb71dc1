package opt

import (
	"slices"

	"github.com/adrepl/adrepl/internal/loops"
	"github.com/adrepl/adrepl/ir"
)

// reserveSums gives a sparse array its room before the loop that writes each of
// its elements, so that it does not grow piece by piece:
//
//	for i in 0..n carry d = zero { d[i] += v }    =>    for i in 0..n carry d = [0.0; n] { d[i] += v }
//
// The loop makes about n trips anyway, so the zeros cost a constant factor at most.
func reserveSums(f *ir.Func) (changed bool) {
	ir.Rebuild(f.Body, func(b *ir.Builder, in *ir.Instr) {
		if in.Op == ir.OpFor && in.Lo().IsConst() && in.Lo().Bits <= maxSmallArray {
			for k, start := range in.Starts() {
				if !start.IsZero() || !start.Type.IsSparse() {
					continue
				}
				if ahead := furthestWrite(in, k); ahead >= 0 {
					hi := in.Hi()
					n := b.Value(ir.OpSelect, hi.Type, b.Binary(ir.OpLt, ir.Index(0), hi), b.Binary(ir.OpAdd, hi, ir.IntConst(ir.I64, ahead)), ir.Index(0))
					in.Starts()[k] = b.Value(ir.OpFill, start.Type, n, ir.Zero(start.Type.At(1)))
					in.Starts()[k].Def.Fresh = in.Lo().IsZero() && overwrites(in, k)
					changed = true
				}
			}
		}
		b.Keep(in)
	})
	return changed
}

// furthestWrite is the largest small c for which trip i writes element i + c
// of carry k, but at least 0; or -1 if there is none.
func furthestWrite(loop *ir.Instr, k int) int64 {
	body, ahead := loop.Body(), int64(-1)
	for in := body.Yield[k].Def; in != nil && isWrite(in) && in.Parent == body; in = in.Args[0].Def {
		if base, offset := loops.Offset(in.Args[1]); base == body.Counter() && offset <= maxSmallArray {
			ahead = max(ahead, offset, 0)
		}
	}
	if accesses, _ := ownElementAccesses(loop, k); slices.ContainsFunc(accesses, isWrite) {
		return max(ahead, 0)
	}
	return ahead
}

// overwrites reports whether each trip of a loop sets the scalar of carry k at its counter, and reads no old one.
func overwrites(loop *ir.Instr, k int) bool {
	accesses, ok := ownElementAccesses(loop, k)
	return ok && len(accesses) == 1 && isFlat(loop.Results[k]) && accesses[0].Result() == loop.Body().Yield[k] && accesses[0].Op != ir.OpAccum
}

// markFresh finds the fills whose filler is never read, which the JIT need not write.
func markFresh(f *ir.Func) bool {
	carrying := arrayLoops(f)
	if len(carrying) == 0 {
		return false
	}
	u := surveyArrays(f)
	for _, loop := range carrying {
		for k, start := range loop.Starts() {
			if fill := definedBy(start, ir.OpFill); fill != nil && len(u.uses[start]) == 1 && covers(loop, k) && overwrites(loop, k) {
				fill.Fresh = true
			}
		}
	}
	return false // nothing is simpler for it
}
