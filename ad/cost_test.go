package ad_test

import (
	"fmt"
	"testing"
)

// Each program defines an f(x, n) that takes O(n) steps over arrays of n elements,
// so one needless copy of an array per step makes a derivative quadratic.
func TestDerivativesCostAConstantFactor(t *testing.T) {
	const n, x, h = 400, 0.6, 1e-6
	derivatives := []struct {
		call, of string // the second is what the first is the slope of
		factor   float64
	}{
		{"grad(f)(%v, %d)", "f(%v, %d)", 20},
		{"jvp(f)(%v, %d, 1.0)", "f(%v, %d)", 20},
		{"grad(grad(f))(%v, %d)", "grad(f)(%v, %d)", 100},
		{"jvp(grad(f))(%v, %d, 1.0)", "grad(f)(%v, %d)", 100},
		{"grad(|x| jvp(f)(x, %[2]d, 1.0).1)(%[1]v)", "grad(f)(%v, %d)", 100},
	}
	eachProgram(t, "testdata/cost/*.ad", func(t *testing.T, program string) {
		for _, s := range []setting{defaults, plainest} {
			at := func(call string, x float64, n int) outcome { return run(t, program+fmt.Sprintf(call, x, n), s) }
			primal := at("f(%v, %d)", x, 10*n)
			for _, d := range derivatives {
				what := fmt.Sprintf(d.call+" under %[3]s", x, n, s.name)
				small, large := at(d.call, x, n), at(d.call, x, 10*n)
				if growth := large.work() / small.work(); growth > 12 {
					t.Errorf("%s takes %.0f times the work at 10 times the size", what, growth)
				}
				if factor := large.work() / primal.work(); factor > d.factor {
					t.Errorf("%s takes %.0f times the work of f, want at most %v", what, factor, d.factor)
				}
				checkClose(t, what, small.value, (at(d.of, x+h, n).value-at(d.of, x-h, n).value)/(2*h), 1e-5)
			}
		}
	})
}
