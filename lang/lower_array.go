package lang

import (
	"slices"

	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/ir"
)

func (l *lowerer) length(array value) *ir.Value { return l.b.Len(array.leaves[0]) }

// read and element take an index that is known to be in range.
func (l *lowerer) read(array, i *ir.Value) *ir.Value {
	v := l.b.Read(ir.OpGet, array, i)
	v.Def.InRange = true
	return v
}

func (l *lowerer) element(array value, i *ir.Value) value {
	elem := array.t.elem()
	return value{elem, mapped(array.leaves[:len(elem.leaves())], func(leaf *ir.Value) *ir.Value { return l.read(leaf, i) })}
}

func (l *lowerer) fill(n, v *ir.Value) *ir.Value { return l.b.Value(ir.OpFill, v.Type.Array(), n, v) }

// blank is an array whose n elements are each to be written once, by writeFresh.
func (l *lowerer) blank(n *ir.Value, t *typ) []*ir.Value {
	return mapped(t.leaves(), func(leaf ir.Type) *ir.Value { return l.fill(n, ir.Zero(leaf.At(1))) })
}

func (l *lowerer) writeFresh(arrays []*ir.Value, i *ir.Value, v value) []*ir.Value {
	written := slices.Clone(arrays)
	for k, leaf := range v.leaves {
		written[k] = l.b.Write(ir.OpSet, arrays[k], []*ir.Value{i}, leaf)
		written[k].Def.Fresh, written[k].Def.InRange = true, true
	}
	return written
}

// tabulate builds an array element by element.
func (l *lowerer) tabulate(n *ir.Value, elem *typ, at func(i *ir.Value) value) value {
	t := arrayOf(elem)
	return value{t, l.count(n, l.blank(n, t), func(i *ir.Value, arrays []*ir.Value) []*ir.Value {
		return l.writeFresh(arrays, i, at(i))
	})}
}

func (l *lowerer) arrayOfValues(t *typ, elems []value) value {
	array := value{t, mapped(t.leaves(), ir.Zero)}
	for k, leaf := range t.leaves() {
		if len(elems) > 0 {
			array.leaves[k] = l.b.Value(ir.OpArray, leaf, mapped(elems, func(v value) *ir.Value { return v.stored()[k] })...)
		}
	}
	return array
}

// reshape deals the numbers of an array, in written order, into rows of the given lengths.
func (l *lowerer) reshape(args []value, t *typ) value {
	flat := l.numbers(args[0], t.core().kind)
	given := l.arrayOfValues(arrayOf(scalar(ir.I64)), mapped(args[1:], func(n value) value { return l.converted(n, ir.I64) }))
	return l.helper("reshape", t, []value{flat, given}, func(l *lowerer, args []value) value {
		lengths := l.libraryCall("fitted_lengths", ir.I64, args[1], leaf(l.length(args[0])))
		var deal func(part *typ, start *ir.Value) value
		deal = func(part *typ, start *ir.Value) value {
			if part.form != arrayForm {
				return l.element(args[0], start)
			}
			n := l.read(lengths.only(), ir.Index(t.rank()-part.rank()))
			start = l.b.Binary(ir.OpMul, start, n)
			return l.tabulate(n, part.elem(), func(i *ir.Value) value { return deal(part.elem(), l.plus(start, i)) })
		}
		return deal(t, ir.Index(0))
	})
}

func (l *lowerer) concat(args []value, t *typ) value {
	return l.helper("concat", t, args, func(l *lowerer, args []value) value {
		starts := []*ir.Value{ir.Index(0)}
		lengths := mapped(args, l.length)
		for k, n := range lengths {
			starts = append(starts, l.plus(starts[k], n))
		}
		joined := l.blank(starts[len(args)], t)
		for k, array := range args {
			joined = l.count(lengths[k], joined, func(i *ir.Value, joined []*ir.Value) []*ir.Value {
				return l.writeFresh(joined, l.plus(starts[k], i), l.element(array, i))
			})
		}
		return value{t, joined}
	})
}

// applyInLoop calls f for array and map. A closure written on the spot becomes the loop's body.
func (l *lowerer) applyInLoop(f, arg value) value {
	c := f.t.code
	if _, ok := c.node.(*syntax.Closure); !ok || c.name != anonymous || c.unit != l.unit || c.span.Start < l.b.Span.Start || c.span.End > l.b.Span.End {
		return l.apply(f, []value{arg})[0]
	}
	inst := l.specialise(f.t, []*typ{arg.t})
	for i, param := range inst.fn.Params()[len(f.leaves):] {
		leaf(arg.leaves[i]).named(param.Name)
	}
	return value{inst.result, l.b.Inline(inst.fn, slices.Concat(f.leaves, arg.leaves))}
}

func (l *lowerer) zerosLike(v *ir.Value) *ir.Value {
	if !v.IsArray() {
		return ir.Zero(v.Type)
	}
	array := leaf(v)
	return l.helper("zeros_like", array.t, []value{array}, func(l *lowerer, args []value) value {
		n := l.length(args[0])
		if v.Type.Rank == 1 {
			return leaf(l.fill(n, ir.Zero(v.Type.At(1))))
		}
		return l.tabulate(n, array.t.elem(), func(i *ir.Value) value { return leaf(l.zerosLike(l.read(args[0].only(), i))) })
	}).only()
}

// foldFloats visits the floats of v in written order, and threads some state through.
func (l *lowerer) foldFloats(v value, state []*ir.Value, visit func(x *ir.Value, state []*ir.Value) []*ir.Value) []*ir.Value {
	switch {
	case !v.t.holdsFloat():
	case v.t.form == enumForm:
		state = l.foldVariant(v, state, visit)
	case v.t.form == scalarForm:
		state = visit(v.only(), state)
	case v.t.form == arrayForm:
		state = l.count(l.length(v), state, func(i *ir.Value, state []*ir.Value) []*ir.Value {
			return l.foldFloats(l.element(v, i), state, visit)
		})
	default:
		for _, part := range v.parts() {
			state = l.foldFloats(part, state, visit)
		}
	}
	return state
}

// floatCount is how many floats v holds.
func (l *lowerer) floatCount(v value) *ir.Value {
	if v.t.holdsEnum() {
		return l.activeFloatCount(v)
	}
	total := ir.Index(0)
	for _, x := range floatLeaves(v.leaves) {
		total = l.plus(total, l.elementCount(x))
	}
	return total
}

func (l *lowerer) elementCount(x *ir.Value) *ir.Value {
	switch x.Type.Rank {
	case 0:
		return ir.Index(1)
	case 1:
		return l.b.Len(x)
	}
	return l.count(l.b.Len(x), []*ir.Value{ir.Index(0)}, func(i *ir.Value, total []*ir.Value) []*ir.Value {
		return []*ir.Value{l.plus(total[0], l.elementCount(l.read(x, i)))}
	})[0]
}

// flatten lists the floats of v as an array of the given kind.
func (l *lowerer) flatten(v value, kind ir.Kind) value {
	t := arrayOf(scalar(kind))
	if sameType(v.t, t) {
		return v
	}
	return l.helper("flatten", t, []value{v}, func(l *lowerer, args []value) value {
		state := append(l.blank(l.floatCount(args[0]), t), ir.Index(0))
		return value{t, l.foldFloats(args[0], state, func(x *ir.Value, state []*ir.Value) []*ir.Value {
			return append(l.writeFresh(state[:1], state[1], leaf(l.convert(x, kind))), l.plus(state[1], ir.Index(1)))
		})[:1]}
	})
}

// unflatten is like with its floats taken from an array.
func (l *lowerer) unflatten(like, floats value) value {
	return l.helper("unflatten", like.t, []value{like, floats}, func(l *lowerer, args []value) value {
		want, got := l.floatCount(args[0]), l.length(args[1])
		l.b.Assert(l.b.Binary(ir.OpEq, want, got), "unflatten needs {} floats to fill this value, but the array has length {}",
			"pass an array as long as flatten of the first argument", want, got)
		v, _ := l.refill(args[0], ir.Index(0), func(at *ir.Value, kind ir.Kind) *ir.Value { return l.convert(l.read(args[1].only(), at), kind) })
		return v
	})
}

// oneHot is like with all its floats 0, but 1 at position k.
func (l *lowerer) oneHot(like value, k *ir.Value) value {
	return l.helper("one_hot", like.t, []value{like, leaf(k)}, func(l *lowerer, args []value) value {
		v, _ := l.refill(args[0], ir.Index(0), func(at *ir.Value, kind ir.Kind) *ir.Value {
			return l.convert(l.b.Binary(ir.OpEq, at, args[1].only()), kind)
		})
		return v
	})
}

// refill replaces the floats of v, which start at position at, and gives the position after them.
func (l *lowerer) refill(v value, at *ir.Value, float func(at *ir.Value, kind ir.Kind) *ir.Value) (value, *ir.Value) {
	switch {
	case !v.t.holdsFloat():
		return v, at
	case v.t.form == enumForm:
		return l.refillVariant(v, at, float)
	case v.t.form == scalarForm:
		return leaf(float(at, v.t.kind)), l.plus(at, ir.Index(1))
	case v.t.form == arrayForm:
		n, last := l.length(v), len(v.leaves)
		state := l.count(n, append(l.blank(n, v.t), at), func(i *ir.Value, state []*ir.Value) []*ir.Value {
			elem, next := l.refill(l.element(v, i), state[last], float)
			return append(l.writeFresh(state[:last], i, elem), next)
		})
		return value{v.t, state[:last:last]}, state[last]
	}
	parts := v.parts()
	for i, part := range parts {
		parts[i], at = l.refill(part, at, float)
	}
	return assemble(v.t, parts), at
}

// total is the sum of all the numbers in an array, or of all the floats in any other value.
func (l *lowerer) total(v value, t *typ) value {
	if v.t.rank() == 1 && !v.t.core().isRecord() {
		return l.libraryCall("sum", t.kind, v)
	}
	return l.helper("sum", t, []value{v}, func(l *lowerer, args []value) value {
		add := func(x *ir.Value, sum []*ir.Value) []*ir.Value {
			return []*ir.Value{l.b.Binary(ir.OpAdd, sum[0], l.convert(x, t.kind))}
		}
		sum := []*ir.Value{ir.Zero(t.kind.Type())}
		if t.kind.IsFloat() {
			return value{t, l.foldFloats(args[0], sum, add)}
		}
		return value{t, l.count(l.length(args[0]), sum, func(i *ir.Value, sum []*ir.Value) []*ir.Value {
			return add(l.total(l.element(args[0], i), t).only(), sum)
		})}
	})
}

// numbers lists what a reduction covers: the elements of an array of any depth, or the floats of another value.
func (l *lowerer) numbers(v value, kind ir.Kind) value {
	if kind.IsFloat() {
		return l.flatten(v, kind)
	}
	for v.t.rank() > 1 {
		v = l.helper("rows", v.t.elem(), []value{v}, func(l *lowerer, args []value) value {
			rows := args[0].only()
			return leaf(l.count(l.b.Len(rows), []*ir.Value{ir.Zero(rows.Type.At(1))}, func(i *ir.Value, all []*ir.Value) []*ir.Value {
				row := l.read(rows, i)
				return l.count(l.b.Len(row), all, func(j *ir.Value, all []*ir.Value) []*ir.Value {
					return []*ir.Value{l.b.Value(ir.OpAppend, row.Type, all[0], l.read(row, j))}
				})
			})[0])
		})
	}
	return v
}
