package lang

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/ir"
)

func TestRedefinitionLowersOnlyWhatReachesIt(t *testing.T) {
	const program = `
		struct P { x: f64 }
		let rate = 2.0
		fn g(x: f64) -> f64 { sin(x) }
		fn f(x: f64) -> f64 { g(x) + x }
		fn top(x: f64) -> f64 { grad(f)(x) }
		fn scaled(p: P) -> f64 { rate * p.x }`
	names := []string{"g", "f", "top", "scaled"}
	for input, want := range map[string]string{
		"fn g(x: f64) -> f64 { x }":                             "g f top",
		"fn f(x: f64) -> f64 { g(x) }":                          "f top",
		"#[vjp(f)] fn f_vjp(x: f64, dy: f64) -> f64 { dy }":     "f top",
		"#[vjp(sin)] fn sin_vjp(x: f64, dy: f64) -> f64 { dy }": "g f top",
		"fn sin(x: f64) -> f64 { x }":                           "g f top",
		"struct P { x: f64, y: f64 }":                           "scaled",
		"let rate = 3.0":                                        "",
		"let x = 3.0; fn other() {}; top(1.0)":                  "",
	} {
		w := NewWorkspace()
		enter(t, w, program)
		before := lists.Map(names, func(name string) *ir.Func { return lowered(t, w, name).Func })
		enter(t, w, input)
		var changed []string
		for i, name := range names {
			if lowered(t, w, name).Func != before[i] {
				changed = append(changed, name)
			}
		}
		if got := strings.Join(changed, " "); got != want {
			t.Errorf("%s: lowered again %q, want %q", input, got, want)
		}
	}
}

func TestRedefinitionsLeaveNothingBehind(t *testing.T) {
	w := NewWorkspace()
	live := 0
	round := func(i int) int {
		enter(t, w, fmt.Sprintf(`
			fn g(x: f64) -> f64 { x * %d }
			fn apply(h: fn(f64) -> f64) -> f64 { h(1.0) }
			#[vjp(g)] fn g_vjp(x: f64, dy: f64) -> f64 { dy }
			#[vjp(floor)] fn through(x: f64, dy: f64) -> f64 { dy }
			let kept = { let k = 2.0; |x| k * g(x) }
			let (y, back) = pullback(kept)(1.0)
			apply(kept) + apply(|x| floor(x)) + grad(grad(g))(back(y)) + user(1.0)`, i))
		live += len(w.Released())
		world := w.world
		return len(world.Instances) + len(world.Units) + len(world.Uses) + len(world.Rules) + len(world.Dependents) +
			len(world.Mentions["g"]) + len(world.Preludes.Instances) + len(w.ahead)
	}
	enter(t, w, "fn g(x: f64) -> f64 { x }\nfn user(x: f64) -> f64 { grad(|t| g(t) * x)(x) }")
	round(0)
	want := round(1)
	for i := range 20 {
		if got := round(i); got != want {
			t.Fatalf("round %d keeps %d things, but an earlier one kept %d", i, got, want)
		}
	}
	if live == 0 {
		t.Error("no global was released")
	}
}

func TestAnEntryChangesNothingUntilCommitted(t *testing.T) {
	w := NewWorkspace()
	enter(t, w, "fn f(x: f64) -> f64 { x }\nlet a = 1.0")
	entries := parse(t, "fn f(x: f64, y: f64) -> f64 { x }\nlet a = [1]\nfn g() {}")
	end := w.Declare(Nodes(entries))
	for _, entry := range entries {
		if _, err := w.Compile(t.Context(), entry); err != nil {
			t.Fatal(err)
		}
	}
	end()
	got := lists.Map(w.Definitions(), func(d Definition) string { return d.Signature })
	if want := []string{"fn f(x: f64) -> f64", "let a: f64"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAnInterruptLeavesTheCacheSound(t *testing.T) {
	w := NewWorkspace()
	enter(t, w, "fn long(x: f64) -> f64 { x"+strings.Repeat(" + x", 1000)+" }\nfn f(x: f64) -> f64 { long(x) }")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := w.Compile(ctx, parse(t, "f(1.0)")[0]); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
	enter(t, w, "f(1.0)")
}

func TestInferredTypes(t *testing.T) {
	w := NewWorkspace()
	enter(t, w, "fn loss(w: [f64], no_diff x: [f64], n: i64) -> f64 { dot(w, x) }")
	for text, want := range map[string]string{
		"1 + 2":                               "i64",
		"2 * 1.5f32":                          "f32",
		"|x| 2 * x":                           "fn(f64) -> f64",
		"|x| x > 0":                           "fn(f64) -> bool",
		"|x| sum(x * x)":                      "fn([f64]) -> f64",
		"|p, y| mean((p - y) ** 2)":           "fn([f64], [f64]) -> f64",
		"|x| sum(exp(2 * x + 1))":             "fn([f64]) -> f64",
		"|a, i| a[i]":                         "fn([f64], i64) -> f64",
		"(|n| n + 1)(2)":                      "i64",
		"map([1, 2], |x| x * 2)":              "[i64]",
		"grad(|x| x * x)(3)":                  "f64",
		"grad(sum)([1, 2])":                   "[f64]",
		"grad(sin)(1f32)":                     "f32",
		"grad(loss)":                          "fn([f64], no_diff [f64], i64) -> [f64]",
		"jvp(loss)":                           "fn([f64], no_diff [f64], i64, [f64]) -> (f64, f64)",
		"pullback(|x| [x])":                   "fn(f64) -> ([f64], fn([f64]) -> f64)",
		"{ let n = 3; (2.0 ** n, n) }":        "(f64, i64)",
		"{ let mut h = []; h.push(1f32); h }": "[f32]",
		"{ let f: fn([f64], [f64], i64) -> f64 = loss; grad(f) }": "fn([f64], [f64], i64) -> ([f64], [f64])",
	} {
		if got, err := w.TypeOf(t.Context(), expression(t, text)); got != want {
			t.Errorf("%s: got %s (%v), want %s", text, got, err, want)
		}
	}
}

func TestADerivativeKnowsWhatItDifferentiates(t *testing.T) {
	w := NewWorkspace()
	enter(t, w, "fn f(p: (f64, i64), no_diff k: f64) -> f64 { p.0 * k }")
	d := lowered(t, w, "grad(f)")
	if d.Operator != "grad" || !d.Of.IsItem || d.Derivative.Callee != lowered(t, w, "f").Func {
		t.Errorf("got %+v", d)
	}
	if want := []bool{true, false, false}; !slices.Equal(d.Of.Wrt, want) {
		t.Errorf("got %v, want %v", d.Of.Wrt, want)
	}
}

func TestRestore(t *testing.T) {
	w := NewWorkspace()
	enter(t, w, `
		fn f(x: f64, no_diff k: f64) -> f64 { k * x }
		let mut data = [1f32]
		let df = grad(f)
		let line = { let k = 2.0; |x| k * x }
		fn g(x: f64, k: f64) -> f64 { x }
		let swapped = { let (f, g) = (g, f); |x| f(x, 1.0) - g(x, 1.0) }
		let (y, back) = pullback(line)(1.0)`)
	names := func(_ *ir.Shape, globals []*ir.Global) string { return "<" + globals[0].Name + ">" }
	for name, want := range map[string]string{
		"data":    "let mut data: [f32] = <data>",
		"swapped": "let swapped: fn(f64) -> f64 = { let (f, g): (_, _) = (g, f); |x| f(x, 1.0) - g(x, 1.0) }",
		"df":      "let df = grad(f)",
		"line":    "let line: fn(f64) -> f64 = { let k: f64 = <line.0>; |x| k * x }",
	} {
		if got, err := w.Restore(name, names); got != want {
			t.Errorf("got %q (%v), want %q", got, err, want)
		}
	}
	if text, err := w.Restore("back", names); err == nil {
		t.Errorf("a back was restored as %s", text)
	}
}

func TestInterruptReachesCommitAndRules(t *testing.T) {
	w := NewWorkspace()
	enter(t, w, `
		fn g(x: f64) -> f64 { x }
		fn user(x: f64) -> f64 { g(x) }
		fn ruled(x: f64) -> f64 { x }
		#[vjp(ruled)] fn long(x: f64, dy: f64) -> f64 { dy`+strings.Repeat(" + x", 2000)+" }")
	ctx, cancel := context.WithCancel(t.Context())
	ruled := lowered(t, w, "ruled").Func
	entry, err := w.Compile(ctx, parse(t, "fn g() {}")[0])
	if err != nil {
		t.Fatal(err)
	}
	cancel()
	if warnings, _ := entry.Commit(); len(warnings) > 0 {
		t.Errorf("the callers were checked after the interrupt: %v", warnings)
	}
	if _, err := ruled.Rules(); !errors.Is(err, context.Canceled) {
		t.Errorf("lowering a rule gave %v, want the interrupt", err)
	}
	if user, _ := w.Lookup("user"); user.Broken == nil {
		t.Error("the new g does not stand")
	}
	lowered(t, w, "ruled")
	if _, err := ruled.Rules(); err != nil {
		t.Errorf("the interrupt outlasted its request: %v", err)
	}
}

func TestAParameterIsNoUseOfTheGlobalOfItsName(t *testing.T) {
	w := NewWorkspace()
	enter(t, w, `
		let mut a = [1.0]
		fn changed(mut a: [f64]) -> [f64] { a[0] = 2.0; a }
		fn reads() -> f64 { a[0] }`)
	for name, want := range map[string]bool{"changed": false, "reads": true} {
		if got := slices.Contains(w.world.Reach([]string{name}), "a"); got != want {
			t.Errorf("%s reaches the global: %v, want %v", name, got, want)
		}
	}
}

type text string

func (t text) Span() ir.Span {
	return ir.Span{Source: &ir.Source{Name: "text", Text: string(t)}, End: len(t)}
}

func TestTextIsParsed(t *testing.T) {
	w := NewWorkspace()
	if err := w.Define(t.Context(), "a.ad", "fn f(x: f64) -> f64 { g(x) }\nfn g(x: f64) -> f64 { x * x }"); err != nil {
		t.Fatal(err)
	}
	if f, err := w.Lower(t.Context(), "grad(f)"); err != nil || f.Operator != "grad" || f.Of.Name != "f" {
		t.Errorf("got %+v, %v", f, err)
	}
	if err := w.Define(t.Context(), "b.ad", "let x = 1"); err == nil || !strings.HasPrefix(err.Error(), "b.ad:1:1: only functions and types") {
		t.Errorf("a let gave %v", err)
	}
	if got, err := w.TypeOf(t.Context(), text("[f(1)]")); got != "[f64]" {
		t.Errorf("got %q, %v", got, err)
	}
	if entry, err := w.Compile(t.Context(), text("let y = f(2.0)")); err != nil || entry.Func == nil {
		t.Errorf("got %+v, %v", entry, err)
	}
	if _, err := w.Compile(t.Context(), text("1; 2")); err == nil {
		t.Error("two entries were compiled as one")
	}
}
