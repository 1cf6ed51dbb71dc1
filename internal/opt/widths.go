package opt

// The rows of a matrix may differ in length, so in general each must be measured, checked and
// taped. But most matrices are known to have one width: a product, one whose rows a loop makes
// alike, and one whose rows a loop has checked.

import (
	"cmp"
	"slices"

	"github.com/adrepl/adrepl/ir"
)

// rowsMade notes the widths of the matrices that a loop builds.
func (t *lengthTracer) rowsMade(loop *ir.Instr) {
	body := loop.Body()
	for k, matrix := range loop.Results {
		write := definedBy(body.Yield[k], ir.OpSet)
		if matrix.Type.Rank < 2 || write == nil || len(write.Path()) != 1 || write.Args[0] != body.Carried()[k] ||
			write.Args[1] != body.Counter() || !covers(loop, k) || !isPlain(write.Last()) {
			continue
		}
		if width := t.source(write.Last()); !body.Encloses(width.Block()) {
			t.widths[matrix] = width
		}
	}
}

// rowsChecked notes, and gives, the matrices that have one width once a loop has run.
func (t *lengthTracer) rowsChecked(loop *ir.Instr) (matrices []*ir.Value) {
	body := loop.Body()
	for _, in := range body.Instrs {
		if in.Op != ir.OpAssert || definedBy(in.Args[0], ir.OpEq) == nil {
			continue
		}
		sides := in.Args[0].Def.Args
		for i, side := range sides {
			length, width := definedBy(side, ir.OpLen), sides[1-i]
			if length == nil || body.Encloses(width.Block()) {
				continue
			}
			row := definedBy(length.Args[0], ir.OpGet)
			if row == nil || len(row.Path()) != 1 || row.Args[1] != body.Counter() {
				continue
			}
			if matrix := row.Args[0]; t.widths[matrix] == nil && !body.Encloses(matrix.Block()) && t.visitsAll(loop, matrix) {
				t.widths[matrix], matrices = width, append(matrices, matrix)
			}
		}
	}
	return matrices
}

func (t *lengthTracer) visitsAll(loop *ir.Instr, array *ir.Value) bool {
	const recent = 16
	hi, n := t.canonical(loop.Hi()), t.identity(array)
	return isInt(loop.Lo(), 0) && (sameValue(hi, n) || slices.ContainsFunc(t.asserted[max(0, len(t.asserted)-recent):], func(equal [2]*ir.Value) bool {
		return equal == [2]*ir.Value{hi, n} || equal == [2]*ir.Value{n, hi}
	}))
}

// canonical is the identity of the integer n, if that is a length.
func (t *lengthTracer) canonical(n *ir.Value) *ir.Value { return cmp.Or(t.lengths[n], n) }
