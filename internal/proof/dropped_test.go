package proof

// The reference knows no infinity and no NaN. A program meets them only in values that it
// drops, so the meaning of each piece here is that of the value that it keeps.

// poisons are floats made from a, whose values or slopes are not finite.
var poisons = []string{"sqrt(a - a)", "(a * INF)", "sqrt(-1.0 - a * a)", "log(a - a)", "exp(800.0 + a * a)", "(1.0 / (a - a))"}

// drops are ways to compute b, and to drop on the way the poison p or some other.
// Each gives b to the last bit, since a program may go on to compare the two.
var drops = []string{
	"if sin(a) < 2.0 { b } else { p }",
	"if p == 1.0 { a } else { b }",
	"(|| { if cos(a) < 2.0 { return b; } p })()",
	"let mut r = b; for _ in 0..(cos(a) > 2.0) as i64 { r += p; } r",
	"let mut r = p; while r != b { r = b; } if p == b { b } else { r }",
	"[p, b][(sin(a) < 2.0) as i64]",
	"let mut w = [p; 2]; w[1] = b; w[1]",
	"let mut w = sqrt([a - a; 20]); for i in 0..20 { w[i] = b; } b + sum(w - b)",
	"let mut w = [b]; w.push(p); (w + [0.0, 1.0] * w * [0.0, p])[0]",
	"matmul([[1.0, 0.0], [p, p]], [[b], [a]])[0][0]",
	"max(b, sqrt(a - a) - 2e5)",
	"min(exp(800.0 + a * a), b)",
	"maximum([log(a - a), b])",
	"b + relu(-1.0 - sqrt(a - a))",
	"b * clamp(sqrt(a - a), 1.0, 2.0)",
	"logsumexp([b, log(a - a)])",
	"b + sqrt(max(-1.0 - a * a, 0.0))",
	"b + sqrt([a, 0.0])[(sin(a) < 2.0) as i64]",
}

// zeroSeeds give b too, by a derivative with a seed or a tangent of zero.
var zeroSeeds = []string{
	"vjp(|t: f64| [t, sqrt(t - t)])(a, [b, 0.0]).1",
	"jvp(|s: f64, t: f64| s + sqrt(t))(a, a - a, b, 0.0).1",
	"b * jacobian(|v: [f64]| [v[0], sqrt(v[1])])([a, a - a])[0][0]",
}

func (s scope) droppingOptions(depth int, sub func(*typ) expr) []option[expr] {
	keep := func(ways []string) expr {
		s.drops = true
		return s.apply("({ let (a, b) = (%s, %s); let p = "+pick(s.generator, poisons...)+"; "+pick(s.generator, ways...)+" })",
			func(a ...value) value { return a[1] }, sub(floatType), sub(floatType))
	}
	return []option[expr]{
		always(2, func() expr { return keep(drops) }),
		always(2, func() expr { return s.droppedResult(depth, sub) }),
		always(1, func() expr { return s.droppedTangent(depth, sub) }),
		{1, func() (expr, bool) {
			if s.order >= maxOrder || !s.oneIn(3) {
				return expr{}, false
			}
			s.nested = true
			return keep(zeroSeeds), true
		}},
	}
}

// droppedResult sends a float with no finite slope through any code, and drops what comes out.
// The adjoint of that must stay a strong zero all the way back.
func (s scope) droppedResult(depth int, sub func(*typ) expr) expr {
	s.drops = true
	through := s.through(depth)
	return s.apply("({ let (a, b) = (%s, %s); let junk = %s(a + sqrt(a - a)); if sin(a) < 2.0 { b } else { junk } })", func(a ...value) value {
		a[2].call(a[:1])
		return a[1]
	}, sub(floatType), sub(floatType), through)
}

// droppedTangent sends the winner of a choice, a constant, through any code and then through an infinite slope.
func (s scope) droppedTangent(depth int, sub func(*typ) expr) expr {
	s.drops = true
	alone := s
	alone.variables, alone.self = nil, nil
	return s.apply("({ let (a, b) = (%s, %s); let flat = %s(max(-a * a, 0.5)); b + sqrt(flat - flat) })", func(a ...value) value {
		a[2].call([]value{float(0.5)})
		return a[1]
	}, sub(floatType), sub(floatType), alone.through(depth))
}

// through is a closure of one float that uses it, often in a call.
func (s scope) through(depth int) expr {
	x := s.variable(floatType, false)
	inside := s.sealed() // without x, whose name a let could take
	inside.result = floatType
	statements := []stmt{inside.let(floatType, x.expr())}
	statements = append(statements, inside.statements(2, depth)...)
	result := inside.expr(floatType, depth)
	if f := inside.callee(func(f *function) bool { return f.result.hasFloats() && !f.updates() }); f != nil {
		result = s.apply("%s + sum(flatten(%s))", func(a ...value) value { return value{x: a[0].x.plus(total(a[1].floats()))} }, result, inside.callOf(f, 1))
	}
	result = s.pairwise("(%s) * sin(%s)", func(a, b dual) dual { return a.times(b.sin()) }, result, x.expr())
	return closureOf([]*variable{x}, floatType, returning(statements, result))
}
