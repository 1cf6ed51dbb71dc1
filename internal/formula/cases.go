package formula

import (
	"math/big"
	"slices"
)

// A truth value is a formula too: 1, 0, a bool symbol, or a call of a
// comparison, of "!", "&&" or "||", or of a built-in such as is_nan.

var opposites = map[string]string{"<": ">=", ">=": "<", ">": "<=", "<=": ">", "==": "!=", "!=": "=="}

var mirrors = map[string]string{"<": ">", ">": "<", "<=": ">=", ">=": "<=", "==": "==", "!=": "!="}

func isComparison(e *expr) bool { return e.kind == call && opposites[e.name] != "" }

// holds reports whether a comparison is true of two numbers whose difference has this sign.
func holds(comparison string, sign int) bool {
	switch comparison {
	case "<":
		return sign < 0
	case ">":
		return sign > 0
	case "==":
		return sign == 0
	}
	return !holds(opposites[comparison], sign)
}

func (a *algebra) truth(b bool) *expr {
	if b {
		return a.one
	}
	return a.zero
}

// compare treats its operands as real numbers: finite, and never NaN.
func (a *algebra) compare(comparison string, x, y *expr) *expr {
	infinity := a.symbol("INF")
	signOfInfinity := map[*expr]int{infinity: 1, a.neg(infinity): -1}
	switch {
	case x == y:
		return a.truth(holds(comparison, 0))
	case signOfInfinity[x] != signOfInfinity[y]:
		return a.truth(holds(comparison, signOfInfinity[x]-signOfInfinity[y]))
	case x.kind == number && y.kind == number:
		return a.truth(holds(comparison, x.value.Cmp(y.value)))
	case x.kind == number:
		return a.call(mirrors[comparison], y, x)
	}
	return a.call(comparison, x, y)
}

func (a *algebra) not(c *expr) *expr {
	switch {
	case c.kind == number:
		return a.truth(c == a.zero)
	case isComparison(c):
		return a.call(opposites[c.name], c.args...)
	case c.kind == call && c.name == "!":
		return c.args[0]
	}
	return a.call("!", c)
}

// A bound is a comparison of a subject, which is one formula or the difference of two, with a number.
type bound struct {
	subject    [2]*expr
	comparison string
	limit      *big.Rat
}

func boundOf(c *expr) bound {
	x, y := c.args[0], c.args[1]
	switch {
	case y.kind == number:
		return bound{[2]*expr{x}, c.name, y.value}
	case x.id > y.id:
		return bound{[2]*expr{y, x}, mirrors[c.name], rat(0)}
	}
	return bound{[2]*expr{x, y}, c.name, rat(0)}
}

// possible reports whether c may hold where all the facts do. It compares only
// the facts that have c's subject, at each of their limits and just beside it.
func (a *algebra) possible(c *expr, facts []*expr) bool {
	if !isComparison(c) {
		return !slices.Contains(facts, a.not(c))
	}
	bounds := []bound{boundOf(c)}
	for _, fact := range facts {
		if isComparison(fact) && boundOf(fact).subject == bounds[0].subject {
			bounds = append(bounds, boundOf(fact))
		}
	}
	for _, at := range bounds {
		for side := -1; side <= 1; side++ {
			fails := func(b bound) bool { return !holds(b.comparison, 2*at.limit.Cmp(b.limit)+side) }
			if !slices.ContainsFunc(bounds, fails) {
				return true
			}
		}
	}
	return false
}

// A tree is a formula by cases: a value, or a condition and the formulas on each side of it.
type tree struct {
	value           *expr
	condition       *expr
	then, otherwise *tree
}

func (t *tree) equal(u *tree) bool {
	if t.condition == nil || t.condition != u.condition {
		return t.condition == u.condition && t.value == u.value
	}
	return t.then.equal(u.then) && t.otherwise.equal(u.otherwise)
}

// A piece is a value and the conditions under which a formula has it.
type piece struct {
	value *expr
	when  []*expr
}

func (a *algebra) pieces(t *tree, when []*expr) []piece {
	if t.condition == nil {
		return []piece{{a.simplify(a.under(when, t.value, map[*expr]*expr{})), a.tidy(when)}}
	}
	when = slices.Clip(when)
	return append(a.pieces(t.then, append(when, t.condition)), a.pieces(t.otherwise, append(when, a.not(t.condition)))...)
}

// under is e without the kinks that facts decide: abs(x) is x where x > 0.
func (a *algebra) under(facts []*expr, e *expr, done map[*expr]*expr) *expr {
	if len(facts) == 0 || e.size > maxSimplified {
		return e
	}
	if done[e] != nil {
		return done[e]
	}
	out := a.rebuild(e, func(operand *expr) *expr { return a.under(facts, operand, done) })
	if out.kind == call {
		x, y := out.args[0], a.zero
		if isChoice(out) {
			y = out.args[1]
		}
		always := func(comparison string) bool {
			c := a.compare(comparison, x, y)
			return c == a.one || c != a.zero && !a.possible(a.not(c), facts)
		}
		sides := map[string][2]*expr{"abs": {x, a.neg(x)}, "relu": {x, y}, "max": {x, y}, "min": {y, x}, "sign": {a.one, a.neg(a.one)}}
		above, below := ">=", "<="
		if out.name == "sign" {
			above, below = ">", "<"
		}
		if side, isKink := sides[out.name]; isKink && always(above) {
			out = side[0]
		} else if isKink && always(below) {
			out = side[1]
		}
	}
	done[e] = out
	return out
}

// tidy drops the conditions that the others imply, and says x == y for x <= y && x >= y.
func (a *algebra) tidy(when []*expr) []*expr {
	when = slices.Clone(when)
	for i, c := range when {
		if c.name != "<=" && c.name != ">=" && c.name != "!=" || !isComparison(c) {
			continue
		}
		var left []*expr
		for _, comparison := range []string{"<", "==", ">"} {
			if narrower := a.call(comparison, c.args...); a.possible(narrower, when) {
				left = append(left, narrower)
			}
		}
		if len(left) == 1 {
			when[i] = left[0]
		}
	}
	for i := 0; i < len(when); {
		if others := slices.Concat(when[:i], when[i+1:]); !a.possible(a.not(when[i]), others) {
			when = others
		} else {
			i++
		}
	}
	return when
}
