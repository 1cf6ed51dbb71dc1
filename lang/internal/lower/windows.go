package lower

// A window or a chunk is an array, but most code only indexes it. So it is first
// lowered as a copy, and when the function is finished its reads are pointed at the
// array that it came from. The copy stays only if something else uses it.
//
//	w = window(a, i, 2); w[1] - w[0]   =>   a[i + 1] - a[i]

import (
	"slices"

	"github.com/adrepl/adrepl/ir"
)

// A window is the elements of array from start on, all of which are there.
type window struct{ array, start, length *ir.Value }

// groups runs over the windows or chunks of an array.
func (l *Lowerer) groups(kind string, array Value, size *ir.Value) sequence {
	l.requirePositive(size, kind+" needs a size of 1 or more, but is given {}", "")
	n := l.Length(array)
	s := sequence{lo: ir.Index(0), item: func(k *ir.Value) Value {
		start, length := k, size
		if kind != "windows" {
			start = l.B.Binary(ir.OpMul, k, size)
		}
		if kind == "chunks" {
			length = l.least(size, l.Minus(n, start))
		}
		return l.window(array, start, length)
	}}
	switch kind {
	case "windows":
		s.hi = l.Minus(n, l.Minus(size, ir.Index(1)))
	case "chunks":
		s.hi = l.roundedUp(n, size)
	default:
		s.hi = l.divided(ir.OpDiv, n, size)
	}
	return s
}

func (l *Lowerer) window(array Value, start, length *ir.Value) Value {
	copied := l.Helper("window", array.Type, []Value{array, Leaf(start), Leaf(length)}, func(l *Lowerer, args []Value) Value {
		return l.Tabulate(args[2].Only(), array.Type.Elem(), func(i *ir.Value) Value { return l.Element(args[0], l.Plus(args[1].Only(), i)) })
	})
	for i, v := range copied.Leaves {
		l.windows[v] = window{array.Leaves[i], start, length}
	}
	return copied
}

// Finish ends the lowering of a function.
func (l *Lowerer) Finish() {
	var spare []*ir.Instr
	for v := range l.windows {
		spare = append(spare, v.Def)
	}
	if len(spare) > 0 {
		ir.Rebuild(l.Func.Body, l.readThroughWindow)
	}
	tidy(l.Func, spare...)
}

func (l *Lowerer) readThroughWindow(b *ir.Builder, in *ir.Instr) {
	defer b.Keep(in)
	if in.Op != ir.OpGet && in.Op != ir.OpLen {
		return
	}
	w, ok := l.windows[in.Args[0]]
	if !ok {
		return
	}
	if in.Op == ir.OpLen {
		in.Op, in.Args = ir.OpCopy, []*ir.Value{w.length}
		return
	}
	l.B = b
	i := in.Args[1]
	isNatural := i.IsConst() && i.Int() >= 0
	if known := isNatural && w.length.IsConst() && i.Int() < w.length.Int(); !known && !in.InRange {
		fits := b.Binary(ir.OpLt, i, w.length)
		if !isNatural {
			fits = b.Binary(ir.OpAnd, b.Binary(ir.OpLe, ir.Index(0), i), fits)
		}
		b.Assert(fits, "index {} is out of range for an array of length {}", "", i, w.length)
	}
	in.Args = slices.Concat([]*ir.Value{w.array, l.Plus(w.start, i)}, in.Args[2:])
	in.InRange = in.InRange || len(in.Args) == 2
}
