package untrusted_test

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/adrepl/adrepl/internal/export/exporttest"
)

// sketch writes a file for fn f(x: f64, c: bool, n: i64, a: [f64]) with a tape t. Each
// instruction is `results = op args`, where a result is name:type, or else it is JSON.
func sketch(yield string, instrs ...string) string {
	return `{"format": "adrepl-ir", "version": 1, "functions": [{"name": "f", ` +
		block("x:f64 c:bool n:i64 a:[f64]", yield, append([]string{"t:tape = tape"}, instrs...)...)[1:] + "]}"
}

func block(params, yield string, instrs ...string) string {
	for i, text := range instrs {
		if !strings.HasPrefix(text, "{") {
			instrs[i] = instr(text, "")
		}
	}
	return fmt.Sprintf("{\"params\": %s, \"instrs\": [\n%s], \"yield\": %s}", definitions(params), strings.Join(instrs, ",\n"), operands(yield))
}

func instr(text, extra string, blocks ...string) string {
	results, rest, hasResults := strings.Cut(text, " = ")
	if !hasResults {
		results, rest = "", text
	}
	op, args, _ := strings.Cut(rest, " ")
	if blocks != nil {
		extra += `, "blocks": [` + strings.Join(blocks, ", ") + "]"
	}
	return fmt.Sprintf(`{"op": %q, "args": %s, "results": %s%s}`, op, operands(args), definitions(results), extra)
}

func definitions(text string) string {
	return "[" + regexp.MustCompile(`([^ ,]+):([^ ,]+)`).ReplaceAllString(strings.Join(strings.Fields(text), ", "), `{"name": "$1", "type": "$2"}`) + "]"
}

func operands(text string) string {
	words := strings.Fields(text)
	for i, word := range words {
		switch {
		case strings.Trim(word, "-0123456789") == "":
			words[i] = `{"i64": ` + word + "}"
		case strings.Trim(word, "-0123456789") == ".":
			words[i] = `{"f64": ` + word + "}"
		case word[0] != '{':
			words[i] = `"` + word + `"`
		}
	}
	return "[" + strings.Join(words, ", ") + "]"
}

func arm(instrs ...string) string { return block("", "", instrs...) }

func newSession(t *testing.T) *exporttest.Session {
	t.Setenv("ADREPL_VERIFY", "1")
	t.Chdir(t.TempDir())
	return exporttest.NewSession(t)
}

func write(t *testing.T, path, text string) {
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, got exporttest.Answer, place, words string) {
	t.Helper()
	if !strings.HasPrefix(got.Report, place) || !strings.Contains(got.Report, words) {
		t.Errorf("got %q %s\nwant an error at %s with %q", got.Result, got.Report, place, words)
	}
}

func TestRefusals(t *testing.T) {
	s, good := newSession(t), sketch("x")
	host := func(text, host string) string { return instr(text, `, "host": `+host) }
	for _, c := range []struct {
		file  string
		line  int
		words string
	}{
		{"", 1, "this is not JSON"},
		{"{\n\"a\": NaN}", 2, `"nan"`},
		{"[]", 1, "not a file of IR"},
		{strings.Replace(good, `"version": 1`, `"version": 2`, 1), 1, "newer adrepl"},
		{`{"format": "adrepl-ir", "version": 1, "functions": []}`, 1, "no function"},
		{strings.Replace(good, `"x", "type": "f64"`, `"x", "type": "double"`, 1), 1, `there is no type "double"`},
		{strings.Replace(good, `"a", "type": "[f64]"`, `"a", "type": "tape"`, 1), 1, "the first function"},
		{strings.Replace(good, `"version": 1`, `"version": 1, "signature": "(x: f64) -> f64"`, 1), 1, "the signature's parameters"},
		{sketch("y", "y:f64 = sine x"), 3, `there is no operation "sine"`},
		{sketch("y", "y:f64 = add x n"), 3, "`y = add`: it cannot take (f64, i64) and give (f64)"},
		{sketch("y", `{"op": "neg", "args": [2.0], "results": []}`), 3, `such as {"f64": 2.0}`},
		{sketch("x", "x:f64 = neg x"), 3, "x is defined twice"},
		{sketch("y", "y:f64 = neg z", "z:f64 = neg x"), 3, "z is not defined"},
		{sketch("k", instr("if c", "", arm("k:f64 = neg x"), arm())), 5, "k is out of scope: it is defined inside `if` on line 3"},
		{sketch("y", instr("y:f64 = if c", "", block("", "x"), arm())), 3, "its `else` arm yields nothing where (f64) is needed"},
		{sketch("y", instr("y:f64 = get a n", `, "in_range": true`)), 3, `has no key "in_range"`},
		{sketch("x", instr("b:[f64] = set a n x", `, "fresh": true`)), 3, `has no key "fresh"`},
		{sketch("y", instr("y:f64 = call x", `, "callee": "g"`)), 3, "no function g"},
		{sketch("y", instr("y:f64 = call x", `, "callee": "f"`)), 3, "it passes (f64) where (f64, bool, i64, [f64]) is needed"},
		{sketch("y", instr("y:f64 = recall", `, "value": "x"`)), 3, "a recall cannot run"},
		{sketch("x", "set_global x"), 3, "cannot write a global"},
		{sketch("x", `push {"tape":0} x`), 3, "a tape cannot be a constant"},
		{sketch("x", "d:bool = cast x"), 3, "cast to a bool"},
		{sketch("y", "y:f64 = pop t"), 3, "`y = pop`: this pop has no push"},
		{sketch("x", "push t x"), 3, "`push x`: this push has no pop"},
		{sketch("y", instr("if c", "", arm("push t x"), arm()), "y:f64 = pop t"), 6, "this pop has no push when the `else` arm runs"},
		{sketch("x", instr("if c", "", arm("push t x"), arm()), instr("if c", "", arm("y:f64 = pop t"), arm("z:f64 = pop t"))), 8, "`z = pop`: this pop has no push when the `else` arm runs"},
		{sketch("y", "push t x", "push t a", "y:f64 = pop t", "b:[f64] = pop t"), 5, "the top of the tape is the [f64] of `push a` on line 4"},
		{sketch("y", instr("push t x", `, "slot": 1`), instr("y:f64 = pop t", `, "slot": 2`)), 4, "another slot"},
		{sketch("y", instr("for 0 n", "", block("i:i64", "", "push t x")), "y:f64 = pop t"), 5, "on every trip of `for` on line 3"},
		{sketch("x", host("write_text", `{"name": "write_text", "effect": "output"}`)), 3, "cannot call write_text"},
		{sketch("y", host("y:f64 = host n", `{"name": "rand", "shapes": ["i64"]}`)), 3, "this call of rand has the wrong"},
	} {
		write(t, "f.json", strings.Replace(c.file, `"op": "write_text"`, `"op": "host"`, 1))
		wantError(t, s.Ask(":import f.json as g"), fmt.Sprintf("f.json:%d:", c.line), c.words)
	}
	wantError(t, s.Ask("g"), "input", "g")
	wantError(t, s.Ask(":import f.json"), "input", "as g")
	wantError(t, s.Ask(":import f.json as 1x"), "input", "cannot be the name")
	wantError(t, s.Ask(":import none.json as g"), "input", "cannot read none.json")
}

// These files pass the verifier, and break a promise only as they run.
func TestBrokenPromises(t *testing.T) {
	s := newSession(t)
	pushes := instr("for 0 n", "", block("i:i64", "", "push t x"))
	pops := func(end string) string {
		return instr("y:f64 = for 0 "+end+" x", `, "reverse": true`, block("j:i64 k:f64", "z", "z:f64 = pop t"))
	}
	for _, c := range []struct {
		file  string
		line  int
		words string
	}{
		{sketch("y", pushes, "m:i64 = add n 1", pops("m")), 7, "the pop of z has no push"},
		{sketch("y", pushes, "m:i64 = sub n 1", pops("m")), 2, "a push has no pop"},
		{sketch("x", instr("if c", "", arm("push t x"), arm("push t a")), "d:bool = not c", instr("if d", "", arm("y:f64 = pop t"), arm("b:[f64] = pop t"))), 9, "the pop of b wants [f64]"},
		{sketch("y", "store t n", "b:[f64] = load t", "y:f64 = get b 0"), 4, "the pop of b wants [f64]"},
		{sketch("y", instr("y:f64 = pop t", `, "frame": true`)), 3, "the pop of y has no push"},
		{sketch("y", "y:f64 = get a n"), 3, "index 3 is out of range"},
		{sketch("x", `b:[f64] = drop_last {"[f64]":[]}`), 3, "no last element"},
		{sketch("x", instr("trips:i64 = loop 2 c", "", block("i:i64", "again", "again:bool = lt i n"))), 3, "more trips than its bound, 2"},
		{sketch("x", "m:[[f64]] = array a", instr("v:[f64] w:[[f64]] = host m", `, "host": {"name": "eigh", "shapes": [{"form": "array", "parts": [{"form": "array", "parts": ["f64"]}]}]}`)), 4, "eigh needs rows of length 1"},
		{strings.Replace(sketch("a b", "b:[f64] = array x"), `"version": 1`, `"version": 1, "signature": "(x: f64, c: bool, n: i64, a: [f64]) -> [(f64, f64)]"`, 1), 1, "the columns of one array have the lengths 2 and 1"},
	} {
		write(t, "f.json", c.file)
		s.Must(":import f.json as g")
		for _, settings := range []string{"engine interp", "engine jit", "opt off", "tape static", "opt on", "tape auto"} {
			s.Must(":set " + settings)
			wantError(t, s.Ask("g(1.0, true, 3, [1.0, 2.0])"), fmt.Sprintf("f.json:%d:", c.line), c.words)
		}
	}
}

// Only a tape whose paths cannot be proved pays for checks as it runs.
func TestOurOwnTapesAreProved(t *testing.T) {
	s := newSession(t)
	s.Must(`fn power(x: f64, n: i64) -> f64 { if n == 0 { 1.0 } else { x * power(x, n - 1) } }
		fn f(x: f64, n: i64) -> f64 {
			let mut y = x;
			for i in 1..n { for j in (i..n).rev() { if j % 2 == 0 && y < 9.0 { y *= power(sin(y), j); } } }
			while y < 5.0 { y = y * y + 1.0; }
			y
		}`)
	for _, stage := range []string{"tape", "trim"} {
		if listing := s.Must(":ir f " + stage + " --to d.json\n:import d.json as d\n:ir d").Output; strings.Contains(listing, "assert") || !strings.Contains(listing, "pop #") {
			t.Errorf("the %s stage came back as\n%s", stage, listing)
		}
	}
}

func TestAnImportIsLikeAnyFunction(t *testing.T) {
	s := newSession(t)
	gives := func(text, want string) {
		t.Helper()
		if got := s.Must(text).Result; got != want {
			t.Errorf("%s gives %s, want %s", text, got, want)
		}
	}
	s.Must(`struct P { x: f64, k: i64 }
		enum Pull { Towards(P), Free }
		let weights = [2.0, 3.0];
		fn clip(x: f64) -> f64 { x }
		#[vjp(clip)] fn clip_vjp(x: f64, dy: f64) -> f64 { min(dy, 1.0) }
		fn f(p: P, pull: Pull, no_diff scale: f64) -> f64 {
			let offset = match pull { Pull::Towards(q) => q.x, Pull::Free => 0.0 };
			scale * weights[p.k] * (p.x - offset) ** 2 + 5.0 * clip(p.x)
		}
		:ir f --to f.json
		:reset
		:import f.json as g
		fn h(x: f64) -> f64 { g(P { x, k: 1 }, Pull::Free, 1.0) }`)
	const derivative, want = "grad(g)(P { x: 2.0, k: 1 }, Pull::Towards(P { x: 1.0, k: 0 }), 2.0)", "(P { x: 13.0, k: 0 }, Pull::Towards(P { x: -12.0, k: 0 }))"
	gives(derivative, want)
	for _, view := range []string{":tape g", ":stages g", ":source g", ":list", ":help g", ":trace h(2.0)", ":graph h(2.0)", ":cost h(2.0)", ":explain h(2.0)"} {
		if s.Must(view).Output == "" {
			t.Errorf("%s shows nothing", view)
		}
	}

	s.Must(":save work.ad\n:reset")
	if err := os.Remove("f.json"); err != nil {
		t.Fatal(err)
	}
	s.Must(":load work.ad\n:save again.ad\n:reset\n:load again.ad")
	gives(derivative, want)
	gives("h(2.0)", "22.0")

	s.Must(":ir |p: P, pull: Pull, scale: f64| -p.x --to other.json\n:import other.json as g")
	gives("h(2.0)", "-2.0")
	s.Must("#[jvp(g)] fn rule(p: P, a: Pull, b: f64, dp: P, da: Pull, db: f64) -> (f64, f64) { (g(p, a, b), 7.0 * dp.x) }\n:save work.ad\n:reset\n:load work.ad")
	gives("grad(h)(2.0)", "7.0")

	s.Must("struct P { k: f64, x: i64 }")
	wantError(t, s.Ask("g(P { k: 1.0, x: 1 }, Pull::Free, 1.0)"), "input", "has changed since it was imported")
	wantError(t, s.Ask(":import other.json as g"), "input", "needs `struct P { x: f64, k: i64 }`")
	gives("fn g(x: f64) -> f64 { x + 1.0 }\ng(1.0)", "2.0")
}

func TestEachKindOfTypeComesAlong(t *testing.T) {
	got := newSession(t).Must(`struct Unit; struct Meters(f64); type Length = Meters; struct Two<T> { a: T, b: Length }
		fn f(two: Two<f32>, unit: Unit) -> (Length, Unit) { (two.b, unit) }
		:ir f --to f.json
		:reset
		:import f.json as g
		:save work.ad
		:reset
		:load work.ad
		g(Two { a: 1.0, b: Meters(2.0) }, Unit)`).Result
	if want := "(Meters(2.0), Unit)"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestCapturesAndMutableParameters(t *testing.T) {
	s := newSession(t)
	got := s.Must(`let scaled = { let k = [2.0, 3.0]; let c = k[0]; |x: f64| k[1] * x * x + c };
		fn bump(a: &mut [f64], x: f64) -> f64 { a[0] += x; a[0] }
		:ir scaled --to s.json
		:ir scaled linearize --to l.json
		:ir bump --to b.json
		:import s.json as s
		:import l.json as l
		:import b.json as b
		let mut a = [1.0];
		let y = b(&mut a, 2.0);
		(s(2.0), l(2.0, 1.0), y, a)`).Result
	if want := "(14.0, (14.0, 12.0), 3.0, [3.0])"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

// A student watches the tape of an imported derivative, and not that of its derivative.
func TestViewsOfAnImportedDerivative(t *testing.T) {
	s := newSession(t)
	s.Must(`fn f(x: f64, n: i64) -> f64 { let mut y = x; for _ in 0..n { y *= x; } y }
		:ir value_and_grad(f) trim --to d.json
		:import d.json as d`)
	if trace := s.Must(":trace d(2.0, 2)").Output; !strings.Contains(trace, "= pop #") || !strings.Contains(trace, "result = (8.0, 12.0)") {
		t.Errorf("the trace is\n%s", trace)
	}
	for _, call := range []string{"f(1.0, 100)", "d(1.0, 100)"} {
		if cost := s.Must(":cost " + call).Output; !strings.Contains(cost, "peak tape: 800 bytes") {
			t.Errorf("the cost of %s is\n%s", call, cost)
		}
	}
	for _, view := range []string{":graph", ":check", ":blame", ":explain"} {
		s.Must(view + " d(2.0, 2)")
	}
}
