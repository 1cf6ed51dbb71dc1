package native

import (
	"math"
	"math/bits"

	"github.com/adrepl/adrepl/internal/jit/emit"
	"github.com/adrepl/adrepl/internal/jit/x64"
	"github.com/adrepl/adrepl/ir"
)

var (
	floatOps = map[ir.Op]x64.Op{ir.OpAdd: x64.AddFloats, ir.OpSub: x64.SubFloats, ir.OpMul: x64.MulFloats, ir.OpDiv: x64.DivFloats}
	wordOps  = map[ir.Op]x64.WordOp{
		ir.OpAdd: x64.Add, ir.OpSub: x64.Sub, ir.OpAnd: x64.And, ir.OpOr: x64.Or, ir.OpBitAnd: x64.And, ir.OpBitOr: x64.Or, ir.OpXor: x64.Xor,
	}
	relations = map[ir.Op]x64.Relation{
		ir.OpEq: x64.Equal, ir.OpNe: x64.NotEqual, ir.OpLt: x64.Less, ir.OpLe: x64.NotMore, ir.OpGt: x64.MoreThan, ir.OpGe: x64.NotLess,
	}
)

const signBit = 1 << 63

// scalar computes an operation on scalars. An i32 is held with its sign extended, and a bool as 0 or 1.
func (e *function) scalar(in *ir.Instr) *x64.Reg {
	kind := in.Result().Type.Kind
	switch {
	case in.Op == ir.OpCopy:
		return e.value(in.Args[0])
	case in.Op.IsComparison():
		return e.Bool(e.compare(in))
	case in.Op == ir.OpCast:
		return e.cast(in.Args[0], kind)
	case in.Op == ir.OpSelect && kind.IsFloat():
		return e.Blend(e.mask(in.Args[0]), e.value(in.Args[1]), e.value(in.Args[2]))
	case in.Op == ir.OpSelect:
		x, y := e.value(in.Args[1]), e.value(in.Args[2])
		return e.Select(e.cond(in.Args[0]), x, y)
	case kind.IsFloat():
		return e.floating(in, kind)
	case kind == ir.I32:
		return e.Wrap32(e.integer(in))
	}
	return e.integer(in)
}

// pendingComparison is the comparison that gives v, unless its outcome is at hand.
func (e *function) pendingComparison(v *ir.Value) *ir.Instr {
	if v.Def != nil && v.Def.Op.IsComparison() && e.computed(v) == nil {
		return v.Def
	}
	return nil
}

func (e *function) cond(v *ir.Value) x64.Cond {
	if in := e.pendingComparison(v); in != nil {
		return e.compare(in)
	}
	return e.Is(e.value(v), x64.NotEqual, 0)
}

// mask is the bool v as the top bit of a Scalar.
func (e *function) mask(v *ir.Value) *x64.Reg {
	if in := e.pendingComparison(v); in != nil && in.Args[0].Type.HasFloats() {
		return e.compareLanes(in.Op, e.widened(in.Args[0]), e.widened(in.Args[1]))
	}
	return e.AsFloat(e.Binary(x64.Sub, e.Int(0), e.value(v)))
}

func (e *function) compare(in *ir.Instr) x64.Cond {
	x, y := e.widened(in.Args[0]), e.widened(in.Args[1])
	switch op := in.Op; {
	case x.Class == x64.Word:
		return e.Compare(x, relations[op], y)
	case op == ir.OpGt || op == ir.OpGe:
		return e.Exceeds(x, y, op == ir.OpGe)
	case op == ir.OpLt || op == ir.OpLe:
		return e.Exceeds(y, x, op == ir.OpLe)
	}
	return e.Lacks(e.Signs(e.compareLanes(in.Op, x, y)), 1).Not()
}

// compareLanes gives the mask of a comparison of f64.
func (c coder) compareLanes(op ir.Op, x, y *x64.Reg) *x64.Reg {
	if op == ir.OpGt || op == ir.OpGe {
		x, y = y, x
	}
	switch op {
	case ir.OpEq:
		return c.Do(x64.EqualFloats, x, y)
	case ir.OpNe:
		return c.Do(x64.UnequalFloats, x, y)
	case ir.OpLt, ir.OpGt:
		return c.Do(x64.LessFloats, x, y)
	}
	return c.Do(x64.LessEqualFloats, x, y)
}

// widened is v, as an f64 if it is an f32.
func (e *function) widened(v *ir.Value) *x64.Reg {
	x := e.value(v)
	if v.Type.Kind == ir.F32 {
		return e.Do(x64.Widen, x, x)
	}
	return x
}

func (c coder) narrowed(x *x64.Reg, kind ir.Kind) *x64.Reg {
	if kind == ir.F32 {
		return c.Do(x64.Narrow, x, x)
	}
	return x
}

func (c coder) arithmetic(op ir.Op, kind ir.Kind, x, y *x64.Reg) *x64.Reg {
	switch {
	case x.Class != x64.Scalar:
		return c.Do(floatOps[op], x, y)
	case kind == ir.F32:
		return c.Do(floatOps[op].Single(), x, y)
	}
	return c.Do(floatOps[op].Scalar(), x, y)
}

func (e *function) floating(in *ir.Instr, kind ir.Kind) *x64.Reg {
	switch in.Op {
	case ir.OpNeg:
		return e.Do(x64.XorBits, e.value(in.Args[0]), e.Const(x64.Scalar, kind.FloatBits(math.Copysign(0, -1))))
	case ir.OpRem:
		e.ask(emit.Remainder, nil, e.widened(in.Args[0]), e.widened(in.Args[1]))
		return e.narrowed(e.Load(x64.Scalar, e.m.answer), kind)
	case ir.OpMath:
		args := make([]*x64.Reg, len(in.Args))
		for i, v := range in.Args {
			args[i] = e.widened(v)
		}
		return e.narrowed(e.math(in.Math, args, nil), kind)
	}
	return e.arithmetic(in.Op, kind, e.value(in.Args[0]), e.value(in.Args[1]))
}

func (e *function) integer(in *ir.Instr) *x64.Reg {
	args := e.list(in.Args)
	x, y := args[0], args[len(args)-1]
	switch in.Op {
	case ir.OpNeg:
		return e.Binary(x64.Sub, e.Int(0), x)
	case ir.OpNot:
		return e.Binary(x64.Xor, x, e.Int(1))
	case ir.OpMul:
		return e.Mul(x, y)
	case ir.OpDiv, ir.OpRem:
		return e.divide(in, x, y)
	case ir.OpShl, ir.OpShr:
		if in.Result().Type.Kind == ir.I32 {
			y = e.Binary(x64.And, y, e.Int(31))
		}
		if in.Op == ir.OpShl {
			return e.Shift(x64.Left, x, y)
		}
		return e.Shift(x64.RightSigned, x, y)
	}
	return e.Binary(wordOps[in.Op], x, y)
}

func (e *function) divide(in *ir.Instr, x, y *x64.Reg) *x64.Reg {
	result, isRem := e.Var(x64.Word), in.Op == ir.OpRem
	const small = 1 << 31
	if d := in.Args[1].Int(); in.Args[1].IsConst() && 0 < d && d < small {
		// Below 2^31 a rounded-up reciprocal is exact (Granlund and Montgomery, 1994).
		e.Try(func(large *x64.Label) {
			e.JumpIf(e.Is(x, x64.Above, small-1), large)
			shift := int64(31 + bits.Len64(uint64(d-1)))
			quotient := e.Shift(x64.Right, e.Mul(x, e.Int((1<<shift+d-1)/d)), e.Int(shift))
			if isRem {
				quotient = e.Binary(x64.Sub, x, e.Mul(quotient, y))
			}
			e.Set(result, quotient)
		}, func() { e.Set(result, e.Divide(x, y, isRem)) })
		return result
	}
	e.Rarely(e.Is(y, x64.Equal, 0), func() { e.ask(emit.BadDivisor, in) })
	// The processor traps where the lowest integer over -1 should wrap.
	e.Try(func(byMinusOne *x64.Label) {
		e.JumpIf(e.Is(y, x64.Equal, -1), byMinusOne)
		e.Set(result, e.Divide(x, y, isRem))
	}, func() {
		if e.Set(result, e.Int(0)); !isRem {
			e.Update(x64.Sub, result, x)
		}
	})
	return result
}

func (e *function) cast(v *ir.Value, to ir.Kind) *x64.Reg {
	x, fromFloat := e.widened(v), v.Type.HasFloats()
	switch {
	case fromFloat && to.IsFloat():
		return e.narrowed(x, to)
	case fromFloat && to == ir.Bool:
		return e.Binary(x64.And, e.Signs(e.compareLanes(ir.OpNe, x, e.Const(x64.Scalar, 0))), e.Int(1))
	case fromFloat:
		return e.saturate(x, to)
	case to.IsFloat():
		return e.ToFloat(x, to == ir.F32)
	case to == ir.Bool:
		return e.Bool(e.Is(x, x64.NotEqual, 0))
	case to == ir.I32:
		return e.Wrap32(x)
	}
	return x
}

func (c coder) saturate(x *x64.Reg, to ir.Kind) *x64.Reg {
	n := c.ToInt(x)
	c.Rarely(c.Is(n, x64.Equal, math.MinInt64), func() {
		c.If(c.IsNaN(x), func() { c.Set(n, c.Int(0)) })
		c.If(c.Exceeds(x, c.Const(x64.Scalar, 0), false), func() { c.Set(n, c.Int(math.MaxInt64)) })
	})
	if to == ir.I32 {
		c.If(c.Is(n, x64.MoreThan, math.MaxInt32), func() { c.Set(n, c.Int(math.MaxInt32)) })
		c.If(c.Is(n, x64.Less, math.MinInt32), func() { c.Set(n, c.Int(math.MinInt32)) })
	}
	return n
}
