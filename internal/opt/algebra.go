package opt

import (
	"math"

	"github.com/adrepl/adrepl/ir"
)

// algebra applies identities that hold for every operand, infinities, NaN and the
// sign of zero included. So x*0 and x+0 stay for floats. Only a small constant power
// may round differently.
func (s *simplifier) algebra(in *ir.Instr, t ir.Type) *ir.Value {
	x, y := in.Args[0], in.Last()
	if commutes(in.Op) && x.IsConst() {
		x, y = y, x
	}
	switch {
	case in.Op == ir.OpCast && x.Type == t:
		return x
	case (in.Op == ir.OpNeg || in.Op == ir.OpNot) && definedBy(x, in.Op) != nil:
		return x.Def.Args[0]
	case in.Op == ir.OpMath && in.Math == ir.Abs && definedBy(x, ir.OpNeg) != nil && s.level == optimal:
		in.Args[0] = x.Def.Args[0]
	case in.Op == ir.OpSelect:
		return s.selectAlgebra(in, t)
	case in.Op == ir.OpMath && in.Math == ir.Pow && y.IsConst() && s.level == optimal:
		return s.power(in, x, y.Float())
	case in.Op.IsComparison() && x == y && !x.Type.HasFloats():
		return ir.BoolConst(compare(in.Op, 0, 0))
	case in.Op == ir.OpAnd || in.Op == ir.OpOr:
		if x == y || y.IsConst() && y.IsZero() == (in.Op == ir.OpOr) {
			return x
		} else if y.IsConst() {
			return y
		}
	case !in.Op.IsArithmetic():
	case t.HasFloats():
		return s.floatAlgebra(in, x, y)
	default:
		return s.intAlgebra(in, x, y)
	}
	return nil
}

func (s *simplifier) selectAlgebra(in *ir.Instr, t ir.Type) *ir.Value {
	c, x, y := in.Args[0], in.Args[1], in.Args[2]
	switch {
	case c.IsZero(), x.Undef:
		return y
	case c.IsConst(), x == y, y.Undef:
		return x
	case t.Kind == ir.Bool && y.IsZero():
		return s.emit(in, ir.OpAnd, t, c, x)
	case t.Kind == ir.Bool && x.IsConst() && !x.IsZero():
		return s.emit(in, ir.OpOr, t, c, y)
	}
	return nil
}

func (s *simplifier) floatAlgebra(in *ir.Instr, x, y *ir.Value) *ir.Value {
	op, t := in.Op, x.Type
	is := func(c float64) bool { return y.IsConst() && y.Bits == t.Kind.FloatBits(c) }
	scales := op == ir.OpMul || op == ir.OpDiv
	negX, negY := definedBy(x, ir.OpNeg), definedBy(y, ir.OpNeg)
	switch {
	case scales && is(1), op == ir.OpSub && is(0), op == ir.OpAdd && is(math.Copysign(0, -1)):
		return x
	case op == ir.OpAdd && is(0) && neverMinusZero(x, 4):
		return x
	case scales && is(-1):
		return s.emit(in, ir.OpNeg, t, x)
	case op == ir.OpAdd && negY != nil:
		return s.emit(in, ir.OpSub, t, x, negY.Args[0])
	case op == ir.OpSub && negY != nil:
		return s.emit(in, ir.OpAdd, t, x, negY.Args[0])
	case op == ir.OpAdd && negX != nil:
		return s.emit(in, ir.OpSub, t, y, negX.Args[0])
	case scales && negX != nil && (negY != nil || y.IsConst()):
		return s.emit(in, op, t, negX.Args[0], s.emit(in, ir.OpNeg, t, y))
	case scales && s.level == optimal && negX != nil && negX.Parent == s.block:
		// The negation moves outwards, where an addition often absorbs it.
		return s.emit(in, ir.OpNeg, t, s.emit(in, op, t, negX.Args[0], y))
	case scales && s.level == optimal && negY != nil && negY.Parent == s.block:
		return s.emit(in, ir.OpNeg, t, s.emit(in, op, t, x, negY.Args[0]))
	case op == ir.OpDiv && y.IsConst() && s.level == optimal && hasExactReciprocal(y.Float()):
		return s.emit(in, ir.OpMul, t, x, ir.FloatConst(t.Kind, 1/y.Float()))
	}
	return nil
}

// neverMinusZero looks through a few sums: x + y is -0 only if both are, and x - y only if x is.
func neverMinusZero(v *ir.Value, depth int) bool {
	switch def := v.Def; {
	case def == nil || depth == 0:
		return v.IsZero()
	case def.Op == ir.OpAdd:
		return neverMinusZero(def.Args[0], depth-1) || neverMinusZero(def.Args[1], depth-1)
	default:
		return def.Op == ir.OpSub && neverMinusZero(def.Args[0], depth-1)
	}
}

// hasExactReciprocal reports whether x is a power of two whose reciprocal even an f32 holds.
func hasExactReciprocal(x float64) bool {
	fraction, exponent := math.Frexp(x)
	return math.Abs(fraction) == 0.5 && -120 < exponent && exponent < 120
}

func (s *simplifier) intAlgebra(in *ir.Instr, x, y *ir.Value) *ir.Value {
	op, t := in.Op, x.Type
	shifts := op == ir.OpAdd || op == ir.OpSub
	switch {
	case shifts && isInt(y, 0), (op == ir.OpMul || op == ir.OpDiv) && isInt(y, 1):
		return x
	case op == ir.OpMul && isInt(y, 0), op == ir.OpSub && x == y, op == ir.OpRem && isInt(y, 1):
		return ir.Zero(t)
	case shifts && y.IsConst():
		base, offset := splitOffset(x)
		if base == x {
			return nil
		}
		if offset = arithmetic(op, offset, y.Int()); offset < 0 {
			return s.emit(in, ir.OpSub, t, base, ir.IntConst(t.Kind, -offset))
		}
		return s.emit(in, ir.OpAdd, t, base, ir.IntConst(t.Kind, offset))
	case op == ir.OpSub:
		if rest := difference(x, y); rest != nil {
			return s.current(rest)
		}
	}
	return nil
}

func baseOf(v *ir.Value) *ir.Value {
	base, _ := splitOffset(v)
	return base
}

// splitOffset writes an integer as base + offset, which may wrap.
func splitOffset(v *ir.Value) (base *ir.Value, offset int64) {
	if v.Def == nil || v.Def.Op != ir.OpAdd && v.Def.Op != ir.OpSub {
		return v, 0
	}
	x, y := v.Def.Args[0], v.Def.Args[1]
	if v.Def.Op == ir.OpAdd && x.IsConst() {
		x, y = y, x
	}
	if !y.IsConst() {
		return v, 0
	}
	return x, arithmetic(v.Def.Op, 0, y.Int())
}

// largestPower is that of the Lennard-Jones force. Each product adds half a unit of error in the last place.
const largestPower = 14

// power multiplies in place of pow, which takes ten times as long.
func (s *simplifier) power(in *ir.Instr, x *ir.Value, exponent float64) *ir.Value {
	t, n := x.Type, int(exponent)
	one := ir.FloatConst(t.Kind, 1)
	switch {
	case float64(n) != exponent || math.Abs(exponent) > largestPower:
		return nil
	case (n < -1 || n > 4) && s.loops == 0: // its time does not count, and pow is more accurate
		return nil
	case n < 0:
		return s.emit(in, ir.OpDiv, t, one, s.power(in, x, -exponent))
	case n == 0:
		return one
	case n == 1:
		return x
	case n%2 == 1:
		return s.emit(in, ir.OpMul, t, s.power(in, x, exponent-1), x)
	}
	root := s.power(in, x, exponent/2)
	return s.emit(in, ir.OpMul, t, root, root)
}
