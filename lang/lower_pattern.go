package lang

// The fields of every variant can be read, whichever variant a value is. So a
// pattern needs no branch: it binds its variables, and gives one bool. A match is
// then a chain of ifs, whose last arm needs no test.

import (
	"slices"

	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/ir"
)

// bind binds the variables of a pattern that must match.
func (l *lowerer) bind(p syntax.Pattern, v value) { l.matches(p, v, true) }

// matches binds the variables of a pattern, and gives whether v matches. If it is
// certain to, nothing is tested but the lengths of arrays, and those are asserted.
func (l *lowerer) matches(p syntax.Pattern, v value, certain bool) *ir.Value {
	switch p := p.(type) {
	case *syntax.NamePattern:
		if meaning := l.meanings[p]; meaning != nil {
			return l.matches(meaning, v, certain)
		}
		l.bindVariable(l.declared[p], v)
	case *syntax.BindingPattern:
		l.bindVariable(l.declared[p.Name], v)
		return l.matches(p.Pattern, v, certain)
	case *syntax.TuplePattern, *syntax.StructPattern, *syntax.VariantPattern:
		ok := ir.BoolConst(true)
		if k := variantIndex(v.t, constructorName(p)); k >= 0 {
			if !certain {
				ok = l.isVariant(v, k)
			}
			v = partOf(v, k)
		}
		for i, inner := range fieldPatterns(p, v.t) {
			ok = l.both(ok, l.matches(inner, partOf(v, i), certain))
		}
		return ok
	case *syntax.ArrayPattern:
		return l.matchesArray(p, v, certain)
	case *syntax.OrPattern:
		return l.matchesAny(p, p.Choices, v)
	case *syntax.ValuePattern:
		if !certain {
			return l.matchesValue(p.Value, v)
		}
	}
	return ir.BoolConst(true)
}

func (l *lowerer) both(a, b *ir.Value) *ir.Value {
	switch {
	case isTrue(a):
		return b
	case isTrue(b):
		return a
	}
	return l.b.Binary(ir.OpAnd, a, b)
}

func (l *lowerer) matchesValue(x syntax.Expr, v value) *ir.Value {
	r, ok := x.(*syntax.Range)
	if !ok {
		return l.equal(v, l.expr(x))
	}
	within, below := ir.BoolConst(true), ir.OpLt
	if r.Low != nil {
		within = l.b.Binary(ir.OpGe, v.only(), l.expr(r.Low).only())
	}
	if r.Inclusive {
		below = ir.OpLe
	}
	if r.High != nil {
		within = l.both(within, l.b.Binary(below, v.only(), l.expr(r.High).only()))
	}
	return within
}

func (l *lowerer) matchesAny(whole syntax.Pattern, choices []syntax.Pattern, v value) *ir.Value {
	first := l.matches(choices[0], v, false)
	if len(choices) == 1 {
		return first
	}
	if len(l.namesDeclaredIn(whole)) == 0 {
		return l.b.Binary(ir.OpOr, first, l.matchesAny(whole, choices[1:], v))
	}
	return l.bindingEither(whole, first, func() *ir.Value { return ir.BoolConst(true) }, func() *ir.Value { return l.matchesAny(whole, choices[1:], v) })
}

// bindingEither branches between two ways to match a pattern, and joins what they bind.
func (l *lowerer) bindingEither(p syntax.Pattern, cond *ir.Value, then, otherwise func() *ir.Value) *ir.Value {
	variables := mapped(l.namesDeclaredIn(p), func(name *syntax.NamePattern) *variable { return l.declared[name] })
	arm := func(match func() *ir.Value) func() value {
		return func() value { return tuple(append([]value{leaf(match())}, mapped(variables, l.get)...)...) }
	}
	joined := l.branch(cond, arm(then), arm(otherwise))
	for i, v := range variables {
		l.declare(v, joined.part(1+i))
	}
	return joined.leaves[0]
}

func (l *lowerer) matchesArray(p *syntax.ArrayPattern, array value, certain bool) *ir.Value {
	defer l.at(p.Span())()
	rest, n, length := syntax.RestAt(p.Elems), len(p.Elems), l.length(array)
	elements := func() *ir.Value {
		ok := ir.BoolConst(true)
		for i, inner := range p.Elems {
			if at := ir.Index(i); rest < 0 || i < rest {
				ok = l.both(ok, l.matches(inner, l.element(array, at), certain))
			} else if i > rest {
				ok = l.both(ok, l.matches(inner, l.element(array, l.minus(length, ir.Index(len(p.Elems)-i))), certain))
			}
		}
		return ok
	}
	op, least := ir.OpEq, ""
	if rest >= 0 {
		op, least, n = ir.OpGe, "at least ", n-1
	}
	fits := l.b.Binary(op, length, ir.Index(n))
	if certain {
		l.b.Assert(fits, "this pattern needs an array of length "+least+"{}, but its length is {}", "name every element, or index the array", ir.Index(n), length)
		return elements()
	}
	return l.bindingEither(p, fits, elements, func() *ir.Value {
		for _, name := range l.namesDeclaredIn(p) {
			l.declare(l.declared[name], undefined(l.declared[name].t))
		}
		return ir.BoolConst(false)
	})
}

func (l *lowerer) match(x *syntax.Match) value {
	arms := x.Arms
	for arms[len(arms)-1].Guard != nil { // the others cover every value
		arms = arms[:len(arms)-1]
	}
	return l.firstArm(arms, l.scrutinee(x.X, mapped(arms, func(arm *syntax.Arm) syntax.Pattern { return arm.Pattern })...))
}

func (l *lowerer) firstArm(arms []*syntax.Arm, v value) value {
	arm := arms[0]
	defer l.at(arm.Pattern.Span())()
	ok := l.matches(arm.Pattern, v, len(arms) == 1)
	if arm.Guard != nil && isTrue(ok) {
		ok = l.expr(arm.Guard).only()
	} else if arm.Guard != nil {
		ok = l.branch(ok, func() value { return l.expr(arm.Guard) }, func() value { return leaf(ir.BoolConst(false)) }).only()
	}
	if len(arms) == 1 {
		return l.expr(arm.Body)
	}
	restDiverges := !slices.ContainsFunc(arms[1:], func(arm *syntax.Arm) bool { return !l.diverges(arm.Body) })
	return l.choose(ok, way{func() value { return l.expr(arm.Body) }, l.diverges(arm.Body)}, way{func() value { return l.firstArm(arms[1:], v) }, restDiverges})
}

func (l *lowerer) letElse(s *syntax.Let, v value) {
	l.choose(l.matches(s.Pattern, v, false), way{lower: unitValue}, l.wayOf(s.Else))
}
