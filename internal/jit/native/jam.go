package native

// Each addition of a sum waits for the one before, and their order must not change. But the
// sums of several rows do not wait for one another. So a loop over rows is unrolled, and
// the copies of its inner loop are jammed into one (Callahan, Cocke and Kennedy, 1988):
//
//	for i { for j { s += a[i][j] } … }    =>    for i step 4 { for j { s0 += a[i][j]; … s3 += a[i+3][j] } … }

import (
	"slices"

	"github.com/adrepl/adrepl/internal/jit/emit"
	"github.com/adrepl/adrepl/internal/loops"
	"github.com/adrepl/adrepl/internal/own"
	"github.com/adrepl/adrepl/ir"
)

const (
	jammedRows = 4
	// Past these sizes, of the inner body and of the outer, the additions are not what takes the time.
	largestSum = 12
	largestRow = 80
)

// jammed gives f, or a copy with its nests of sums jammed.
func jammed(f *ir.Func) *ir.Func {
	if !slices.ContainsFunc(slices.Collect(f.Body.All()), func(in *ir.Instr) bool { return innerSum(in) >= 0 }) {
		return f
	}
	f = f.Clone()
	ir.Rebuild(f.Body, func(b *ir.Builder, in *ir.Instr) {
		if at := innerSum(in); at >= 0 {
			jam(b, in, at)
		}
		b.Keep(in)
	})
	return f
}

// innerSum is the place in outer's body of a loop that can be jammed, or -1.
func innerSum(outer *ir.Instr) int {
	if outer.Op != ir.OpFor || outer.Reverse || !outer.Lo().IsZero() || len(outer.Body().Instrs) > largestRow {
		return -1
	}
	body := outer.Body()
	at := slices.IndexFunc(body.Instrs, func(in *ir.Instr) bool { return len(in.Blocks) > 0 })
	if at < 0 || !isSum(body.Instrs[at]) || body.Instrs[at].Lo().Block() == body || body.Instrs[at].Hi().Block() == body {
		return -1
	}
	// The later rows' first parts will run before the earlier rows' last parts.
	ok := true
	emit.EachOperand(body.Instrs[:at+1], nil, func(v *ir.Value) { ok = ok && (v.Owner != body || v == body.Counter()) })
	for i, in := range body.Instrs {
		isCheck := in.Op == ir.OpAssert || in.Op == ir.OpGet
		if i < at {
			ok = ok && (isCheck || in.Op.IsScalar() || in.Op == ir.OpLen || in.Op == ir.OpPeek)
		} else if i > at {
			ok = ok && len(in.Blocks) == 0 && in.Callee == nil && (!in.HasEffect() || in.Op == ir.OpStore)
		}
	}
	if !ok {
		return -1
	}
	return at
}

// isSum reports whether in is a short loop that only computes floats, and cannot fail.
func isSum(in *ir.Instr) bool {
	if in.Op != ir.OpFor || in.Carries() == 0 || len(in.Body().Instrs) > largestSum || !loops.IsInnermost(in) {
		return false
	}
	return !slices.ContainsFunc(in.Results, func(v *ir.Value) bool { return v.Type != ir.F64.Type() }) &&
		!slices.ContainsFunc(in.Body().Instrs, func(step *ir.Instr) bool {
			return step.HasEffect() || !own.IsRead(step) && !step.Op.IsScalar() || step.Op == ir.OpMath
		})
}

// jam emits the whole groups of outer's rows, and leaves outer with the rest.
func jam(b *ir.Builder, outer *ir.Instr, at int) {
	body := outer.Body()
	inner := body.Instrs[at]
	groups := b.Binary(ir.OpDiv, b.Value(ir.OpSelect, ir.I64.Type(), b.Binary(ir.OpLt, outer.Lo(), outer.Hi()), outer.Hi(), outer.Lo()), ir.Index(jammedRows))
	first := b.For(ir.Index(0), groups, outer.Starts(), func(b *ir.Builder, group *ir.Value, carries []*ir.Value) []*ir.Value {
		var rows [jammedRows]*ir.Copier
		var starts []*ir.Value
		top := b.Binary(ir.OpMul, group, ir.Index(jammedRows))
		for k := range rows {
			rows[k] = ir.NewCopier()
			rows[k].Values[body.Counter()] = b.Binary(ir.OpAdd, top, ir.Index(k))
			rows[k].Splice(b, &ir.Block{Instrs: body.Instrs[:at]})
			starts = append(starts, rows[k].List(inner.Starts())...)
		}
		sums := b.For(inner.Lo(), inner.Hi(), starts, func(b *ir.Builder, j *ir.Value, sums []*ir.Value) (next []*ir.Value) {
			for k, row := range rows {
				row.Values[inner.Body().Counter()] = j
				row.Bind(inner.Body().Carried(), sums[k*inner.Carries():])
				next = append(next, row.Splice(b, inner.Body())...)
			}
			return next
		})
		sums.Reverse = inner.Reverse
		for k, row := range rows {
			row.Bind(inner.Results, sums.Results[k*inner.Carries():])
			row.Bind(body.Carried(), carries)
			carries = row.Splice(b, &ir.Block{Instrs: body.Instrs[at+1:], Yield: body.Yield})
		}
		return carries
	})
	outer.Args[0] = b.Binary(ir.OpMul, groups, ir.Index(jammedRows))
	copy(outer.Starts(), first.Results)
}
