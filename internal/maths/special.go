package maths

import "math"

// The coefficients of erf and lgamma interpolate their functions at Chebyshev nodes.

func erf(x float64) float64 {
	a := math.Abs(x)
	switch {
	case a < 1:
		return math.FMA(x, horner(x*x, 0.1283791670955126, -0.3761263890318375, 0.11283791670954879,
			-0.026866170645076792, 0.0052239776248180145, -0.000854832698083379, 0.0001205533111164271,
			-1.4925595266831182e-05, 1.6461000484121368e-06, -1.6350312701054695e-07,
			1.4659775274047436e-08, -1.1372848856791674e-09, 5.957176147748911e-11), x)
	case a > 6:
		return math.Copysign(1, x)
	}
	return math.Copysign(math.FMA(-scaledTail(a), expFormula(float64(-a*a)), 1), x)
}

// scaledTail is erfc(x)·exp(x²), for x from 1 to 6.
func scaledTail(x float64) float64 {
	return horner(1/(1+x)-1.0/3, 0.2553956763105055, 0.9611681566813972, 0.5025184908424041,
		-0.39481942499971845, -0.2694791143737525, 0.5853244245356144, -0.14650534156630063,
		-0.7317180812554834, 1.1554719217185654, -0.253263156132773, -1.92574963600018, 3.75292461092749,
		-2.39136060140836, -4.898004754603689, 17.10137155164388, -11.895142374161415, -28.231579075693528)
}

// erfc is 1 - erf(x), with its digits kept in the tail.
func erfc(x float64) float64 {
	const underflows = 28
	var tail float64
	switch {
	case !(x >= 1):
		return 1 - erf(x)
	case x > underflows:
		return 0
	case x < 4:
		tail = scaledTail(x)
	default: // Laplace's continued fraction
		fraction := x
		for k := 30.0; k > 0; k-- {
			fraction = x + k/2/fraction
		}
		tail = 1 / math.SqrtPi / fraction
	}
	// exp magnifies the rounding error of x², so that is taken out again.
	square := pair{high: x}.times(pair{high: x})
	return math.FMA(-square.low, tail, tail) * expFormula(-square.high)
}

// gamma steps from Γ(2+z) to Γ(n+z), so that the factorials are exact.
func gamma(x float64) float64 {
	const overflows, underflows = 172, -190
	n := math.Round(x)
	switch {
	case x == 0:
		return 1 / x
	case math.IsNaN(x) || x < 0 && x == n:
		return math.NaN()
	case x > overflows:
		return math.Inf(1)
	case x < underflows:
		return 0 * pow(-1, math.Floor(x))
	}
	scale := 1.0
	if math.Abs(x) > 100 {
		scale = 0x1p-300 // keeps the product finite
	}
	z, product := x-n, pair{high: scale}
	for k := min(n, 2); k < max(n, 2); k++ {
		product = product.times(exactSum(z, k))
	}
	nearTwo := expFormula(lgammaNearTwo(z))
	if n < 2 {
		return nearTwo / product.rounded() * scale
	}
	return nearTwo * product.rounded() / scale
}

// bernoulli has B₂, B₄, …, which the asymptotic series share.
var bernoulli = [...]float64{
	1.0 / 6, -1.0 / 30, 1.0 / 42, -1.0 / 30, 5.0 / 66, -691.0 / 2730, 7.0 / 6, -3617.0 / 510, 43867.0 / 798, -174611.0 / 330,
}

// asymptotic is where those series reach full precision.
const asymptotic = 12

// lgamma is ln |Γ(x)|.
func lgamma(x float64) float64 {
	switch {
	case math.IsNaN(x):
		return x
	case !isFinite(x) || x <= 0 && x == math.Floor(x):
		return math.Inf(1)
	case x < -0.5:
		return log(math.Pi/math.Abs(x*sin(float64(math.Pi*(x-math.Round(x)))))) - lgamma(-x)
	case x < 0.5:
		return lgammaNearTwo(x) - log1p(x) - log(math.Abs(x))
	case x < 1.5:
		return lgammaNearTwo(x-1) - log(x)
	case x < asymptotic:
		product := 1.0
		for x > 2.5 {
			x--
			product *= x
		}
		return lgammaNearTwo(x-2) + log(product)
	}
	const halfLogTwoPi = 0.918938533204672741780329736406
	series, power := halfLogTwoPi-0.5, 1/x
	for i, b := range bernoulli {
		series += b * power / float64((2*i+2)*(2*i+1))
		power /= x * x
	}
	return math.FMA(x-0.5, log(x)-1, series)
}

// lgammaNearTwo is ln Γ(2+z), for |z| ≤ ½.
func lgammaNearTwo(z float64) float64 {
	return float64(z * horner(z, 0.42278433509846713, 0.3224670334241132, -0.06735230105319814,
		0.02058080842778457, -0.0073855510286681535, 0.002890510330738737, -0.0011927539120010226,
		0.0005096695248853096, -0.00022315475074520367, 9.945750909889392e-05, -4.4926351103833334e-05,
		2.050726741605779e-05, -9.438458716242811e-06, 4.374374916915131e-06, -2.0449201467015115e-06,
		9.578663334114758e-07, -4.303558760359961e-07, 2.0304806751615227e-07, -1.3412819758517287e-07,
		6.379047507619774e-08))
}

// polygamma is derivative number order+1 of lgamma.
func polygamma(order, x float64) float64 {
	if !(order >= 0) || order != math.Floor(order) || !isFinite(order) || math.IsNaN(x) {
		return math.NaN()
	}
	sign := -pow(-1, order)
	switch {
	case x <= 0 && x == math.Floor(x):
		if sign > 0 && isFinite(x) {
			return math.Inf(1)
		}
		return math.NaN() // the two sides of the pole disagree
	case order == 0:
		return digamma(x)
	case x > 0:
		return sign * scaledZeta(order, x)
	}
	// The terms left of zero are those of two sums that run to the right.
	fraction := x - math.Floor(x)
	left := scaledZeta(order, math.Ceil(x)-x) - scaledZeta(order, 1-x)
	return float64(sign*scaledZeta(order, fraction)) + left
}

func digamma(x float64) float64 {
	if x < 0 {
		return digamma(1-x) - math.Pi/tan(float64(math.Pi*(x-math.Round(x))))
	}
	var total pair
	for ; x < asymptotic; x++ {
		total = total.plus(pair{high: -1 / x})
	}
	if !isFinite(total.high) || !isFinite(x) {
		return total.high + x
	}
	series, power := 0.5/x, 1.0
	for i, b := range bernoulli {
		power /= x * x
		series += b * power / float64(2*i+2)
	}
	return total.plus(pair{log(x), -series}).rounded()
}

// scaledZeta is n!·Σ (x+k)^-(n+1) over k ≥ 0, for x > 0 and n ≥ 1: some terms,
// and the rest by the Euler–Maclaurin formula. Terms are taken relative to the first.
func scaledZeta(n, x float64) float64 {
	if !isFinite(x) {
		return 0
	}
	const negligible = 0x1p-60
	total, term, y := 0.0, 1.0, x
	for y < asymptotic+float64(2*n) && term > negligible && y < 0x1p53 {
		total += term
		y++
		term = pow(x/y, n+1)
	}
	if term > negligible {
		rest, factor := y/n+0.5, (n+1)/(2*y)
		for i, b := range bernoulli {
			rest = math.FMA(b, factor, rest)
			k := float64(2*i + 2)
			factor *= (n + k) / y * (n + k + 1) / y / ((k + 1) * (k + 2))
		}
		total = math.FMA(term, rest, total)
	}
	const longestProduct = 100
	if n > longestProduct {
		return expFormula(math.FMA(-(n + 1), log(x), lgamma(n+1)+log(total)))
	}
	total /= x
	for k := 1.0; k <= n; k++ {
		total = total / x * k
	}
	return float64(total)
}
