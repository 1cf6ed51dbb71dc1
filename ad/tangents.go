package ad

import (
	"fmt"
	"slices"

	"github.com/adrepl/adrepl/ad/internal/strongzero"
	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/ir"
)

// This file is the calculus. Beside each value v, forward mode computes its tangent
// dv: how fast v changes as the inputs move in some direction. The tangent of a
// result follows from the operands and their tangents, one operation at a time:
//
//	z = x * y      dz = dx * y + x * dy
//
// Functions such as sin are not here. They have rules in the prelude (rules.go).

// tangent emits the tangent of the result of in, given the tangents d of its operands.
// A tangent that is known to be zero is nil. What is linear in the tangents is built
// through t, and anything else through b.
func tangent(b *ir.Builder, t linear, in *ir.Instr, d []*ir.Value) *ir.Value {
	x, y, z := in.Args[0], in.Last(), in.Result()
	dx, dy := d[0], d[len(d)-1]
	switch in.Op {
	case ir.OpCopy, ir.OpSparse:
		return dx
	case ir.OpAdd:
		return t.add(dx, dy)
	case ir.OpSub:
		return t.sub(dx, dy)
	case ir.OpNeg:
		return t.sub(nil, dx)
	case ir.OpMul:
		return t.add(t.mul(dx, y), t.mul(x, dy))
	case ir.OpDiv: // reusing z avoids y*y, which can overflow
		return t.Binary(ir.OpDiv, t.sub(dx, t.mul(z, dy)), y)
	case ir.OpRem: // z = x - q*y, for a whole number q
		if dy == nil {
			return dx
		}
		q := b.Math(ir.Round, b.Unary(ir.OpDetach, b.Binary(ir.OpDiv, b.Binary(ir.OpSub, x, z), y)))
		return t.sub(dx, t.mul(q, dy))
	case ir.OpCast:
		return t.Value(ir.OpCast, z.Type, dx)
	}
	return arrayTangent(b, t, in, d)
}

// arrayTangent does to the tangents what in does to the values, since moving
// elements about is linear:
//
//	v = a[i]       dv = da[i]
//	a[i] = v       da[i] = dv
//
// The tangent of an array is a sparse array. It has no length, and is zero wherever
// nothing was written. Its read is peek, its write is put, and its += is accum.
func arrayTangent(b *ir.Builder, t linear, in *ir.Instr, d []*ir.Value) *ir.Value {
	a, da, dv, typ := in.Args[0], d[0], d[len(d)-1], in.Result().Type.Tangent()
	switch in.Op {
	case ir.OpGet, ir.OpPeek:
		return t.Read(ir.OpPeek, da, in.Path()...)
	case ir.OpSet, ir.OpPut:
		if in.Fresh { // the old element was a constant, so its tangent is zero already
			return t.accum(typ, da, in.Path(), dv)
		}
		return t.Write(ir.OpPut, orZero(da, typ), in.Path(), orZero(dv, in.Last().Type))
	case ir.OpAccum:
		return t.accum(typ, da, in.Path(), dv)
	case ir.OpDropLast:
		return t.Write(ir.OpPut, da, lists.Of(b.Len(in.Result())), orZero(nil, typ.At(1)))
	case ir.OpArray:
		return t.Value(ir.OpArray, typ, lists.Map(d, func(de *ir.Value) *ir.Value { return orZero(de, a.Type) })...)
	case ir.OpFill:
		filled := t.Value(ir.OpFill, typ, a, dv)
		filled.Def.InRange = true
		return filled
	case ir.OpFit:
		return t.Value(ir.OpSparse, typ, t.Value(ir.OpFit, typ.Plain(), da, in.Last()))
	case ir.OpMatMul:
		return t.add(t.matmul(da, in.Args[1], in.Flip, in.Args[2:]...), t.matmul(a, d[1], in.Flip, in.Args[2:]...))
	}
	panic(fmt.Sprintf("ad: %s has no tangent", in.Op))
}

// linear is a builder for tangent and adjoint code, in which nil is a zero that costs nothing.
type linear struct{ *ir.Builder }

// orZero is d, or if that is nil the zero tangent or adjoint of a value of type t, written out.
func orZero(d *ir.Value, t ir.Type) *ir.Value {
	if d == nil {
		return strongzero.Zero(t.Tangent())
	}
	return d
}

func (t linear) add(u, v *ir.Value) *ir.Value {
	switch {
	case u == nil:
		return v
	case v == nil:
		return u
	case u.Type.IsArray():
		return t.Write(ir.OpAccum, u, nil, v)
	}
	return t.Binary(ir.OpAdd, u, v)
}

func (t linear) sub(u, v *ir.Value) *ir.Value {
	switch {
	case v == nil:
		return u
	case u == nil:
		return t.Unary(ir.OpNeg, v)
	}
	return t.Binary(ir.OpSub, u, v)
}

func (t linear) mul(u, v *ir.Value) *ir.Value {
	if u == nil || v == nil {
		return nil
	}
	return t.Binary(ir.OpMul, u, v)
}

// accum adds dv at a path in da, an array of type typ.
func (t linear) accum(typ ir.Type, da *ir.Value, path []*ir.Value, dv *ir.Value) *ir.Value {
	if dv == nil || len(path) == 0 {
		return t.add(da, dv)
	}
	return t.Write(ir.OpAccum, orZero(da, typ), path, dv)
}

func (t linear) matmul(u, v *ir.Value, flip [2]bool, sizes ...*ir.Value) *ir.Value {
	if u == nil || v == nil {
		return nil
	}
	product := t.Value(ir.OpMatMul, u.Type.Tangent(), slices.Concat(lists.Of(u, v), sizes)...)
	product.Def.Flip = flip
	return product
}
