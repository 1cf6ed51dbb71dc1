package ad_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/adrepl/adrepl/ad"
	"github.com/adrepl/adrepl/interp"
)

// A snapshot before every trip would copy the array each time.
func TestCheckpointedWritesCostWhatTheyWrite(t *testing.T) {
	for name, loop := range map[string]string{
		"element": "let mut a = [x; n]; #[checkpoint] for i in 1..n { a[i] = sin(a[i - 1]) * x; }",
		"row":     "let mut a = array(n, |_| [x; 3]); #[checkpoint] for i in (1..n).rev() { for j in 0..len(a[i]) { a[i - 1][j] *= a[i][j]; } }",
		"append":  "let mut a = [x]; #[checkpoint(4)] while len(a) < n { a.push(sin(a[len(a) - 1]) * x); }",
	} {
		work := func(n int) float64 {
			return run(t, fmt.Sprintf("fn f(x: f64, n: i64) -> f64 { %s sum(a) }\ngrad(f)(0.7, %d)", loop, n), defaults).work()
		}
		if growth := work(20_000) / work(2_000); growth > 12 {
			t.Errorf("%s: %.0f times the work at 10 times the size", name, growth)
		}
	}
}

// A block of such trips would keep an array for each.
func TestTripsThatKeepTheirArrayAreNotGrouped(t *testing.T) {
	const program = `
#[checkpoint]
fn poke(mut a: [f64], i: i64) -> [f64] { a[i] = sin(a[i - 1]); a }
fn f(x: f64) -> f64 { let mut a = [x; 20000]; #[checkpoint] for i in 1..300 { a = poke(a, i); } a[299] }
grad(f)(0.7)`
	_, err := tryRun(t, program, defaults, interp.Env{MaxMemory: 8 << 20})
	check(t, err)
}

func TestExpansionGrowsInStepWithItsInput(t *testing.T) {
	repeat := func(n int, piece func(i int) string) string {
		var text strings.Builder
		for i := 1; i <= n; i++ {
			text.WriteString(piece(i))
		}
		return text.String()
	}
	for name, program := range map[string]func(n int) string{
		"a chain of checkpoints": func(n int) string {
			return "fn f0(x: f64) -> f64 { x }\n" + repeat(n, func(i int) string {
				return fmt.Sprintf("#[checkpoint] fn f%d(x: f64) -> f64 { f%d(x) * x }\n", i, i-1)
			}) + fmt.Sprintf("grad(f%d)(0.9)", n)
		},
		"a loop that shifts its variables": func(n int) string {
			return "fn f(x: f64, n: i64) -> f64 { let v0 = x;" + repeat(n, func(i int) string { return fmt.Sprintf("let mut v%d = 0.0;", i) }) +
				"for _ in 0..n {" + repeat(n, func(i int) string { return fmt.Sprintf("v%d = sin(v%d);", n+1-i, n-i) }) +
				fmt.Sprintf("} v%d }\ngrad(f)(0.9, 3)", n)
		},
	} {
		allocations := func(n int) float64 {
			f := lower(t, program(n))
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			_, err := ad.Expand(t.Context(), f, ad.Options{})
			check(t, err)
			runtime.ReadMemStats(&after)
			return float64(after.Mallocs - before.Mallocs)
		}
		if growth := allocations(400) / allocations(40); growth > 12 {
			t.Errorf("%s: %.0f times the allocations at 10 times the size", name, growth)
		}
	}
}
