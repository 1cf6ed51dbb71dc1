package native

// Small arrays are made and freed without the host, by the rules of package heap.

import (
	"github.com/adrepl/adrepl/internal/heap"
	"github.com/adrepl/adrepl/internal/jit/emit"
	"github.com/adrepl/adrepl/internal/jit/x64"
	"github.com/adrepl/adrepl/ir"
)

func field(array *x64.Reg, offset int) x64.Mem { return x64.Mem{Base: array, Offset: offset} }
func element(array, i *x64.Reg) x64.Mem {
	return x64.Mem{Base: array, Index: i, Offset: heap.HeaderSize}
}

func (c coder) lengthOf(array *x64.Reg) *x64.Reg { return c.Load32(field(array, heap.LenOffset)) }
func (c coder) ref(array *x64.Reg) *x64.Reg      { return c.Binary(x64.Sub, array, c.base) }

func (c coder) isShared(array *x64.Reg) x64.Cond {
	return c.Is32(field(array, heap.CountOffset), x64.NotEqual, 1)
}

func (c coder) isEmpty(array *x64.Reg) x64.Cond { return c.Compare(array, x64.Equal, c.base) }

func (c coder) isHashed(array *x64.Reg) x64.Cond {
	return c.Is32(field(array, heap.FlagsOffset), x64.NotBelow, heap.Table)
}

// lacks holds if the dense part of an array has no element i.
func (c coder) lacks(array, i *x64.Reg) x64.Cond {
	return c.Compare(i, x64.NotBelow, c.lengthOf(array))
}

// isLarge holds unless 0 < n ≤ SmallCap.
func (c coder) isLarge(n *x64.Reg) x64.Cond { return c.Is(c.Plus(n, -1), x64.NotBelow, heap.SmallCap) }

func (c coder) evenUp(n *x64.Reg) *x64.Reg { return c.Binary(x64.And, c.Plus(n, 1), c.Int(-2)) }

func (c coder) freeList(capacity *x64.Reg) x64.Mem {
	return field(c.pointer(c.Binary(x64.Add, capacity, capacity)), heap.FreeLists)
}

// alloc gives an array of n ≥ 0 elements that the caller must set.
func (c coder) alloc(in *ir.Instr, n *x64.Reg, t ir.Type) *x64.Reg {
	array, flags := c.Var(x64.Word), c.Int(int64(heap.FlagsOf(t)))
	c.Try(func(host *x64.Label) {
		c.JumpIf(c.isLarge(n), host)
		list := c.freeList(c.evenUp(n))
		first := c.Load32(list)
		c.JumpIf(c.Is(first, x64.Equal, 0), host)
		c.Set(array, c.pointer(first))
		c.Store32(list, c.lengthOf(array))
		c.Store32(field(array, heap.CountOffset), c.Int(1))
		c.Store32(field(array, heap.LenOffset), n)
		c.Store32(field(array, heap.FlagsOffset), flags)
	}, func() { c.Set(array, c.pointer(c.ask(emit.Alloc, in, n, flags))) })
	return array
}

// upTo runs body for i = from, from + step, … while i < n.
func (c coder) upTo(from, n *x64.Reg, step int64, body func(i *x64.Reg)) {
	i := c.Copy(from)
	c.If(c.Compare(i, x64.Less, n), func() {
		c.Loop(func(again *x64.Label) {
			body(i)
			c.Update(x64.Add, i, c.Int(step))
			c.JumpIf(c.Compare(i, x64.Less, n), again)
		})
	})
}

// setAll gives the first n > 0 elements of an array the word in the lanes of x. Since
// capacities are even, it may set one more.
func (c coder) setAll(array, n, x *x64.Reg) {
	even := c.evenUp(n)
	c.StorePair(wordOf(element(array, even), -2), x)
	c.upTo(c.Int(0), c.Plus(even, -2), narrowLanes, func(i *x64.Reg) { c.Store(element(array, i), x) })
}

// lengthen makes the sparse array d dense up to n, for a loop of so many trips that is about to write it.
func (c coder) lengthen(in *ir.Instr, d, n, trips *x64.Reg) {
	t := in.Result().Type
	c.Try(func(host *x64.Label) {
		c.JumpIf(c.isEmpty(d).Not(), host)
		c.JumpIf(c.isLarge(n), host)
		c.Set(d, c.alloc(in, n, t))
		c.setAll(d, n, c.Const(x64.Vector, 0))
	}, func() {
		c.Set(d, c.pointer(c.ask(emit.Densify, in, c.ref(d), n, trips, c.Int(int64(heap.FlagsOf(t))))))
	})
}

// release drops a reference to an array of some rank.
func (c coder) release(array *x64.Reg, rank int) {
	host := func() { c.ask(emit.Free, nil, c.ref(array)) }
	last := c.Counts(field(array, heap.CountOffset), -1)
	if rank > 2 {
		c.Rarely(last, host)
		return
	}
	c.If(last, func() {
		c.Try(func(rarely *x64.Label) {
			c.JumpIf(c.Is32(field(array, heap.FlagsOffset), x64.NotEqual, (rank-1)*heap.Rows), rarely)
			capacity := c.Load32(field(array, heap.CapOffset))
			c.JumpIf(c.isLarge(capacity), rarely)
			if rank > 1 {
				c.upTo(c.Int(0), c.lengthOf(array), 1, func(i *x64.Reg) { c.release(c.pointer(c.Load(x64.Word, element(array, i))), 1) })
			}
			list := c.freeList(capacity)
			c.Store32(field(array, heap.LenOffset), c.Load32(list))
			c.Store32(list, c.ref(array))
		}, host)
	})
}

func (e *function) retainAll(values []*ir.Value) {
	for _, v := range values {
		e.Add32(field(e.value(v), heap.CountOffset), 1)
	}
}

func (e *function) releaseAll(values []*ir.Value) {
	for _, v := range values {
		if v.IsTape() {
			e.release(e.value(v), tapeType.Rank)
		} else {
			e.release(e.value(v), v.Type.Rank)
		}
	}
}

// merge consumes two sparse arrays, of the type of in's last operand, and gives their sum.
func (c coder) merge(in *ir.Instr, into, from *x64.Reg) *x64.Reg {
	sum := c.Copy(from)
	host := func() { c.Set(sum, c.pointer(c.ask(emit.Merge, in, c.ref(into), c.ref(from)))) }
	c.If(c.isEmpty(into).Not(), func() {
		if in.Last().Type != ir.F64.Type().Array().Tangent() {
			host()
			return
		}
		c.Try(func(rarely *x64.Label) {
			n := c.lengthOf(from)
			c.JumpIf(c.Is(c.Plus(n, -1), x64.NotBelow, fullTank), rarely)
			c.JumpIf(c.isShared(into), rarely)
			c.JumpIf(c.Compare(n, x64.Above, c.lengthOf(into)), rarely)
			add := func(class x64.Class) func(*x64.Reg) {
				return func(i *x64.Reg) {
					c.Store(element(into, i), c.arithmetic(ir.OpAdd, ir.F64, c.Load(class, element(into, i)), c.Load(class, element(from, i))))
				}
			}
			whole := c.Binary(x64.And, n, c.Int(-narrowLanes))
			c.upTo(c.Int(0), whole, narrowLanes, add(x64.Vector))
			c.upTo(whole, n, 1, add(x64.Scalar))
			c.spend(n)
			c.release(from, 1)
			c.Set(sum, into)
		}, host)
	})
	return sum
}

// spend takes from the fuel, for the next check of it to find.
func (c coder) spend(units *x64.Reg) { c.Update(x64.Sub, x64.InFrame(x64.Word, c.m.fuel), units) }
