package ad_test

import (
	"math"
	"strings"
	"testing"

	"github.com/adrepl/adrepl/ad"
	"github.com/adrepl/adrepl/interp"
	"github.com/adrepl/adrepl/ir"
)

const eager = "fn f(x: f64) -> f64 { let r = sqrt(x); if x < 2.0 { 3.0 * x } else { r } }\n"

func under(mode ad.NaNMode) setting { return setting{"", ad.Options{NaN: mode}, false} }

func TestEachModeMeetsANaNInItsOwnWay(t *testing.T) {
	if got := run(t, eager+"grad(f)(0.0)", under(ad.KeepNaN)).value; !math.IsNaN(got) {
		t.Errorf("the ordinary derivative is %v", got)
	}
	if _, err := tryRun(t, eager+"grad(f)(0.0)", under(ad.StopAtNaN), interp.Env{}); !ad.StoppedAtNaN(err) {
		t.Errorf("got %v, want the run stopped", err)
	}
	if _, err := tryRun(t, eager+"[grad(f)(1.0)][2]", under(ad.StopAtNaN), interp.Env{}); err == nil || ad.StoppedAtNaN(err) {
		t.Errorf("got %v, want the program's own error", err)
	}
	checkClose(t, "the repaired derivative", run(t, eager+"grad(f)(0.0)", under(ad.RepairNaN)).value, 3, 0)
}

func TestCarefulCodeRunsOnlyAfterANaN(t *testing.T) {
	const program = "fn f(x: f64) -> f64 { let mut s = x; for _ in 0..1000 { s = max(sin(s), sqrt(x)); } s }\n"
	for _, call := range []string{"grad(f)(0.3)", "hvp(f)(0.3, 1.0)"} {
		if extra := run(t, program+call, under(ad.RepairNaN)).work() - run(t, program+call, under(ad.KeepNaN)).work(); extra > 30 {
			t.Errorf("%s takes %v more operations", call, extra)
		}
	}
}

func TestARuleThatForwardModeMayMissIsNamed(t *testing.T) {
	const rules = `
fn clip(x: f64) -> f64 { x }
#[vjp(clip)] fn clip_vjp(x: f64, dy: f64) -> f64 { clamp(dy, -1.0, 1.0) }
fn twice(x: f64) -> f64 { x }
#[vjp(twice)] fn twice_vjp(x: f64, dy: f64) -> f64 { print(dy); 2.0 * dy }
fn f(x: f64) -> f64 { clip(x) ** 3 }
fn flat(x: f64, no_diff k: f64) -> f64 { detach(k * x) }
#[vjp(flat)] fn flat_vjp(x: f64, k: f64, dy: f64) -> f64 { k * dy }
`
	for call, named := range map[string]string{
		"hessian(f)(2.0)": "clip_vjp", "hvp(f)(2.0, 1.0)": "clip_vjp", "grad(|x| jvp(f)(x, 1.0).1)(2.0)": "clip_vjp",
		"jvp(|k| grad(|x| flat(x, k) ** 2)(1.0))(2.0, 1.0)": "flat_vjp",
		"grad(f)(2.0)": "", "jvp(f)(2.0, 1.0)": "", "grad(grad(f))(2.0)": "", "hessian(|x| twice(x) ** 3)(2.0)": "",
	} {
		f := lower(t, rules+call)
		for range 2 { // the second time, the derivative is remembered
			var warnings []string
			_, err := ad.Expand(t.Context(), f, ad.Options{Warn: func(w *ir.Error) { warnings = append(warnings, w.Message) }})
			check(t, err)
			if len(warnings) != min(len(named), 1) || !strings.Contains(strings.Join(warnings, ""), named) {
				t.Errorf("%s warns %q", call, warnings)
			}
		}
	}
}
