package lang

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
func (l *lowerer) groups(kind string, array value, size *ir.Value) sequence {
	l.requirePositive(size, kind+" needs a size of 1 or more, but is given {}", "")
	n := l.length(array)
	s := sequence{lo: ir.Index(0), item: func(k *ir.Value) value {
		start, length := k, size
		if kind != "windows" {
			start = l.b.Binary(ir.OpMul, k, size)
		}
		if kind == "chunks" {
			length = l.least(size, l.minus(n, start))
		}
		return l.window(array, start, length)
	}}
	switch kind {
	case "windows":
		s.hi = l.minus(n, l.minus(size, ir.Index(1)))
	case "chunks":
		s.hi = l.roundedUp(n, size)
	default:
		s.hi = l.divided(ir.OpDiv, n, size)
	}
	return s
}

func (l *lowerer) window(array value, start, length *ir.Value) value {
	copied := l.helper("window", array.t, []value{array, leaf(start), leaf(length)}, func(l *lowerer, args []value) value {
		return l.tabulate(args[2].only(), array.t.elem(), func(i *ir.Value) value { return l.element(args[0], l.plus(args[1].only(), i)) })
	})
	for i, v := range copied.leaves {
		l.windows[v] = window{array.leaves[i], start, length}
	}
	return copied
}

// finish ends the lowering of a function.
func (l *lowerer) finish() {
	var spare []*ir.Instr
	for v := range l.windows {
		spare = append(spare, v.Def)
	}
	if len(spare) > 0 {
		ir.Rebuild(l.fn.Body, l.readThroughWindow)
	}
	tidy(l.fn, spare...)
}

func (l *lowerer) readThroughWindow(b *ir.Builder, in *ir.Instr) {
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
	l.b = b
	i := in.Args[1]
	if known := i.IsConst() && w.length.IsConst() && 0 <= i.Int() && i.Int() < w.length.Int(); !known && !in.InRange {
		b.Assert(b.Binary(ir.OpAnd, b.Binary(ir.OpLe, ir.Index(0), i), b.Binary(ir.OpLt, i, w.length)),
			"index {} is out of range for an array of length {}", "", i, w.length)
	}
	in.Args = slices.Concat([]*ir.Value{w.array, l.plus(w.start, i)}, in.Args[2:])
	in.InRange = in.InRange || len(in.Args) == 2
}
