package opt_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/adrepl/adrepl/session"
)

var (
	programs = flag.Int("programs", 40, "how many whole-array programs to generate")
	seed     = flag.Uint64("seed", 0, "the number of the first of them")
)

// The sign of a zero in an adjoint depends on the form of its sparse array.
var minusZero = regexp.MustCompile(`-0\.0\b`)

// The programs aim at fusion: chains of whole-array operations, stencils, rows, windows, short
// literals and dropped values, in loops, under derivatives, and with lengths that disagree.
func TestWholeArrayProgramsKeepTheirResults(t *testing.T) {
	t.Setenv("ADREPL_VERIFY", "1")
	failures := 0
	for number := range uint64(*programs) {
		g := &generator{Rand: rand.New(rand.NewPCG(*seed+number, 1))}
		source := g.program()
		run := func(engine, optimise string) string {
			return minusZero.ReplaceAllString(transcript(t, source, engine, optimise, func(session.Kind) bool { return true }), "0.0")
		}
		want := run("interp", "off")
		if diff := cmp.Diff(want, run([]string{"auto", "jit"}[min(number%4, 1)], "on")); diff != "" || strings.Contains(want, "internal error") {
			t.Fatalf("program %d:\n%s\ngave\n%s\n-off +on:\n%s", *seed+number, source, want, diff)
		}
		if strings.Contains(want, "error") {
			failures++
		}
	}
	if failures > *programs/2+1 {
		t.Errorf("%d of %d programs failed, so they test too little of success", failures, *programs)
	}
}

// A generator writes a function of two vectors, a square matrix and a float.
type generator struct {
	*rand.Rand
	length                     int
	careless                   bool // about lengths and indices
	scalars, vectors, matrices []string
	mutable                    []string
	names                      int
}

func (g *generator) oneOf(choices ...string) string { return choices[g.IntN(len(choices))] }

// recent prefers the latest names, which makes chains.
func (g *generator) recent(names []string) string {
	return names[max(g.IntN(len(names)), g.IntN(len(names)))]
}

func (g *generator) name() string {
	g.names++
	return fmt.Sprint("t", g.names)
}

func (g *generator) program() string {
	g.length, g.careless = []int{1, 2, 2, 3, 5, 8, 9, 14, 23}[g.IntN(9)], g.IntN(6) == 0
	g.scalars, g.vectors, g.matrices = []string{"s"}, []string{"b", "a"}, []string{"m"}
	body := g.statements(2) + g.scalar(2) + " + " + g.expand("dot($V, $V)", 1)
	n := fmt.Sprint(g.length)
	inputs := "a0, b0, m0, 0.7"
	if g.length <= 3 && g.IntN(2) == 0 {
		inputs = "noises(N, 1), noises(N, 2), array(N, |i| noises(N, i)), 0.7"
	}
	return strings.ReplaceAll(`fn noises(n: i64, k: i64) -> [f64] { array(n, |i| sin((i * i + 7 * k) as f64)) }
fn well(x: [f64], c: [f64]) -> f64 { sum(sin(x - c) * x) + dot(x, x) ** 2 / 100.0 }
let (a0, b0, m0) = (noises(N, 1), noises(N, 2), array(N, |i| noises(N, i)));
fn f(a: [f64], b: [f64], m: [[f64]], s: f64) -> f64 {
`+body+`
}

f(`+inputs+`)

value_and_grad(f)(`+inputs+`)

`+g.oneOf("grad(|x: [f64]| sum(grad(|y: [f64]| f(y, b0, m0, 0.7))(x) * x))(a0)", "hvp(|x: [f64]| f(b0, x, m0, 0.7))(a0, b0)", "grad(|x: f64| f(a0, b0, m0, x))(0.7)"),
		"(N,", "("+n+",")
}

func (g *generator) statements(depth int) string {
	var text strings.Builder
	for range 1 + g.IntN(4) {
		text.WriteString(g.statement(depth) + "\n")
	}
	return text.String()
}

func (g *generator) statement(depth int) string {
	define := func(names *[]string, value string) string {
		*names = append(*names, g.name())
		return fmt.Sprintf("let mut %s = %s;", (*names)[len(*names)-1], value)
	}
	switch choice := g.IntN(10); {
	case choice == 0:
		return define(&g.scalars, g.scalar(2))
	case choice == 1:
		return define(&g.matrices, g.matrix(2))
	case choice < 5 || len(g.mutable) == 0:
		defer func() { g.mutable = append(g.mutable, g.vectors[len(g.vectors)-1]) }()
		return define(&g.vectors, g.vector(2))
	case choice < 8 && depth > 0:
		head, row := g.oneOf("for _ in 0..3", "for _ in 0..len(a) % 4", "if "+g.scalar(1)+" > 0.1", "for ROW in "+g.recent(g.matrices)), g.name()
		defer g.scope()()
		if strings.Contains(head, "ROW") {
			g.vectors = append(g.vectors, row)
		}
		return strings.ReplaceAll(head, "ROW", row) + " {\n" + g.statements(depth-1) + g.assignment() + "\n}"
	}
	return g.assignment()
}

func (g *generator) assignment() string {
	return g.recent(g.mutable) + g.expand(g.oneOf(" = tanh($V);", " += 0.1 * $V;", " -= 0.1 * sin($V);", "[0] = $S;", "[len(a) - 1] *= $S;"), 2)
}

// scope gives a function that forgets the names defined since.
func (g *generator) scope() func() {
	outer := *g
	return func() {
		g.scalars, g.vectors, g.matrices = slices.Clip(outer.scalars), slices.Clip(outer.vectors), slices.Clip(outer.matrices)
		g.mutable = slices.Clip(outer.mutable)
	}
}

var hole = regexp.MustCompile(`\$[SVMvmRr]`)

// expand fills the holes of a form: $S, $V and $M with expressions, $v and $m with names, and
// $R and $r with a vector and a scalar that may use the name row.
func (g *generator) expand(form string, depth int) string {
	return hole.ReplaceAllStringFunc(form, func(kind string) string {
		if kind == "$R" || kind == "$r" {
			defer g.scope()()
			g.vectors = append(g.vectors, "row", "row")
		}
		switch kind {
		case "$S", "$r":
			return g.scalar(depth)
		case "$V", "$R":
			return g.vector(depth)
		case "$M":
			return g.matrix(depth)
		case "$v":
			return g.recent(g.vectors)
		}
		return g.recent(g.matrices)
	})
}

func (g *generator) scalar(depth int) string {
	if depth == 0 {
		return g.oneOf("0.5", g.recent(g.scalars), g.recent(g.scalars))
	}
	return g.expand(g.oneOf(
		"sum($V)", "mean($V)", "dot($V, $V)", "norm($V + 2.0)", "maximum($V)", "logsumexp($V)", "sum($M)", "sin($S)", "($S * $S)", "$v[0]",
		"minimum(map($m, |row| sum(($R - row) ** 2)))", "maximum(map($m, |row| $r))", "map($m, |row| dot(row, $R))[argmax($v)]",
		"{ let mut z = 0.0; for x in $V { if x > 0.1 { z += x * s; } else if x < -0.3 { z -= sin(x); } } z }",
		"sum($v[1..len(a)] * $v[0..len(a) - 1])", g.windows(), g.smallMatrices(),
	), depth-1)
}

// windows slides over a matrix. Their size is a constant, or is known only at run time.
func (g *generator) windows() string {
	use := g.oneOf("sum(w * $m[..r, ..r])", "sum(w * w)", "mean(w)", "maximum(w)", "dot(flatten(w), flatten(w[.., ..]))", "sum(w @ $v[..r]) * w[r - 1][0]")
	return "{ let r = " + g.oneOf("2", "3", "min(len(a), 2)", "min(len(a), 3)") + "; let mut z = 0.0; " +
		"for i in 0..len(a) - r + 1 { for j in 0..len(a) - r + 1 { let w = $m[i..i + r, j..j + r]; z += sin(" + use + "); } } z }"
}

// smallMatrices reads and writes the rows of matrices that should need no memory.
func (g *generator) smallMatrices() string {
	var steps strings.Builder
	for range 1 + g.IntN(4) {
		steps.WriteString(g.oneOf("v = q @ v; ", "v = v @ q; ", "q[1] = v; ", "q[0][1] *= v[1]; ", "q = transpose(q); ", "q += outer(v, q[0]); ",
			"q = [q[1], q[1]]; ", "v += q[0] * q[1]; ", "q[k % 2][0] += x; ", "if x > 0.0 { q[0] = q[1] * s; } "))
	}
	return "{ let mut v = [s, 0.3]; for (k, x) in enumerate($V) { let mut q = [[cos(x), v[0]], [sin(x), s]]; " + steps.String() +
		"v = tanh(v + q[0] - q[1]); } v[0] * v[1] }"
}

func (g *generator) vector(depth int) string {
	switch {
	case g.careless && g.IntN(25) == 0:
		return g.expand(g.oneOf("$v[1..len(a)]", "array(len(a), |i| $v[i + 1])", "array(len(a), |i| $v[i - 1])"), 0)
	case depth == 0:
		return g.recent(g.vectors)
	case g.length == 2 && g.IntN(5) == 0:
		return g.expand("[$S, $S]", depth-1)
	}
	return g.expand(g.oneOf(
		"($V + $V)", "($V - $V)", "($V * $V)", "($S * $V)", "($V / ($V ** 2 + 1.0))", "(-$V)", "exp(-abs($V))", "sin($V)", "relu($V)", "softmax($V)",
		"log($V ** 2 + 0.5)", "matvec($M, $V)", "map($M, |row| $r)", "grad(|x: [f64]| well(x, $v))($V)", "$m[len(a) / 2]",
		"array(len(a), |i| if i == 0 { $v[0] } else { $v[i] * $v[i - 1] })",
		"array(len(a), |i| if i + 1 < len(a) { $v[i + 1] - $v[i] } else { s })",
		"array(len(a), |i| if i > 0 && i != len(a) - 1 { $v[i - 1] + $v[i + 1] } else { $v[i] })",
		"array(len(a), |i| $v[len(a) - 1 - i] * i as f64)", "array(len(a), |i| $v[i * i % len(a)] * $m[i][0])",
		"map($V, |x| if x > 0.2 { sqrt(x) } else { x * s })",
	), depth-1)
}

func (g *generator) matrix(depth int) string {
	if depth == 0 {
		return g.recent(g.matrices)
	}
	return g.expand(g.oneOf("($M + $M)", "($M * $M)", "($S * $M)", "tanh($M)", "map($M, |row| $R)", "outer($V, $V)", "matmul($M, $m)", "transpose($M)"), depth-1)
}
