package maths

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/adrepl/adrepl/ir"
)

// samples covers low..high evenly by value and by exponent, and crowds around 1 and -1.
func samples(low, high float64, count int) []float64 {
	random := rand.New(rand.NewPCG(1, 2))
	var xs []float64
	for len(xs) < count {
		unit := float64(random.Float64()) - 0.5
		for _, x := range []float64{
			floatOf(random.Uint64()), floatOf(random.Uint64() >> 11), 2 * unit, 16 * unit, 1500 * unit,
			math.Ldexp(unit, random.IntN(80)-40), math.Ldexp(unit, -random.IntN(50)) + 1, math.Ldexp(unit, -random.IntN(50)) - 1,
		} {
			if low < x && x < high {
				xs = append(xs, x)
			}
		}
	}
	return xs
}

const largest = math.MaxFloat64

func TestUnaryAccuracy(t *testing.T) {
	one, two := exact(1), exact(2)
	for _, c := range []struct {
		m                ir.Math
		low, high, bound float64
		oracle           func(*big.Float) *big.Float
	}{
		{ir.Sin, -largest, largest, 1, bigSin},
		{ir.Cos, -largest, largest, 1, bigCos},
		{ir.Exp, -750, 750, 1, bigExp},
		{ir.Log, 0, largest, 1, bigLog},
		{ir.Tanh, -750, 750, 2, func(x *big.Float) *big.Float {
			n := bigExpm1(add(x, x))
			return quo(n, add(n, two))
		}},
		{ir.Tan, -largest, largest, 3, func(x *big.Float) *big.Float { return quo(bigSin(x), bigCos(x)) }},
		{ir.Expm1, -750, 750, 2, bigExpm1},
		{ir.Log1p, -1, largest, 2, bigLog1p},
		{ir.Log2, 0, largest, 1, func(x *big.Float) *big.Float { return quo(bigLog(x), bigLn2()) }},
		{ir.Log10, 0, largest, 1, func(x *big.Float) *big.Float { return quo(bigLog(x), bigLog(exact(10))) }},
		{ir.Cbrt, 0, largest, 1, func(x *big.Float) *big.Float { return bigExp(quo(bigLog(x), exact(3))) }},
		{ir.Atan, -largest, largest, 2, bigAtan},
		{ir.Asin, -1, 1, 3, bigAsin},
		{ir.Acos, -1, 1, 3, func(x *big.Float) *big.Float { return sub(quo(bigPi(), two), bigAsin(x)) }},
		{ir.Sinh, -750, 750, 3, func(x *big.Float) *big.Float { return quo(sub(bigExpm1(x), bigExpm1(neg(x))), two) }},
		{ir.Cosh, -750, 750, 3, func(x *big.Float) *big.Float { return quo(add(bigExp(x), bigExp(neg(x))), two) }},
		{ir.Asinh, 0, largest, 3, func(x *big.Float) *big.Float { return bigLog1p(add(x, sub(root(add(mul(x, x), one)), one))) }},
		{ir.Acosh, 1, largest, 3, func(x *big.Float) *big.Float { return bigLog(add(x, root(sub(mul(x, x), one)))) }},
		{ir.Atanh, -1, 1, 3, func(x *big.Float) *big.Float { return quo(sub(bigLog1p(x), bigLog1p(neg(x))), two) }},
		{ir.Erf, -7, 7, 3, bigErf},
	} {
		worst := 0.0
		for _, x := range samples(c.low, c.high, 2000) {
			off := ulps(Eval(c.m, x, 0), c.oracle(exact(x)))
			if worst = max(worst, off); off > c.bound {
				t.Errorf("%s(%v) is off by %.2f ulp", c.m, x, off)
				break
			}
		}
		t.Logf("%s: %.2f ulp", c.m, worst)
	}
}

func TestAnglesNearMultiplesOfAQuarterTurn(t *testing.T) {
	// The last is the float that comes closest of all to such a multiple.
	angles := []float64{0x1p20, math.Nextafter(0x1p20, 0x1p21), largest, 6381956970095103 * 0x1p797}
	for k := 1.0; k < 1e7; k = math.Ceil(k * 1.02) {
		angles = append(angles, k*math.Pi/2, 29*k*math.Pi/2)
	}
	for _, x := range angles {
		if off := max(ulps(sin(x), bigSin(exact(x))), ulps(cos(x), bigCos(exact(x)))); off > 1 {
			t.Errorf("sin or cos of %v is off by %.2f ulp", x, off)
		}
	}
}

func TestPowAccuracy(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	worst := 0.0
	for _, x := range append(samples(0, largest, 2000), samples(0.6, 1.5, 2000)...) {
		if x == 1 {
			continue
		}
		y := (1500*random.Float64() - 770) / math.Log(x) // the results span the whole range
		off := ulps(pow(x, y), bigExp(mul(exact(y), bigLog(exact(x)))))
		if worst = max(worst, off); off > 2 {
			t.Fatalf("pow(%v, %v) is off by %.2f ulp", x, y, off)
		}
	}
	t.Logf("pow: %.2f ulp", worst)
}

func TestExactResultsAreExact(t *testing.T) {
	check := func(name string, x, got, want float64) {
		t.Helper()
		if got != want {
			t.Errorf("%s of %v is %v, want %v", name, x, got, want)
		}
	}
	for base := 2.0; base < 300; base++ {
		for n, power := 1.0, base; power < 0x1p53; n, power = n+1, power*base {
			check("a power", base, pow(base, n), power)
		}
		check("pow(x, 0.5)", base*base, pow(base*base, 0.5), base)
		check("cbrt", -base*base*base, cbrt(-base*base*base), -base)
		check("hypot", base, hypot(3*base, 4*base), 5*base)
	}
	for n := -1074; n < 1024; n++ {
		check("log2", float64(n), log2(math.Ldexp(1, n)), float64(n))
		check("pow(2, x)", float64(n), pow(2, float64(n)), math.Ldexp(1, n))
	}
	for n := range 23 {
		check("log10", float64(n), log10(math.Pow10(n)), float64(n))
	}
	check("exp", 1, expFormula(1), math.E)
	check("log", math.E, log(math.E), 1)
	check("pow(x, 1/3)", 8, pow(8, 1.0/3), 2)
	check("lgamma", 1, lgamma(1), 0)
	check("lgamma", 2, lgamma(2), 0)
}

func lgammaOfGo(x float64) float64 {
	if math.IsInf(x, -1) {
		return math.Inf(1) // as in C
	}
	y, _ := math.Lgamma(x)
	return y
}

// agrees demands the same zero, infinity or NaN, and otherwise nearly the same number.
func agrees(got, want, tolerance float64) bool {
	if math.IsNaN(want) {
		return math.IsNaN(got)
	}
	if want == 0 || !isFinite(want) {
		return bitsOf(got) == bitsOf(want)
	}
	return math.Abs(got-want) <= tolerance*math.Abs(want)
}

func TestEdgesFollowTheStandard(t *testing.T) {
	edges := []float64{math.NaN()}
	for _, x := range []float64{0, 1e-300, 0.5, 1, 2, 3, 800, 1e305, math.Inf(1)} {
		edges = append(edges, x, -x)
	}
	unaries := map[ir.Math]func(float64) float64{
		ir.Sin: math.Sin, ir.Cos: math.Cos, ir.Tan: math.Tan, ir.Asin: math.Asin, ir.Acos: math.Acos, ir.Atan: math.Atan,
		ir.Sinh: math.Sinh, ir.Cosh: math.Cosh, ir.Tanh: math.Tanh, ir.Asinh: math.Asinh, ir.Acosh: math.Acosh,
		ir.Atanh: math.Atanh, ir.Exp: math.Exp, ir.Expm1: math.Expm1, ir.Log: math.Log, ir.Log2: math.Log2,
		ir.Log10: math.Log10, ir.Log1p: math.Log1p, ir.Cbrt: math.Cbrt, ir.Erf: math.Erf, ir.Lgamma: lgammaOfGo,
		ir.Erfc: math.Erfc, ir.Gamma: math.Gamma,
	}
	binaries := map[ir.Math]func(x, y float64) float64{ir.Pow: math.Pow, ir.Atan2: math.Atan2, ir.Hypot: math.Hypot}
	for _, x := range edges {
		for m, reference := range unaries {
			if got, want := Eval(m, x, 0), reference(x); !agrees(got, want, 1e-12) {
				t.Errorf("%s(%v) = %v, want %v", m, x, got, want)
			}
		}
		for m, reference := range binaries {
			for _, y := range edges {
				want := reference(x, y)
				if m == ir.Atan2 {
					want = math.Copysign(want, x) // Go loses the sign when the quotient underflows
				}
				if got := Eval(m, x, y); !agrees(got, want, 1e-12) {
					t.Errorf("%s(%v, %v) = %v, want %v", m, x, y, got, want)
				}
			}
		}
	}
}

func TestLgamma(t *testing.T) {
	for _, x := range samples(-1e15, 1e300, 5000) {
		if math.Abs(x) < 0x1p-1022 {
			continue // Go's logarithm is wrong there on amd64
		}
		// Near the function's roots only the absolute error is small.
		if got, want := lgamma(x), lgammaOfGo(x); !agrees(got, want, 5e-15) && math.Abs(got-want) > 1e-14 {
			t.Fatalf("lgamma(%v) = %v, want %v", x, got, want)
		}
	}
}

func TestPolygamma(t *testing.T) {
	for _, c := range []struct{ order, x, want float64 }{
		// From mpmath, at 40 digits.
		{0, 1, -0.5772156649015329},
		{0, 0.001, -1000.5755719318103},
		{0, 2.5, 0.7031566406452432},
		{0, 1000000000.0, 20.723265836446412},
		{0, -3.3, 3.620353460592126},
		{1, 1, 1.6449340668482264},
		{1, 0.25, 17.19732915450711},
		{1, 40.5, 0.02499869820135674},
		{1, -0.001, 1000001.6473414317},
		{1, -7.75, 19.61814433435229},
		{2, 3.5, -0.1082040516417274},
		{2, -1.2, 246.72729169898594},
		{3, 100000000.0, 2.0000000300000002e-24},
		{5, 11, 0.0001859451621172682},
		{12, 0.7, -49438661345.67694},
		{40, 60, -2.092026225149306e-25},
		{150, 70, -1.5906632063806798e-16},
		{0, math.Inf(1), math.Inf(1)}, {1, math.Inf(1), 0}, {1, -2, math.Inf(1)}, {0, -2, math.NaN()}, {0.5, 1, math.NaN()},
	} {
		if got := polygamma(c.order, c.x); !agrees(got, c.want, 1e-14*(1+c.order)) {
			t.Errorf("polygamma(%v, %v) = %v, want %v", c.order, c.x, got, c.want)
		}
	}
}

// The checksum pins the bits, so running this test on another architecture compares the two.
func TestBitsAreTheSameEverywhere(t *testing.T) {
	xs := samples(-largest, largest, 20000)
	var checksum uint64
	for m := range ir.Maths() {
		for i, x := range xs[3:] {
			y := xs[i]
			if m == ir.Polygamma {
				x = float64(i % 4)
			}
			if result := Eval(m, x, y); !math.IsNaN(result) {
				checksum = (checksum<<7 | checksum>>57) + bitsOf(result)
			}
		}
	}
	if want := uint64(0x7225391bac9e0590); checksum != want {
		t.Errorf("checksum %#x, want %#x", checksum, want)
	}
}
