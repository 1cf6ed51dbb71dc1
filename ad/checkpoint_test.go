package ad_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/adrepl/adrepl/interp"
	"github.com/adrepl/adrepl/ir"
)

func TestCheckpointedLoopFitsInLittleMemory(t *testing.T) {
	const program = `
fn f(k: f64) -> f64 {
    let mut u = array(1000, |i| (i %% 7) as f64);
    %s for _ in 0..10000 {
        for i in 1..999 { u[i] += k * (u[i + 1] - u[i]); }
    }
    u[500]
}
grad(f)(0.0001)`
	small := interp.Env{MaxMemory: 16 << 20}
	if fault := refusal(t, fmt.Sprintf(program, ""), defaults, small); !strings.Contains(fault.Message, "memory") {
		t.Fatalf("without a checkpoint: %v", fault)
	}
	gradient := func(attribute string, env interp.Env) float64 {
		f, err := compile(t, lower(t, fmt.Sprintf(program, attribute)), defaults)
		check(t, err)
		var m interp.Machine
		defer m.Close()
		result, err := m.Run(t.Context(), f, nil, env)
		check(t, err)
		return result.Values[0].Float()
	}
	checkClose(t, "the gradient", gradient("#[checkpoint]", small), gradient("", interp.Env{}), 1e-12)
}

// Griewank and Walther (2000) give the fewest steps that any schedule must run,
// apart from the one taped run of each: r n - β(s+1, r-1), for the least r with β(s, r) ≥ n.
func fewestReplays(n, snapshots int) int {
	beta := func(s, r int) int {
		b := 1
		for i := 1; i <= r; i++ {
			b = b * (s + i) / i
		}
		return b
	}
	r := 1
	for beta(snapshots, r) < n {
		r++
	}
	return r*n - beta(snapshots+1, r-1)
}

func TestReplaysMeetTheBinomialBound(t *testing.T) {
	// rand is a call of the host that no pass removes, so it counts the runs of the body.
	const program = `
fn f(x: f64) -> f64 {
    let mut v = x;
    %s for i in 0..%d { v = sin(v) + x * rand(i, 1)[0]; }
    v
}
grad(f)(0.3)`
	for _, c := range []struct {
		attribute        string
		trips, snapshots int
	}{
		{"#[checkpoint(1)]", 30, 1}, {"#[checkpoint(2)]", 2, 2}, {"#[checkpoint(3)]", 10, 3}, {"#[checkpoint(3)]", 100, 3},
		{"#[checkpoint(5)]", 1000, 5}, {"#[checkpoint(50)]", 20, 50}, {"#[checkpoint]", 1, 1}, {"#[checkpoint]", 10000, 14},
	} {
		runs := 0
		env := interp.Env{Host: func(call *ir.Instr, args []ir.Data) ([]ir.Data, error) {
			runs++
			return []ir.Data{{Type: call.Result().Type, Words: []uint64{ir.F64.FloatBits(float64(args[0].Bits%5) / 5)}}}, nil
		}}
		want, err := tryRun(t, fmt.Sprintf(program, "", c.trips), defaults, env)
		check(t, err)
		runs = 0
		got, err := tryRun(t, fmt.Sprintf(program, c.attribute, c.trips), defaults, env)
		check(t, err)
		checkClose(t, c.attribute, got.value, want.value, 1e-12)
		// The forward sweep and the taped runs each take one pass.
		if replays, bound := runs-2*c.trips, fewestReplays(c.trips, c.snapshots); replays != bound {
			t.Errorf("%s over %d trips replays %d, want %d", c.attribute, c.trips, replays, bound)
		}
	}
}
