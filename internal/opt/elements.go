package opt

import (
	"slices"

	"github.com/adrepl/adrepl/internal/own"
	"github.com/adrepl/adrepl/ir"
)

// forwardElements keeps an element in a register between the accesses to it, so
// that the simplifier can answer the reads, and only the last write is left:
//
//	d[i] += x; y = d[i]; d[i] += z    =>    y = d[i] + x; d[i] = y + z
//
// A loop that starts from zero and keeps to the element of its counter knows what that holds, too.
func forwardElements(f *ir.Func) (changed bool) {
	carrying := arrayLoops(f)
	if len(carrying) == 0 {
		return false
	}
	for _, loop := range carrying {
		for k, start := range loop.Starts() {
			if start.IsZero() && start.Type.IsSparse() {
				changed = startFromZero(loop, k) || changed
			}
		}
	}
	u := surveyArrays(f)
	for _, in := range slices.Collect(f.Body.All()) {
		changed = isWrite(in) && u.writeThroughRow(in) || changed
		if !own.IsRead(in) && !isWrite(in) || len(in.Path()) != in.Args[0].Type.Rank {
			continue
		}
		earlier := in.Args[0].Def
		if earlier == nil || !isWrite(earlier) || !slices.Equal(earlier.Path(), in.Path()) || earlier.Parent != in.Parent {
			continue
		}
		if earlier.Op == ir.OpAccum {
			b := ir.BuilderAt(&ir.Block{}, earlier)
			addTo(earlier, b.Read(ir.OpPeek, earlier.Args[0], earlier.Path()...), b)
			changed = true
		}
		if in.Op == ir.OpAccum {
			addTo(in, earlier.Last(), ir.BuilderAt(&ir.Block{}, in))
			changed = true
		}
		if isWrite(in) && len(u.uses[earlier.Result()]) == 1 && !earlier.HasEffect() {
			in.Args[0], changed = earlier.Args[0], true
		}
	}
	return changed
}

// writeThroughRow adds to elements of a matrix directly, where their row is taken out only for that:
//
//	r = m[i]; m[i] = zero; r[j] += x; r[k] += y; m[i] += r    =>    m[i][j] += x; m[i][k] += y
func (u *arrayUses) writeThroughRow(in *ir.Instr) bool {
	emptied := definedBy(in.Args[0], ir.OpPut)
	if emptied == nil || len(in.Path()) != 1 || !emptied.Last().IsZero() || !slices.Equal(emptied.Path(), in.Path()) {
		return false
	}
	isStep := func(step *ir.Instr) bool { return len(u.uses[step.Result()]) == 1 && step.Parent == in.Parent }
	var additions []*ir.Instr
	row := in.Last().Def
	for ; row != nil && row.Op == ir.OpAccum && len(row.Path()) > 0 && isStep(row); row = row.Args[0].Def {
		additions = append(additions, row)
	}
	if len(additions) == 0 || row == nil || row.Op != ir.OpPeek || !isStep(row) || !isStep(emptied) ||
		row.Args[0] != emptied.Args[0] || !slices.Equal(row.Path(), in.Path()) {
		return false
	}
	b, matrix := ir.BuilderAt(&ir.Block{}, in), row.Args[0]
	for _, added := range slices.Backward(additions) {
		matrix = b.Write(ir.OpAccum, matrix, slices.Concat(row.Path(), added.Path()), added.Last())
	}
	becomeCopy(in, matrix)
	insertBefore(in, b.Block.Instrs...)
	return true
}

// addTo turns an accum into a put, given what its element held. What b has built goes before it.
func addTo(accum *ir.Instr, old *ir.Value, b *ir.Builder) {
	accum.Op, accum.Args[len(accum.Args)-1] = ir.OpPut, b.Binary(ir.OpAdd, old, accum.Last())
	insertBefore(accum, b.Block.Instrs...)
}

// startFromZero rewrites the accesses to carry k of a loop that come before its trip has written anything.
func startFromZero(loop *ir.Instr, k int) (changed bool) {
	accesses, _ := ownElementAccesses(loop, k)
	untouched := map[*ir.Value]bool{loop.Body().Carried()[k]: true}
	for _, in := range accesses {
		if !untouched[in.Args[0]] || len(in.Path()) > 1 {
			continue
		}
		switch {
		case in.Op == ir.OpPeek:
			becomeCopy(in, ir.Zero(in.Result().Type))
		case in.Op == ir.OpPut && in.Last().IsZero():
			becomeCopy(in, in.Args[0])
			untouched[in.Result()] = true
		case in.Op == ir.OpPut:
			continue
		case in.Last().IsArray():
			in.Op = ir.OpPut
		default:
			addTo(in, ir.Zero(in.Last().Type), ir.BuilderAt(&ir.Block{}, in))
		}
		changed = true
	}
	return changed
}
