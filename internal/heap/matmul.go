package heap

import (
	"context"
	"slices"
	"unsafe"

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
	if h.listRows(a, 0) || h.listRows(b, 1) {
		a, b = h.denseMatrix(a), h.denseMatrix(b)
		defer h.Release(a)
		defer h.Release(b)
		h.listRows(a, 0)
		h.listRows(b, 1)
	}
	h.listRows(c, 2)
	err := maths.MatMul(ctx, maths.Product{
		Kind: in.Result().Type.Kind, M: int(m), K: int(k), N: int(n), Flip: in.Flip,
		A: h.matrices[0], B: h.matrices[1], C: h.matrices[2],
	})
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

// listRows fills one of the lists, and reports whether that is of no use, since a has a table.
func (h *Heap) listRows(a Ref, which int) (hashed bool) {
	refs, words, flags := h.Elements(a), h.Words, h.header(a).flags
	rows := slices.Grow(h.matrices[which][:0], len(refs))[:len(refs)]
	for i, row := range refs {
		head := (*header)(unsafe.Pointer(&words[row/WordSize]))
		rows[i], flags = words[(row+HeaderSize)/WordSize:][:head.len], flags|head.flags
	}
	h.matrices[which] = rows
	return flags&Table != 0
}
