package emit

// A request to the host costs as much as a hundred instructions, so small arrays
// are made, copied, added and freed by helpers in the module. They keep to the
// rules of package heap, and leave to it whatever is large or hashed.

import (
	"fmt"
	"slices"

	"github.com/adrepl/adrepl/internal/heap"
	"github.com/adrepl/adrepl/internal/jit/wasm"
	"github.com/adrepl/adrepl/ir"
)

const (
	i32, i64 = wasm.I32, wasm.I64
	pairSize = 2 * heap.WordSize
)

// isSmall says whether the I64 n is the size of a small array that is not empty.
func isSmall(n wasm.Expr) wasm.Expr { return n.Plus(-1).Below(wasm.Int64(heap.SmallCap)) }

func evenUp(n wasm.Expr) wasm.Expr { return n.Plus(1).Right(1).Left(1) }

func (c coder) retain(array wasm.Expr) { c.Store(array, heap.CountOffset, countOf(array).Plus(1)) }

// eachSlot runs body for the first n elements of an array, step bytes at a time.
// Capacities are even, so a pair never runs past the end.
func (c coder) eachSlot(array, n wasm.Expr, step int64, body func(at slot)) {
	at, end := c.Var(array), c.Let(element(array, n).address)
	c.While(at.Below(end), func() {
		body(slot{at.Expr, heap.HeaderSize})
		c.Set(at, at.Plus(step))
	})
}

// alloc gives an array of n ≥ 0 elements that the caller must set.
func (c coder) alloc(site, n, flags wasm.Expr) wasm.Expr {
	return c.Call(c.m.helper("alloc", types(i32, i64, i32), types(i32), func(c coder, p []wasm.Expr) {
		c.Return(c.allocHere(p[0], p[1], p[2]))
	}), site, n, flags)[0]
}

func (c coder) allocHere(site, n, flags wasm.Expr) wasm.Expr {
	array := c.Local(i32)
	c.Block(func(done wasm.Label) {
		c.If(isSmall(n), func() {
			list := c.Let(evenUp(n.To(i32)).Times(2))
			c.Set(array, wasm.Load(i32, list, heap.FreeLists))
			c.If(array.Expr, func() {
				c.Store(array.Expr, heap.FlagsOffset, flags)
				c.Store(list, heap.FreeLists, wasm.Load(i32, array.Expr, heap.LenOffset))
				c.Store(array.Expr, heap.CountOffset, wasm.Int32(1))
				c.Store(array.Expr, heap.LenOffset, n.To(i32))
				c.Jump(done)
			})
		})
		c.Set(array, wasm.Int32(0))
		c.If(n.IsNot(0), func() { c.Set(array, c.ask(Alloc, site, n, flags.Unsigned()).To(i32)) })
	})
	return array.Expr
}

// recycle frees a small block, but not its rows.
func (c coder) recycle(array wasm.Expr) {
	list := c.Let(wasm.Load(i32, array, heap.CapOffset).Times(2))
	c.Store(array, heap.CountOffset, wasm.Int32(0))
	c.Store(array, heap.LenOffset, wasm.Load(i32, list, heap.FreeLists))
	c.Store(list, heap.FreeLists, array)
}

func hasSmallBlock(array wasm.Expr) wasm.Expr { return isSmall(wasm.LoadCount(array, heap.CapOffset)) }

// release drops a reference. Its helper makes no call in the common cases, and so saves no registers.
func (c coder) release(array wasm.Expr) {
	c.Call(c.m.helper("release", types(i32), nil, func(c coder, p []wasm.Expr) {
		array := p[0]
		flags := c.Let(flagsOf(array))
		c.If(countOf(array).IsNot(1).Or(array.Is(0)), func() {
			c.Store(array, heap.CountOffset, countOf(array).Plus(-1))
			c.Return()
		})
		c.If(hasSmallBlock(array), func() {
			c.If(flags.Is(0), func() {
				c.recycle(array)
				c.Return()
			})
			c.If(flags.Is(heap.Rows), func() {
				c.Call(c.m.freeRows(), array)
				c.Return()
			})
		})
		c.Store(array, heap.CountOffset, wasm.Int32(0))
		c.ask(Free, noSite, array.Unsigned())
	}), array)
}

func (m *module) freeRows() *wasm.Func {
	return m.helper("free rows", types(i32), nil, func(c coder, p []wasm.Expr) {
		c.burn(lengthOf(p[0]).Times(8))
		c.eachSlot(p[0], lengthOf(p[0]), heap.WordSize, func(at slot) { c.release(wasm.Load(i32, at.address, at.offset)) })
		c.recycle(p[0])
	})
}

// fillPairs sets the first n elements of an array, and perhaps one more.
func (c coder) fillPairs(array, n, pair wasm.Expr) {
	at, end := c.Var(array), c.Let(element(array, n).address)
	const pairs = 4
	c.While(at.Plus((pairs-1)*pairSize).Below(end), func() {
		for k := pairs - 1; k >= 0; k-- {
			c.Store(at.Expr, heap.HeaderSize+k*pairSize, pair)
		}
		c.Set(at, at.Plus(pairs*pairSize))
	})
	c.While(at.Below(end), func() {
		c.Store(at.Expr, heap.HeaderSize, pair)
		c.Set(at, at.Plus(pairSize))
	})
}

// fill takes a site, n ≥ 0, the word of an element that it borrows, and flags.
func (m *module) fill() *wasm.Func {
	return m.helper("fill", types(i32, i64, i64, i32), types(i32), func(c coder, p []wasm.Expr) {
		site, n, word, flags := p[0], p[1], p[2], p[3]
		c.If(isSmall(n), func() {
			array := c.allocHere(site, n, flags)
			c.fillPairs(array, n, c.Let(word.Splat()))
			c.If(flags, func() {
				row := c.Let(word.To(i32))
				c.Store(row, heap.CountOffset, countOf(row).Add(n.To(i32)))
			})
			c.Return(array)
		})
		c.Return(c.ask(Perform, site, n, word).To(i32))
	})
}

// reach takes a site, an array that it consumes, n and flags. If the array is small
// and n too, it gives it back unshared and lengthened with zeros to at least n.
// Otherwise it gives it back as it is.
func (m *module) reach() *wasm.Func {
	return m.helper("reach", types(i32, i32, i64, i32), types(i32), func(c coder, p []wasm.Expr) {
		site, old, n, flags := p[0], p[1], p[2], p[3]
		c.If(old.Is(0).And(isSmall(n)), func() {
			length := c.Let(evenUp(n))
			array := c.allocHere(site, length, flags)
			c.fillPairs(array, length, wasm.Const(wasm.V128, 0))
			c.Return(array)
		})
		c.If(wasm.Int64(heap.SmallCap).Below(n).Not().And(isDense(old)).And(hasSmallBlock(old)), func() {
			c.If(countOf(old).IsNot(1).Or(lengthOf(old).Below(n)), func() { c.Return(c.Call(m.resize(), site, old, n, flags)...) })
		})
		c.Return(old)
	})
}

// resize is reach for a small, dense array that must move.
func (m *module) resize() *wasm.Func {
	return m.helper("resize", types(i32, i32, i64, i32), types(i32), func(c coder, p []wasm.Expr) {
		site, old, n, flags := p[0], p[1], p[2], p[3]
		kept := c.Let(lengthOf(old))
		length := c.Var(kept)
		c.If(kept.Lt(n), func() { c.Set(length, most(n, least(kept.Times(2), wasm.Int64(heap.SmallCap)))) })
		c.If(length.Is(0), func() { c.Return(old) })
		array := c.alloc(site, length.Expr, flags)
		distance := c.Let(array.Sub(old))
		c.If(kept.Lt(length.Expr), func() { c.fillPairs(array, length.Expr, wasm.Const(wasm.V128, 0)) })
		c.eachSlot(old, kept, pairSize, func(at slot) {
			c.Store(at.address.Add(distance), at.offset, wasm.Load(wasm.V128, at.address, at.offset))
		})
		c.If(kept.Lt(length.Expr), func() { c.storeWord(element(array, kept), wasm.Int64(0), ir.I64.Type()) })
		c.IfElse(countOf(old).Is(1), func() { c.recycle(old) }, func() {
			c.Store(old, heap.CountOffset, countOf(old).Plus(-1))
			c.If(flags, func() {
				c.eachSlot(old, kept, heap.WordSize, func(at slot) { c.retain(c.Let(wasm.Load(i32, at.address, at.offset))) })
			})
		})
		c.burn(length.Expr)
		c.Return(array)
	})
}

// densify is reach for a sparse array of any size, which a loop of so many trips is about to write.
func (c coder) densify(site, d, n, trips, flags wasm.Expr) wasm.Expr {
	return c.Call(c.m.helper("densify", types(i32, i32, i64, i64, i32), types(i32), func(c coder, p []wasm.Expr) {
		site, n, trips, flags := p[0], p[2], p[3], p[4]
		d := c.Call(c.m.reach(), site, p[1], n, flags)[0]
		c.If(n.Le(roomOf(d)), func() { c.Return(d) })
		c.Return(c.ask(Densify, site, d.Unsigned(), n, trips, flags.Unsigned()).To(i32))
	}), site, d, n, trips, flags)[0]
}

// slowWrite takes a site and the operands of a write like in, which has found some
// array on its path shared or short.
func (m *module) slowWrite(in *ir.Instr) *wasm.Func {
	steps, whole, part := len(in.Path()), in.Result().Type, in.Last().Type
	params := slices.Concat(types(i32, i32), slices.Repeat(types(i64), steps), types(typeOf(part)))
	return m.helper(fmt.Sprint(in.Op, " ", whole, " ", steps), params, types(i32), func(c coder, p []wasm.Expr) {
		site, path, value := p[0], p[2:2+steps], p[2+steps]
		word := toWord(value, part)
		if in.Op == ir.OpAccum && part.IsArray() {
			c.If(value.Is(0), func() { c.Return(p[1]) })
		} else if in.Op == ir.OpPut {
			c.If(word.Is(0).And(path[0].Ge(lengthOf(p[1]))).And(isDense(p[1])), func() { c.Return(p[1]) })
		}
		reach := func(array wasm.Expr, level int) wasm.Expr {
			n := wasm.Int64(0)
			if in.Op != ir.OpSet {
				n = most(path[level].Plus(1), wasm.Int64(shortestSparse))
			}
			return c.Call(m.reach(), site, array, n, flagsFor(whole.At(level)))[0]
		}
		root := reach(p[1], 0)
		c.Block(func(host wasm.Label) {
			array := root
			for level, i := range path {
				c.JumpUnless(i.Below(roomOf(array)), host)
				at := c.pin(element(array, i))
				if level == steps-1 {
					c.commit(in, at, value, site)
					break
				}
				array = reach(at.load(whole), level+1)
				c.storeWord(at, array, whole)
			}
			c.Return(root)
		})
		c.Return(c.ask(Perform, site, slices.Concat([]wasm.Expr{root.Unsigned()}, path, []wasm.Expr{word})...).To(i32))
	})
}

// shortestSparse spares a sparse array its first few moves.
const shortestSparse = 4

// merge takes a site and two sparse arrays of type t, and consumes them to give their sum.
func (m *module) merge(t ir.Type) *wasm.Func {
	return m.helper("merge "+t.String(), types(i32, i32, i32), types(i32), func(c coder, p []wasm.Expr) {
		site, a, b := p[0], p[1], p[2]
		c.If(b.Is(0), func() { c.Return(a) })
		if t.Rank == 1 && t.Kind == ir.F64 {
			fits := func(from, into wasm.Expr) wasm.Expr {
				return isSmall(lengthOf(from)).And(lengthOf(from).Le(roomOf(into)))
			}
			into, from := c.Var(a), c.Var(b)
			c.Block(func(host wasm.Label) {
				c.IfElse(fits(b, a), func() {}, func() {
					c.JumpUnless(fits(a, b), host)
					c.SetAll([]wasm.Var{into, from}, []wasm.Expr{b, a})
				})
				c.addFloats(into.Expr, from.Expr)
				c.release(from.Expr)
				c.Return(into.Expr)
			})
		}
		c.Return(c.ask(Merge, site, a.Unsigned(), b.Unsigned()).To(i32))
	})
}

func (c coder) addFloats(into, from wasm.Expr) {
	n, distance := c.Let(lengthOf(from)), c.Let(into.Sub(from))
	add := func(t wasm.Type, at slot) {
		to := c.Let(at.address.Add(distance))
		c.Store(to, at.offset, wasm.Load(t, to, at.offset).Add(wasm.Load(t, at.address, at.offset)))
	}
	even := c.Let(n.Right(1).Left(1))
	c.eachSlot(from, even, pairSize, func(at slot) { add(wasm.V128, at) })
	c.If(even.Ne(n), func() { add(wasm.F64, element(from, even)) })
	c.burn(n)
}
