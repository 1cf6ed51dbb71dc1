package lower

// The fields of every variant can be read, whichever variant a value is. So a
// pattern needs no branch: it binds its variables, and gives one bool. A match is
// then a chain of ifs, whose last arm needs no test.

import (
	"slices"

	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/ir"
	"github.com/adrepl/adrepl/lang/internal/check"
	"github.com/adrepl/adrepl/lang/internal/program"
	"github.com/adrepl/adrepl/lang/internal/typing"
)

// bind binds the variables of a pattern that must match.
func (l *Lowerer) bind(p syntax.Pattern, v Value) { l.matches(p, v, true) }

// matches binds the variables of a pattern, and gives whether v matches. If it is
// certain to, nothing is tested but the lengths of arrays, and those are asserted.
func (l *Lowerer) matches(p syntax.Pattern, v Value, certain bool) *ir.Value {
	switch p := p.(type) {
	case *syntax.NamePattern:
		if meaning := l.Meanings[p]; meaning != nil {
			return l.matches(meaning, v, certain)
		}
		l.bindVariable(l.Declared[p], v)
	case *syntax.BindingPattern:
		l.bindVariable(l.Declared[p.Name], v)
		return l.matches(p.Pattern, v, certain)
	case *syntax.TuplePattern, *syntax.StructPattern, *syntax.VariantPattern:
		ok := ir.BoolConst(true)
		if k := typing.VariantIndex(v.Type, check.ConstructorName(p)); k >= 0 {
			if !certain {
				ok = l.isVariant(v, k)
			}
			v = l.partOf(v, k)
		}
		for i, inner := range check.FieldPatterns(p, v.Type) {
			ok = l.both(ok, l.matches(inner, l.partOf(v, i), certain))
		}
		return ok
	case *syntax.ArrayPattern:
		return l.matchesArray(p, v, certain)
	case *syntax.OrPattern:
		if choice := l.chosen[p]; choice != nil {
			return l.matches(choice, v, false)
		}
		return l.matchesAny(p, p.Choices, v)
	case *syntax.ValuePattern:
		if !certain {
			return l.matchesValue(p.Value, v)
		}
	}
	return ir.BoolConst(true)
}

func (l *Lowerer) both(a, b *ir.Value) *ir.Value {
	switch {
	case isTrue(a):
		return b
	case isTrue(b):
		return a
	}
	return l.B.Binary(ir.OpAnd, a, b)
}

func (l *Lowerer) matchesValue(x syntax.Expr, v Value) *ir.Value {
	r, ok := x.(*syntax.Range)
	if !ok {
		return l.equal(v, l.Expr(x))
	}
	within, below := ir.BoolConst(true), ir.OpLt
	if r.Low != nil {
		within = l.B.Binary(ir.OpGe, v.Only(), l.Expr(r.Low).Only())
	}
	if r.Inclusive {
		below = ir.OpLe
	}
	if r.High != nil {
		within = l.both(within, l.B.Binary(below, v.Only(), l.Expr(r.High).Only()))
	}
	return within
}

func (l *Lowerer) matchesAny(whole syntax.Pattern, choices []syntax.Pattern, v Value) *ir.Value {
	first := l.matches(choices[0], v, false)
	if len(choices) == 1 {
		return first
	}
	if len(l.NamesDeclaredIn(whole)) == 0 {
		return l.B.Binary(ir.OpOr, first, l.matchesAny(whole, choices[1:], v))
	}
	return l.bindingEither(whole, first, func() *ir.Value { return ir.BoolConst(true) }, func() *ir.Value { return l.matchesAny(whole, choices[1:], v) })
}

// bindingEither branches between two ways to match a pattern, and joins what they bind.
func (l *Lowerer) bindingEither(p syntax.Pattern, cond *ir.Value, then, otherwise func() *ir.Value) *ir.Value {
	variables := lists.Map(l.NamesDeclaredIn(p), func(name *syntax.NamePattern) *program.Variable { return l.Declared[name] })
	variables = slices.DeleteFunc(variables, (*program.Variable).IsAlias)
	arm := func(match func() *ir.Value) func() Value {
		return func() Value { return Tuple(append([]Value{Leaf(match())}, lists.Map(variables, l.Get)...)...) }
	}
	joined := l.Branch(cond, arm(then), arm(otherwise))
	for i, v := range variables {
		l.declare(v, joined.Part(1+i))
	}
	return joined.Leaves[0]
}

func (l *Lowerer) matchesArray(p *syntax.ArrayPattern, array Value, certain bool) *ir.Value {
	defer l.at(p.Span())()
	rest, n, length := syntax.RestAt(p.Elems), len(p.Elems), l.Length(array)
	elements := func() *ir.Value {
		ok := ir.BoolConst(true)
		for i, inner := range p.Elems {
			if at := ir.Index(i); rest < 0 || i < rest {
				ok = l.both(ok, l.matches(inner, l.Element(array, at), certain))
			} else if i > rest {
				ok = l.both(ok, l.matches(inner, l.Element(array, l.Minus(length, ir.Index(len(p.Elems)-i))), certain))
			}
		}
		return ok
	}
	op, least := ir.OpEq, ""
	if rest >= 0 {
		op, least, n = ir.OpGe, "at least ", n-1
	}
	fits := l.B.Binary(op, length, ir.Index(n))
	if certain {
		l.B.Assert(fits, "this pattern needs an array of length "+least+"{}, but its length is {}", "name every element, or index the array", ir.Index(n), length)
		return elements()
	}
	return l.bindingEither(p, fits, elements, func() *ir.Value {
		for _, name := range l.NamesDeclaredIn(p) {
			l.declare(l.Declared[name], Undefined(l.Declared[name].Type))
		}
		return ir.BoolConst(false)
	})
}

func (l *Lowerer) match(x *syntax.Match) Value {
	arms := x.Arms
	for arms[len(arms)-1].Guard != nil { // the others cover every value
		arms = arms[:len(arms)-1]
	}
	return l.firstArm(x.Span(), arms, l.scrutinee(x.X, lists.Map(arms, func(arm *syntax.Arm) syntax.Pattern { return arm.Pattern })...))
}

// firstArm chooses among arms. The choice stands at a place that holds them all, since its value may come from any.
func (l *Lowerer) firstArm(at ir.Span, arms []*syntax.Arm, v Value) Value {
	arm := arms[0]
	defer l.at(arm.Pattern.Span())()
	if len(arms) == 1 {
		l.bind(arm.Pattern, v)
		return l.Expr(arm.Body)
	}
	ok := l.admits(arm, v)
	restDiverges := !slices.ContainsFunc(arms[1:], func(arm *syntax.Arm) bool { return !l.Diverges(arm.Body) })
	rest := func() Value { return l.firstArm(arms[1].Span().To(at), arms[1:], v) }
	l.B.Span = at
	return l.choose(ok, way{func() Value { return l.Expr(arm.Body) }, l.Diverges(arm.Body)}, way{rest, restDiverges})
}

// admits gives whether an arm is for v. If its guard fails for one choice of a pattern, the next is tried.
func (l *Lowerer) admits(arm *syntax.Arm, v Value) *ir.Value {
	if or := l.openChoice(arm.Pattern); or != nil && arm.Guard != nil {
		return l.admitsAny(arm, v, or, or.Choices)
	}
	switch ok := l.matches(arm.Pattern, v, false); {
	case arm.Guard == nil:
		return ok
	case isTrue(ok):
		return l.Expr(arm.Guard).Only()
	default:
		return l.Branch(ok, func() Value { return l.Expr(arm.Guard) }, func() Value { return Leaf(ir.BoolConst(false)) }).Only()
	}
}

func (l *Lowerer) admitsAny(arm *syntax.Arm, v Value, or *syntax.OrPattern, choices []syntax.Pattern) *ir.Value {
	l.chosen[or] = choices[0]
	first := l.admits(arm, v)
	if delete(l.chosen, or); len(choices) == 1 {
		return first
	}
	return l.bindingEither(arm.Pattern, first, func() *ir.Value { return ir.BoolConst(true) }, func() *ir.Value { return l.admitsAny(arm, v, or, choices[1:]) })
}

// openChoice is the first a | b in a pattern that declares variables and has not been decided, or nil.
func (l *Lowerer) openChoice(p syntax.Pattern) (open *syntax.OrPattern) {
	syntax.Walk(p, func(n syntax.Node) bool {
		or, isOr := n.(*syntax.OrPattern)
		if isOr && open == nil && l.chosen[or] != nil {
			open = l.openChoice(l.chosen[or])
		} else if isOr && open == nil && len(l.NamesDeclaredIn(or)) > 0 {
			open = or
		}
		return !isOr
	})
	return open
}

func (l *Lowerer) letElse(s *syntax.Let, v Value) {
	l.choose(l.matches(s.Pattern, v, false), way{lower: UnitValue}, l.wayOf(s.Else))
}
