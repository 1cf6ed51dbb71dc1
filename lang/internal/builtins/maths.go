package builtins

import (
	"fmt"
	"math"
	"slices"

	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/ir"
	"github.com/adrepl/adrepl/lang/internal/check"
	"github.com/adrepl/adrepl/lang/internal/fault"
	"github.com/adrepl/adrepl/lang/internal/lower"
	"github.com/adrepl/adrepl/lang/internal/program"
	"github.com/adrepl/adrepl/lang/internal/typing"
)

// extendMaths lets the functions of several numbers take what the operators take, and min and max any number of them.
func extendMaths(all map[string]*builtin) {
	pow, powi := all["pow"], all["powi"]
	pow.check = checkPow
	powi.check = func(c *check.Checker, u *check.Use) *typing.Type {
		c.NeedInteger(u, 1)
		return powerCall(c, u)
	}
	pow.lower, pow.Elementwise = power, true
	powi.lower, powi.Elementwise = power, true
	all["xor"] = xorBuiltin()
	for _, name := range []string{"min", "max", "clamp", "hypot", "atan2"} {
		broadcastArguments(all[name])
	}
	extendToMany(all["min"], "minimum")
	extendToMany(all["max"], "maximum")
}

// extendToMany gives more than two numbers to the reduction, which shares a tie equally among them.
func extendToMany(b *builtin, reduction string) {
	lowerTwo := b.lower
	b.Most = program.AnyNumber
	b.lower = func(l *lower.Lowerer, args []lower.Value, t *typing.Type) lower.Value {
		switch last := len(args) - 1; {
		case last == 1:
			return lowerTwo(l, args, t)
		case t.Core().IsInt() || hasUsersRules(l, b):
			others := l.CallBuiltin(&b.Builtin, args[:last], typing.Nested(t.Core(), lower.Deepest(lower.LeavesOf(args[:last]))))
			return l.CallBuiltin(&b.Builtin, []lower.Value{others, args[last]}, t)
		}
		return lower.Leaf(l.Elementwise(b.Name, b.Name, func(l *lower.Lowerer, xs []*ir.Value) *ir.Value {
			return l.LibraryCall(reduction, xs[0].Type.Kind, l.ArrayOfValues(typing.ArrayOf(t.Core()), lists.Map(xs, lower.Leaf))).Only()
		}, lower.LeavesOf(args)...))
	}
}

// makeElementwise extends a function of one number to arrays of any depth.
func makeElementwise(b *builtin) {
	b.Elementwise = true
	b.check = func(c *check.Checker, u *check.Use) *typing.Type {
		t := u.Args[0]
		c.Constrain(typing.GuessScalars, func() []*typing.Type {
			if t.Core().IsOpen() {
				return []*typing.Type{t.Core()}
			}
			if !c.Narrow(t.Core(), b.Allowed) {
				fault.At(u.At(0), check.ConversionMend(u.Expr(0), t, typing.FloatsLike(t)), "%s needs a float or an array of floats, but this is %s", u.Name, check.Describe(t))
			}
			return nil
		}, func() bool { return c.Narrow(t.Core(), typing.Floats) })
		return t
	}
	b.lower = b.lowerByElement
}

// broadcastArguments extends a function of several numbers to arrays, which meet as those of + do.
func broadcastArguments(b *builtin) {
	b.Elementwise, b.lower = true, b.lowerByElement
	b.check = func(c *check.Checker, u *check.Use) *typing.Type {
		number, result, guessed := c.Fresh(b.Allowed), c.Fresh(typing.Anything), u.Call == nil
		c.Constrain(typing.GuessLiterals, func() []*typing.Type {
			isOpen := func(t *typing.Type) bool { return t.Core().IsOpen() }
			if !guessed && !result.IsNumber() && slices.ContainsFunc(u.Args, isOpen) {
				return append(lists.Map(u.Args, (*typing.Type).Core), result)
			}
			rank := 0
			for i, t := range u.Args {
				c.Need(u, i, typing.Nested(number, t.Rank()))
				rank = max(rank, t.Rank())
			}
			gives(c, u, typing.Nested(number, rank), result)
			return nil
		}, func() bool {
			guessed = true
			return true
		})
		return result
	}
}

func (b *builtin) lowerByElement(l *lower.Lowerer, args []lower.Value, _ *typing.Type) lower.Value {
	return lower.Leaf(l.Elementwise(b.Name, b.Name, func(l *lower.Lowerer, xs []*ir.Value) *ir.Value {
		return l.LibraryCall(b.Name, xs[0].Type.Kind, lists.Map(xs, lower.Leaf)...).Only()
	}, lower.LeavesOf(args)...))
}

// power is x ** y. A whole exponent needs no logarithm, and a small one only multiplies.
func power(l *lower.Lowerer, args []lower.Value, t *typing.Type) lower.Value {
	if t.IsInt() {
		return integerPower(l, args[0], args[1])
	}
	x, y := args[0].Only(), args[1].Only()
	if y.IsConst() && !y.IsArray() && y.Type.Kind.IsFloat() && y.Float() == math.Trunc(y.Float()) && math.Abs(y.Float()) < 1<<24 {
		y = ir.IntConst(ir.I64, int64(y.Float()))
	}
	name := "pow"
	if y.Type.Kind.IsInt() {
		name = "powi"
	}
	op := func(l *lower.Lowerer, xs []*ir.Value) *ir.Value {
		return l.LibraryCall(name, xs[0].Type.Kind, lists.Map(xs, lower.Leaf)...).Only()
	}
	if name == "powi" && y.IsConst() && x.IsArray() && !y.IsArray() && 0 <= y.Int() && y.Int() <= 4 {
		// The exponent stays a constant inside the loop.
		return lower.Leaf(l.Elementwise(fmt.Sprintf("pow%d", y.Int()), "", func(l *lower.Lowerer, xs []*ir.Value) *ir.Value { return op(l, []*ir.Value{xs[0], y}) }, x))
	}
	return lower.Value{Type: t, Leaves: []*ir.Value{l.Elementwise(name, "**", op, x, y)}}
}
