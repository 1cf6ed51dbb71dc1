package proof

import (
	"fmt"
	"slices"
)

// This file has selections, broadcasting, axes and factorisations.

// rectangle is m. Which of these take a ragged matrix is left to the cases.
func rectangle(m value) value {
	if slices.ContainsFunc(m.parts, func(row value) bool { return len(row.parts) != len(m.parts[0].parts) }) {
		panic(unfit)
	}
	return m
}

func eachRow(m value, f func(row value) value) value { return group(mapped(m.parts, f)...) }

func mean(floats []dual) dual { return total(floats).over(dual{float64(len(floats))}) }

// roundedMean never ties with an element. Whether the mean of three equal numbers does hangs on their last bit.
func roundedMean(floats []dual) dual { return mean(floats).scale(1 + 0x1p-50) }

func variance(floats []dual) dual {
	centre := mean(floats)
	return mean(mapped(floats, func(x dual) dual { return x.minus(centre).times(x.minus(centre)) }))
}

func cumulative(v value) value {
	sum := dual{0}
	return v.each(func(x dual) dual { sum = sum.plus(x); return sum })
}

func (s scope) numpyOptions(t *typ, sub func(*typ) expr) []option[expr] {
	of := func(format string, f func(...value) value, operands ...*typ) option[expr] {
		return always(1, func() expr { return s.apply(format, f, mapped(operands, sub)...) })
	}
	switch t {
	case floatType:
		return []option[expr]{
			of("(%s @ %s)", func(a ...value) value { return value{x: inner(a[0], a[1])} }, vectorType, vectorType),
			of("%s[1, 0]", func(a ...value) value { return a[0].at(1).at(0) }, matrixType),
			of("variance(%s)", func(a ...value) value { return value{x: variance(a[0].floats())} }, vectorType),
			of("norm(concat(%s, [1.0]))", func(a ...value) value { return value{x: inner(a[0], a[0]).plus(dual{1}).sqrt()} }, vectorType),
			always(1, func() expr { return s.factorisation(sub) }),
		}
	case vectorType:
		return []option[expr]{
			of("%s[.., 1]", func(a ...value) value { return eachRow(a[0], func(row value) value { return row.at(1) }) }, matrixType),
			of("(%s @ %s)", func(a ...value) value { return matvec(transpose(rectangle(a[1])), a[0]) }, vectorType, matrixType),
			of("cumsum(%s)", func(a ...value) value { return cumulative(a[0]) }, vectorType),
			of("sort(%s)", func(a ...value) value {
				return vector(slices.SortedStableFunc(slices.Values(a[0].floats()), func(x, y dual) int { return int(s.sign(x[0], y[0])) }))
			}, vectorType),
			always(1, func() expr { return s.gathered(sub(vectorType)) }),
			always(2, func() expr { return s.alongAnAxis(sub(matrixType)) }),
		}
	case matrixType:
		broadcast := func(f func(a, b dual) dual) func(...value) value {
			return func(a ...value) value { return eachRow(a[0], func(row value) value { return row.zip(a[1], f) }) }
		}
		return []option[expr]{
			of("(%s + %s)", broadcast(dual.plus), matrixType, vectorType),
			of("(%s * %s)", broadcast(dual.times), matrixType, vectorType),
			of("%s[..2, 0..=1]", func(a ...value) value {
				return eachRow(group(a[0].at(0), a[0].at(1)), func(row value) value { return group(row.at(0), row.at(1)) })
			}, matrixType),
			of("cumsum(%s, axis = 0)", func(a ...value) value { return transpose(eachRow(transpose(rectangle(a[0])), cumulative)) }, matrixType),
		}
	}
	return nil
}

// gathered picks elements by an array of indices, some of them twice.
func (s scope) gathered(v expr) expr {
	rows := group(mapped(indices(s.length), func(int) value { return whole(s.evenly(2)) })...)
	return s.apply("%s["+rows.text(&typ{element: intType})+"]", func(a ...value) value {
		return eachRow(rows, func(i value) value { return a[0].at(i.n) })
	}, v)
}

func (s scope) alongAnAxis(m expr) expr {
	reductions := map[string]func([]dual) dual{
		"sum": total, "mean": roundedMean, "variance": variance, "logsumexp": logSumExp,
		"minimum": func(xs []dual) dual { return s.extreme(xs, -1) },
	}
	name, axis := pick(s.generator, "sum", "mean", "variance", "logsumexp", "minimum"), s.evenly(2)
	return s.apply(fmt.Sprintf("%s(%%s, axis = %d)", name, axis), func(a ...value) value {
		rows := rectangle(a[0])
		if axis == 0 {
			rows = transpose(rows)
		}
		return eachRow(rows, func(row value) value { return value{x: reductions[name](row.floats())} })
	}, m)
}

// factorisation is a float of the matrix [[p, q], [q, 2]], which is positive definite and has two different eigenvalues.
func (s scope) factorisation(sub func(*typ) expr) expr {
	det := func(p, q dual) dual { return p.scale(2).minus(q.times(q)) }
	largest := func(p, q dual) dual {
		half := p.minus(dual{2}).scale(0.5)
		return half.plus(dual{2}).plus(half.times(half).plus(q.times(q)).sqrt())
	}
	type use struct {
		text string
		of   func(p, q dual) dual
	}
	u := pick(s.generator,
		use{"logdet(m)", func(p, q dual) dual { return det(p, q).log() }},
		use{"inv(m)[0, 1]", func(p, q dual) dual { return q.scale(-1).over(det(p, q)) }},
		use{"cholesky(m)[1, 1]", func(p, q dual) dual { return det(p, q).over(p).sqrt() }},
		use{"solve_lower(m, [1.0, 0.0])[1]", func(p, q dual) dual { return q.over(p).scale(-0.5) }},
		use{"qr(m).1[0, 0]", func(p, q dual) dual { return p.times(p).plus(q.times(q)).sqrt() }},
		use{"eigh(m).0[1]", largest}, use{"svd(m).1[0]", largest})
	return s.pairwise("({ let (p, q) = (5.0 + sin(%s), cos(%s)); let m = [[p, q], [q, 2.0]]; "+u.text+" })",
		func(a, b dual) dual { return u.of(a.sin().plus(dual{5}), b.cos()) }, sub(floatType), sub(floatType))
}

// selectionWrite assigns to a column, a run or some rows.
func (s *scope) selectionWrite() (stmt, bool) {
	p, t, ok := s.target([]*typ{vectorType, matrixType})
	if !ok {
		return stmt{}, false
	}
	write := func(format string, operand *typ, f func(old, x value) value) (stmt, bool) {
		x := s.expr(operand, 1)
		return simple(fmt.Sprintf(format, p.text, x.text), func(e env) { p.assign(e, s.note(f(p.expr().eval(e), x.eval(e)))) }), true
	}
	switch way := s.evenly(2); {
	case t == matrixType && way == 0:
		return write("%s[.., 1] = %s", vectorType, func(m, v value) value {
			require(len(m.parts) == len(v.parts))
			return group(mapped(indices(len(m.parts)), func(i int) value { return m.parts[i].with([]int64{1}, v.parts[i]) })...)
		})
	case t == matrixType:
		return write("%s[1..] *= %s", vectorType, func(m, v value) value {
			return group(slices.Concat(m.parts[:1], mapped(m.parts[1:], func(row value) value { return row.zip(v, dual.times) }))...)
		})
	case way == 0:
		return write("%s[1..] = %[1]s[..len(%[1]s) - 1] + %s", floatType, func(v, x value) value {
			return group(slices.Concat(v.parts[:1], group(v.parts[:len(v.parts)-1]...).each(x.x.plus).parts)...)
		})
	}
	return write("%s[[1, 0, 1]] += %s", floatType, func(v, x value) value {
		return group(slices.Concat(group(v.at(0), v.at(1)).each(x.x.plus).parts, v.parts[2:])...)
	})
}
