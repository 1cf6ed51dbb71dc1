package heap

import (
	"context"

	"github.com/adrepl/adrepl/internal/maths"
	"github.com/adrepl/adrepl/ir"
)

// MatMul is the m×n result of the OpMatMul in. Rows that are sparse, short or
// missing are read as padded with zeros. Its only error is that of ctx.
func (h *Heap) MatMul(ctx context.Context, in *ir.Instr, a, b Ref, m, k, n int64) (Ref, error) {
	m, k, n = max(m, 0), max(k, 0), max(n, 0)
	if in.Result().Type.IsSparse() && (a == 0 || b == 0) {
		return 0, nil
	}
	c := h.Fill(m, 0, Rows)
	for i := range m {
		row := h.Alloc(n, 0)
		h.Elements(c)[i] = uint64(row)
		h.spend(4)
	}
	a, b = h.denseMatrix(a), h.denseMatrix(b)
	err := maths.MatMul(ctx, maths.Product{
		Kind: in.Result().Type.Kind, M: int(m), K: int(k), N: int(n), Flip: in.Flip,
		A: h.rowsOf(a, 0), B: h.rowsOf(b, 1), C: h.rowsOf(c, 2),
	})
	h.Release(a)
	h.Release(b)
	h.spend(int(min(m*n, pollWords) * min(k, pollWords) / 8))
	return c, err
}

// denseMatrix returns d, or a copy of it, with no table at either level.
func (h *Heap) denseMatrix(d Ref) Ref {
	h.Retain(d)
	if h.isTable(d) {
		d = h.Densify(d, 1, Rows)
	}
	for i := range h.Len(d) {
		if h.isTable(Ref(h.Elements(d)[i])) {
			d = h.Unique(d)
			row := h.Densify(Ref(h.Elements(d)[i]), 1, 0)
			h.Elements(d)[i] = uint64(row)
		}
	}
	return d
}

// matrices are the lists of rows of the latest product, kept for their capacity.
type matrices [3][][]uint64

func (h *Heap) rowsOf(a Ref, which int) [][]uint64 {
	rows := h.matrices[which][:0]
	for _, row := range h.Elements(a) {
		rows = append(rows, h.Elements(Ref(row)))
	}
	h.matrices[which] = rows
	return rows
}
