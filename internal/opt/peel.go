package opt

import (
	"slices"

	"github.com/adrepl/adrepl/internal/loops"
	"github.com/adrepl/adrepl/ir"
)

// peelLoops splits an innermost loop where it tests its counter for an end of its range,
// so that the other trips have no branch, and their indices are known to be in range:
//
//	for i in 0..n { if i == 0 { a } else { b } }    =>    if 0 < n { a; for i in 1..n { b } }
func peelLoops(f *ir.Func) (changed bool) {
	ir.Rebuild(f.Body, func(b *ir.Builder, in *ir.Instr) {
		if in.Op != ir.OpFor || !loops.IsInnermost(in) || sizeOf(in.Body(), maxPeeledSize) > maxPeeledSize {
			b.Keep(in)
			return
		}
		changed = peel(b, in, 2) || changed
	})
	return changed
}

const maxPeeledSize = 150

// peel emits a loop, less at most so many trips that its tests single out.
func peel(b *ir.Builder, loop *ir.Instr, most int) bool {
	atLo, atHi := edgeTests(loop)
	tests, isLo := atLo, true
	if len(atLo) == 0 {
		tests, isLo = atHi, false
	}
	if len(tests) == 0 || most == 0 {
		b.Keep(loop)
		return false
	}
	results, starts := loop.Results, slices.Clone(loop.Starts())
	guard := b.If(b.Binary(ir.OpLt, loop.Lo(), loop.Hi()), func(b *ir.Builder) []*ir.Value {
		edge := loop.Lo()
		if isLo {
			loop.Args[0] = b.Binary(ir.OpAdd, edge, ir.Index(1))
			if edge.IsConst() {
				loop.Args[0] = ir.IntConst(ir.I64, edge.Int()+1)
			}
		} else {
			edge = b.Binary(ir.OpSub, loop.Hi(), ir.Index(1))
			loop.Args[1] = edge
		}
		c, alone := ir.NewCopier(), &ir.Block{}
		c.Block(alone, loop.Body())
		trip := func(carries []*ir.Value) []*ir.Value {
			again := ir.NewCopier()
			again.Bind(alone.Params, append([]*ir.Value{edge}, carries...))
			return again.Splice(b, alone)
		}
		for _, test := range tests {
			becomeCopy(c.Value(test.Result()).Def, ir.BoolConst(test.atEdge))
			becomeCopy(test.Instr, ir.BoolConst(!test.atEdge))
		}
		comesFirst := isLo != loop.Reverse
		if comesFirst {
			copy(loop.Starts(), trip(starts))
		}
		loop.Results = nil
		for _, v := range results {
			loop.AddResult(v.Type).Like(v)
		}
		carries := loop.Results
		if peel(b, loop, most-1); comesFirst {
			return carries
		}
		return trip(carries)
	}, func(*ir.Builder) []*ir.Value { return starts })
	guard.Results = results
	for _, v := range results {
		v.Def = guard
	}
	return true
}

// An edgeTest has one outcome on the trip at an end of the range, and the other on all the rest.
type edgeTest struct {
	*ir.Instr
	atEdge bool
}

func edgeTests(loop *ir.Instr) (atLo, atHi []edgeTest) {
	if base, _ := loops.Offset(loop.Lo()); base != nil {
		return nil, nil // near the lowest integer, a test could wrap around
	}
	for in := range loop.Body().All() {
		if !in.Op.IsComparison() || in.Args[0].Type != ir.I64.Type() {
			continue
		}
		op, x, y := in.Op, in.Args[0], in.Args[1]
		if base, _ := loops.Offset(y); base == loop.Body().Counter() {
			op, x, y = mirrored[op], y, x
		}
		base, shift := loops.Offset(x)
		if base != loop.Body().Counter() {
			continue
		}
		// The test compares the counter with an end of the range, plus gap.
		limit, offset := loops.Offset(y)
		outcome := func(end *ir.Value, from, direction int64) (atEdge, singlesOut bool) {
			endBase, endOffset := loops.Offset(end)
			gap := offset - shift - endOffset - from
			atEdge = compare(op, 0, gap)
			if endBase != limit || max(gap, -gap) > 1 {
				return false, false
			}
			return atEdge, compare(op, direction, gap) != atEdge && compare(op, 2*direction, gap) != atEdge
		}
		if atEdge, ok := outcome(loop.Lo(), 0, 1); ok {
			atLo = append(atLo, edgeTest{in, atEdge})
		} else if atEdge, ok := outcome(loop.Hi(), -1, -1); ok {
			atHi = append(atHi, edgeTest{in, atEdge})
		}
	}
	return atLo, atHi
}

var mirrored = [...]ir.Op{ir.OpEq: ir.OpEq, ir.OpNe: ir.OpNe, ir.OpLt: ir.OpGt, ir.OpLe: ir.OpGe, ir.OpGt: ir.OpLt, ir.OpGe: ir.OpLe}
