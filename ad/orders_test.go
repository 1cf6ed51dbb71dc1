package ad_test

import (
	"fmt"
	"testing"

	"github.com/adrepl/adrepl/interp"
)

func TestTaylorModeIsQuadraticInTheOrder(t *testing.T) {
	const rules = `
fn root(a: f64) -> f64 { detach(sqrt(a)) }
#[jvp(root)]
fn root_jvp(a: f64, da: f64) -> (f64, f64) { (root(a), da / (2.0 * root(a))) }
fn pulled(a: f64) -> f64 { detach(sqrt(a)) }
#[vjp(pulled)]
fn pulled_vjp(a: f64, dy: f64) -> f64 { dy / (2.0 * pulled(a)) }
`
	for _, formula := range []string{
		"exp(sin(x)) / (1.0 + x * x)",
		"tan(u) + tanh(u) + sigmoid(u) + softplus(u) + erf(u)",
		"asin(0.3 * u) + atan(u) + acosh(u) + atan2(u, x) + hypot(u, x) + cbrt(u)",
		"u ** 2.5 + u ** x + u ** -3 + u ** 9",
		"root(u)",
		"pulled(u)",
		"softmax([u, x])[0] + logsumexp([u, x]) + norm([u, x])",
		"inv([[u, x], [x, 3.0]])[0][1] + solve([[u, x], [x, 3.0]], [x, u])[0] + det([[u, x], [x, u]])",
	} {
		work := func(order int) float64 {
			return run(t, fmt.Sprintf("%staylor(|x| { let u = exp(x); %s })(0.3, %d)[1]", rules, formula, order), defaults).work()
		}
		if growth := work(80) / work(20); growth < 7 || growth > 17 {
			t.Errorf("%s takes %.1f times the work at 4 times the order", formula, growth)
		}
	}
}

func TestSparseDerivativesGrowWithTheirEntries(t *testing.T) {
	for name, call := range map[string]string{
		"tridiagonal": "sparse_jacobian(|u: [f64]| array(len(u), |i| u[max(i - 1, 0)] * u[i] + u[min(i + 1, len(u) - 1)]))",
		"a full row":  "sparse_jacobian(|v: [f64]| concat([sum(v)], v * v))",
		"arrow":       "sparse_hessian(|v: [f64]| v[0] * sum(sin(v)))",
		// Each partial sum depends on all the inputs before it, though the result has only one row.
		"partial sums": "sparse_jacobian(|v: [f64]| [sum(sin(cumsum(v)))])",
		// Every row depends on one long chain.
		"shared chain": "sparse_jacobian(|v: [f64]| { let mut s = v[0]; for _ in v { s = sin(s) + v[1] * s; } s * v })",
	} {
		at := func(n int) outcome { return run(t, fmt.Sprintf("%s([0.5; %d])[0].2", call, n), defaults) }
		small, large := at(300), at(3000)
		if growth := large.work() / small.work(); growth > 12 {
			t.Errorf("%s takes %.0f times the work at 10 times the size", name, growth)
		}
		if growth := float64(large.counts.PeakBytes) / float64(small.counts.PeakBytes); growth > 16 {
			t.Errorf("%s takes %.0f times the memory at 10 times the size", name, growth)
		}
	}
}

func TestVectorModeSharesThePrimal(t *testing.T) {
	// Nearly all the work of f is in a value that does not vary.
	const f = "fn f(v: [f64]) -> f64 { let mut k = detach(v[0]); for _ in 0..5000 { k = cos(k); } k * prod(v) }\n"
	one := run(t, f+"fn at(n: i64) -> f64 { hvp(f)(ones(n), ones(n))[0] }\nat(32)", defaults).work()
	for _, operator := range []string{"hessian(f)", "jacfwd(grad(f))", "jacobian(grad(f))"} {
		if sweeps := run(t, f+operator+"(ones(32))[0][1]", defaults).work() / one; sweeps > 12 {
			t.Errorf("%s takes the work of %.0f sweeps for 32 columns", operator, sweeps)
		}
	}
}

func TestLargeSweepsTakeNoMoreMemory(t *testing.T) {
	for name, body := range map[string]string{
		"arrays": "sum(sin(linspace(0.0, sum(v), 70_000)))",
		"tape":   "let mut x = sum(v); for _ in 0..140_000 { x = sin(x); } x",
	} {
		f := "fn f(v: [f64]) -> f64 { " + body + " }\n"
		one := run(t, f+"hvp(f)(ones(8), ones(8))[0]", defaults).counts.PeakBytes
		if _, err := tryRun(t, f+"hessian(f)(ones(8))[0][0]", defaults, interp.Env{MaxMemory: one + one/2}); err != nil {
			t.Errorf("with large %s, one sweep takes %d bytes, but the Hessian gives: %v", name, one, err)
		}
	}
}
