package proof

import (
	"maps"
	"math"
	"slices"
)

func (s scope) expr(t *typ, depth int) expr {
	if t == unaryType {
		return s.unary(depth)
	}
	if depth <= 0 || s.fuel <= 0 {
		return s.leaf(t)
	}
	s.fuel--
	sub := func(t *typ) expr { return s.expr(t, depth-1) }
	options := []option[expr]{
		always(8, func() expr { return s.leaf(t) }),
		always(2, func() expr { return conditional(sub(boolType), s.blockExpr(t, depth-1), s.blockExpr(t, depth-1)) }),
		{7, func() (expr, bool) { return s.call(t, depth-1) }},
	}
	if t.hasFloats() {
		options = append(options, s.arithmeticOptions(t, sub)...)
		options = append(options, option[expr]{2, func() (expr, bool) { return s.derivative(t, depth-1) }})
	}
	if s.uses(numpy) {
		options = append(options, s.numpyOptions(t, sub)...)
	}
	if s.uses(rust) {
		options = slices.Concat(options, s.enumOptions(t, depth-1, sub), s.rustOptions(t, depth-1, sub))
	}
	if s.uses(dropping) && t == floatType {
		options = append(options, s.droppingOptions(depth-1, sub)...)
	}
	switch t {
	case floatType:
		options = slices.Concat(options, s.floatOptions(sub), s.reductionOptions(sub))
	case enumType:
		options = append(options, always(8, func() expr { return s.variant(sub) }))
	case intType:
		options = append(options, s.intOptions(sub)...)
	case boolType:
		options = append(options, s.boolOptions(sub)...)
	default:
		options = append(options, always(4, func() expr { return s.composite(t, func(t *typ) expr { return s.expr(t, min(1, depth-1)) }) }))
		options = append(options, s.arrayOptions(t, depth, sub)...)
	}
	return choose(s.generator, options)
}

func (s scope) leaf(t *typ) expr {
	if t == boolType && s.evenly(4) > 0 {
		return choose(s.generator, s.boolOptions(s.leaf)[:5])
	}
	if !s.oneIn(8) {
		if p, ok := s.place(t, false); ok {
			return p.expr()
		}
	}
	switch {
	case t == enumType:
		return s.variant(s.leaf)
	case t == floatType && len(s.globals) > 0 && s.oneIn(3):
		return pick(s.generator, s.globals...)
	case t == floatType && s.oneIn(4):
		return constant(float(pick(s.generator, 1.0, 0, 2, -1)), t)
	case t.element == nil && t.parts == nil:
		return constant(s.data(t), t)
	case t.element != nil && (t != vectorType || s.length > 3):
		return s.repeated(s.leaf(t.element))
	}
	return s.composite(t, s.leaf)
}

func (s scope) repeated(element expr) expr {
	return s.apply("[%s; %s]", func(a ...value) value { return group(slices.Repeat(a[:1], s.length)...) }, element, literal(s.length))
}

func (s scope) composite(t *typ, part func(*typ) expr) expr {
	parts := mapped(s.partsOf(t), part)
	return expr{"(" + t.compose(texts(parts)) + ")", func(e env) value { return group(evalAll(parts, e)...) }}
}

func conditional(c, then, otherwise expr) expr {
	return expr{"(if " + c.text + " " + then.text + " else " + otherwise.text + ")", func(e env) value {
		if c.eval(e).n != 0 {
			return then.eval(e)
		}
		return otherwise.eval(e)
	}}
}

// pointwise applies f to each float of its operand.
func (s scope) pointwise(format string, f func(dual) dual, x expr) expr {
	return s.apply(format, func(a ...value) value { return a[0].each(f) }, x)
}

func (s scope) pairwise(format string, f func(a, b dual) dual, x, y expr) expr {
	return s.apply(format, func(a ...value) value { return a[0].zip(a[1], f) }, x, y)
}

func (s scope) arithmeticOptions(t *typ, sub func(*typ) expr) []option[expr] {
	options := []option[expr]{
		always(4, func() expr { return s.pairwise("(%s + %s)", dual.plus, sub(t), sub(t)) }),
		always(2, func() expr { return s.pairwise("(%s - %s)", dual.minus, sub(t), sub(t)) }),
		always(1, func() expr { return s.pointwise("(-%s)", func(x dual) dual { return x.scale(-1) }, sub(t)) }),
		always(3, func() expr {
			return s.apply("(%s * %s)", func(a ...value) value { return a[1].each(a[0].x.times) }, sub(floatType), sub(t))
		}),
		{1, func() (expr, bool) {
			if !s.oneIn(3) {
				return expr{}, false
			}
			return s.pointwise("detach(%s)", func(x dual) dual { return x[:1] }, sub(t)), true
		}},
	}
	if t != floatType && t != vectorType && t != matrixType {
		return options
	}
	return append(options,
		always(5, func() expr { return s.pairwise("(%s * %s)", dual.times, sub(t), sub(t)) }),
		always(2, func() expr {
			return s.pairwise("(%s / (1.0 + %s ** 2))", func(a, b dual) dual { return a.over(b.onePlusSquare()) }, sub(t), sub(t))
		}),
		always(8, func() expr { f := pick(s.generator, s.maths()...); return s.pointwise(f.format, f.of, sub(t)) }))
}

type formula struct {
	format string
	of     func(dual) dual
}

// maths are functions that are finite everywhere, with all their derivatives.
func (s scope) maths() []formula {
	return []formula{
		{"sin(%s)", dual.sin}, {"cos(%s)", dual.cos}, {"tanh(%s)", dual.tanh}, {"atan(%s)", dual.atan},
		{"erf(%s)", dual.erf}, {"sigmoid(%s)", dual.sigmoid},
		{"softplus(%s)", func(x dual) dual { return x.exp().plus(dual{1}).log() }},
		{"exp(%s.sin())", func(x dual) dual { return x.sin().exp() }},
		{"log(1.0 + %s ** 2)", func(x dual) dual { return x.onePlusSquare().log() }},
		{"sqrt(1.0 + %s ** 2)", func(x dual) dual { return x.onePlusSquare().sqrt() }},
		{"tan(sin(%s))", func(x dual) dual { return x.sin().sin().over(x.sin().cos()) }},
		{"asin(0.5 * cos(%s))", func(x dual) dual {
			x = x.cos().scale(0.5)
			return x.over(dual{1}.minus(x.times(x)).sqrt()).atan()
		}},
		{"sinh(tanh(%s))", func(x dual) dual { return x.tanh().exp().minus(x.tanh().scale(-1).exp()).scale(0.5) }},
		{"log1p(%s ** 2)", func(x dual) dual { return x.times(x).log1p() }},
		{"cbrt(2.0 + sin(%s))", func(x dual) dual { return x.sin().plus(dual{2}).power(1.0 / 3) }},
		{"(%s ** 2)", func(x dual) dual { return x.times(x) }},
		{"(cos(%s) ** 3)", func(x dual) dual { return x.cos().power(3) }},
		{"(%s / 4.0)", func(x dual) dual { return x.scale(0.25) }},
		{"abs(%s)", func(x dual) dual { return x.scale(s.sign(x[0], 0)) }},
		{"relu(%s)", func(x dual) dual { return x.scale(max(0, s.sign(x[0], 0))) }},
	}
}

func (s scope) floor(x float64) float64 {
	s.sign(x, math.Round(x))
	return math.Floor(x)
}

func (s scope) floatOptions(sub func(*typ) expr) []option[expr] {
	binary := func(weight int, format string, f func(a, b dual) dual) option[expr] {
		return always(weight, func() expr { return s.pairwise(format, f, sub(floatType), sub(floatType)) })
	}
	return []option[expr]{
		binary(1, "max(%s, %s)", func(a, b dual) dual { return s.extreme([]dual{a, b}, 1) }),
		binary(1, "min(%s, %s)", func(a, b dual) dual { return s.extreme([]dual{a, b}, -1) }),
		binary(1, "(%s %% (2.0 + cos(%s)))", func(a, b dual) dual {
			b = b.cos().plus(dual{2})
			return a.minus(b.scale(math.Copysign(s.floor(math.Abs(a[0]/b[0])), a[0])))
		}),
		binary(1, "hypot(%s, 2.0 + sin(%s))", func(a, b dual) dual { return a.times(a).plus(b.sin().plus(dual{2}).power(2)).sqrt() }),
		binary(1, "atan2(%s, 2.0 + cos(%s))", func(a, b dual) dual { return a.over(b.cos().plus(dual{2})).atan() }),
		// The NaN of an arm that does not run, or of a value that nothing uses, must reach no derivative.
		binary(2, "({ let (a, b) = (%s, %s); let _ = b * sqrt(-1.0 - a * a); if a > 0.25 { b * log(a) } else { b } })", func(a, b dual) dual {
			if s.sign(a[0], 0.25) > 0 {
				return b.times(a.log())
			}
			return b
		}),
		binary(1, "solve([[sin(%s), 3.0], [2.0, 1.0]], [%s, 1.0])[0]", func(a, b dual) dual { return b.minus(dual{3}).over(a.sin().minus(dual{6})) }),
		binary(1, "((2.0 + sin(%s)) ** cos(%s))", func(a, b dual) dual { return a.sin().plus(dual{2}).log().times(b.cos()).exp() }),
		always(1, func() expr {
			return s.apply("(%s as f64)", func(a ...value) value { return float(float64(a[0].n)) }, sub(intType))
		}),
		always(3, func() expr {
			return s.apply("%s(%s)", func(a ...value) value { return a[0].call(a[1:]) }, sub(unaryType), sub(floatType))
		}),
		{1, func() (expr, bool) {
			if !s.oneIn(4) {
				return expr{}, false
			}
			s.single = true
			product := func(a, b dual) dual { return a.single().times(b.single()).single() }
			return s.pairwise("(((%s as f32) * (%s as f32)) as f64)", product, sub(floatType), sub(floatType)), true
		}},
	}
}

// logSumExp shifts its floats, or else the square of the sum would overflow in a second derivative.
func logSumExp(floats []dual) dual {
	top := dual{slices.Max(mapped(floats, func(x dual) float64 { return x[0] }))}
	return total(mapped(floats, func(x dual) dual { return x.minus(top).exp() })).log().plus(top)
}

func (s scope) reductionOptions(sub func(*typ) expr) []option[expr] {
	reduce := func(weight int, format string, f func([]dual) dual, from ...*typ) option[expr] {
		return always(weight, func() expr {
			return s.apply(format, func(a ...value) value { return value{x: f(a[0].floats())} }, sub(pick(s.generator, from...)))
		})
	}
	return []option[expr]{
		reduce(2, "sum(%s)", total, vectorType, matrixType),
		reduce(1, "mean(%s)", roundedMean, vectorType, matrixType),
		reduce(1, "maximum(%s)", func(xs []dual) dual { return s.extreme(xs, 1) }, vectorType, matrixType),
		always(1, func() expr {
			return s.apply("sum(sin(matmul(transpose(%s), %s)))", func(a ...value) value {
				return value{x: total(matmul(transpose(a[0]), a[1]).each(dual.sin).floats())}
			}, sub(matrixType), sub(matrixType))
		}),
		reduce(1, "logsumexp(%s)", logSumExp, vectorType),
		reduce(1, "prod(%s)", func(xs []dual) dual {
			product := dual{1}
			for _, x := range xs {
				product = product.times(x)
			}
			return product
		}, vectorType),
		always(1, func() expr {
			return s.apply("det([[2.0, %s], [%s, 3.0]])", func(a ...value) value { return value{x: dual{6}.minus(a[0].x.times(a[1].x))} },
				s.pointwise("sin(%s)", dual.sin, sub(floatType)), sub(floatType))
		}),
		always(2, func() expr {
			return s.apply("dot(%s, %s)", func(a ...value) value { return value{x: inner(a[0], a[1])} }, sub(vectorType), sub(vectorType))
		}),
	}
}

func (s scope) intOptions(sub func(*typ) expr) []option[expr] {
	binary := func(weight int, format string, f func(a, b int64) int64) option[expr] {
		return always(weight, func() expr {
			return s.apply(format, func(a ...value) value { return value{n: f(a[0].n, a[1].n)} }, sub(intType), sub(intType))
		})
	}
	return []option[expr]{
		binary(6, "(%s + %s)", func(a, b int64) int64 { return a + b }),
		binary(3, "(%s * %s %% 5)", func(a, b int64) int64 { return a * b % 5 }),
		binary(1, "(%s - %s)", func(a, b int64) int64 { return a - b }),
		binary(2, "(%s / (%s + 1))", func(a, b int64) int64 { require(b != -1); return a / (b + 1) }),
		binary(1, "(%s %% %s)", func(a, b int64) int64 { require(b != 0); return a % b }),
		binary(1, "((%s as i32 * 65536i32 * 65536i32 + %s as i32) as i64)", func(_, b int64) int64 { return b }),
		always(4, func() expr {
			return s.apply("len(%s)", func(a ...value) value { return whole(len(a[0].parts)) }, sub(pick(s.generator, vectorType, matrixType, tableType)))
		}),
		always(2, func() expr {
			return s.apply("(abs(%s) as i64)", func(a ...value) value { return whole(int(s.floor(math.Abs(a[0].x[0])))) }, sub(floatType))
		}),
	}
}

func (s scope) boolOptions(sub func(*typ) expr) []option[expr] {
	compare := func(weight int, t *typ, format string, holds func(sign float64) bool) option[expr] {
		return always(weight, func() expr {
			return s.apply(format, func(a ...value) value {
				if t == intType {
					return truth(holds(float64(a[0].n - a[1].n)))
				}
				return truth(holds(s.sign(a[0].x[0], a[1].x[0])))
			}, sub(t), sub(t))
		})
	}
	shortCircuit := func(symbol string, decided int64) option[expr] {
		return always(6, func() expr {
			a, b := sub(boolType), sub(boolType)
			return expr{"(" + a.text + symbol + b.text + ")", func(e env) value {
				if v := a.eval(e); v.n == decided {
					return v
				}
				return b.eval(e)
			}}
		})
	}
	return []option[expr]{
		compare(25, floatType, "(%s < %s)", func(d float64) bool { return d < 0 }),
		compare(10, floatType, "(%s >= %s)", func(d float64) bool { return d >= 0 }),
		compare(8, intType, "(%s == %s)", func(d float64) bool { return d == 0 }),
		compare(8, intType, "(%s < %s)", func(d float64) bool { return d < 0 }),
		compare(4, intType, "(%s >= %s)", func(d float64) bool { return d >= 0 }),
		shortCircuit(" && ", 0), shortCircuit(" || ", 1),
		always(4, func() expr {
			return s.apply("(!%s)", func(a ...value) value { return truth(a[0].n == 0) }, sub(boolType))
		}),
	}
}

func (s scope) arrayOptions(t *typ, depth int, sub func(*typ) expr) []option[expr] {
	if t.element == nil {
		return nil
	}
	each := func(format string, over expr, from *typ, items func(value) []value) expr {
		f := s.closure([]*typ{from}, t.element, depth-1)
		return s.apply(format, func(a ...value) value {
			return group(mapped(items(a[0]), func(item value) value { return a[1].call([]value{item}) })...)
		}, over, f)
	}
	of := func(weight int, format string, f func(...value) value, operands ...*typ) option[expr] {
		return always(weight, func() expr { return s.apply(format, f, mapped(operands, sub)...) })
	}
	options := []option[expr]{
		always(2, func() expr { return s.repeated(sub(t.element)) }),
		always(4, func() expr {
			return each("array(%s, %s)", literal(s.length), intType, func(value) []value { return mapped(indices(s.length), whole) })
		}),
		always(3, func() expr {
			from := pick(s.generator, vectorType, matrixType)
			return each("map(%s, %s)", sub(from), from.element, func(v value) []value { return v.parts })
		}),
		always(2, func() expr {
			return s.apply("concat(%s, %s)[1..%s]", func(a ...value) value {
				return group(slices.Concat(a[0].parts, a[1].parts)[1:a[2].n]...)
			}, sub(t), sub(t), literal(min(4, s.length+1)))
		}),
	}
	switch t {
	case vectorType:
		options = append(options,
			of(2, "matvec(%s, %s)", func(a ...value) value { return matvec(a[0], a[1]) }, matrixType, vectorType),
			of(1, "zeros_like(%s)", func(a ...value) value { return a[0].each(func(dual) dual { return dual{0} }) }, vectorType),
			of(1, "softmax(%s)", func(a ...value) value {
				return a[0].each(func(x dual) dual { return x.minus(logSumExp(a[0].floats())).exp() })
			}, vectorType))
	case matrixType:
		options = append(options,
			of(2, "transpose(%s)", func(a ...value) value { return transpose(a[0]) }, matrixType),
			of(2, "outer(%s, %s)", func(a ...value) value {
				return group(mapped(a[0].floats(), func(x dual) value { return a[1].each(x.times) })...)
			}, vectorType, vectorType),
			of(4, "matmul(%s, %s)", func(a ...value) value { return matmul(a[0], a[1]) }, matrixType, matrixType))
	}
	return options
}

// closure captures by value, when it is made.
func (s scope) closure(from []*typ, to *typ, depth int) expr {
	params := mapped(from, func(t *typ) *variable { return s.variable(t, false) })
	inside := s.sealed().with(params...)
	inside.result = to
	return closureOf(params, to, inside.body(to, 1, depth))
}

func closureOf(params []*variable, to *typ, body expr) expr {
	return expr{"(|" + signature(params) + "| -> " + to.name + " " + body.text + ")", func(e env) value {
		captured := maps.Clone(e)
		return value{call: func(args []value) value {
			frame := maps.Clone(captured)
			for i, p := range params {
				frame[p] = args[i]
			}
			return body.eval(frame)
		}}
	}}
}

// unary is a function from f64 to f64, as a value.
func (s scope) unary(depth int) expr {
	sine := expr{"sin", func(env) value { return value{call: func(a []value) value { return a[0].each(dual.sin) }} }}
	if depth <= 0 || s.fuel <= 0 {
		if p, ok := s.place(unaryType, false); ok {
			return p.expr()
		}
		return sine
	}
	s.fuel--
	return choose(s.generator, []option[expr]{
		always(2, func() expr { return s.unary(0) }),
		always(5, func() expr { return s.closure([]*typ{floatType}, floatType, depth) }),
		{2, func() (expr, bool) { return s.call(unaryType, depth-1) }},
	})
}
