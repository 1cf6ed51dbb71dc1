package check

import (
	"fmt"
	"math"
	"slices"

	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/ir"
	"github.com/adrepl/adrepl/lang/internal/fault"
	"github.com/adrepl/adrepl/lang/internal/typing"
)

// An Operation is a use of a binary operator. Its operands are nil for pow as a value.
type Operation struct {
	Op      syntax.Op
	Span    ir.Span
	X, Y    syntax.Expr
	assigns bool
}

func (c *Checker) unary(x *syntax.Unary) *typing.Type {
	if x.Op == syntax.Not {
		t := c.expr(x.X)
		if t.IsNumber() && c.Narrow(t, typing.Integers) {
			return t
		}
		c.fit(x.X, t, typing.ScalarOf(ir.Bool))
		return t
	}
	if literal, ok := x.X.(*syntax.Int); ok {
		c.Types[literal] = c.intLiteral(literal, -math.MinInt32)
		return c.Types[literal]
	}
	t := c.expr(x.X)
	if !t.IsNumber() {
		c.Afterwards(func() {
			if t.Core().IsBool() {
				fault.At(x.Span(), "write !"+Operand(x.X), "a bool cannot be negated with -")
			} else if t.HoldsFunc() {
				fault.At(x.Span(), fmt.Sprintf("make a closure: |x| -%s(x)", Operand(x.X)), "a function cannot be negated")
			}
			c.warnIfNoFloats(x.Span(), t)
		})
	}
	return t
}

func (c *Checker) binary(x *syntax.Binary) *typing.Type {
	if x.Op == syntax.And || x.Op == syntax.Or {
		c.condition(x.X)
		before := c.diverged
		c.condition(x.Y)
		c.diverged = before
		return typing.ScalarOf(ir.Bool)
	}
	o := Operation{Op: x.Op, Span: x.Span(), X: x.X, Y: x.Y}
	a, b := c.expr(x.X), c.expr(x.Y)
	switch {
	case x.Op.IsComparison():
		return c.comparison(o, a, b)
	case x.Op == syntax.Pow:
		return c.Power(o, a, b)
	case x.Op == syntax.Mul:
		c.warnIfRepeating(x, x.X, x.Y)
		c.warnIfRepeating(x, x.Y, x.X)
	}
	return c.arithmetic(o, a, b)
}

// warnIfRepeating knows that [0.0] * n repeats in Python.
func (c *Checker) warnIfRepeating(x *syntax.Binary, list, times syntax.Expr) {
	if help := repeatMend(list, times); help != "" && c.Types[times].Class()&^typing.Numbers == 0 && !c.Types[times].IsFloat() {
		c.Warn(x.Span(), help, "this scales the array, and does not repeat it")
	}
}

func repeatMend(list, times syntax.Expr) string {
	if array, ok := list.(*syntax.Array); ok && len(array.Elems) == 1 {
		return fmt.Sprintf("to repeat, write [%s; %s]", fault.Brief(array.Elems[0]), fault.Brief(times))
	}
	return ""
}

func (c *Checker) comparison(o Operation, a, b *typing.Type) *typing.Type {
	if !c.Unify(a, b) {
		c.misfit(o, a, b)
	}
	if !a.IsNumber() {
		c.Afterwards(func() {
			if a.HoldsFunc() {
				fault.At(o.Span, "compare their results", "functions cannot be compared")
			} else if o.Op != syntax.Eq && o.Op != syntax.Ne && !a.IsNumber() {
				fault.At(o.Span, "compare one number at a time", "%s compares numbers, but these are %s", o.Op, a)
			}
		})
	}
	return typing.ScalarOf(ir.Bool)
}

// arithmetic is the type of an operator that can also assign, as + does in +=.
func (c *Checker) arithmetic(o Operation, a, b *typing.Type) *typing.Type {
	if o.Op == syntax.MatMul {
		return c.product(o, a, b)
	} else if o.Op.IsBitwise() {
		return c.bitwise(o, a, b)
	}
	if a.IsNumber() && b.IsNumber() {
		if !c.Unify(a, b) {
			c.misfit(o, a, b)
		}
		return a
	}
	result := c.Fresh(typing.Anything)
	deepen := c.deepener(o, result)
	c.constrainOperator(result, []*typing.Type{a, b}, func() []*typing.Type {
		if result.IsNumber() && a.Class()&typing.Numbers != 0 && b.Class()&typing.Numbers != 0 {
			c.Narrow(a, typing.Numbers)
			c.Narrow(b, typing.Numbers)
		}
		t, awaited := c.combine(o, a, b)
		if t != nil && !c.Unify(t, result) {
			c.wrongResult(o, t, result)
		}
		if awaited != nil {
			deepen(max(a.Rank(), b.Rank()))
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
func (c *Checker) deepener(o Operation, result *typing.Type) func(rank int) {
	done := false
	return func(rank int) {
		if done || rank == 0 {
			return
		}
		done = true
		if t := typing.Nested(c.Fresh(typing.Anything), rank); !c.Unify(t, result) {
			c.wrongResult(o, t, result)
		}
	}
}

// preferOneDepth makes two arrays alike, if nothing says how deep one of them is.
func (c *Checker) preferOneDepth(a, b *typing.Type) {
	c.Constrain(typing.GuessLiterals, func() []*typing.Type {
		if a.Core().IsOpen() || b.Core().IsOpen() {
			return []*typing.Type{a.Core(), b.Core()}
		}
		return nil
	}, func() bool {
		return a.Is(typing.ArrayForm) && b.Is(typing.ArrayForm) && a.Core() != b.Core() && c.Unify(a, b)
	})
}

// constrainOperator lets an operator guess early if it must give an array and has
// none yet. So in |p, y| sum((p - y) ** 2) the array works its way back to p and y.
func (c *Checker) constrainOperator(result *typing.Type, operands []*typing.Type, try func() []*typing.Type, guess func() bool) {
	var waiting *typing.Constraint
	promoted := false
	waiting = c.Constrain(typing.GuessScalars, func() []*typing.Type {
		awaited := try()
		needsArray := result.Is(typing.ArrayForm) && !slices.ContainsFunc(operands, func(t *typing.Type) bool { return t.Is(typing.ArrayForm) })
		if needsArray && waiting != nil && !promoted {
			promoted, c.Stuck[typing.GuessArrays] = true, append(c.Stuck[typing.GuessArrays], waiting)
		}
		return awaited
	}, guess)
}

func (c *Checker) wrongResult(o Operation, got, want *typing.Type) {
	fault.At(o.Span, "", "expected %s, but this %s gives %s", Describe(want), o.Op, Describe(got))
}

func (c *Checker) guessOperands(result, a, b *typing.Type) {
	whole := result.Rank() > max(a.Rank(), b.Rank()) || result.IsRecord()
	for _, pair := range [][2]*typing.Type{{a, b}, {b, a}} {
		switch t, other := pair[0], pair[1]; {
		case !t.Core().IsOpen():
		case whole && c.Unify(t, result):
		case other.Core().IsInt():
			c.Narrow(t.Core(), typing.Integers)
		default:
			c.Narrow(t.Core(), typing.Floats)
		}
	}
}

// combine gives the type of a op b, if it is known, or else what it waits for.
func (c *Checker) combine(o Operation, a, b *typing.Type) (result *typing.Type, awaited []*typing.Type) {
	if a.Core().IsRecord() || b.Core().IsRecord() {
		return c.combineRecords(o, a, b), nil
	}
	for _, core := range []*typing.Type{a.Core(), b.Core()} {
		if core.IsOpen() {
			awaited = append(awaited, core)
		} else if !core.IsNumber() {
			c.misfit(o, a, b)
		}
	}
	if awaited != nil {
		return nil, awaited
	}
	if !c.Unify(a.Core(), b.Core()) {
		c.misfit(o, a, b)
	}
	return typing.Nested(a.Core(), max(a.Rank(), b.Rank())), nil
}

// combineRecords adds like to like, and scales by a float.
func (c *Checker) combineRecords(o Operation, a, b *typing.Type) *typing.Type {
	whole, factor, fits := a, b, false
	switch o.Op {
	case syntax.Add, syntax.Sub:
		fits = c.Unify(a, b)
	case syntax.Mul, syntax.Div:
		if o.Op == syntax.Mul && !a.Core().IsRecord() {
			whole, factor = b, a
		}
		if fits = c.Narrow(factor, typing.Floats); fits && !whole.HoldsFloat() {
			c.PreferFloats(whole)
		}
	}
	if !fits || whole.HoldsFunc() || whole.IsUnit() {
		c.misfit(o, a, b)
	}
	c.Afterwards(func() { c.warnIfNoFloats(o.Span, whole) })
	return whole
}

func (c *Checker) warnIfNoFloats(span ir.Span, t *typing.Type) {
	if t.Core().IsRecord() && !t.HoldsFloat() {
		c.Warn(span, "write the numbers as floats, or work field by field", "this changes nothing: arithmetic on %s leaves integer and bool fields as they are", t)
	}
}

// Power is the type of base ** exponent.
func (c *Checker) Power(o Operation, base, exponent *typing.Type) *typing.Type {
	result := c.Fresh(typing.Anything)
	deepen := c.deepener(o, result)
	c.constrainOperator(result, []*typing.Type{base, exponent}, func() []*typing.Type {
		if result.IsNumber() && base.IsOpen() {
			c.Narrow(base, typing.Floats)
		}
		if base.Core().IsOpen() {
			deepen(base.Rank())
		}
		if base.Core().IsOpen() || exponent.Core().IsOpen() {
			return []*typing.Type{base.Core(), exponent.Core(), result}
		}
		if !c.Narrow(base.Core(), typing.Floats) {
			fault.At(o.Span, baseMend(o, base, exponent), "the base of a power must be a float, but this is %s", Describe(base))
		}
		if !exponent.Core().IsNumber() {
			c.misfit(o, base, exponent)
		}
		if t := typing.Nested(base, exponent.Rank()-base.Rank()); !c.Unify(t, result) {
			c.wrongResult(o, t, result)
		}
		c.exponent(o, base, exponent)
		return nil
	}, func() bool {
		if base.IsOpen() && result.Is(typing.ArrayForm) && !exponent.Is(typing.ArrayForm) {
			c.Unify(base, result)
		}
		c.Narrow(base.Core(), typing.Floats)
		if exponent.Core().IsOpen() {
			c.Narrow(exponent.Core(), typing.Floats)
		}
		return true
	})
	return result
}

// baseMend knows that between integers Python's ** is an integer, and Rust's ^ is not a power.
func baseMend(o Operation, base, exponent *typing.Type) string {
	mend := CastMend(o.X, base, typing.ScalarOf(ir.F64))
	if o.X == nil || !base.IsInt() || exponent.Class()&typing.Integers == 0 {
		return mend
	}
	return fmt.Sprintf("%s; for an integer power, write pow(%s, %s), and for an exclusive or, xor(%[2]s, %[3]s)", mend, fault.Brief(o.X), fault.Brief(o.Y))
}

// exponent gives a float exponent the type of its base. Its literals are floats
// unless something says otherwise.
func (c *Checker) exponent(o Operation, base, exponent *typing.Type) {
	core := exponent.Core()
	if _, bare := o.Y.(*syntax.Int); bare {
		c.Narrow(core, typing.Floats)
	}
	var waiting *typing.Constraint
	waiting = c.Constrain(typing.GuessLast, func() []*typing.Type {
		if core.Class() == typing.Numbers {
			return []*typing.Type{core}
		}
		if core.IsFloat() && !c.Unify(core, base.Core()) {
			c.misfit(o, base, exponent)
		}
		return nil
	}, func() bool {
		if o.Y == nil || hasLiteral(o.Y) {
			c.Narrow(core, typing.Floats)
		} else {
			waiting.Done = true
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
func (c *Checker) misfit(o Operation, a, b *typing.Type) {
	reason := ""
	switch {
	case a.Find().GradientOf != "" || b.Find().GradientOf != "":
		reason = ": a gradient has a part for each parameter that is not no_diff"
	case a.IsNumber() && b.IsNumber() && (a.IsFloat() && b.IsInt() || o.assigns):
		reason = fmt.Sprintf(" without an `as %s`", a)
	case a.IsNumber() && b.IsNumber():
		reason = fmt.Sprintf(" without an `as %s`", b)
	}
	fault.At(o.Span, operatorMend(o, a, b), "%s cannot combine %s and %s%s", o.Op, Describe(a), Describe(b), reason)
}

func operatorMend(o Operation, a, b *typing.Type) string {
	if o.X == nil {
		return ""
	}
	for _, side := range []struct {
		x, other syntax.Expr
		t, with  *typing.Type
	}{{o.Y, o.X, b, a}, {o.X, o.Y, a, b}} {
		switch t := side.t.Find(); {
		case t.GradientOf != "":
			return gradientMend(t)
		case t.Form == typing.FuncForm:
			return fmt.Sprintf("%s is a function: call it, as in %s(x)", fault.Brief(side.x), Operand(side.x))
		case o.Op == syntax.Mul && t.IsInt() && repeatMend(side.other, side.x) != "":
			return repeatMend(side.other, side.x)
		case t.Core().IsBool() && side.with.Core().IsNumber():
			return CastMend(side.x, t, side.with.Core())
		}
	}
	switch {
	case o.Op.IsComparison() && a.Rank() != b.Rank():
		return "compare one element at a time, in a loop or with map"
	case a.Core().IsRecord() || b.Core().IsRecord():
		return "a tuple or struct can be added to or subtracted from one of its type, and multiplied or divided by a float"
	case a.Core().IsInt() && b.Core().IsFloat() && o.assigns:
		return fmt.Sprintf("make %s a float, or convert: %s as %s", fault.Brief(o.X), Operand(o.Y), a.Core())
	}
	if a.Core().IsFloat() && b.Core().IsInt() || o.assigns {
		return CastMend(o.Y, b, a.Core())
	}
	return CastMend(o.X, a, b.Core())
}
