package maths

import (
	"math"
	"sync"
	"unsafe"

	"github.com/adrepl/adrepl/internal/jit/browser"
	"github.com/adrepl/adrepl/internal/jit/wasm"
)

// kernels lists the kernels that this browser can run, fastest first. Go does
// math.FMA in software here, but most browsers offer a module the processor's.
var kernels = sync.OnceValue(func() []kernel {
	if !browser.Self().Truthy() {
		return []kernel{portableKernel}
	}
	module, err := browser.Instantiate(tileModule(), nil)
	if err != nil {
		return []kernel{portableKernel}
	}
	run := module.Get("tile")
	// The tile is copied to where no growing stack can move it.
	fixed := new(tile)
	relaxed := kernel{width: widestTile, run: func(t *tile) {
		*fixed = *t
		run.Invoke(browser.Address(fixed))
		*fixed = tile{}
	}}
	if !roundsOnce(relaxed) {
		return []kernel{portableKernel}
	}
	return []kernel{relaxed, portableKernel}
})

// roundsOnce tries a product whose rounding error is all that a fused multiply-add leaves.
func roundsOnce(k kernel) bool {
	const x = 1 + 0x1p-30
	square := float64(x * x)
	t := &tile{b: make([]uint64, k.width), depth: 1}
	for i := range tileRows {
		t.a[i], t.c[i] = []uint64{bitsOf(x)}, make([]uint64, k.width)
	}
	t.b[0], t.c[0][0] = bitsOf(x), bitsOf(-square)
	k.run(t)
	return floatOf(t.c[0][0]) == math.FMA(x, x, -square)
}

// tileModule computes a tile four columns at a time, with their sums in registers.
func tileModule() []byte {
	const word, vector, vectors = 8, 16, 2
	var m wasm.Module
	m.DeclareBase()
	f := m.Func("tile", []wasm.Type{wasm.I32}, nil)
	m.Export(f)
	var layout tile
	field := func(offset uintptr, i int) wasm.Expr { // an int, or the start of the ith slice
		return f.Let(wasm.Load(wasm.I32, f.Params[0].Expr, int(offset)+i*int(unsafe.Sizeof(layout.b))))
	}
	var a, c [tileRows]wasm.Expr
	for i := range tileRows {
		a[i], c[i] = field(unsafe.Offsetof(layout.a), i), field(unsafe.Offsetof(layout.c), i)
	}
	b, end := field(unsafe.Offsetof(layout.b), 0), field(unsafe.Offsetof(layout.depth), 0).Times(word)
	for column := 0; column < widestTile*word; column += vectors * vector {
		var sums [tileRows][vectors]wasm.Var
		for i := range sums {
			for j := range vectors {
				sums[i][j] = f.Var(wasm.Load(wasm.V128, c[i], column+j*vector))
			}
		}
		k := f.Var(wasm.Int32(0))
		f.DoWhile(func() {
			var row [vectors]wasm.Expr
			for j := range row {
				row[j] = f.Let(wasm.Load(wasm.V128, b.Add(k.Times(widestTile)), column+j*vector))
			}
			for i := range sums {
				factor := f.Let(wasm.LoadSplat(a[i].Add(k.Expr), 0))
				for j, sum := range sums[i] {
					f.Set(sum, wasm.RelaxedMulAdd(factor, row[j], sum.Expr))
				}
			}
			f.Set(k, k.Plus(word))
		}, k.Below(end))
		for i := range sums {
			for j, sum := range sums[i] {
				f.Store(c[i], column+j*vector, sum.Expr)
			}
		}
	}
	return m.Bytes()
}
