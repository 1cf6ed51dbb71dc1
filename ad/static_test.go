package ad_test

import (
	"strings"
	"testing"

	"github.com/adrepl/adrepl/ad"
	"github.com/adrepl/adrepl/interp"
)

var static = setting{"static", ad.Options{Tape: ad.TapeStatic}, true}

func TestBoundedLoopsNeedNoStack(t *testing.T) {
	for name, body := range map[string]string{
		"counted":       "for _ in 0..n { v = sin(v) * x; }",
		"backwards":     "for i in (2..n).rev() { v = sin(v * i as f64) * x; }",
		"no trips":      "for _ in n..2 { v = sin(v) * x; }",
		"hi - lo wraps": "for _ in 9223372036854775801 + n..-n { v = sin(v) * x; }",
		"break":         "for i in 0..n { v = sin(v) * x; if i == 3 { break; } }",
		"max_iters":     "#[max_iters(50)] while v < 9.0 { v = v * v + x; }",
		"nested":        "for i in 0..n { if i % 2 == 0 { for _ in 0..n { v = sin(v) * x; } } else { v = cos(v); } }",
		"sliding":       "for i in 0..n { for _ in i..i + 3 { v = sin(v) * x; } }",
		"in a callee":   "for _ in 0..n { v = inner(v, n) * x; }",
		"in a built-in": "for _ in 0..n { v = sum(solve([[2.0, v], [x, 3.0]], [v, 1.0])); }",
	} {
		t.Run(name, func(t *testing.T) {
			program := "fn inner(mut v: f64, n: i64) -> f64 { for _ in 0..n { v = cos(v); } v }\n" +
				"fn f(x: f64, n: i64) -> f64 { let mut v = x; " + body + " v }\n"
			for _, call := range []string{"grad(f)(0.7, 6)", "grad(grad(f))(0.7, 6)"} {
				want := run(t, program+call, plainest)
				for _, saveAll := range []bool{false, true} {
					s := static
					s.options.SaveAll = saveAll
					got := run(t, program+call, s)
					checkClose(t, call, got.value, want.value, 1e-12)
					if got.counts.Pushes != 0 {
						t.Errorf("%s put %d words on a stack", call, got.counts.Pushes)
					}
				}
			}
		})
	}
}

// The reversal of a checkpointed loop is recursive, which is no concern of the user's at any order.
func TestCheckpointedLoopsNeedNoBound(t *testing.T) {
	const program = "fn f(x: f64) -> f64 { let mut v = x; #[checkpoint] for _ in 0..5 { v = sin(v) * x; } v }\ngrad(grad(grad(f)))(0.7)"
	checkClose(t, "the third derivative", run(t, program, static).value, run(t, program, plainest).value, 1e-12)
}

func TestUnboundedLoopsAreNamed(t *testing.T) {
	for name, body := range map[string]string{
		"while":      "let mut v = x;\nwhile v < 9.0 { v = v * v + x; } v",
		"triangular": "let mut v = x; for i in 0..n {\nfor _ in 0..i { v = sin(v); } } v",
		"recursion":  "if n == 0 { return x; }\nsin(f(x, n - 1))",
	} {
		t.Run(name, func(t *testing.T) {
			fault := refusal(t, "fn f(x: f64, n: i64) -> f64 { "+body+" }\ngrad(f)(0.7, 6)", static, interp.Env{})
			if fault.Span.Line() != 2 || !strings.Contains(fault.Help, "max_iters") {
				t.Errorf("got %v (%s), want an error on line 2 that offers max_iters", fault, fault.Help)
			}
		})
	}
}
