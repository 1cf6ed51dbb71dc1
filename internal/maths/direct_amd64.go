package maths

// Packing the operands of a small product takes longer than multiplying them. So if they
// fit in the cache as they are, these kernels read them from their rows.

import (
	"context"
	"unsafe"

	"golang.org/x/sys/cpu"

	"github.com/adrepl/adrepl/ir"
)

// A directTile is the operands of c = a·b, for six rows and four, eight or sixteen columns.
// Element (i, k) of a is at the address a[i] + steps[k].a, whether or not it is flipped.
type directTile struct {
	a, c   [tileRows]uintptr
	column int // of b and c, in bytes
	depth  int
	steps  *directStep
}

const (
	vectorWidth = 4
	wordSize    = 8
)

//go:noescape
func directSixteen(t *directTile)

//go:noescape
func directEight(t *directTile)

//go:noescape
func directFour(t *directTile)

func addressOf(row []uint64) uintptr { return uintptr(unsafe.Pointer(&row[0])) }

// isWhole reports whether a stored matrix has all its elements.
func isWhole(matrix [][]uint64, rows, columns int, flipped bool) bool {
	if flipped {
		rows, columns = columns, rows
	}
	if len(matrix) < rows {
		return false
	}
	for _, row := range matrix[:rows] {
		if len(row) < columns {
			return false
		}
	}
	return true
}

func (p *Product) suitsDirect() bool {
	return cpu.X86.HasAVX2 && cpu.X86.HasFMA &&
		p.Kind == ir.F64 && p.M > 0 && 0 < p.K && p.K <= directDepth && vectorWidth <= p.N && p.K*p.N <= blockDepth*blockColumns &&
		isWhole(p.A, p.M, p.K, p.Flip[0]) && isWhole(p.B, p.K, p.N, p.Flip[1])
}

// multiplyDirect reports whether it has computed the product. The rows are not on
// a goroutine's stack, so their addresses stay good.
func (p *Product) multiplyDirect(ctx context.Context) (done bool, err error) {
	if !p.suitsDirect() {
		return false, nil
	}
	w := workspaces.Get().(*workspace)
	defer workspaces.Put(w)
	steps := &w.steps
	p.listSteps(steps[:p.K], w.b[:p.K*p.N])
	t := directTile{depth: p.K, steps: &steps[0]}
	for row := 0; row < p.M; row += tileRows {
		if err := ctx.Err(); err != nil {
			return true, err
		}
		// At the edges, a tile computes some elements a second time.
		for i := range tileRows {
			at := min(row+i, p.M-1)
			if t.a[i], t.c[i] = uintptr(wordSize*at), addressOf(p.C[at]); !p.Flip[0] {
				t.a[i] = addressOf(p.A[at])
			}
		}
		column := 0
		for ; cpu.X86.HasAVX512F && column+4*vectorWidth <= p.N; column += 4 * vectorWidth {
			t.column = wordSize * column
			directSixteen(&t)
		}
		for ; column+2*vectorWidth <= p.N; column += 2 * vectorWidth {
			t.column = wordSize * column
			directEight(&t)
		}
		for ; column < p.N; column += vectorWidth {
			t.column = wordSize * min(column, p.N-vectorWidth)
			directFour(&t)
		}
	}
	return true, nil
}

// listSteps finds the operands for each k. If b is flipped, it transposes it into spare.
func (p *Product) listSteps(steps []directStep, spare []uint64) {
	for k := range steps {
		if steps[k].a = uintptr(wordSize * k); p.Flip[0] {
			steps[k].a = addressOf(p.A[k])
		}
		if steps[k].b = addressOf(spare[k*p.N:]); !p.Flip[1] {
			steps[k].b = addressOf(p.B[k])
		}
	}
	for next := 0; p.Flip[1] && next < p.N; next += vectorWidth {
		j := min(next, p.N-vectorWidth)
		b0, b1, b2, b3 := p.B[j][:p.K], p.B[j+1][:p.K], p.B[j+2][:p.K], p.B[j+3][:p.K]
		for k := range b0 {
			to := (*[vectorWidth]uint64)(spare[k*p.N+j:])
			to[0], to[1], to[2], to[3] = b0[k], b1[k], b2[k], b3[k]
		}
	}
}
