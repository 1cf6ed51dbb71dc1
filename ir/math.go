package ir

// A Math is a primitive function of floats. An f32 is computed as an f64, then rounded.
type Math uint8

// The primitives. Polygamma takes its order first, as a float; order 0 is digamma.
// Min and Max give NaN if either operand is, and put -0 below +0. Round takes halves away from zero.
const (
	Sin Math = iota
	Cos
	Tan
	Asin
	Acos
	Atan
	Sinh
	Cosh
	Tanh
	Asinh
	Acosh
	Atanh
	Exp
	Expm1
	Log
	Log2
	Log10
	Log1p
	Sqrt
	Cbrt
	Erf
	Lgamma
	Abs
	Floor
	Ceil
	Round
	Atan2
	Pow
	Hypot
	Min
	Max
	Polygamma
	MathCount
)

var mathNames = [MathCount]string{
	"sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh", "asinh", "acosh", "atanh",
	"exp", "expm1", "log", "log2", "log10", "log1p", "sqrt", "cbrt", "erf", "lgamma",
	"abs", "floor", "ceil", "round", "atan2", "pow", "hypot", "min", "max", "polygamma",
}

func (m Math) String() string { return mathNames[m] }

// Arity is the number of operands.
func (m Math) Arity() int {
	if m >= Atan2 {
		return 2
	}
	return 1
}
