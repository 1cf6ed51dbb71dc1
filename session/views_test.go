package session_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/adrepl/adrepl/session"
)

var updateViews = flag.Bool("update", false, "rewrite the golden files")

func filesLike(t *testing.T, pattern string) []string {
	t.Helper()
	paths, err := filepath.Glob(pattern)
	if err != nil || len(paths) == 0 {
		t.Fatalf("no file matches %s (%v)", pattern, err)
	}
	return paths
}

func contentsOf(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func matchGolden(t *testing.T, path, got string) {
	t.Helper()
	if *updateViews {
		if err := os.WriteFile(path, []byte(got+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if diff := cmp.Diff(contentsOf(t, path), got+"\n"); diff != "" {
		t.Errorf("%s (-want +got; -update rewrites it)\n%s", path, diff)
	}
}

func benchOfWidth(t *testing.T, width int) bench {
	return newBench(t, session.Options{Frontend: session.Pipe, Width: func() int { return width }})
}

// A golden file can record a bug, so the numbers are checked too.
func TestEveryStageOfTheTwoExamples(t *testing.T) {
	for _, example := range []struct{ file, f, call, want string }{
		{"two_branches", "f", "(grad(f)(0.25), grad(f)(2.0))", "(1.0, 12.0)"},
		{"quotient", "example", "grad(example)(-10.0, 5.0)", "(0.1111111111111111, 0.4444444444444444)"},
	} {
		b := benchOfWidth(t, 100)
		b.ok(contentsOf(t, "../testdata/cases/scalar/"+example.file+".ad"))
		b.gives(example.call, example.want)
		for _, stage := range []string{"primal", "linearize", "unzip", "transpose", "tape", "trim", "lower", "opt"} {
			f := example.f
			if stage == "opt" {
				f = "grad(" + f + ")"
			}
			matchGolden(t, "testdata/stages/"+example.file+"."+stage+".txt", b.ok(":ir "+f+" "+stage))
		}
	}
}

func TestViews(t *testing.T) {
	for _, path := range filesLike(t, "testdata/views/*.ad") {
		t.Run(filepath.Base(path), func(t *testing.T) {
			text := contentsOf(t, path)
			var shown []string
			for _, output := range benchOfWidth(t, 100).eval(text).outputs {
				shown = append(shown, output.Text)
			}
			matchGolden(t, strings.TrimSuffix(path, ".ad")+".txt", strings.Join(shown, "\n\n"))
		})
	}
}

func TestEveryViewOfEveryFunction(t *testing.T) {
	for _, path := range append(soundCases(t), "testdata/source/features.ad") {
		definitions, functions := definitionsIn(t, path)
		b := newBench(t, session.Options{Frontend: session.Notebook})
		b.ok(definitions)
		for _, f := range functions {
			for command, phrase := range map[string]string{":tape ": "after tape insertion", ":stages ": "── opt", ":rule ": "pullback", ":math ": ""} {
				if got := b.ok(command + f.Name); got == "" || !strings.Contains(got, phrase) {
					t.Errorf("%s: %s%s gave\n%s", path, command, f.Name, got)
				}
			}
		}
	}
}

func TestViewsDoNotDependOnEarlierInput(t *testing.T) {
	const definitions = "fn g(x: f64) -> f64 { sin(x) * x }\nfn f(x: f64) -> f64 { let h = |y: f64| g(y) * x; if x > 0.0 { h(x) } else { g(x) } }\n"
	const views = ":tape f\n:stages f\n:source f\n:math f\n:tape grad(grad(f))"
	used := benchOfWidth(t, 100)
	used.ok(definitions + "grad(grad(g))(1.0)\nhessian(f)(1.0)\n:tape |x| g(x)\n" + views)
	used.gives(definitions+views, benchOfWidth(t, 100).ok(definitions+views))
}

func TestViewsOfLongCodeStayShort(t *testing.T) {
	var text strings.Builder
	text.WriteString("fn g0(x: f64) -> f64 { x }\n")
	for i := 1; i <= 100; i++ {
		fmt.Fprintf(&text, "fn g%d(x: f64) -> f64 { sin(g%d(x)) }\n", i, i-1)
	}
	text.WriteString("fn f(x: f64) -> f64 {\nlet mut s = g100(x);\n")
	for i := range 1000 {
		fmt.Fprintf(&text, "if s > 0.%d { s = sin(s) * x; }\n", i)
	}
	b := benchOfWidth(t, 100)
	b.ok(text.String() + "s\n}")
	for command, limit := range map[string]int{":tape f": 700, ":stages f": 2500, ":rule f": 1400} {
		got := b.ok(command)
		if lines := strings.Count(got, "\n"); lines > limit || !strings.Contains(got, "lines left out") || !strings.Contains(got, "--to FILE.txt") {
			t.Errorf("%s has %d lines, or does not say what it left out", command, lines)
		}
	}
	if got := b.ok(":ir f"); strings.Count(got, "sin(") != 1100 {
		t.Errorf("in a pipe, :ir has %d of the 1100 sines", strings.Count(got, "sin("))
	}
	terminal := newBench(t, session.Options{Frontend: session.Terminal})
	if got := terminal.ok(text.String() + "s\n}\n:ir f"); strings.Count(got, "\n") > 2000 || !strings.Contains(got, "--to FILE.txt") {
		t.Errorf("at a terminal, :ir has %d lines, or does not say how to get the rest", strings.Count(got, "\n"))
	}
	if got := b.ok(":math f"); !strings.Contains(got, "There is no formula") {
		t.Errorf(":math gave %.500s", got)
	}
}

func TestTapeOfCalleesAndCheckpoints(t *testing.T) {
	b := benchOfWidth(t, 100)
	b.ok("fn g(x: f64) -> f64 { x * x }\nfn f(mut x: f64) -> f64 { #[checkpoint] for _ in 0..9 { x = sin(x); } x }")
	if got := b.ok(":tape |x| g(g(x))"); strings.Count(got, "before tape insertion") != 2 {
		t.Errorf("the halves of g do not share their headings:\n%s", got)
	}
	if got := b.ok(":tape f"); !strings.Contains(got, "runs it again") || strings.Contains(got, "fn f.step.segment") {
		t.Errorf("the checkpoint is not explained, or is buried:\n%s", got)
	}
}

func TestSourceWritesAFileToLoad(t *testing.T) {
	b, path := benchOfWidth(t, 100), filepath.Join(t.TempDir(), "pair.ad")
	b.ok("fn f(x: f64) -> f64 { x * x * x }\n:source f --to " + path + "\n:load " + path)
	b.gives("grad(f)(2.0)", "12.0")
	if got := b.ok(":rule f"); !strings.Contains(got, "#[reverse(f)]") {
		t.Errorf("the pair was not entered:\n%s", got)
	}
}

func TestRuleOfWhatHasNoDerivative(t *testing.T) {
	b := benchOfWidth(t, 100)
	b.gives(":rule len", "len needs no rule: it gives i64, which has no derivative.")
	b.gives(":rule *=", b.ok(":rule *"))
}

func TestPlotSpansItsInterval(t *testing.T) {
	if got := benchOfWidth(t, 80).ok("plot(sqrt, -1.0, 1.0)"); !strings.Contains(got, "-0.5") {
		t.Errorf("the part where sqrt is NaN is cut off, and not a gap:\n%s", got)
	}
}

func TestViewsRefuseClearly(t *testing.T) {
	b := benchOfWidth(t, 100)
	b.ok("fn f(x: f64) -> f64 { x }\nfn count(n: i64) -> f64 { 1.0 }\nfn test(x: f64) -> bool { x > 0.0 }\nfn slope(x: f64) -> f64 { grad(f)(x) }")
	b.fails(":ir f tap", "there is no stage tap", "tape")
	b.fails(":ir jvp(f) unzip", "forward mode")
	b.fails(":tape f(2.0)", "takes a function and not a call", ":tape f")
	b.fails(":tape count", "no parameter to differentiate by")
	b.fails(":math test", "holds no float")
	b.fails(":source |x| x * x", "needs a fn of yours")
	b.fails(":source slope", "takes a derivative itself")
	b.fails("fn make(k: f64) -> fn(f64) -> f64 { |x| k * x }\n:math make", "returns a function")
	b.fails(":rule nothing", "nothing")
}

// The text of a formula is an expression of the language, so it is run against grad.
func TestFormulasAgreeWithGrad(t *testing.T) {
	row := regexp.MustCompile(`^\s*(?:(?:where )?(\S+) =)?\s+(.*?)(?:  +(?:if (.*)|otherwise))?$`)
	for _, body := range []string{
		"x / (x + y * y)", "log(x) + x * y - sin(y)", "sqrt(x * x + y * y)", "exp(-x * x / 2.0) / sqrt(2.0 * PI * y)",
		"x ** y + y ** 3 + x ** -1.5 + (x * y) ** (1 / 3)", "tanh(x * y) * sigmoid(x - y) + softplus(y)",
		"(x - y) * (x + y) / (1.0 - x) / 3.0", "sqrt((x - 1.0) * (x - 1.0)) * y", "-(x - 0.1 * y) ** 2 - 1e-7 * x",
		"atan2(y, x) + hypot(x, y) + asin(x / 3.0) + atanh(y / 3.0) + erf(x) + cbrt(y) + log10(x) + tan(y)",
		"if x < 0.5 { x * y } else if x < 1.5 && y > x { x * x } else { y / x }", "max(x, y) * abs(x - 1.0)", "relu(x - y) ** 2 + min(y, 1.0)",
		"let a = [x, y, x * y]; dot(a, a) / sum(a)", "detach(x) * x * y", "grad(|z| sin(z * y) * z)(x)",
		"softmax([x, y])[0] + logsumexp([x, y, 1.0])", "clamp(x, 0.5, 1.5) * y", "abs(x - y) * relu(x - y) * sign(y - 1.0)",
		"let l = |z: f64| 0.9 * z * (y - sin(z)); l(l(l(l(l(x)))))",
	} {
		b := benchOfWidth(t, 100_000)
		text := b.ok("fn f(x: f64, y: f64) -> f64 { " + body + " }\n:math f")
		cases, lets, left := map[string]string{}, "", ""
		for line := range strings.SplitSeq(strings.ReplaceAll(text, "\n\n", "\n"), "\n") {
			m := row.FindStringSubmatch(line)
			if m == nil {
				t.Fatalf("%s gave\n%s", body, text)
			}
			if m[1] != "" {
				left = m[1]
			}
			switch {
			case strings.HasPrefix(left, "u"):
				lets += fmt.Sprintf("let %s = %s; ", left, m[2])
			case m[3] == "":
				cases[left] += fmt.Sprintf("if true { %s } else ", m[2])
			default:
				cases[left] += fmt.Sprintf("if %s { %s } else ", m[3], m[2])
			}
		}
		b.ok(fmt.Sprintf("fn formulas(x: f64, y: f64) -> (f64, (f64, f64)) { %s (%s { NAN }, (%s { NAN }, %s { NAN })) }", lets, cases["f"], cases["∂f/∂x"], cases["∂f/∂y"]))
		for _, point := range []string{"0.3, 0.8", "0.7, 1.9", "1.2, 0.4", "2.1, 2.1"} {
			if r := b.eval(fmt.Sprintf("assert_close(formulas(%[1]s), value_and_grad(f)(%[1]s), 1e-10)", point)); r.err != nil {
				t.Errorf("%s at %s:\n%s\n%s", body, point, text, r.errors)
			}
		}
	}
}

func TestFormulasAreTypesetInANotebook(t *testing.T) {
	b := newBench(t, session.Options{Frontend: session.Notebook})
	outputs := b.eval("fn my_f(θ: f64, x₁: f64) -> f64 { if θ < 0.0 { sqrt(x₁) / 3.0 } else { exp(2.0 * θ) * abs(x₁) } }\n:math my_f").outputs
	if len(outputs) != 1 {
		t.Fatalf("got %v", outputs)
	}
	matchGolden(t, "testdata/views/math.tex", outputs[0].LaTeX)
}
