package ir

import "iter"

// A Math is a primitive function of floats. An f32 is computed as an f64, then rounded.
type Math uint8

// The primitives; later releases may add more. Polygamma takes its order first, as a float;
// order 0 is digamma. Min and Max give NaN if either operand is, and put -0 below +0.
// Round takes halves away from zero.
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
	Erfc
	Gamma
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
)

var mathTable = [...]struct {
	name  string
	arity int
}{
	Sin: {"sin", 1}, Cos: {"cos", 1}, Tan: {"tan", 1}, Asin: {"asin", 1}, Acos: {"acos", 1},
	Atan: {"atan", 1}, Sinh: {"sinh", 1}, Cosh: {"cosh", 1}, Tanh: {"tanh", 1}, Asinh: {"asinh", 1},
	Acosh: {"acosh", 1}, Atanh: {"atanh", 1}, Exp: {"exp", 1}, Expm1: {"expm1", 1}, Log: {"log", 1},
	Log2: {"log2", 1}, Log10: {"log10", 1}, Log1p: {"log1p", 1}, Sqrt: {"sqrt", 1}, Cbrt: {"cbrt", 1},
	Erf: {"erf", 1}, Lgamma: {"lgamma", 1}, Erfc: {"erfc", 1}, Gamma: {"gamma", 1}, Abs: {"abs", 1},
	Floor: {"floor", 1}, Ceil: {"ceil", 1}, Round: {"round", 1},
	Atan2: {"atan2", 2}, Pow: {"pow", 2}, Hypot: {"hypot", 2}, Min: {"min", 2}, Max: {"max", 2},
	Polygamma: {"polygamma", 2},
}

// Maths visits every primitive.
func Maths() iter.Seq[Math] {
	return func(visit func(Math) bool) {
		for m := Math(0); m.isKnown() && visit(m); m++ {
		}
	}
}

func (m Math) isKnown() bool { return int(m) < len(mathTable) }

func (m Math) String() string { return mathTable[m].name }

// Arity is the number of operands.
func (m Math) Arity() int { return mathTable[m].arity }
