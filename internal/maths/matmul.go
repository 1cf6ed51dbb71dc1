package maths

import (
	"context"
	"math"
	"sync"

	"github.com/adrepl/adrepl/ir"
)

// A Product is c = a·b, for an M×K matrix by a K×N one. A matrix is a list of rows,
// and each element is a word, as in ir.Value.Bits.
type Product struct {
	Kind    ir.Kind
	M, K, N int
	// A and B are as stored, so before Flip. Missing rows and elements are zero,
	// and those past the stated size are ignored.
	A, B [][]uint64
	Flip [2]bool
	// C has M rows of N words, which are overwritten.
	C [][]uint64
}

// The product is made tile by tile, from a block of B that is packed to stay in
// the cache (Goto and van de Geijn, 2008).
const (
	tileRows     = 6
	widestTile   = 16
	blockDepth   = 256
	blockColumns = 256
	directDepth  = 512
)

// A tile is the operands of one step: c += a·b, where b is packed row after row.
type tile struct {
	a, c  [tileRows][]uint64
	b     []uint64
	depth int
}

// A kernel computes a tile that is width columns wide.
type kernel struct {
	width int
	run   func(*tile)
}

// A workspace holds operands as f64, padded to whole tiles.
type workspace struct {
	tile  tile
	a     [tileRows][blockDepth]uint64
	b     [blockDepth * blockColumns]uint64
	edge  [tileRows][widestTile]uint64
	steps [directDepth]directStep
}

// A directStep has the addresses that change with k, for the kernels that do not pack.
type directStep struct{ a, b uintptr }

var workspaces = sync.Pool{New: func() any { return new(workspace) }}

// MatMul computes p.C. Its only error is that of ctx. Each element is a chain of
// fused multiply-adds in f64, in the order of k, so every kernel gives the same bits.
func MatMul(ctx context.Context, p Product) error {
	if done, err := p.multiplyDirect(ctx); done {
		return err
	}
	return p.multiply(ctx, kernels()[0])
}

func (p *Product) multiply(ctx context.Context, k kernel) error {
	w := workspaces.Get().(*workspace)
	defer func() {
		w.tile = tile{}
		workspaces.Put(w)
	}()
	for column := 0; column < p.N; column += blockColumns {
		columns := min(blockColumns, p.N-column)
		for from := 0; from == 0 || from < p.K; from += blockDepth {
			w.tile.depth = min(blockDepth, p.K-from)
			p.packB(w, from, column, columns, k.width)
			for row := 0; row < p.M; row += tileRows {
				if err := ctx.Err(); err != nil {
					return err
				}
				p.packA(w, row, from)
				rows := p.C[row:min(row+tileRows, p.M)]
				for _, c := range rows {
					if from == 0 {
						clear(c[column : column+columns])
					}
				}
				w.strip(k, rows, column, columns)
				for _, c := range rows {
					if from+blockDepth >= p.K && p.Kind == ir.F32 {
						narrow(c[column : column+columns])
					}
				}
			}
		}
	}
	return nil
}

// strip adds the packed operands' product to some columns of rows.
func (w *workspace) strip(k kernel, rows [][]uint64, column, columns int) {
	t := &w.tile
	for j := 0; j < columns; j += k.width {
		t.b = w.b[j*t.depth:]
		at, partial := column+j, columns-j < k.width
		for i := range t.c {
			switch {
			case i >= len(rows):
				t.c[i] = w.edge[i][:]
			case partial:
				t.c[i] = w.edge[i][:]
				copy(t.c[i], rows[i][at:column+columns])
			default:
				t.c[i] = rows[i][at : at+k.width]
			}
		}
		if t.depth > 0 {
			k.run(t)
		}
		if partial {
			for i, row := range rows {
				copy(row[at:column+columns], t.c[i])
			}
		}
	}
}

// packA points the tile at its rows of A, and copies those that are not ready for use.
func (p *Product) packA(w *workspace, row, from int) {
	depth := w.tile.depth
	if p.Flip[0] {
		for k := range depth {
			stored := window(p.A, from+k, row, tileRows)
			for i, word := range stored {
				w.a[i][k] = word
			}
			for i := len(stored); i < tileRows; i++ {
				w.a[i][k] = 0
			}
		}
	}
	for i := range tileRows {
		own := w.a[i][:depth]
		if !p.Flip[0] {
			stored := window(p.A, row+i, from, depth)
			if len(stored) == depth && p.Kind == ir.F64 {
				w.tile.a[i] = stored
				continue
			}
			clear(own[copy(own, stored):])
		}
		if p.Kind == ir.F32 {
			widen(own)
		}
		w.tile.a[i] = own
	}
}

// packB copies a block of B as panels of the given width.
func (p *Product) packB(w *workspace, from, column, columns, width int) {
	depth := w.tile.depth
	for j := 0; j < columns; j += width {
		panel := w.b[j*depth : (j+width)*depth]
		if p.Flip[1] {
			clear(panel)
			for i := range width {
				for k, word := range window(p.B, column+j+i, from, depth) {
					panel[k*width+i] = word
				}
			}
		} else {
			for k := range depth {
				line := panel[k*width : (k+1)*width]
				if n := copy(line, window(p.B, from+k, column+j, width)); n < width {
					clear(line[n:])
				}
			}
		}
		if p.Kind == ir.F32 {
			widen(panel)
		}
	}
}

// window is as much as is stored of count elements of a row, from start.
func window(rows [][]uint64, row, start, count int) []uint64 {
	if row >= len(rows) || start >= len(rows[row]) {
		return nil
	}
	return rows[row][start:min(start+count, len(rows[row]))]
}

func widen(words []uint64) {
	for i, word := range words {
		words[i] = bitsOf(ir.F32.Float(word))
	}
}

func narrow(words []uint64) {
	for i, word := range words {
		words[i] = ir.F32.FloatBits(floatOf(word))
	}
}

// portableKernel keeps twelve sums in registers.
var portableKernel = kernel{width: 2, run: func(t *tile) {
	load := func(i int) (float64, float64) { return floatOf(t.c[i][0]), floatOf(t.c[i][1]) }
	c00, c01 := load(0)
	c10, c11 := load(1)
	c20, c21 := load(2)
	c30, c31 := load(3)
	c40, c41 := load(4)
	c50, c51 := load(5)
	for k := range t.depth {
		b0, b1 := floatOf(t.b[2*k]), floatOf(t.b[2*k+1])
		step := func(i int, c0, c1 float64) (float64, float64) {
			a := floatOf(t.a[i][k])
			return math.FMA(a, b0, c0), math.FMA(a, b1, c1)
		}
		c00, c01 = step(0, c00, c01)
		c10, c11 = step(1, c10, c11)
		c20, c21 = step(2, c20, c21)
		c30, c31 = step(3, c30, c31)
		c40, c41 = step(4, c40, c41)
		c50, c51 = step(5, c50, c51)
	}
	for i, sums := range [tileRows][2]float64{{c00, c01}, {c10, c11}, {c20, c21}, {c30, c31}, {c40, c41}, {c50, c51}} {
		t.c[i][0], t.c[i][1] = bitsOf(sums[0]), bitsOf(sums[1])
	}
}}
