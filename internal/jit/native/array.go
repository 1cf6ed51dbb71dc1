package native

import (
	"github.com/adrepl/adrepl/internal/heap"
	"github.com/adrepl/adrepl/internal/jit/emit"
	"github.com/adrepl/adrepl/internal/jit/x64"
	"github.com/adrepl/adrepl/ir"
)

func (e *function) read(in *ir.Instr) {
	x := e.array(in.Args[0])
	for level, index := range in.Path() {
		array, i, t := x, e.value(index), in.Args[0].Type.At(level+1)
		if in.Op == ir.OpPeek {
			x = e.peek(array, i, t)
			continue
		}
		if !in.InRange {
			e.Rarely(e.lacks(array, i), func() { e.ask(emit.BadIndex, in, i, e.lengthOf(array)) })
		}
		x = e.load(element(array, i), t)
	}
	e.bind(in.Result(), x)
}

func (c coder) peek(d, i *x64.Reg, t ir.Type) *x64.Reg {
	x := c.Var(classOf(t))
	c.Try(func(beyond *x64.Label) {
		c.JumpIf(c.lacks(d, i), beyond)
		c.Set(x, c.load(element(d, i), t))
	}, func() {
		c.Store(c.m.answer, c.Int(0))
		c.If(c.isHashed(d), func() { c.ask(emit.Peek, nil, c.ref(d), i) })
		c.Set(x, c.load(c.m.answer, t))
	})
	return x
}

// target is the variable that a write changes, which begins here if the operand lives on.
func (e *function) target(in *ir.Instr) *x64.Reg {
	if e.classes.Representative(in.Result()) == in.Result() {
		e.bind(in.Result(), e.Copy(e.array(in.Args[0])))
	}
	return e.array(in.Result())
}

func (e *function) write(in *ir.Instr) {
	root, path := e.target(in), e.list(in.Path())
	if len(path) == 0 {
		e.Set(root, e.merge(in, root, e.array(in.Last())))
		return
	}
	e.Try(func(rarely *x64.Label) {
		array := root
		for level, i := range path {
			if level > 0 {
				array = e.load(element(array, path[level-1]), in.Result().Type)
			}
			if e.JumpIf(e.isShared(array), rarely); !in.InRange || in.Op != ir.OpSet {
				e.JumpIf(e.lacks(array, i), rarely)
			}
		}
		e.commit(in, element(array, path[len(path)-1]))
	}, func() {
		e.Block(func(done *x64.Label) {
			if in.Op == ir.OpPut && in.Last().IsZero() {
				e.If(e.isHashed(root).Not(), func() { e.JumpIf(e.lacks(root, path[0]), done) })
			}
			e.Set(root, e.perform(in))
		})
	})
}

// takeRow spares the row a retain and a release, if its array is unshared.
func (e *function) takeRow(read, write *ir.Instr) {
	array, i, row := e.array(read.Args[0]), e.value(read.Args[1]), e.Var(x64.Word)
	e.Try(func(rarely *x64.Label) {
		e.JumpIf(e.isShared(array), rarely)
		e.JumpIf(e.lacks(array, i), rarely)
		e.Set(row, e.load(element(array, i), read.Result().Type))
		e.Store(element(array, i), e.Int(0))
	}, func() {
		e.step(read)
		e.Set(row, e.array(read.Result()))
		e.step(write)
	})
	e.bind(read.Result(), row)
}

// commit carries out the last step of a write, in an array that is unshared.
func (e *function) commit(in *ir.Instr, at x64.Mem) {
	v := in.Last()
	switch t := v.Type; {
	case in.Op == ir.OpAccum && t.IsArray():
		e.Store(at, e.ref(e.merge(in, e.load(at, t), e.array(v))))
	case in.Op == ir.OpAccum:
		e.Store(at, e.toWord(e.arithmetic(ir.OpAdd, t.Kind, e.load(at, t), e.value(v)), t))
	case t.IsArray():
		old := e.Load(x64.Word, at)
		e.Store(at, e.word(v))
		e.If(e.Is(old, x64.NotEqual, 0), func() { e.release(e.pointer(old), t.Rank) })
	default:
		e.Store(at, e.word(v))
	}
}

func (e *function) append(in *ir.Instr) {
	array := e.target(in)
	e.Try(func(rarely *x64.Label) {
		n := e.lengthOf(array)
		e.JumpIf(e.isShared(array), rarely)
		e.JumpIf(e.Compare(n, x64.NotBelow, e.Load32(field(array, heap.CapOffset))), rarely)
		e.Store(element(array, n), e.word(in.Last()))
		e.Store32(field(array, heap.LenOffset), e.Plus(n, 1))
	}, func() { e.Set(array, e.perform(in)) })
}

func (e *function) dropLast(in *ir.Instr) {
	if in.Result().Type.Rank > 1 {
		e.bind(in.Result(), e.perform(in))
		return
	}
	array := e.Copy(e.array(in.Args[0]))
	e.Try(func(host *x64.Label) {
		e.JumpIf(e.isShared(array), host)
		e.JumpIf(e.Is32(field(array, heap.LenOffset), x64.Below, 2), host)
		e.Add32(field(array, heap.LenOffset), -1)
	}, func() { e.Set(array, e.perform(in)) })
	e.bind(in.Result(), array)
}

func (e *function) literal(in *ir.Instr) {
	var array *x64.Reg
	inline := len(in.Args) <= emit.LongestInlineLiteral
	if inline {
		array = e.alloc(in, e.Int(int64(len(in.Args))), in.Result().Type)
	} else {
		array = e.pointer(e.ask(emit.Literal, in))
	}
	for i, v := range in.Args {
		if inline || !v.IsConst() {
			e.Store(wordOf(element(array, nil), i), e.word(v))
		}
	}
	e.bind(in.Result(), array)
}

func (e *function) fill(in *ir.Instr) {
	n, filler, array := e.value(in.Args[0]), in.Args[1], e.Var(x64.Word)
	e.Try(func(host *x64.Label) {
		if in.Fresh {
			e.JumpIf(e.Is(n, x64.Less, 0), host)
			e.Set(array, e.alloc(in, n, in.Result().Type))
			return
		}
		e.JumpIf(e.isLarge(n), host)
		e.Set(array, e.alloc(in, n, in.Result().Type))
		e.setAll(array, n, e.Broadcast(x64.Vector, e.word(filler)))
		if filler.IsArray() && !filler.IsConst() {
			count := field(e.array(filler), heap.CountOffset)
			e.Store32(count, e.Binary(x64.Add, e.Load32(count), n))
		}
	}, func() { e.Set(array, e.perform(in)) })
	e.bind(in.Result(), array)
}

func (e *function) lengthsDiffer(in *ir.Instr) x64.Cond {
	return e.Compare(e.lengthOf(e.array(in.Args[0])), x64.NotEqual, e.lengthOf(e.array(in.Args[1])))
}

func (e *function) sameShape(in *ir.Instr) {
	if in.Args[0].Type.Rank > 1 {
		e.perform(in)
	} else {
		e.Rarely(e.lengthsDiffer(in), func() { e.perform(in) })
	}
}

func (e *function) fit(in *ir.Instr) {
	if in.Result().Type.Rank > 1 {
		e.bind(in.Result(), e.perform(in))
		return
	}
	result := e.Copy(e.array(in.Args[0]))
	e.Try(func(host *x64.Label) {
		e.JumpIf(e.lengthsDiffer(in), host)
		e.JumpIf(e.Is32(field(result, heap.LenOffset), x64.Equal, 0), host) // as it is in a table
	}, func() { e.Set(result, e.perform(in)) })
	e.bind(in.Result(), result)
}
