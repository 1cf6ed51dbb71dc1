package session_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/adrepl/adrepl/session"
)

func TestSaveRestoresExactly(t *testing.T) {
	for name, c := range map[string]struct{ entries, probe, note string }{
		"numbers": {
			"let v = (0.1 + 0.2, -0.0, NAN, -INF, 5e-324, 0.1f32, INF as f32, -7i32, -9223372036854775807 - 1, true, ())\nlet (NAN, INF) = (1, 2)\n:set digits 2",
			":set digits all\nv\n:type v", "",
		},
		"arrays": {
			"struct P { a: [[f32]], n: i32 }\nlet mut ps = [P { a: [[], [1.0]], n: 1 }; 2]\nlet none: [P] = []\nlet units = [(); 3]\nlet z = zeros(3, 9)\nlet r = randn(1, 50)",
			"ps[1].n = 2\n(ps, none, units, z, r)\n:type none", "",
		},
		"redefined in any order": {
			"let k = 1.0\nfn g(x: f64) -> f64 { k * x }\nlet h = grad(g)\nfn f(x: f64) -> f64 { h(x) * x }\nstruct S { v: f64 }\nfn g(x: f64) -> f64 { S { v: k * x * x }.v }\nlet k = 3.0",
			"grad(f)(2.0)", "",
		},
		"closures": {
			"fn scale(k: f64) -> fn(f64) -> f64 { |x| k * x * x }\nlet triple = scale(3.0)\nlet d = grad(triple)\nlet k = 2.0\nlet late = |x: f64| k * x\nlet k = 5.0\nlet pair = (sin, 2.0)",
			"(triple(2.0), d(2.0), late(1.0), pair.0(pair.1))", "",
		},
		"rules": {
			"fn f(x: f64) -> f64 { x }\n#[vjp(f)] fn r(x: f64, dy: f64) -> f64 { 2.0 * dy }\n#[vjp(f)] fn newer(x: f64, dy: f64) -> f64 { 3.0 * dy }\n#[jvp(sin)] fn s(x: f64, dx: f64) -> (f64, f64) { (sin(x), 4.0 * dx) }",
			"(grad(f)(1.0), grad(sin)(1.0), r(1.0, 1.0))", "",
		},
		"a dropped rule": {
			"fn f(x: f64) -> f64 { x }\n#[vjp(f)] fn r(x: f64, dy: f64) -> f64 { 2.0 * dy }\nfn f(x: f64) -> f64 { x * x }",
			"(grad(f)(5.0), r(1.0, 1.0))", "",
		},
		"a rule whose name was taken": {
			"fn f(x: f64) -> f64 { x }\n#[vjp(f)] fn r(x: f64, dy: f64) -> f64 { 2.0 * dy }\nlet r = 9",
			"(grad(f)(5.0), r)", "",
		},
		"a rule for a built-in whose name was taken": {
			"#[jvp(sin)] fn s(x: f64, dx: f64) -> (f64, f64) { (x, 4.0 * dx) }\nfn sin(x: f64) -> f64 { x }",
			"(grad(sin)(5.0), grad(f64::sin)(5.0))", "",
		},
		"a function and a closure that call each other": {
			"fn u(x: f64) -> f64 { x }\nlet v = |x: f64| if x > 1.0 { u(x - 1.0) } else { x }\nfn u(x: f64) -> f64 { 2.0 * v(x) }", "grad(u)(3.0)", "",
		},
		"closures that call each other": {
			"let u = |x: f64| x\nlet v = |x: f64| if x > 1.0 { u(x - 1.0) } else { x }\nlet u = |x: f64| 2.0 * v(x)", "grad(u)(3.0)", "",
		},
		"a dropped pair": {
			"fn f(x: f64) -> f64 { x }\n#[forward(f)] fn a(x: f64) -> f64 { push(x); x }\n#[reverse(f)] fn b(dy: f64) -> f64 { pop::<f64>() }\nfn f(x: f64) -> f64 { x * x }\nlet z = 1",
			"(grad(f)(5.0), z)", "a is left out",
		},
		"enums and strings": {
			"enum E<T> { A(T), B { s: String }, C }\nstruct M(f32);\ntype Es = [E<M>];\nconst ALL: Es = [E::A(M(1.0)), E::B { s: \"\\\"\\n\\\\\\u{200b}e\\u{301}\\u{1b}\" }, E::C]\n" +
				"let o: (Option<f64>, Option<[i32]>) = (Some(1.0), None)\nlet (Some, wrap) = (1, Option::<f64>::Some)\nlet text = chars(format!(\"{ALL}\"))",
			"(ALL, o, wrap(2.0), chars(format!(\"{ALL}\")) == text)\n:type o", "",
		},
		"methods and generics": {
			"struct D<T> { v: T }\ntrait Twice { fn twice(self) -> Self { self * self } }\n" +
				"impl<T> Mul for D<T> where T: Copy { type Output = Self; fn mul(self, o: Self) -> Self::Output { D { v: self.v * o.v } } }\n" +
				"impl<T> D<T> {\n/// Its value.\nfn get(&self) -> T { self.v }\nfn old(&self) -> T { self.v }\nconst K: f64 = 2.0; }\n" +
				"let k = 3.0\nimpl<T> D<T> { fn old(&self) -> f64 { k } }\nfn id<T>(x: T) -> T { x }\nlet (single, get) = (id::<f32>, D::<f32>::get)\n" +
				"let slope = grad(|x| D { v: x }.twice().get())",
			"(slope(2.0), D { v: 1 }.old(), single(0.1), get(D { v: 0.1 }), D::<f64>::K)\n:type (single, get)", "",
		},
		"comments": {"/// One.\n///\n///   Two.\nfn f() {}\n/// Three.\nlet x = 1", ":type f\nx", ""},
		"a back":   {"let (y, back) = pullback(sin)(1.0)\nfn uses() -> f64 { back(1.0) }\nfn shadows(back: f64) -> f64 { back }", "shadows(y)", "back is left out"},
		"a broken caller": {
			"fn g(x: f64) -> f64 { x }\nfn f(x: f64) -> f64 { g(x) }\nfn g() -> i64 { 1 }\nlet after = 2", "g() + after", "f is left out",
		},
	} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "my work.ad")
			first, second := newBench(t, session.Options{}), newBench(t, session.Options{})
			first.ok(c.entries)
			if r := first.eval(":save " + path); r.err != nil || !strings.Contains(r.errors, c.note) || (c.note == "") != (r.errors == "") {
				t.Fatalf(":save said %q, want %q", r.errors, c.note)
			}
			second.ok(fmt.Sprintf(":load \"%s\"\n:save %[1]s.again", path))
			second.gives(c.probe, first.ok(c.probe))
			saved, _ := os.ReadFile(path)
			if again, _ := os.ReadFile(path + ".again"); c.note == "" && string(again) != string(saved) {
				t.Errorf("saved\n%s\nand then\n%s", saved, again)
			}
		})
	}
}

func TestFailedSaveKeepsTheOldFile(t *testing.T) {
	t.Chdir(t.TempDir())
	b := newBench(t, session.Options{})
	b.ok("let x = 1\n:save work.ad\nlet big = [zeros(10_000); 10_000]")
	b.fails(":save work.ad", "big", "nothing was saved")
	b.gives(":reset\n:load work.ad\nx", "1")
	if entries, _ := os.ReadDir("."); len(entries) != 1 {
		t.Errorf("the folder holds %v", entries)
	}
}

func TestFaultyFilesOfTheFirstReleaseLoad(t *testing.T) {
	b := newBench(t, session.Options{})
	b.gives(":load testdata/saved/cycle.ad\nu(3.0)", "8.0")
	if r := b.eval(":load testdata/saved/dropped_pair.ad\nresult + grad(f)(1.0)"); r.out != "45.0" || strings.Count(r.errors, "left out") != 2 {
		t.Errorf("got %s\n%s", r.out, r.errors)
	}
}

// drawEntry uses only a few names, so that entries collide.
func drawEntry(t *rapid.T) string {
	entry := rapid.SampledFrom([]string{
		"fn F(x: f64) -> f64 { N * x * x }",
		"fn F(x: f64) -> f64 { N * x * x }",
		"fn F(x: f64) -> f64 { V * sin(x) }",
		"fn F(x: f64) -> f64 { if x < 0.5 { x } else { N * G(x - 1.0) * x } }",
		"fn F(x: f64) -> f64 { if x < 0.5 { x } else { G(x - 1.0) + P { v: x }.v } }",
		"fn F(x: f64, y: f64) -> f64 { x * y }",
		"fn F(x: f64) -> f64 { true }",
		"struct P { v: f64 }",
		"struct P { w: f64 }",
		"let mut V = N",
		"let mut V = N",
		"let V = [N, N]",
		"let V = P { v: N }",
		"V = G(N) / 3.0",
		"{ V += 1.0; assert(false); }",
		"{ V += 1.0; print(1); loop {} }",
		"let d = grad(F)",
		"let d = { let c = N; |x: f64| c * G(x) }",
		"#[vjp(F)] fn R(x: f64, dy: f64) -> f64 { N * dy }",
		"#[jvp(F)] fn R(x: f64, dx: f64) -> (f64, f64) { (F(x), N * V * dx) }",
		"#[jvp(sin)] fn R(x: f64, dx: f64) -> (f64, f64) { (sin(x), N * dx) }",
		"#[forward(F)] fn R(x: f64) -> f64 { push(x); F(x) }\n#[reverse(F)] fn R_back(dy: f64) -> f64 { N * pop::<f64>() * dy }",
		"#[forward(F)] fn R(x: f64) -> f64 { push(N); F(x) }",
		"fn F(x: f64) -> f64 { if x < 0.5 { x } else { N * d(x - 1.0) } }",
		"let d = |x: f64| if x < 0.5 { x } else { e(x - 1.0) * x }",
		"let e = |x: f64| if x < 0.5 { x } else { N * d(x - 1.0) }",
		"grad(F)(2.0) + d(2.0)",
		"grad(F)(2.0)",
		"nonesuch\nfn F(x: f64) -> f64 { 0.0 }",
	}).Draw(t, "entry")
	pick := func(choices ...string) string { return rapid.SampledFrom(choices).Draw(t, "name") }
	return strings.NewReplacer(
		"F", pick("f", "g", "h"), "G", pick("f", "g", "h"), "V", pick("a", "b"), "R", pick("r", "s"), "N", pick("2.0", "3.0", "5.0", "7.0"),
	).Replace(entry)
}

func TestAnyHistoryEqualsItsSavedFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "work.ad")
	rapid.Check(t, func(t *rapid.T) {
		lived, fresh := newBench(t, session.Options{}), newBench(t, session.Options{})
		history := rapid.SliceOfN(rapid.Custom(drawEntry), 8, 40).Draw(t, "history")
		for _, entry := range history {
			lived.interrupt(entry)
		}
		notes := lived.eval(":save " + path)
		saved, _ := os.ReadFile(path)
		t.Logf("history:\n%s\nsaved:\n%s", strings.Join(history, "\n"), saved)
		if notes.err != nil {
			t.Fatal(notes.errors)
		}
		_, body, _ := strings.Cut(string(saved), "\n")
		fresh.ok(body) // without its header, so that nothing is forgiven
		probes := []string{"a", "b", "d(2.0)"}
		for _, f := range []string{"f", "g", "h", "sin"} {
			probes = append(probes, f+"(2.0)", "grad("+f+")(2.0)", "jvp("+f+")(2.0, 1.0)")
		}
		for _, probe := range probes {
			want, got := lived.eval(probe), fresh.eval(probe)
			// Where something was left out, one side may fail; the two never give different numbers.
			if got.out != want.out && (got.err == nil && want.err == nil || notes.errors == "") {
				t.Fatalf("%s gave %s%s, but from the file %s%s", probe, want.out, want.errors, got.out, got.errors)
			}
		}
	})
}

func TestMemoryStaysLevel(t *testing.T) {
	const rounds, bytesPerRound = 2000, 300 // one kept entry takes several thousand
	t.Setenv("ADREPL_VERIFY", "")
	for name, round := range map[string]func(b bench, i int){
		"redefinitions": func(b bench, i int) {
			b.gives(fmt.Sprintf("fn g(x: f64) -> f64 { %d.0 * x }\nlet a = [%[1]d; 100]\nlet d = grad(|x| f(x))\nd(1.0)", i), fmt.Sprintf("%d.0", i))
		},
		"failures":   func(b bench, i int) { b.fails(fmt.Sprintf("let a = [grad(|x| f(x))(1.0); 100][%d]", 100+i)) },
		"interrupts": func(b bench, _ int) { b.interrupt("let a = { let z = zeros(100); print(f(z[0])); loop {}; z }") },
	} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t, session.Options{})
			b.ok("fn g(x: f64) -> f64 { x }\nfn f(x: f64) -> f64 { g(x) }")
			var level int64
			for i := range rounds {
				if round(b, i); i == rounds/10 {
					level = heapInUse()
				}
			}
			if growth := heapInUse() - level; growth > rounds*bytesPerRound {
				t.Errorf("the heap grew by %d bytes", growth)
			}
		})
	}
}

func heapInUse() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC() // the first only queues the cleanups that free compiled code
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}
