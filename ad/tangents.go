package ad

import (
	"fmt"
	"slices"

	"github.com/adrepl/adrepl/ir"
)

// operation copies an instruction that has no blocks and no callee, and adds its tangent.
func (l *linearizer) operation(b *ir.Builder, in *ir.Instr) {
	t := linear{tangentBuilder(b)}
	switch {
	case in.Op == ir.OpTape || in.Slot != nil:
		l.copy(b, in)
		l.tapeTangent(t, in)
	case len(in.Results) != 1 || !l.active[in.Result()]:
		l.copy(b, in)
	case in.Op == ir.OpAppend:
		end := b.Len(l.primal.Value(in.Args[0])) // first, so that the array can grow in place
		l.copy(b, in)
		l.bindTangents(b, in.Results, []*ir.Value{t.accum(in, l.tangents[in.Args[0]], []*ir.Value{end}, l.tangents[in.Last()])})
	default:
		out := l.copy(b, in)
		d := apply(in.Args, func(arg *ir.Value) *ir.Value { return l.tangents[arg] })
		if in.Op == ir.OpMath {
			l.all.fail(fmt.Errorf("%s: the primitive %s is used on an active value, outside its rule", in.Span, in.Math))
		} else if slices.ContainsFunc(d, func(dv *ir.Value) bool { return dv != nil }) {
			l.bindTangents(b, in.Results, []*ir.Value{tangent(b, t, out, d)})
		}
	}
}

// tangent is the calculus. Given the tangents d of in's operands, it emits the
// tangent of its result: what is linear through t, and anything else through b.
func tangent(b *ir.Builder, t linear, in *ir.Instr, d []*ir.Value) *ir.Value {
	x, z := in.Args[0], in.Result()
	y, dx, dy := in.Last(), d[0], d[len(d)-1]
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
	return arrayTangent(t, in, d)
}

// arrayTangent does to the tangents what in does to the values, since moving
// elements about is linear. Sparse arrays need no lengths and no checks.
func arrayTangent(t linear, in *ir.Instr, d []*ir.Value) *ir.Value {
	a, da, dv, typ := in.Args[0], d[0], d[len(d)-1], in.Result().Type.Tangent()
	switch in.Op {
	case ir.OpArray:
		return t.Value(ir.OpArray, typ, apply(d, func(de *ir.Value) *ir.Value { return orZero(de, a.Type) })...)
	case ir.OpFill:
		filled := t.Value(ir.OpFill, typ, a, dv)
		filled.Def.InRange = true
		return filled
	case ir.OpGet, ir.OpPeek:
		return t.Read(ir.OpPeek, da, in.Path()...)
	case ir.OpAccum:
		return t.accum(in, da, in.Path(), dv)
	case ir.OpSet, ir.OpPut:
		if in.Fresh {
			return t.accum(in, da, in.Path(), dv)
		}
		return t.Write(ir.OpPut, orZero(da, typ), in.Path(), orZero(dv, in.Last().Type))
	case ir.OpFit:
		return t.Value(ir.OpSparse, typ, t.Value(ir.OpFit, typ.Plain(), da, in.Last()))
	case ir.OpMatMul:
		return t.add(t.matmul(da, in.Args[1], in.Flip, in.Args[2:]...), t.matmul(a, d[1], in.Flip, in.Args[2:]...))
	}
	panic(fmt.Sprintf("ad: %s has no tangent", in.Op))
}

// tapeTangent differentiates the tape of an inner derivative. The tangents travel
// on a tape of their own, because an outer reverse sweep will run theirs backwards.
func (l *linearizer) tapeTangent(t linear, in *ir.Instr) {
	switch {
	case in.Op == ir.OpTape:
		l.tangents[in.Result()] = t.Value(ir.OpTape, ir.Tape.Type())
	case in.Op == ir.OpPush && l.isActiveSlot(in, in.Last().Type):
		t.Emit(ir.OpPush, l.tangentsOf(in.Args)).Slot = l.all.tangentSlot(in.Slot)
	case in.Op == ir.OpPop && l.isActiveSlot(in, in.Result().Type):
		pop := t.Emit(ir.OpPop, l.tangentsOf(in.Args))
		pop.Slot = l.all.tangentSlot(in.Slot)
		l.addTangentResults(pop, in.Results)
	}
}

func (all *linearization) tangentSlot(primal *ir.Slot) *ir.Slot {
	if all.tangentSlots[primal] == nil {
		all.tangentSlots[primal] = all.newSlot()
		all.tangentSlots[primal].InFrame = primal.InFrame
	}
	return all.tangentSlots[primal]
}

// linear builds tangent and adjoint code, in which nil is a zero that costs nothing.
type linear struct{ *ir.Builder }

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

// accum adds dv at a path in da, which belongs to the first operand of in.
func (t linear) accum(in *ir.Instr, da *ir.Value, path []*ir.Value, dv *ir.Value) *ir.Value {
	if dv == nil || len(path) == 0 {
		return t.add(da, dv)
	}
	return t.Write(ir.OpAccum, orZero(da, in.Args[0].Type), path, dv)
}

func (t linear) matmul(u, v *ir.Value, flip [2]bool, sizes ...*ir.Value) *ir.Value {
	if u == nil || v == nil {
		return nil
	}
	product := t.Value(ir.OpMatMul, u.Type.Tangent(), slices.Concat([]*ir.Value{u, v}, sizes)...)
	product.Def.Flip = flip
	return product
}
