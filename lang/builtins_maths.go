package lang

import (
	"slices"

	"github.com/adrepl/adrepl/ir"
)

// extendMaths lets the functions of several numbers take what the operators take, and min and max any number of them.
func extendMaths(all map[string]*builtin) {
	pow, powi := all["pow"], all["powi"]
	pow.check = checkPow
	powi.check = func(c *checker, u *use) *typ {
		c.needInteger(u, 1)
		return c.powerCall(u)
	}
	pow.lower, pow.elementwise = (*lowerer).power, true
	powi.lower, powi.elementwise = (*lowerer).power, true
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
	b.most = anyNumber
	b.lower = func(l *lowerer, args []value, t *typ) value {
		switch last := len(args) - 1; {
		case last == 1:
			return lowerTwo(l, args, t)
		case t.core().isInt() || l.hasUsersRules(b):
			others := l.builtin(b, args[:last], nested(t.core(), deepest(leavesOf(args[:last]))))
			return l.builtin(b, []value{others, args[last]}, t)
		}
		return leaf(l.elementwise(b.name, b.name, func(l *lowerer, xs []*ir.Value) *ir.Value {
			return l.libraryCall(reduction, xs[0].Type.Kind, l.arrayOfValues(arrayOf(t.core()), mapped(xs, leaf))).only()
		}, leavesOf(args)...))
	}
}

// makeElementwise extends a function of one number to arrays of any depth.
func makeElementwise(b *builtin) {
	b.elementwise = true
	b.check = func(c *checker, u *use) *typ {
		t := u.args[0]
		c.constrain(guessScalars, func() []*typ {
			if t.core().isOpen() {
				return []*typ{t.core()}
			}
			if !c.narrow(t.core(), b.allowed) {
				fail(u.at(0), conversionMend(u.expr(0), t, floatsLike(t)), "%s needs a float or an array of floats, but this is %s", u.name, describe(t))
			}
			return nil
		}, func() bool { return c.narrow(t.core(), floats) })
		return t
	}
	b.lower = b.lowerByElement
}

// broadcastArguments extends a function of several numbers to arrays, which meet as those of + do.
func broadcastArguments(b *builtin) {
	b.elementwise, b.lower = true, b.lowerByElement
	b.check = func(c *checker, u *use) *typ {
		number, result, guessed := c.fresh(b.allowed), c.fresh(anything), u.call == nil
		c.constrain(guessLiterals, func() []*typ {
			isOpen := func(t *typ) bool { return t.core().isOpen() }
			if !guessed && !result.isNumber() && slices.ContainsFunc(u.args, isOpen) {
				return append(mapped(u.args, (*typ).core), result)
			}
			rank := 0
			for i, t := range u.args {
				c.need(u, i, nested(number, t.rank()))
				rank = max(rank, t.rank())
			}
			c.gives(u, nested(number, rank), result)
			return nil
		}, func() bool {
			guessed = true
			return true
		})
		return result
	}
}

func (b *builtin) lowerByElement(l *lowerer, args []value, _ *typ) value {
	return leaf(l.elementwise(b.name, b.name, func(l *lowerer, xs []*ir.Value) *ir.Value {
		return l.libraryCall(b.name, xs[0].Type.Kind, mapped(xs, leaf)...).only()
	}, leavesOf(args)...))
}
