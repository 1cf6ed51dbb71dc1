package proof

import "math"

// A dual is a float with one infinitesimal per derivative under way. Element k is
// the coefficient of the product of the infinitesimals whose bits are set in k.
type dual []float64

func (a dual) plus(b dual) dual {
	sum := make(dual, max(len(a), len(b)))
	copy(sum, a)
	for k, x := range b {
		sum[k] += x
	}
	return sum
}

func (a dual) minus(b dual) dual { return a.plus(b.scale(-1)) }

func (a dual) scale(c float64) dual { return a.times(dual{c}) }

func (a dual) times(b dual) dual {
	product := make(dual, max(len(a), len(b)))
	for i, x := range a {
		for j, y := range b {
			if i&j == 0 {
				product[i|j] += float64(x * y)
			}
		}
	}
	return product
}

func (a dual) over(b dual) dual {
	quotient := a.times(b.power(-1))
	quotient[0] = a[0] / b[0]
	return quotient
}

// withTangent is a + tangent·ε, for the infinitesimal of the given level.
func (a dual) withTangent(tangent dual, level int) dual {
	joined := make(dual, 2<<level)
	copy(joined, a)
	copy(joined[1<<level:], tangent)
	return joined
}

// split undoes withTangent.
func (a dual) split(level int) (primal, tangent dual) {
	if len(a) <= 1<<level {
		return a, dual{0}
	}
	return a[:1<<level], a[1<<level:]
}

// chain applies f, whose derivative is slope.
func (a dual) chain(f func(float64) float64, slope func(dual) dual) dual {
	if len(a) == 1 {
		return dual{f(a[0])}
	}
	half := len(a) / 2
	result := make(dual, len(a))
	copy(result, a[:half].chain(f, slope))
	copy(result[half:], slope(a[:half]).times(a[half:]))
	return result
}

func (a dual) power(p float64) dual {
	if p == 0 {
		return dual{1}
	}
	return a.chain(func(x float64) float64 { return math.Pow(x, p) }, func(x dual) dual { return x.power(p - 1).scale(p) })
}

func (a dual) onePlusSquare() dual { return dual{1}.plus(a.times(a)) }

func (a dual) sin() dual  { return a.chain(math.Sin, dual.cos) }
func (a dual) cos() dual  { return a.chain(math.Cos, func(x dual) dual { return x.sin().scale(-1) }) }
func (a dual) exp() dual  { return a.chain(math.Exp, dual.exp) }
func (a dual) log() dual  { return a.chain(math.Log, func(x dual) dual { return x.power(-1) }) }
func (a dual) sqrt() dual { return a.power(0.5) }

func (a dual) log1p() dual {
	return a.chain(math.Log1p, func(x dual) dual { return dual{1}.plus(x).power(-1) })
}

func (a dual) tanh() dual {
	return a.chain(math.Tanh, func(x dual) dual { return dual{1}.minus(x.tanh().power(2)) })
}

func (a dual) atan() dual {
	return a.chain(math.Atan, func(x dual) dual { return x.onePlusSquare().power(-1) })
}

func (a dual) erf() dual {
	return a.chain(math.Erf, func(x dual) dual { return x.times(x).scale(-1).exp().scale(2 / math.SqrtPi) })
}

func (a dual) sigmoid() dual { return a.scale(0.5).tanh().plus(dual{1}).scale(0.5) }

func (a dual) single() dual {
	rounded := make(dual, len(a))
	for k, x := range a {
		rounded[k] = float64(float32(x))
	}
	return rounded
}
