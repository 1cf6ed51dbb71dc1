package lang

import (
	"fmt"

	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/ir"
)

// The operations that only integers have: & | << >>, xor, and pow with an integer for its result.

func isShift(op syntax.Op) bool { return op == syntax.Shl || op == syntax.Shr }

// bitwise is the type of & | << or >>.
func (c *checker) bitwise(o operation, a, b *typ) *typ {
	if isShift(o.op) {
		if !c.narrow(a, integers) || !c.narrow(b, integers) {
			fail(o.span, "", "%s shifts an integer by an integer, but these are %s and %s", o.op, describe(a), describe(b))
		}
		return a
	}
	if !c.unify(a, b) {
		c.misfit(o, a, b)
	}
	c.needBits(o.span, o.op.String(), a)
	return a
}

// needBits holds t to be an integer or a bool.
func (c *checker) needBits(at ir.Span, operator string, t *typ) {
	c.constrain(guessLiterals, func() []*typ {
		if t.isOpen() {
			return []*typ{t}
		}
		if !t.isBool() && !c.narrow(t, integers) {
			fail(at, "", "%s works on the bits of integers and bools, but these are %s", operator, describe(t))
		}
		return nil
	}, func() bool { return c.narrow(t, integers) })
}

func (l *lowerer) bitwise(op syntax.Op, x, y *ir.Value) *ir.Value {
	kind := x.Type.Kind
	if isShift(op) {
		width := 64
		if kind == ir.I32 {
			width = 32
		}
		n := l.convert(y, ir.I64)
		if !n.IsConst() || n.Int() < 0 || n.Int() >= int64(width) {
			l.b.Assert(l.b.Binary(ir.OpAnd, l.b.Binary(ir.OpLe, ir.Index(0), n), l.b.Binary(ir.OpLt, n, ir.Index(width))),
				fmt.Sprintf("an %s cannot be shifted by {}", kind), fmt.Sprintf("shift by 0 to %d", width-1), n)
		}
		y = l.convert(y, kind)
	}
	ops := map[syntax.Op]ir.Op{syntax.BitAnd: ir.OpBitAnd, syntax.BitOr: ir.OpBitOr, syntax.Shl: ir.OpShl, syntax.Shr: ir.OpShr}
	if kind == ir.Bool {
		ops = map[syntax.Op]ir.Op{syntax.BitAnd: ir.OpAnd, syntax.BitOr: ir.OpOr}
	}
	return l.b.Binary(ops[op], x, y)
}

func xorBuiltin() *builtin {
	return &builtin{
		name: "xor", least: 2, most: 2,
		check: func(c *checker, u *use) *typ {
			c.need(u, 1, u.args[0])
			c.needBits(u.span, "xor", u.args[0])
			return u.args[0]
		},
		lower: func(l *lowerer, args []value, t *typ) value {
			op := ir.OpXor
			if t.isBool() {
				op = ir.OpNe
			}
			return leaf(l.b.Binary(op, args[0].only(), args[1].only()))
		},
	}
}

// checkPow is the type of pow(x, y), which is x ** y unless x is an integer. A bare
// literal is not one unless something says so: pow(2, -1) is 0.5.
func checkPow(c *checker, u *use) *typ {
	base, exponent, result := u.args[0], u.args[1], c.fresh(anything)
	if base.isNumber() && exponent.isNumber() {
		result = base
	}
	whole := u.call != nil && (u.call.Method || base.isNumber())
	c.constrain(guessLiterals, func() []*typ {
		whole = whole && base.class()&exponent.class()&result.class()&integers != 0
		switch {
		case !whole:
			c.gives(u, c.powerCall(u), result)
		case !base.isInt() && !result.isInt():
			return []*typ{base, exponent, result}
		default:
			c.narrow(base, integers)
			c.narrow(exponent, integers)
			c.gives(u, base, result)
		}
		return nil
	}, func() bool {
		whole = false
		return true
	})
	return result
}

func (c *checker) powerCall(u *use) *typ {
	return c.power(operation{op: syntax.Pow, span: u.span, x: u.expr(0), y: u.expr(1)}, u.args[0], u.args[1])
}

func (l *lowerer) integerPower(base, exponent value) value {
	if n := exponent.only(); n.IsConst() && n.Int() == 2 {
		return leaf(l.b.Binary(ir.OpMul, base.only(), base.only()))
	}
	return l.libraryCall("integer_power", base.t.kind, base, exponent)
}
