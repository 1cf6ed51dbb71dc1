// Package maths evaluates the primitive functions and the matrix product, with
// the same bits on every architecture and in both engines.
//
// Package math cannot promise that: it has assembly for some machines, and Go
// fuses x*y + z into one rounding on others. So this package uses only what IEEE
// 754 defines exactly, and a product that feeds a sum is written as math.FMA or
// inside float64(), which forbids fusing.
package maths

//go:generate go test ./formula -update

import (
	"math"

	"github.com/adrepl/adrepl/ir"
)

// Eval is m(x), or m(x, y) if m takes two operands. For an f32, round the result.
func Eval(m ir.Math, x, y float64) float64 {
	if m.Arity() == 2 {
		return binary[m](x, y)
	}
	return unary[m](x)
}

// Unary is the function m, which takes one operand.
func Unary(m ir.Math) func(x float64) float64 { return unary[m] }

// Binary is the function m, which takes two operands.
func Binary(m ir.Math) func(x, y float64) float64 { return binary[m] }

// Rem is the float remainder x % y, which is exact and has the sign of x.
func Rem(x, y float64) float64 { return math.Mod(x, y) }

var unary = [...]func(float64) float64{
	ir.Sin: sin, ir.Cos: cos, ir.Tan: tan, ir.Asin: asin, ir.Acos: acos, ir.Atan: atan,
	ir.Sinh: sinh, ir.Cosh: cosh, ir.Tanh: tanhFormula, ir.Asinh: asinh, ir.Acosh: acosh, ir.Atanh: atanh,
	ir.Exp: expFormula, ir.Expm1: expm1, ir.Log: log, ir.Log2: log2, ir.Log10: log10, ir.Log1p: log1p,
	ir.Sqrt: math.Sqrt, ir.Cbrt: cbrt, ir.Erf: erf, ir.Lgamma: lgamma, ir.Erfc: erfc, ir.Gamma: gamma,
	ir.Abs: math.Abs, ir.Floor: math.Floor, ir.Ceil: math.Ceil, ir.Round: math.Round,
}

var binary = [...]func(x, y float64) float64{
	ir.Atan2: atan2, ir.Pow: pow, ir.Hypot: hypot, ir.Polygamma: polygamma,
	ir.Min: func(x, y float64) float64 { return min(x, y) },
	ir.Max: func(x, y float64) float64 { return max(x, y) },
}

func bitsOf(x float64) uint64     { return math.Float64bits(x) }
func floatOf(bits uint64) float64 { return math.Float64frombits(bits) }

func isFinite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

func atMost(x, limit float64) float64 {
	if limit < x {
		return limit
	}
	return x
}

func atLeast(x, limit float64) float64 {
	if x < limit {
		return limit
	}
	return x
}

// horner is c[0] + c[1]·x + ….
func horner(x float64, c ...float64) float64 {
	total := c[len(c)-1]
	for i := len(c) - 2; i >= 0; i-- {
		total = float64(total*x) + c[i]
	}
	return total
}

// A pair is a number held as an unrounded sum, of which low is much the smaller part.
type pair struct{ high, low float64 }

// exactSum is x + y with no error (Knuth's two-sum).
func exactSum(x, y float64) pair {
	high := x + y
	yPart := high - x
	return pair{high, (x - (high - yPart)) + (y - yPart)}
}

func (p pair) plus(q pair) pair {
	s := exactSum(p.high, q.high)
	return pair{s.high, s.low + (p.low + q.low)}
}

func (p pair) times(q pair) pair {
	high := float64(p.high * q.high)
	return pair{high, math.FMA(p.high, q.low, math.FMA(p.low, q.high, math.FMA(p.high, q.high, -high)))}
}

func (p pair) negated() pair    { return pair{-p.high, -p.low} }
func (p pair) rounded() float64 { return p.high + p.low }
