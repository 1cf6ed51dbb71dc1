package lower

import (
	"slices"

	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/ir"
	"github.com/adrepl/adrepl/lang/internal/typing"
)

func (l *Lowerer) Length(array Value) *ir.Value { return l.B.Len(array.Leaves[0]) }

// Read and element take an index that is known to be in range.
func (l *Lowerer) Read(array, i *ir.Value) *ir.Value {
	v := l.B.Read(ir.OpGet, array, i)
	v.Def.InRange = true
	return v
}

func (l *Lowerer) Element(array Value, i *ir.Value) Value {
	elem := array.Type.Elem()
	return Value{elem, lists.Map(array.Leaves[:len(elem.Leaves())], func(leaf *ir.Value) *ir.Value { return l.Read(leaf, i) })}
}

func (l *Lowerer) Fill(n, v *ir.Value) *ir.Value { return l.B.Value(ir.OpFill, v.Type.Array(), n, v) }

// blank is an array whose n elements are each to be written once, by writeFresh.
func (l *Lowerer) blank(n *ir.Value, t *typing.Type) []*ir.Value {
	return lists.Map(t.Leaves(), func(leaf ir.Type) *ir.Value { return l.Fill(n, ir.Zero(leaf.At(1))) })
}

func (l *Lowerer) writeFresh(arrays []*ir.Value, i *ir.Value, v Value) []*ir.Value {
	written := slices.Clone(arrays)
	for k, leaf := range v.Leaves {
		written[k] = l.B.Write(ir.OpSet, arrays[k], []*ir.Value{i}, leaf)
		written[k].Def.Fresh, written[k].Def.InRange = true, true
	}
	return written
}

// Tabulate builds an array element by element.
func (l *Lowerer) Tabulate(n *ir.Value, elem *typing.Type, at func(i *ir.Value) Value) Value {
	t := typing.ArrayOf(elem)
	return Value{t, l.Count(n, l.blank(n, t), func(i *ir.Value, arrays []*ir.Value) []*ir.Value {
		return l.writeFresh(arrays, i, at(i))
	})}
}

func (l *Lowerer) ArrayOfValues(t *typing.Type, elems []Value) Value {
	array := Value{t, lists.Map(t.Leaves(), ir.Zero)}
	for k, leaf := range t.Leaves() {
		if len(elems) > 0 {
			array.Leaves[k] = l.B.Value(ir.OpArray, leaf, lists.Map(elems, func(v Value) *ir.Value { return v.stored()[k] })...)
		}
	}
	return array
}

func (l *Lowerer) Concat(args []Value, t *typing.Type) Value {
	return l.Helper("concat", t, args, func(l *Lowerer, args []Value) Value {
		starts := []*ir.Value{ir.Index(0)}
		lengths := lists.Map(args, l.Length)
		for k, n := range lengths {
			starts = append(starts, l.Plus(starts[k], n))
		}
		joined := l.blank(starts[len(args)], t)
		for k, array := range args {
			joined = l.Count(lengths[k], joined, func(i *ir.Value, joined []*ir.Value) []*ir.Value {
				return l.writeFresh(joined, l.Plus(starts[k], i), l.Element(array, i))
			})
		}
		return Value{t, joined}
	})
}

func (l *Lowerer) ZerosLike(v *ir.Value) *ir.Value {
	if !v.IsArray() {
		return ir.Zero(v.Type)
	}
	array := Leaf(v)
	return l.Helper("zeros_like", array.Type, []Value{array}, func(l *Lowerer, args []Value) Value {
		n := l.Length(args[0])
		if v.Type.Rank == 1 {
			return Leaf(l.Fill(n, ir.Zero(v.Type.At(1))))
		}
		return l.Tabulate(n, array.Type.Elem(), func(i *ir.Value) Value { return Leaf(l.ZerosLike(l.Read(args[0].Only(), i))) })
	}).Only()
}

// FoldFloats visits the floats of v in written order, and threads some state through.
func (l *Lowerer) FoldFloats(v Value, state []*ir.Value, visit func(x *ir.Value, state []*ir.Value) []*ir.Value) []*ir.Value {
	switch {
	case !v.Type.HoldsFloat():
	case v.Type.Form == typing.EnumForm:
		state = l.foldVariant(v, state, visit)
	case v.Type.Form == typing.ScalarForm:
		state = visit(v.Only(), state)
	case v.Type.Form == typing.ArrayForm:
		state = l.Count(l.Length(v), state, func(i *ir.Value, state []*ir.Value) []*ir.Value {
			return l.FoldFloats(l.Element(v, i), state, visit)
		})
	default:
		for _, part := range v.Parts() {
			state = l.FoldFloats(part, state, visit)
		}
	}
	return state
}

// FloatCount is how many floats v holds.
func (l *Lowerer) FloatCount(v Value) *ir.Value {
	if v.Type.HoldsEnum() {
		return l.activeFloatCount(v)
	}
	total := ir.Index(0)
	for _, x := range floatLeaves(v.Leaves) {
		total = l.Plus(total, l.elementCount(x))
	}
	return total
}

func (l *Lowerer) elementCount(x *ir.Value) *ir.Value {
	switch x.Type.Rank {
	case 0:
		return ir.Index(1)
	case 1:
		return l.B.Len(x)
	}
	return l.Count(l.B.Len(x), []*ir.Value{ir.Index(0)}, func(i *ir.Value, total []*ir.Value) []*ir.Value {
		return []*ir.Value{l.Plus(total[0], l.elementCount(l.Read(x, i)))}
	})[0]
}

// Flatten lists the floats of v as an array of the given kind.
func (l *Lowerer) Flatten(v Value, kind ir.Kind) Value {
	t := typing.ArrayOf(typing.ScalarOf(kind))
	if typing.Same(v.Type, t) {
		return v
	}
	return l.Helper("flatten", t, []Value{v}, func(l *Lowerer, args []Value) Value {
		state := append(l.blank(l.FloatCount(args[0]), t), ir.Index(0))
		return Value{t, l.FoldFloats(args[0], state, func(x *ir.Value, state []*ir.Value) []*ir.Value {
			return append(l.writeFresh(state[:1], state[1], Leaf(l.Convert(x, kind))), l.Plus(state[1], ir.Index(1)))
		})[:1]}
	})
}

// Unflatten is like with its floats taken from an array.
func (l *Lowerer) Unflatten(like, floats Value) Value {
	return l.Helper("unflatten", like.Type, []Value{like, floats}, func(l *Lowerer, args []Value) Value {
		want, got := l.FloatCount(args[0]), l.Length(args[1])
		l.B.Assert(l.B.Binary(ir.OpEq, want, got), "unflatten needs {} floats to fill this value, but the array has length {}",
			"pass an array as long as flatten of the first argument", want, got)
		v, _ := l.refill(args[0], ir.Index(0), func(at *ir.Value, kind ir.Kind) *ir.Value { return l.Convert(l.Read(args[1].Only(), at), kind) })
		return v
	})
}

// oneHot is like with all its floats 0, but 1 at position k.
func (l *Lowerer) oneHot(like Value, k *ir.Value) Value {
	return l.Helper("one_hot", like.Type, []Value{like, Leaf(k)}, func(l *Lowerer, args []Value) Value {
		v, _ := l.refill(args[0], ir.Index(0), func(at *ir.Value, kind ir.Kind) *ir.Value {
			return l.Convert(l.B.Binary(ir.OpEq, at, args[1].Only()), kind)
		})
		return v
	})
}

// refill replaces the floats of v, which start at position at, and gives the position after them.
func (l *Lowerer) refill(v Value, at *ir.Value, float func(at *ir.Value, kind ir.Kind) *ir.Value) (Value, *ir.Value) {
	switch {
	case !v.Type.HoldsFloat():
		return v, at
	case v.Type.Form == typing.EnumForm:
		return l.refillVariant(v, at, float)
	case v.Type.Form == typing.ScalarForm:
		return Leaf(float(at, v.Type.Kind)), l.Plus(at, ir.Index(1))
	case v.Type.Form == typing.ArrayForm:
		n, last := l.Length(v), len(v.Leaves)
		state := l.Count(n, append(l.blank(n, v.Type), at), func(i *ir.Value, state []*ir.Value) []*ir.Value {
			elem, next := l.refill(l.Element(v, i), state[last], float)
			return append(l.writeFresh(state[:last], i, elem), next)
		})
		return Value{v.Type, state[:last:last]}, state[last]
	}
	parts := v.Parts()
	for i, part := range parts {
		parts[i], at = l.refill(part, at, float)
	}
	return Assemble(v.Type, parts), at
}
