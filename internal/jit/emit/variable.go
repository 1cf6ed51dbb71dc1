package emit

// The arrays of one alias class (see own.Classes) share a variable of three locals: the
// address, the length, and the room, which is the length while the array is known to be
// unshared, and else 0. So a write makes one comparison, and reads no header. A room of 0
// is always safe: it only sends the next write down its slow path, which looks again.

import (
	"github.com/adrepl/adrepl/internal/jit/wasm"
	"github.com/adrepl/adrepl/internal/own"
	"github.com/adrepl/adrepl/ir"
)

type arrayVar struct {
	address, length, room wasm.Var

	representative    *ir.Value // nil for the constants, whose locals stay zero
	measured, written bool      // whether anything needs the length, and the room
	// current is a guess that the room is up to date where code is being written.
	current bool
}

func (e *function) varOf(v *ir.Value) *arrayVar {
	representative := e.classes.Representative(v)
	if e.arrays[representative] == nil {
		e.arrays[representative] = &arrayVar{representative: representative, address: e.Local(i32), length: e.Local(i64), room: e.Local(i64)}
	}
	return e.arrays[representative]
}

// surveyArrays finds which locals of each variable must be kept up to date.
func (e *function) surveyArrays(body *ir.Block) {
	for in := range body.All() {
		switch {
		case own.IsWrite(in) && len(in.Args) > 2 || in.Op == ir.OpAppend:
			f := e.varOf(in.Result())
			f.written, f.measured = true, f.measured || in.Op == ir.OpSet || in.Op == ir.OpAppend
		case own.IsRead(in) || in.Op == ir.OpLen:
			e.varOf(in.Args[0]).measured = true
		case in.Op == ir.OpSameShape || in.Op == ir.OpFit:
			e.varOf(in.Args[0]).measured, e.varOf(in.Args[1]).measured = true, true
		}
	}
}

// begin reads what a variable needs to know of the array at its address.
func (c coder) begin(f *arrayVar) {
	if f.measured {
		c.Set(f.length, lengthOf(f.address.Expr))
	}
	c.share(f)
}

// beginNew is begin for an array that has just been made.
func (c coder) beginNew(f *arrayVar, address, length wasm.Expr) {
	c.Set(f.address, address)
	if f.measured {
		c.Set(f.length, length)
	}
	if f.written {
		c.Set(f.room, length)
	}
	f.current = true
}

// share forgets that f is unshared.
func (c coder) share(f *arrayVar) {
	if f.written {
		c.Set(f.room, wasm.Int64(0))
		f.current = false
	}
}

// refresh brings the room up to date, if it seems not to be.
func (c coder) refresh(f *arrayVar) {
	if f.written && !f.current {
		c.Set(f.room, roomOf(f.address.Expr))
		f.current = true
	}
}

// relocate follows a variable to where a slow path has left it.
func (c coder) relocate(f *arrayVar, address wasm.Expr, resized bool) {
	c.Set(f.address, address)
	if resized && f.measured {
		c.Set(f.length, lengthOf(f.address.Expr))
	}
	f.current = false
	c.refresh(f)
}
