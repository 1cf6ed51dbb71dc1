//go:build tools

package export_test

import (
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/adrepl/adrepl/internal/export/exporttest"
	"github.com/adrepl/adrepl/ir"
)

func run(t *testing.T, name string, args ...string) string {
	t.Helper()
	output, err := exec.CommandContext(t.Context(), name, args...).CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", name, err, output)
	}
	return strings.TrimSpace(string(output))
}

func TestThePagesExamples(t *testing.T) {
	page := strings.ReplaceAll(read(t, "../../docs/export.md"), "\r", "")
	example := func(language string) string {
		return regexp.MustCompile("(?s)```" + language + "\n(.*?)```").FindStringSubmatch(page)[1]
	}
	newSession(t).Must(example("rust"))
	if got := exporttest.Run(t, ".", example("c"), "-O2", "fit.c"); !strings.Contains(example("c"), "// "+got) {
		t.Errorf("the C prints %s", got)
	}
	write(t, "example.py", example("python"))
	if got := run(t, "python3", "example.py"); !strings.Contains(example("python"), "# "+got+"\n") {
		t.Errorf("the Python prints %s", got)
	}
}

// The names here are ones that C or Python has already.
func TestPythonConvertsEveryType(t *testing.T) {
	newSession(t).Must(`
		struct Body { lambda: f64, index: i32, int: [f32], NULL: bool }
		struct Pair(f64, ())
		enum Force { Spring(f64, Body), Drag { k: f64 }, Nothing }
		fn sum(double: [Body], result: (Force, Option<Pair>), run: String, mut exp: [[i64]], from: &mut [[[f64]]]) -> ([Body], Force, Option<Pair>, String, [[i64]]) {
			exp[0][0] /= double[0].index as i64;
			from[1][0][1] += 1.0;
			assert(double[0].lambda >= 0.0, "100% sure??/");
			(double, result.0, result.1, run + "é", exp)
		}
		:export sum --to every.py
		fn deep(n: i64) -> [f64] { if n < 0 { zeros(n) } else if n == 0 { [] } else { deep(n - 1) + deep(0) } }
		:export deep --to deep.py
		:export value_and_grad(|x: f64| (x - 3.0) ** 2) --to exp.py`)
	write(t, "check.py", `
import numpy as np
from scipy.optimize import minimize
from deep import deep
from every import *
from exp import exp

def raises(kind, words, function, *args):
    try:
        function(*args)
    except kind as error:
        assert words in str(error), error
    else:
        raise SystemExit(f"no {kind}")

body = Body(1.5, 2, [0.5, 0.25], True)
cube = np.arange(12.0).reshape(2, 3, 2).transpose(0, 2, 1)
for force, pair in [(Force_Spring(2.0, body), Some(Pair(1.0, ()))), (Force_Drag(k=3.0), None_()), (Force_Nothing(), None_())]:
    (bodies, force2, pair2, text, rows), cube2 = sum([body, (0, -1, [], False)], (force, pair), "café", [[7, 1], []], cube)
    assert type(force2) is type(force) and force2[:1] == force[:1] and type(pair2) is type(pair) and pair2 == pair
    assert bodies[0].lambda_ == 1.5 and bodies[0].int.dtype == np.float32 and list(bodies[0].int) == [0.5, 0.25] and bodies[0].NULL is True
    assert bodies[1].index_ == -1 and bodies[1].int.shape == (0,)
    assert text == "caféé" and [list(row) for row in rows] == [[3, 1], []]
    assert cube2.shape == cube.shape and (cube2 - cube).sum() == 1.0 and cube2[1, 0, 1] == cube[1, 0, 1] + 1.0

rest = (Force_Nothing(), None_()), "", [[1]], cube
raises(IndexError, "line 6: index 0", sum, [], *rest)
raises(ZeroDivisionError, "division", sum, [body._replace(index_=0)], *rest)
raises(AssertionError, "100% sure??/", sum, [body._replace(lambda_=-1)], *rest)
raises(TypeError, "double: expected int32", sum, [body._replace(index_=1.5)], *rest)
raises(OverflowError, "int32", sum, [body._replace(index_=2**40)], *rest)
raises(TypeError, "4 fields", sum, [(1.0,)], *rest)
raises(TypeError, "ndim = 3", sum, [body], *rest[:3], np.zeros((2, 2)))
raises(TypeError, "complex", exp, 1j)
raises(ValueError, "negative length", deep, -1)
raises(RecursionError, "too deep", deep, 10**7)
assert deep(1000).shape == (0,)
assert abs(minimize(exp, [0.0], jac=True).x[0] - 3.0) < 1e-6
`)
	run(t, "python3", "check.py")
	run(t, "mypy", "--strict", "every.py", "deep.py", "exp.py")
	// Each needs only its own part of the runtime, and they link into one program.
	exporttest.Run(t, ".", "#include \"every.h\"\n#include \"deep.h\"\n#include \"exp.h\"\nint main(void) { return 0; }\n", "-O2", "every.c", "deep.c", "exp.c")
}

// TestEveryOperationInC fails when the IR gains an operation or a primitive that this program lacks.
func TestEveryOperationInC(t *testing.T) {
	s, batch := newSession(t), exporttest.NewBatch(t)
	s.Must(`let table = [[1.0, 2.0], [3.0, 5.0]];
		fn ints(m: i64, n: i64, k: i32) -> [i64] {
			[m + n, m - n, m * n, m / n, m % n, -m, m & n, m | n, xor(m, n), m << 62, m >> 3, (k * k + k) as i64, (k << 30) as i64, (k / -1) as i64, -k as i64]
		}
		fn floats(x: f64, y: f32) -> [f64] {
			[x % 0.3, (y % 0.3) as f64, x as i64 as f64, x as i32 as f64, sin(y) as f64, min(x, -0.0), max(-0.0, x), detach(x) / -x, (x == x && x >= 1.0 || !(x <= 2.0)) as i64 as f64]
		}
		fn arrays(a: [[f64]], n: i64) -> f64 {
			let mut b = a;
			b.push(a[0] + table[1]);
			b[0] = b[1];
			b[0][1] *= b[2][0];
			let mut k = 0;
			while k != n { b[k % 2][0] = sin(b[1][1] * b[0][0]); k += 1; }
			let last = b.pop().unwrap();
			sum(matmul(b, transpose(a))) * last[0] + square(b[0], n)
		}
		fn endless(x: f64) -> f64 { endless(x) * x }
		fn unread(x: f64) -> f64 { let rows = table; print(rows); x }
		fn square(a: [f64], n: i64) -> f64 { if n > 0 { square(a * a, n - 1) } else { a[0] } }`)
	expressions := []string{
		"ints(i64::MAX, -3, i32::MIN)", "ints(i64::MIN, -1, 70000i32)", "ints(1, 0, 1i32)",
		"floats(1e300, 2.5f32)", "floats(NAN, 0.0f32)", "floats(0.0, -1.0f32)",
		"arrays([[0.5, 0.6], [0.7, 0.8]], 3)", "hessian(arrays)([[0.5, 0.6], [0.7, 0.8]], 3)",
		"grad(endless)(1.0)", "unread(1.0)",
		"(rand(7, 2, 150)[1], randn(-1, 3), randint(2, 5, 1000), permutation(3, 9))",
		"eigh([[2.0, 1.0, 0.5], [1.0, -3.0, 0.1], [0.5, 0.1, 1.0]])", "eigh([[NAN]])",
		"qr(randn(1, 4, 3))", "qr(randn(1, 2, 3))", "svd(randn(1, 4, 3))", "svd(randn(1, 2, 5))", "svd([[1.0, 2.0], [2.0, 4.0]]).1",
	}
	for m := range ir.Maths() {
		function := "|x: f64| " + m.String() + map[int]string{1: "(x)", 2: "(x, 0.7)"}[m.Arity()]
		if m == ir.Polygamma {
			function = "|x: f64| digamma(x) + grad(digamma)(x) + grad(grad(digamma))(x)"
		}
		expressions = append(expressions, "(|xs: [f64]| map(xs, "+function+"))([-2.5, -0.3, 0.5, 1.5])")
	}
	seen := map[string]bool{}
	for _, expression := range expressions {
		if refusal := batch.Add(s, expression, expression, 1e-9); refusal.Report != "" {
			t.Fatal(refusal.Report)
		}
		if callee, _, isCall := s.Parts(expression); isCall && s.Ask(":ir "+callee+" opt --to code.json").Report == "" {
			for _, match := range regexp.MustCompile(`"op": "(\w+)"`).FindAllStringSubmatch(read(t, "code.json"), -1) {
				seen[match[1]] = true
			}
		}
	}
	batch.Check()
	// The others never reach the end of the pipeline, or have a name of their own in a file.
	others := strings.Fields("copy detach math set_global linear recall push pop")
	for op := range ir.Ops() {
		if !seen[op.String()] && !op.IsDerivative() && !slices.Contains(others, op.String()) {
			t.Errorf("no program here has the operation %s: see that package decompile writes it as C, and add one", op)
		}
	}
}
