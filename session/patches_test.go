package session_test

import (
	"fmt"
	"runtime"
	"testing"

	"github.com/adrepl/adrepl/session"
)

func TestAnEntryCostsWhatItTouchesOfALargeGlobal(t *testing.T) {
	b := newBench(t, session.Options{Frontend: session.Pipe})
	b.ok("let mut a = array(50_000, |i| [i as f64, 1.0, 2.0, 3.0]);\na.push([0.0]);")
	for _, entry := range []string{"len(a)", "a[0][0] += 1.0;", "sum(a[7])", "a[3] = [5.0];", "a.push(a[2]);"} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		b.ok(entry)
		runtime.ReadMemStats(&after)
		if bytes := after.TotalAlloc - before.TotalAlloc; bytes > 1<<20 {
			t.Errorf("%s allocated %d bytes, and the global has about 6 million", entry, bytes)
		}
	}
}

// A small global goes through the heap, so it says what a large one must do.
func TestALargeGlobalIsAValueAndEachEntryATransaction(t *testing.T) {
	entries := []string{
		"let b = a;", "a[1][0] += 1.0;", "(a[0], a[1], b[1])", "{ a[2][1] = 9.0; a[2][2] = 0.0; }", "a[2]", "a[-1][0]",
		"{ let old = a[3]; a[3][0] = 7.0; a[4] = old; (a[3], a[4], a[5]) }", "{ a.push([8.0]); a[len(a) - 1][0] *= 2.0; }",
		"{ a.push([1.0]); assert(false); }", "(len(a) - N, a[len(a) - 1])", "if a[0][0] > 0.0 { a[0][1] = 3.0; }", "a[0]",
		"fn first() -> f64 { a[0][0] }", "{ a[0][0] = 4.0; first() }", "sum(a) - sum(b)",
		"{ flat[1] = 2; flat.push(flat[1] + 1); }", "(flat[1], flat[N], sum(flat))", ":time flat[1] + 1", "flat[1]",
	}
	for _, engine := range []string{"interp", "jit"} {
		var sessions [2]bench
		for i, n := range []int{6, 5000} {
			sessions[i] = newBench(t, session.Options{Frontend: session.Pipe})
			sessions[i].ok(fmt.Sprintf(":set engine %s\nconst N: i64 = %d;\nlet mut a = [[0.5, 0.25]; N];\nlet mut flat = [0; N];", engine, n))
		}
		for _, entry := range entries {
			small, large := sessions[0].eval(entry), sessions[1].eval(entry)
			if (small.err == nil) != (large.err == nil) || small.out != large.out && entry[0] != ':' {
				t.Errorf("under %s, %s gave %q and %v, want %q and %v", engine, entry, large.out, large.err, small.out, small.err)
			}
		}
	}
}
