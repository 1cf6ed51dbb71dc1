package proof

import (
	"math"
	"slices"
)

// A verdict ends the reference's run early, by a panic.
type verdict int

const (
	finishes verdict = iota
	fails            // the program has a run-time error
	unfit            // it is too slow, too large, chaotic or too close to a kink to be compared
)

func require(ok bool) {
	if !ok {
		panic(fails)
	}
}

func verdictOf(run func()) (v verdict) {
	defer func() {
		if thrown := recover(); thrown != nil {
			var ok bool
			if v, ok = thrown.(verdict); !ok {
				panic(thrown)
			}
		}
	}()
	run()
	return finishes
}

const (
	maxSteps     = 300_000
	maxMagnitude = 1e5
)

// A reference is the state of the evaluation of one program.
type reference struct {
	level   int // derivatives under way
	steps   int
	peak    float64 // the largest magnitude so far, to which rounding errors are proportional
	single  bool    // the program rounds to f32
	coarse  bool    // it drops the last bits of each float, to show how far rounding is amplified
	tied    bool    // it has compared two floats that were equal
	printed []string
}

// tolerance is the error allowed in any float, relative to the peak.
func (r *reference) tolerance() float64 {
	if r.single {
		return 1e-4
	}
	return 1e-10
}

func (r *reference) note(v value) value {
	for _, x := range v.x {
		r.peak = max(r.peak, math.Abs(x))
	}
	if r.steps++; r.steps > maxSteps || !(r.peak < maxMagnitude) || v.n > maxMagnitude || len(v.parts) > 64 {
		panic(unfit)
	}
	for _, part := range v.parts {
		if part.x != nil {
			r.note(part)
		}
	}
	if r.coarse {
		return v.each(func(x dual) dual { return append(dual{math.Float64frombits(math.Float64bits(x[0]) &^ 7)}, x[1:]...) })
	}
	return v
}

// isChaotic reports whether rounding alone can move the value of f at a point past the tolerance.
// The derivatives' size tells that of active values, but not of the others.
func (r *reference) isChaotic(f mapping, at value) (moves bool) {
	defer func(before reference) { *r = before }(*r)
	verdictOf(func() {
		y := f(at).x[0]
		r.coarse = true
		moves = math.Abs(f(at).x[0]-y) > r.tolerance()*(1+r.peak)
	})
	return moves
}

// sign is that of a - b, where rounding could not change it.
func (r *reference) sign(a, b float64) float64 {
	switch {
	case a == b:
		r.tied = true
		return 0
	case math.Abs(a-b) < 10*r.tolerance()*(1+r.peak):
		panic(unfit)
	}
	return math.Copysign(1, a-b)
}

// extreme is the largest of floats, or with direction -1 the smallest. A tie is shared.
func (r *reference) extreme(floats []dual, direction float64) dual {
	best := slices.MaxFunc(floats, func(a, b dual) int { return int(direction * r.sign(a[0], b[0])) })
	tied := slices.DeleteFunc(slices.Clone(floats), func(x dual) bool { return x[0] != best[0] })
	shared := mean(tied)
	shared[0] = best[0]
	return shared
}

// A mapping is a function of its differentiable arguments, which are grouped in one value.
type mapping func(value) value

func (r *reference) jvp(f mapping, at value, tangents []dual) (y, dy value) {
	level, next := r.level, -1
	r.level++
	both := f(at.each(func(x dual) dual { next++; return x.withTangent(tangents[next], level) }))
	r.level--
	y = both.each(func(x dual) dual { primal, _ := x.split(level); return primal })
	dy = both.each(func(x dual) dual { _, tangent := x.split(level); return tangent })
	return y, dy.asDerivative()
}

// columns has the derivative of f by each float of at.
func (r *reference) columns(f mapping, at value) []value {
	n := len(at.floats())
	if n == 0 {
		f(at) // which may fail
	}
	return mapped(indices(n), func(k int) value {
		unit := slices.Repeat([]dual{{0}}, n)
		unit[k] = dual{1}
		_, dy := r.jvp(f, at, unit)
		return dy
	})
}

func (r *reference) vjp(f mapping, at, seed value) value {
	return at.filled(mapped(r.columns(f, at), func(column value) dual { return inner(column, seed) })).asDerivative()
}

func (r *reference) grad(f mapping) mapping {
	return func(at value) value { return r.vjp(f, at, float(1)) }
}

func (r *reference) jacobian(f mapping, at value) value {
	return transpose(group(mapped(r.columns(f, at), func(column value) value { return vector(column.floats()) })...))
}

func transpose(m value) value {
	columns := len(m.parts[0].parts)
	return group(mapped(indices(columns), func(j int) value {
		return group(mapped(m.parts, func(row value) value { require(len(row.parts) == columns); return row.parts[j] })...)
	})...)
}

func matvec(m, v value) value {
	return vector(mapped(m.parts, func(row value) dual { return inner(row, v) }))
}

func matmul(a, b value) value {
	return group(mapped(a.parts, func(row value) value { return matvec(transpose(b), row) })...)
}
