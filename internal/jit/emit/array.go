package emit

import (
	"slices"

	"github.com/adrepl/adrepl/internal/heap"
	"github.com/adrepl/adrepl/internal/jit/wasm"
	"github.com/adrepl/adrepl/ir"
)

func (e *function) retainAll(values []*ir.Value) {
	for _, v := range values {
		e.retain(e.value(v))
		e.share(e.varOf(v))
	}
}

func (e *function) releaseAll(values []*ir.Value) {
	for _, v := range values {
		e.release(e.value(v))
	}
}

// slotAt is element i of an array. A constant index costs no new address.
func (e *function) slotAt(array wasm.Expr, i *ir.Value) slot {
	if isSmallIndex(i) {
		return slot{array, heap.HeaderSize + heap.WordSize*int(i.Bits)}
	}
	if distance, ok := e.distances[i]; ok && e.trip == nil {
		return slot{array.Add(distance), heap.HeaderSize}
	}
	return element(array, e.value(i))
}

func (e *function) checkIndex(in *ir.Instr, i, length wasm.Expr) {
	if !in.InRange || e.bail != nil {
		e.guard(i.Below(length), func() { e.ask(BadIndex, e.site(in), i, length) })
	}
}

func (e *function) read(in *ir.Instr) {
	f := e.varOf(in.Args[0])
	e.follow(in, e.readAt(in, 0, f.address.Expr, f.length.Expr), 1)
}

// follow finishes a read that has reached x after some steps of its path.
func (e *function) follow(in *ir.Instr, x wasm.Expr, steps int) {
	for level := steps; level < len(in.Path()); level++ {
		row := e.Let(x)
		x = e.readAt(in, level, row, lengthOf(row))
	}
	e.bind(in.Result(), x)
}

// readAt takes one step of a path.
func (e *function) readAt(in *ir.Instr, level int, array, length wasm.Expr) wasm.Expr {
	index, t := in.Path()[level], in.Args[0].Type.At(level+1)
	i, value := e.value(index), e.slotAt(array, index).load(t)
	if in.Op == ir.OpGet {
		e.checkIndex(in, i, length)
		return value
	}
	result := e.Local(typeOf(t))
	e.IfElse(i.Below(length), func() { e.Set(result, value) }, func() {
		e.Set(result, wasm.Const(result.Type, 0))
		if level > 0 || e.fast == nil || !slices.Contains(e.fast.dense, e.varOf(in.Args[0])) {
			e.IfElse(isDense(array), func() {}, func() { e.Set(result, fromWord(e.ask(Peek, noSite, array.Unsigned(), i), t)) })
		}
	})
	return result.Expr
}

// target is the variable that a write changes, which begins here if the operand lives on.
func (e *function) target(in *ir.Instr) *arrayVar {
	f := e.varOf(in.Result())
	if f.representative == in.Result() {
		e.bind(in.Result(), e.value(in.Args[0]))
	}
	return f
}

func (e *function) write(in *ir.Instr) {
	path, value := in.Path(), e.Let(e.value(in.Last()))
	f := e.target(in)
	if len(path) == 0 {
		e.relocate(f, e.replace(in, f.address.Expr, value, e.site(in)), true)
		return
	}
	if e.fast != nil && slices.Contains(e.fast.unshared, f) {
		e.checkIndex(in, e.value(path[0]), f.length.Expr)
		e.commit(in, e.slotAt(f.address.Expr, path[0]), value, noSite)
		return
	}
	e.refresh(f)
	e.Block(func(done wasm.Label) {
		var descend func(level int, array, room wasm.Expr)
		descend = func(level int, array, room wasm.Expr) {
			e.If(e.value(path[level]).Below(room), func() {
				at := e.slotAt(array, path[level])
				if level == len(path)-1 {
					e.commit(in, at, value, e.site(in))
					e.Jump(done)
					return
				}
				row := e.Let(at.load(in.Args[0].Type))
				e.Touch(row, heap.HeaderSize)
				descend(level+1, row, roomOf(row))
			})
		}
		descend(0, f.address.Expr, f.room.Expr)
		args := slices.Concat([]wasm.Expr{e.site(in), f.address.Expr}, e.list(path), []wasm.Expr{value})
		e.relocate(f, e.Call(e.m.slowWrite(in), args...)[0], in.Op != ir.OpSet)
	})
}

// takeRow spares the row a retain and a release, if the array is unshared.
func (e *function) takeRow(read, write *ir.Instr) {
	f, i := e.varOf(write.Result()), read.Args[1]
	e.refresh(f)
	e.IfElse(e.value(i).Below(f.room.Expr), func() {
		at := e.pin(e.slotAt(f.address.Expr, i))
		e.Touch(at.address, at.offset+heap.WordSize)
		e.bind(read.Result(), at.load(read.Result().Type))
		e.storeWord(at, wasm.Int64(0), ir.I64.Type())
	}, func() {
		e.step(read)
		e.step(write)
	})
}

// commit carries out the last step of a write, in an array that is unshared.
func (c coder) commit(in *ir.Instr, at slot, value, site wasm.Expr) {
	t := in.Last().Type
	if in.Op == ir.OpAccum || t.IsArray() {
		at = c.pin(at)
		c.Touch(at.address, at.offset+heap.WordSize)
		value = c.replace(in, at.load(t), value, site)
	}
	c.storeWord(at, value, t)
}

// replace gives what a write leaves in the place of old, which it consumes.
func (c coder) replace(in *ir.Instr, old, value, site wasm.Expr) wasm.Expr {
	t := in.Last().Type
	switch {
	case !t.IsArray() && in.Op == ir.OpAccum:
		return old.Add(value)
	case !t.IsArray():
		return value
	}
	old, result := c.Let(old), c.Var(value)
	c.IfElse(old.Is(0), func() {}, func() {
		if in.Op == ir.OpAccum {
			c.Set(result, c.Call(c.m.merge(t), site, old, value)[0])
		} else {
			c.release(old)
		}
	})
	return result.Expr
}

func (e *function) append(in *ir.Instr) {
	value, t := e.Let(e.value(in.Last())), in.Last().Type
	f := e.target(in)
	e.refresh(f)
	array := f.address.Expr
	// A room of 0 wraps around, and so fails too.
	e.IfElse(f.room.Plus(-1).Below(most(wasm.LoadCount(array, heap.CapOffset).Plus(-1), wasm.Int64(0))), func() {
		e.storeWord(element(array, f.length.Expr), value, t)
		e.beginNew(f, array, e.Let(f.length.Plus(1)))
		e.Store(array, heap.LenOffset, f.length.To(wasm.I32))
	}, func() {
		e.relocate(f, e.ask(Perform, e.site(in), array.Unsigned(), toWord(value, t)).To(wasm.I32), true)
	})
}

// LongestInlineLiteral keeps a table of constants out of the code.
const LongestInlineLiteral = 32

func (e *function) literal(in *ir.Instr) {
	n, inline := wasm.Int64(int64(len(in.Args))), len(in.Args) <= LongestInlineLiteral
	var array wasm.Expr
	if inline {
		array = e.alloc(e.site(in), n, flagsFor(in.Result().Type))
	} else {
		array = e.Let(e.ask(Literal, e.site(in)).To(wasm.I32))
	}
	for i, v := range slices.Backward(in.Args) {
		if inline || !v.IsConst() {
			e.storeWord(slot{array, heap.HeaderSize + heap.WordSize*i}, e.value(v), v.Type)
		}
	}
	e.beginNew(e.varOf(in.Result()), array, n)
}

func (e *function) fill(in *ir.Instr) {
	n, filler, flags := e.value(in.Args[0]), in.Args[1], flagsFor(in.Result().Type)
	if in.HasEffect() {
		e.guard(n.Ge(wasm.Int64(0)), func() { e.perform(in) })
	}
	var array wasm.Expr
	if in.Fresh {
		array = e.alloc(e.site(in), n, flags)
	} else {
		array = e.Call(e.m.fill(), e.site(in), n, toWord(e.value(filler), filler.Type), flags)[0]
	}
	if filler.Type.IsArray() {
		e.share(e.varOf(filler))
	}
	e.beginNew(e.varOf(in.Result()), array, n)
}

// SameValue reports whether a and b are one value, or constants with the same bits.
func SameValue(a, b *ir.Value) bool { return a == b || a.IsConst() && b.IsConst() && a.Bits == b.Bits }

func (e *function) sameShape(in *ir.Instr) {
	if in.Args[0].Type.Rank > 1 {
		e.perform(in)
		return
	}
	e.guard(e.varOf(in.Args[0]).length.Eq(e.varOf(in.Args[1]).length.Expr), func() { e.perform(in) })
}

func (e *function) fit(in *ir.Instr) {
	if in.Result().Type.Rank > 1 {
		e.hostInstr(in)
		return
	}
	d, like := e.varOf(in.Args[0]), e.varOf(in.Args[1])
	result := e.Var(d.address.Expr)
	// A table has length 0.
	e.IfElse(d.length.Eq(like.length.Expr).And(d.length.IsNot(0)), func() {}, func() {
		e.Set(result, e.perform(in).To(wasm.I32))
	})
	e.bind(in.Result(), result.Expr)
}
