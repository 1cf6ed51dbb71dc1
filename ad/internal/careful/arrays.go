package careful

import (
	"fmt"
	"slices"

	"github.com/adrepl/adrepl/ad/internal/build"
	"github.com/adrepl/adrepl/ad/internal/shadow"
	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/ir"
)

// arrayOperation emits in, and returns the shadow of its result: mostly, by doing to the shadows what in does to the values.
func arrayOperation(w *shadow.Walker, b *ir.Builder, in *ir.Instr) *ir.Value {
	args, t := w.Values(in.Args), in.Result().Type
	element := func(v *ir.Value) *ir.Value { return encode(b, w.Shadow(v), t) }
	var end *ir.Value
	if in.Op == ir.OpAppend {
		end = b.Len(args[0]) // first, so that the array can grow in place
	}
	z := w.Copy(b, in).Result()
	if in.Op == ir.OpArray {
		return b.Value(ir.OpArray, t.Tangent(), lists.Map(in.Args, element)...)
	}
	switch a := w.Shadow(in.Args[0]); in.Op {
	case ir.OpFill:
		filled := b.Value(ir.OpFill, t.Tangent(), args[0], element(in.Last()))
		filled.Def.InRange = true
		return filled
	case ir.OpGet, ir.OpPeek:
		return decode(b, b.Read(ir.OpPeek, a, args[1:]...), in.Args[0].Type)
	case ir.OpSet, ir.OpPut:
		return b.Write(ir.OpPut, a, w.Values(in.Path()), element(in.Last()))
	case ir.OpAccum:
		return b.Write(ir.OpAccum, a, w.Values(in.Path()), element(in.Last()))
	case ir.OpAppend:
		return b.Write(ir.OpPut, a, lists.Of(end), element(in.Last()))
	case ir.OpDropLast: // an append would overwrite what is left in the shadow
		return a
	case ir.OpSparse:
		return invert(b, a, args[0])
	case ir.OpFit:
		return invert(b, a, z)
	}
	panic(fmt.Sprintf("ad: %s has no shadow", in.Op))
}

// encode turns the shadow of an element into an element of the shadow of an array of type t.
func encode(b *ir.Builder, shadow *ir.Value, t ir.Type) *ir.Value {
	if shadow.IsArray() {
		return shadow
	}
	if t.IsSparse() {
		shadow = b.Unary(ir.OpNot, shadow)
	}
	return b.Value(ir.OpCast, t.Kind.Type(), shadow)
}

// decode undoes encode.
func decode(b *ir.Builder, element *ir.Value, t ir.Type) *ir.Value {
	switch {
	case element.IsArray():
		return element
	case t.IsSparse():
		return b.Binary(ir.OpEq, element, ir.Zero(element.Type))
	}
	return b.Binary(ir.OpNe, element, ir.Zero(element.Type))
}

// invert turns the shadow of a plain array into that of a sparse one, or back, within the shape of like.
func invert(b *ir.Builder, shadow, like *ir.Value) *ir.Value {
	return build.Each(b, like, lists.Of(ir.Zero(shadow.Type)), func(b *ir.Builder, _ *ir.Value, path, inverse []*ir.Value) []*ir.Value {
		element := b.Read(ir.OpPeek, shadow, path...)
		flipped := b.Value(ir.OpCast, element.Type, b.Binary(ir.OpEq, element, ir.Zero(element.Type)))
		return lists.Of(b.Write(ir.OpPut, inverse[0], path, flipped))
	})[0]
}

// A factor is an operand of a matrix product.
type factor struct {
	value, shadow *ir.Value
	flipped       bool
}

func (f factor) path(i, j *ir.Value) []*ir.Value {
	if f.flipped {
		return lists.Of(j, i)
	}
	return lists.Of(i, j)
}

func (f factor) at(b *ir.Builder, i, j *ir.Value) *ir.Value {
	return build.Get(b, f.value, f.path(i, j)...)
}

func (f factor) isStrongAt(b *ir.Builder, i, j *ir.Value) *ir.Value {
	return decode(b, b.Read(ir.OpPeek, f.shadow, f.path(i, j)...), f.value.Type)
}

// numbers is a sparse matrix with 1 where f has a number.
func (f factor) numbers(b *ir.Builder, rows, columns *ir.Value) *ir.Value {
	return eachCell(b, rows, columns, lists.Of(ir.Zero(f.shadow.Type)), func(b *ir.Builder, i, j *ir.Value, ones []*ir.Value) []*ir.Value {
		return lists.Of(b.Write(ir.OpPut, ones[0], lists.Of(i, j), encode(b, f.isStrongAt(b, i, j), f.shadow.Type)))
	})[0]
}

func eachCell(b *ir.Builder, rows, columns *ir.Value, carries []*ir.Value, body func(b *ir.Builder, i, j *ir.Value, carries []*ir.Value) []*ir.Value) []*ir.Value {
	return build.Count(b, rows, carries, func(b *ir.Builder, i *ir.Value, carries []*ir.Value) []*ir.Value {
		return build.Count(b, columns, carries, func(b *ir.Builder, j *ir.Value, carries []*ir.Value) []*ir.Value { return body(b, i, j, carries) })
	})
}

// matmul takes the ordinary product, which is fast, and sums again only the elements that came out NaN. It returns the shadow.
func matmul(w *shadow.Walker, b *ir.Builder, in *ir.Instr) *ir.Value {
	args, t := w.Values(in.Args), in.Result().Type
	left, right := factor{args[0], w.Shadow(in.Args[0]), in.Flip[0]}, factor{args[1], w.Shadow(in.Args[1]), in.Flip[1]}
	m, k, n := args[2], args[3], args[4]
	product := b.Value(ir.OpMatMul, t, args...)
	product.Def.Flip = in.Flip
	terms := b.Value(ir.OpMatMul, t.Tangent(), slices.Concat(lists.Of(left.numbers(b, m, k), right.numbers(b, k, n)), args[2:])...)
	mended := eachCell(b, m, n, lists.Of(product, ir.Zero(t.Tangent())), func(b *ir.Builder, i, j *ir.Value, carries []*ir.Value) []*ir.Value {
		path, zero := lists.Of(i, j), ir.Zero(t.Kind.Type())
		isStrong := b.Binary(ir.OpEq, b.Read(ir.OpPeek, terms, i, j), zero)
		sum := build.Unless(b, isStrong, zero, func(b *ir.Builder) *ir.Value {
			sum := build.Get(b, carries[0], i, j)
			return build.Unless(b, b.Binary(ir.OpEq, sum, sum), sum, func(b *ir.Builder) *ir.Value { return dot(b, left, right, i, j, k) })
		})
		return lists.Of(build.Set(b, carries[0], path, sum), b.Write(ir.OpPut, carries[1], path, encode(b, isStrong, t)))
	})
	replace(w, b, in, mended[0])
	return mended[1]
}

// dot is element i, j of a product, which has k > 0 terms. It stops at the first NaN.
func dot(b *ir.Builder, left, right factor, i, j, k *ir.Value) *ir.Value {
	return build.While(b, ir.BoolConst(true), lists.Of(ir.Zero(left.value.Type.Kind.Type())), func(b *ir.Builder, l *ir.Value, before []*ir.Value) []*ir.Value {
		isStrong := b.Binary(ir.OpOr, left.isStrongAt(b, i, l), right.isStrongAt(b, l, j))
		sum := build.Unless(b, isStrong, before[0], func(b *ir.Builder) *ir.Value {
			return b.Binary(ir.OpAdd, before[0], b.Binary(ir.OpMul, left.at(b, i, l), right.at(b, l, j)))
		})
		more := b.Binary(ir.OpLt, b.Binary(ir.OpAdd, l, ir.Index(1)), k)
		return lists.Of(sum, b.Binary(ir.OpAnd, more, b.Binary(ir.OpEq, sum, sum)))
	})[0]
}
