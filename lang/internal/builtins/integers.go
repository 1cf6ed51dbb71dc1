package builtins

import (
	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/ir"
	"github.com/adrepl/adrepl/lang/internal/check"
	"github.com/adrepl/adrepl/lang/internal/lower"
	"github.com/adrepl/adrepl/lang/internal/program"
	"github.com/adrepl/adrepl/lang/internal/typing"
)

func xorBuiltin() *builtin {
	return &builtin{
		Builtin: program.Builtin{Name: "xor", Least: 2, Most: 2},
		check: func(c *check.Checker, u *check.Use) *typing.Type {
			c.Need(u, 1, u.Args[0])
			c.NeedBits(u.Span, "xor", u.Args[0])
			return u.Args[0]
		},
		lower: func(l *lower.Lowerer, args []lower.Value, t *typing.Type) lower.Value {
			op := ir.OpXor
			if t.IsBool() {
				op = ir.OpNe
			}
			return lower.Leaf(l.B.Binary(op, args[0].Only(), args[1].Only()))
		},
	}
}

// checkPow is the type of pow(x, y), which is x ** y unless x is an integer. A bare
// literal is not one unless something says so: pow(2, -1) is 0.5.
func checkPow(c *check.Checker, u *check.Use) *typing.Type {
	base, exponent, result := u.Args[0], u.Args[1], c.Fresh(typing.Anything)
	if base.IsNumber() && exponent.IsNumber() {
		result = base
	}
	whole := u.Call != nil && (u.Call.Method || base.IsNumber())
	c.Constrain(typing.GuessLiterals, func() []*typing.Type {
		whole = whole && base.Class()&exponent.Class()&result.Class()&typing.Integers != 0
		switch {
		case !whole:
			gives(c, u, powerCall(c, u), result)
		case !base.IsInt() && !result.IsInt():
			return []*typing.Type{base, exponent, result}
		default:
			c.Narrow(base, typing.Integers)
			c.Narrow(exponent, typing.Integers)
			gives(c, u, base, result)
		}
		return nil
	}, func() bool {
		whole = false
		return true
	})
	return result
}

func powerCall(c *check.Checker, u *check.Use) *typing.Type {
	return c.Power(check.Operation{Op: syntax.Pow, Span: u.Span, X: u.Expr(0), Y: u.Expr(1)}, u.Args[0], u.Args[1])
}

func integerPower(l *lower.Lowerer, base, exponent lower.Value) lower.Value {
	if n := exponent.Only(); n.IsConst() && n.Int() == 2 {
		return lower.Leaf(l.B.Binary(ir.OpMul, base.Only(), base.Only()))
	}
	return l.LibraryCall("integer_power", base.Type.Kind, base, exponent)
}
