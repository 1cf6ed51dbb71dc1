package emit

import (
	"math"
	"math/bits"

	"github.com/adrepl/adrepl/internal/jit/wasm"
	"github.com/adrepl/adrepl/ir"
)

// binaries are the operations that are one instruction, on scalars and on lanes alike.
var binaries = [...]func(x, y wasm.Expr) wasm.Expr{
	ir.OpAdd: wasm.Expr.Add, ir.OpSub: wasm.Expr.Sub, ir.OpMul: wasm.Expr.Mul, ir.OpDiv: wasm.Expr.Div,
	ir.OpEq: wasm.Expr.Eq, ir.OpNe: wasm.Expr.Ne, ir.OpLt: wasm.Expr.Lt, ir.OpLe: wasm.Expr.Le,
	ir.OpGt: wasm.Expr.Gt, ir.OpGe: wasm.Expr.Ge, ir.OpAnd: wasm.Expr.And, ir.OpOr: wasm.Expr.Or,
	ir.OpBitAnd: bitAnd, ir.OpBitOr: wasm.Expr.Or, ir.OpXor: wasm.Expr.Xor, ir.OpShl: wasm.Expr.Shl, ir.OpShr: wasm.Expr.Shr,
}

// bitAnd does without the instruction, since wazero would miscompile x & y < 0.
func bitAnd(x, y wasm.Expr) wasm.Expr {
	ones := wasm.Const(x.Type, math.MaxUint64)
	return x.Xor(ones).Or(y.Xor(ones)).Xor(ones)
}

// DividesIntegers reports whether in is a division or a remainder that can fail.
func DividesIntegers(in *ir.Instr) bool {
	return (in.Op == ir.OpDiv || in.Op == ir.OpRem) && in.Args[0].Type.Kind.IsInt()
}

func (e *function) scalar(in *ir.Instr) wasm.Expr {
	if !in.Op.IsScalar() {
		panic("jit: " + in.Op.String() + " cannot run before ad has expanded it")
	}
	args := e.list(in.Args)
	x := args[0]
	switch {
	case DividesIntegers(in):
		return e.divide(in, x, args[1])
	case in.Op == ir.OpRem:
		return e.ask(Remainder, noSite, x.To(wasm.F64).Bits(), args[1].To(wasm.F64).Bits()).Bits().To(x.Type)
	case in.Op == ir.OpNeg && in.Args[0].Type.Kind.IsInt():
		return wasm.Const(x.Type, 0).Sub(x)
	case in.Op == ir.OpCast:
		return cast(x, in.Args[0].Type.Kind, in.Result().Type.Kind)
	}
	return e.arithmetic(in, args)
}

// arithmetic is what scalars and lanes have in common.
func (e *function) arithmetic(in *ir.Instr, args []wasm.Expr) wasm.Expr {
	switch in.Op {
	case ir.OpNeg:
		return args[0].Neg()
	case ir.OpNot:
		return args[0].Not()
	case ir.OpSelect:
		return wasm.Select(args[0], args[1], args[2])
	case ir.OpMath:
		return e.math(in.Math, args)
	}
	return binaries[in.Op](args[0], args[1])
}

func cast(x wasm.Expr, from, to ir.Kind) wasm.Expr {
	// Comparing a bool hides any "and" that made it from a later ordered comparison,
	// which wazero would miscompile.
	if from == ir.Bool || to == ir.Bool {
		x = x.Ne(wasm.Const(x.Type, 0))
	}
	if to == ir.F64 && !from.IsFloat() {
		return toFloat(x.To(wasm.I64))
	}
	return x.To(typeOf(to.Type()))
}

// toFloat converts an I64, or two in lanes, without the instruction for it, which
// has the fault that afresh avoids. It plants each half in the mantissa of a power
// of two, so that only the last addition rounds.
func toFloat(x wasm.Expr) wasm.Expr {
	word := func(bits uint64) wasm.Expr { return wasm.Const(x.Type, bits) }
	high := x.Right(32).Xor(word(math.Float64bits(0x1p84 + 0x1p63)))
	low := x.And(word(1<<32 - 1)).Or(word(math.Float64bits(0x1p52)))
	if x.Type == wasm.I64 {
		high, low = high.Bits(), low.Bits()
	}
	return high.Sub(wasm.Float(high.Type, 0x1p84+0x1p63+0x1p52)).Add(low)
}

func (e *function) divide(in *ir.Instr, x, y wasm.Expr) wasm.Expr {
	divisor, result := in.Args[1], e.Local(x.Type)
	byInstruction := func() {
		if in.Op == ir.OpRem {
			e.Set(result, x.Rem(y))
		} else {
			e.Set(result, x.Div(y))
		}
	}
	const small = 1 << 31
	if d := divisor.Int(); divisor.IsConst() && 0 < d && d < small {
		// Below 2^31 a rounded-up reciprocal is exact (Granlund and Montgomery, 1994).
		wide, shift := x.To(wasm.I64), 31+bits.Len64(uint64(d-1))
		e.IfElse(wide.Right(31).Is(0), func() {
			quotient := wide.Times((1<<shift + d - 1) / d).Right(shift).To(x.Type)
			if d&(d-1) == 0 {
				quotient = x.Right(shift - 31)
			}
			if in.Op == ir.OpRem {
				quotient = x.Sub(quotient.Times(d))
			}
			e.Set(result, quotient)
		}, byInstruction)
		return result.Expr
	}
	e.guard(y.IsNot(0), func() { e.ask(BadDivisor, e.site(in)) })
	if in.Op == ir.OpRem {
		return x.Rem(y)
	}
	// WebAssembly traps where the lowest integer over -1 should wrap.
	e.IfElse(y.IsNot(-1), byInstruction, func() { e.Set(result, wasm.Const(x.Type, 0).Sub(x)) })
	return result.Expr
}
