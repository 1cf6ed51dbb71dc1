package emit

import (
	"github.com/adrepl/adrepl/internal/heap"
	"github.com/adrepl/adrepl/internal/jit/wasm"
	"github.com/adrepl/adrepl/ir"
)

// typeOf is how a local holds a value. An array or a tape is its address.
func typeOf(t ir.Type) wasm.Type {
	if t.IsArray() {
		return wasm.I32
	}
	return [...]wasm.Type{ir.F64: wasm.F64, ir.F32: wasm.F32, ir.I64: wasm.I64, ir.I32: wasm.I32, ir.Bool: wasm.I32, ir.Tape: wasm.I32}[t.Kind]
}

// toWord is x as the heap and the host hold it.
func toWord(x wasm.Expr, t ir.Type) wasm.Expr {
	switch {
	case x.Type == wasm.F64:
		return x.Bits()
	case x.Type == wasm.F32:
		return x.Bits().Unsigned()
	case x.Type == wasm.I64 || t == ir.I32.Type():
		return x.To(wasm.I64)
	}
	return x.Unsigned()
}

func fromWord(word wasm.Expr, t ir.Type) wasm.Expr {
	switch local := typeOf(t); local {
	case wasm.F64:
		return word.Bits()
	case wasm.F32:
		return word.To(wasm.I32).Bits()
	default:
		return word.To(local)
	}
}

// A slot is the place of one word in memory.
type slot struct {
	address wasm.Expr
	offset  int
}

// element is the slot of the I64 index i in an array.
func element(array, i wasm.Expr) slot {
	return slot{array.Add(i.To(wasm.I32).Times(heap.WordSize)), heap.HeaderSize}
}

// load reads a word. What is shorter lies at its start.
func (s slot) load(t ir.Type) wasm.Expr { return wasm.Load(typeOf(t), s.address, s.offset) }

func (c coder) storeWord(s slot, x wasm.Expr, t ir.Type) {
	if x.Type != wasm.F64 {
		x = toWord(x, t)
	}
	c.Store(s.address, s.offset, x)
}

// pin computes the address of s once, so that wazero checks it once.
func (c coder) pin(s slot) slot { return slot{c.Let(s.address), s.offset} }

func countOf(array wasm.Expr) wasm.Expr  { return wasm.Load(wasm.I32, array, heap.CountOffset) }
func lengthOf(array wasm.Expr) wasm.Expr { return wasm.LoadCount(array, heap.LenOffset) }
func flagsOf(array wasm.Expr) wasm.Expr  { return wasm.Load(wasm.I32, array, heap.FlagsOffset) }

func isDense(array wasm.Expr) wasm.Expr { return flagsOf(array).Below(wasm.Int32(heap.Table)) }

// roomOf is how many elements of an array may be written in place: all of them or none.
func roomOf(array wasm.Expr) wasm.Expr {
	return wasm.Select(countOf(array).Is(1), lengthOf(array), wasm.Int64(0))
}

func flagsFor(t ir.Type) wasm.Expr { return wasm.Int32(int(heap.FlagsOf(t))) }

func least(x, y wasm.Expr) wasm.Expr { return wasm.Select(x.Lt(y), x, y) }
func most(x, y wasm.Expr) wasm.Expr  { return wasm.Select(x.Gt(y), x, y) }
