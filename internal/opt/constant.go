package opt

import (
	"cmp"
	"math"

	"github.com/adrepl/adrepl/internal/maths"
	"github.com/adrepl/adrepl/ir"
)

// evaluate computes a scalar operation on constants, bit for bit as the engines
// would. It gives nil for one that fails, which must fail at run time.
func evaluate(in *ir.Instr, t ir.Type) *ir.Value {
	x, y := in.Args[0], in.Last()
	switch {
	case in.Op == ir.OpSelect && x.IsZero():
		return y
	case in.Op == ir.OpSelect:
		return in.Args[1]
	case in.Op == ir.OpCast:
		return convert(x, t.Kind)
	case in.Op == ir.OpMath:
		return ir.FloatConst(t.Kind, maths.Eval(in.Math, x.Float(), y.Float()))
	case in.Op.IsComparison() && x.Type.HasFloats():
		return ir.BoolConst(compare(in.Op, x.Float(), y.Float()))
	case in.Op.IsComparison():
		return ir.BoolConst(compare(in.Op, x.Int(), y.Int()))
	case in.Op == ir.OpNot:
		return ir.BoolConst(x.IsZero())
	case in.Op == ir.OpAnd:
		return ir.BoolConst(!x.IsZero() && !y.IsZero())
	case in.Op == ir.OpOr:
		return ir.BoolConst(!x.IsZero() || !y.IsZero())
	case in.Op.IsBitwise():
		return ir.IntConst(t.Kind, maths.Bits(in.Op, t.Kind, x.Int(), y.Int()))
	case in.Op == ir.OpRem && t.HasFloats():
		return ir.FloatConst(t.Kind, maths.Rem(x.Float(), y.Float()))
	case t.HasFloats():
		// An f64 has enough digits that rounding twice gives the f32 operation's own result.
		return ir.FloatConst(t.Kind, arithmetic(in.Op, x.Float(), y.Float()))
	case (in.Op == ir.OpDiv || in.Op == ir.OpRem) && y.IsZero():
		return nil
	case in.Op == ir.OpRem:
		return ir.IntConst(t.Kind, x.Int()%y.Int())
	}
	return ir.IntConst(t.Kind, arithmetic(in.Op, x.Int(), y.Int()))
}

func arithmetic[T int64 | float64](op ir.Op, x, y T) T {
	switch op {
	case ir.OpAdd:
		return x + y
	case ir.OpSub:
		return x - y
	case ir.OpMul:
		return x * y
	case ir.OpDiv:
		return x / y
	}
	return -x
}

func compare[T cmp.Ordered](op ir.Op, x, y T) bool {
	switch op {
	case ir.OpEq:
		return x == y
	case ir.OpNe:
		return x != y
	case ir.OpLt:
		return x < y
	case ir.OpLe:
		return x <= y
	case ir.OpGt:
		return x > y
	}
	return x >= y
}

func convert(x *ir.Value, to ir.Kind) *ir.Value {
	switch {
	case to == ir.Bool:
		return nil
	case x.Type.HasFloats() && to.IsFloat():
		return ir.FloatConst(to, x.Float())
	case x.Type.HasFloats():
		return ir.IntConst(to, saturate(x.Float(), to))
	case to == ir.F32:
		return ir.FloatConst(to, float64(float32(x.Int())))
	case to == ir.F64:
		return ir.FloatConst(to, float64(x.Int()))
	}
	return ir.IntConst(to, x.Int())
}

func saturate(x float64, to ir.Kind) int64 {
	var highest int64 = math.MaxInt64
	if to == ir.I32 {
		highest = math.MaxInt32
	}
	switch {
	case math.IsNaN(x):
		return 0
	case x >= float64(highest):
		return highest
	case x <= float64(-highest-1):
		return -highest - 1
	}
	return int64(x)
}
