package lang

import (
	"fmt"
	"math"
	"slices"

	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/ir"
)

// An operation is a use of a binary operator. Its operands are nil for pow as a value.
type operation struct {
	op      syntax.Op
	span    ir.Span
	x, y    syntax.Expr
	assigns bool
}

func (c *checker) unary(x *syntax.Unary) *typ {
	if x.Op == syntax.Not {
		t := c.expr(x.X)
		if t.isNumber() && c.narrow(t, integers) {
			return t
		}
		c.fit(x.X, t, scalar(ir.Bool))
		return t
	}
	if literal, ok := x.X.(*syntax.Int); ok {
		c.types[literal] = c.intLiteral(literal, -math.MinInt32)
		return c.types[literal]
	}
	t := c.expr(x.X)
	if !t.isNumber() {
		c.afterwards(func() {
			if t.core().isBool() {
				fail(x.Span(), "write !"+operand(x.X), "a bool cannot be negated with -")
			} else if t.holdsFunc() {
				fail(x.Span(), fmt.Sprintf("make a closure: |x| -%s(x)", operand(x.X)), "a function cannot be negated")
			}
			c.warnIfNoFloats(x.Span(), t)
		})
	}
	return t
}

func (c *checker) binary(x *syntax.Binary) *typ {
	if x.Op == syntax.And || x.Op == syntax.Or {
		c.condition(x.X)
		before := c.diverged
		c.condition(x.Y)
		c.diverged = before
		return scalar(ir.Bool)
	}
	o := operation{op: x.Op, span: x.Span(), x: x.X, y: x.Y}
	a, b := c.expr(x.X), c.expr(x.Y)
	switch {
	case x.Op.IsComparison():
		return c.comparison(o, a, b)
	case x.Op == syntax.Pow:
		return c.power(o, a, b)
	case x.Op == syntax.Mul:
		c.warnIfRepeating(x, x.X, x.Y)
		c.warnIfRepeating(x, x.Y, x.X)
	}
	return c.arithmetic(o, a, b)
}

// warnIfRepeating knows that [0.0] * n repeats in Python.
func (c *checker) warnIfRepeating(x *syntax.Binary, list, times syntax.Expr) {
	if help := repeatMend(list, times); help != "" && c.types[times].class()&^numbers == 0 && !c.types[times].isFloat() {
		c.warn(x.Span(), help, "this scales the array, and does not repeat it")
	}
}

func repeatMend(list, times syntax.Expr) string {
	if array, ok := list.(*syntax.Array); ok && len(array.Elems) == 1 {
		return fmt.Sprintf("to repeat, write [%s; %s]", brief(array.Elems[0]), brief(times))
	}
	return ""
}

func (c *checker) comparison(o operation, a, b *typ) *typ {
	if !c.unify(a, b) {
		c.misfit(o, a, b)
	}
	if !a.isNumber() {
		c.afterwards(func() {
			if a.holdsFunc() {
				fail(o.span, "compare their results", "functions cannot be compared")
			} else if o.op != syntax.Eq && o.op != syntax.Ne && !a.isNumber() {
				fail(o.span, "compare one number at a time", "%s compares numbers, but these are %s", o.op, a)
			}
		})
	}
	return scalar(ir.Bool)
}

// arithmetic is the type of an operator that can also assign, as + does in +=.
func (c *checker) arithmetic(o operation, a, b *typ) *typ {
	if o.op == syntax.MatMul {
		return c.product(o, a, b)
	} else if o.op.IsBitwise() {
		return c.bitwise(o, a, b)
	}
	if a.isNumber() && b.isNumber() {
		if !c.unify(a, b) {
			c.misfit(o, a, b)
		}
		return a
	}
	result := c.fresh(anything)
	deepen := c.deepener(o, result)
	c.constrainOperator(result, []*typ{a, b}, func() []*typ {
		if result.isNumber() && a.class()&numbers != 0 && b.class()&numbers != 0 {
			c.narrow(a, numbers)
			c.narrow(b, numbers)
		}
		t, awaited := c.combine(o, a, b)
		if t != nil && !c.unify(t, result) {
			c.wrongResult(o, t, result)
		}
		if awaited != nil {
			deepen(max(a.rank(), b.rank()))
			return append(awaited, result)
		}
		return nil
	}, func() bool {
		c.guessOperands(result, a, b)
		return true
	})
	c.preferOneDepth(a, b)
	return result
}

// deepener gives a function which says that a result is an array of at least some depth.
// It does so only once, or a[0] = a + 1.0 would deepen a without end.
func (c *checker) deepener(o operation, result *typ) func(rank int) {
	done := false
	return func(rank int) {
		if done || rank == 0 {
			return
		}
		done = true
		if t := nested(c.fresh(anything), rank); !c.unify(t, result) {
			c.wrongResult(o, t, result)
		}
	}
}

// preferOneDepth makes two arrays alike, if nothing says how deep one of them is.
func (c *checker) preferOneDepth(a, b *typ) {
	c.constrain(guessLiterals, func() []*typ {
		if a.core().isOpen() || b.core().isOpen() {
			return []*typ{a.core(), b.core()}
		}
		return nil
	}, func() bool { return a.is(arrayForm) && b.is(arrayForm) && a.core() != b.core() && c.unify(a, b) })
}

// constrainOperator lets an operator guess early if it must give an array and has
// none yet. So in |p, y| sum((p - y) ** 2) the array works its way back to p and y.
func (c *checker) constrainOperator(result *typ, operands []*typ, try func() []*typ, guess func() bool) {
	var waiting *constraint
	promoted := false
	waiting = c.constrain(guessScalars, func() []*typ {
		awaited := try()
		needsArray := result.is(arrayForm) && !slices.ContainsFunc(operands, func(t *typ) bool { return t.is(arrayForm) })
		if needsArray && waiting != nil && !promoted {
			promoted, c.stuck[guessArrays] = true, append(c.stuck[guessArrays], waiting)
		}
		return awaited
	}, guess)
}

func (c *checker) wrongResult(o operation, got, want *typ) {
	fail(o.span, "", "expected %s, but this %s gives %s", describe(want), o.op, describe(got))
}

func (c *checker) guessOperands(result, a, b *typ) {
	whole := result.rank() > max(a.rank(), b.rank()) || result.isRecord()
	for _, pair := range [][2]*typ{{a, b}, {b, a}} {
		switch t, other := pair[0], pair[1]; {
		case !t.core().isOpen():
		case whole && c.unify(t, result):
		case other.core().isInt():
			c.narrow(t.core(), integers)
		default:
			c.narrow(t.core(), floats)
		}
	}
}

// combine gives the type of a op b, if it is known, or else what it waits for.
func (c *checker) combine(o operation, a, b *typ) (result *typ, awaited []*typ) {
	if a.core().isRecord() || b.core().isRecord() {
		return c.combineRecords(o, a, b), nil
	}
	for _, core := range []*typ{a.core(), b.core()} {
		if core.isOpen() {
			awaited = append(awaited, core)
		} else if !core.isNumber() {
			c.misfit(o, a, b)
		}
	}
	if awaited != nil {
		return nil, awaited
	}
	if !c.unify(a.core(), b.core()) {
		c.misfit(o, a, b)
	}
	return nested(a.core(), max(a.rank(), b.rank())), nil
}

// combineRecords adds like to like, and scales by a float.
func (c *checker) combineRecords(o operation, a, b *typ) *typ {
	whole, factor, fits := a, b, false
	switch o.op {
	case syntax.Add, syntax.Sub:
		fits = c.unify(a, b)
	case syntax.Mul, syntax.Div:
		if o.op == syntax.Mul && !a.core().isRecord() {
			whole, factor = b, a
		}
		if fits = c.narrow(factor, floats); fits && !whole.holdsFloat() {
			c.preferFloats(whole)
		}
	}
	if !fits || whole.holdsFunc() || whole.isUnit() {
		c.misfit(o, a, b)
	}
	c.afterwards(func() { c.warnIfNoFloats(o.span, whole) })
	return whole
}

func (c *checker) warnIfNoFloats(span ir.Span, t *typ) {
	if t.core().isRecord() && !t.holdsFloat() {
		c.warn(span, "write the numbers as floats, or work field by field", "this changes nothing: arithmetic on %s leaves integer and bool fields as they are", t)
	}
}

// power is the type of base ** exponent.
func (c *checker) power(o operation, base, exponent *typ) *typ {
	result := c.fresh(anything)
	deepen := c.deepener(o, result)
	c.constrainOperator(result, []*typ{base, exponent}, func() []*typ {
		if result.isNumber() && base.isOpen() {
			c.narrow(base, floats)
		}
		if base.core().isOpen() {
			deepen(base.rank())
		}
		if base.core().isOpen() || exponent.core().isOpen() {
			return []*typ{base.core(), exponent.core(), result}
		}
		if !c.narrow(base.core(), floats) {
			fail(o.span, baseMend(o, base, exponent), "the base of a power must be a float, but this is %s", describe(base))
		}
		if !exponent.core().isNumber() {
			c.misfit(o, base, exponent)
		}
		if t := nested(base, exponent.rank()-base.rank()); !c.unify(t, result) {
			c.wrongResult(o, t, result)
		}
		c.exponent(o, base, exponent)
		return nil
	}, func() bool {
		if base.isOpen() && result.is(arrayForm) && !exponent.is(arrayForm) {
			c.unify(base, result)
		}
		c.narrow(base.core(), floats)
		if exponent.core().isOpen() {
			c.narrow(exponent.core(), floats)
		}
		return true
	})
	return result
}

// baseMend knows that between integers Python's ** is an integer, and Rust's ^ is not a power.
func baseMend(o operation, base, exponent *typ) string {
	mend := castMend(o.x, base, scalar(ir.F64))
	if o.x == nil || !base.isInt() || exponent.class()&integers == 0 {
		return mend
	}
	return fmt.Sprintf("%s; for an integer power, write pow(%s, %s), and for an exclusive or, xor(%[2]s, %[3]s)", mend, brief(o.x), brief(o.y))
}

// exponent gives a float exponent the type of its base. Its literals are floats
// unless something says otherwise.
func (c *checker) exponent(o operation, base, exponent *typ) {
	core := exponent.core()
	if _, bare := o.y.(*syntax.Int); bare {
		c.narrow(core, floats)
	}
	var waiting *constraint
	waiting = c.constrain(guessLast, func() []*typ {
		if core.class() == numbers {
			return []*typ{core}
		}
		if core.isFloat() && !c.unify(core, base.core()) {
			c.misfit(o, base, exponent)
		}
		return nil
	}, func() bool {
		if o.y == nil || hasLiteral(o.y) {
			c.narrow(core, floats)
		} else {
			waiting.done = true
		}
		return true
	})
}

func hasLiteral(x syntax.Expr) bool {
	switch x := x.(type) {
	case *syntax.Int:
		return true
	case *syntax.Unary:
		return hasLiteral(x.X)
	case *syntax.Binary:
		return hasLiteral(x.Y) || hasLiteral(x.X)
	case *syntax.Array:
		return slices.ContainsFunc(x.Elems, hasLiteral)
	}
	return false
}

// misfit reports operands that an operator cannot combine.
func (c *checker) misfit(o operation, a, b *typ) {
	reason := ""
	switch {
	case a.find().gradientOf != "" || b.find().gradientOf != "":
		reason = ": a gradient has a part for each parameter that is not no_diff"
	case a.isNumber() && b.isNumber() && (a.isFloat() && b.isInt() || o.assigns):
		reason = fmt.Sprintf(" without an `as %s`", a)
	case a.isNumber() && b.isNumber():
		reason = fmt.Sprintf(" without an `as %s`", b)
	}
	fail(o.span, operatorMend(o, a, b), "%s cannot combine %s and %s%s", o.op, describe(a), describe(b), reason)
}

func operatorMend(o operation, a, b *typ) string {
	if o.x == nil {
		return ""
	}
	for _, side := range []struct {
		x, other syntax.Expr
		t, with  *typ
	}{{o.y, o.x, b, a}, {o.x, o.y, a, b}} {
		switch t := side.t.find(); {
		case t.gradientOf != "":
			return gradientMend(t)
		case t.form == funcForm:
			return fmt.Sprintf("%s is a function: call it, as in %s(x)", brief(side.x), operand(side.x))
		case o.op == syntax.Mul && t.isInt() && repeatMend(side.other, side.x) != "":
			return repeatMend(side.other, side.x)
		case t.core().isBool() && side.with.core().isNumber():
			return castMend(side.x, t, side.with.core())
		}
	}
	switch {
	case o.op.IsComparison() && a.rank() != b.rank():
		return "compare one element at a time, in a loop or with map"
	case a.core().isRecord() || b.core().isRecord():
		return "a tuple or struct can be added to or subtracted from one of its type, and multiplied or divided by a float"
	case a.core().isInt() && b.core().isFloat() && o.assigns:
		return fmt.Sprintf("make %s a float, or convert: %s as %s", brief(o.x), operand(o.y), a.core())
	}
	if a.core().isFloat() && b.core().isInt() || o.assigns {
		return castMend(o.y, b, a.core())
	}
	return castMend(o.x, a, b.core())
}
