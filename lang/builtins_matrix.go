package lang

import (
	"fmt"

	"github.com/adrepl/adrepl/ir"
)

// extendSolvers lets each solver take a matrix of right-hand sides too.
func extendSolvers(all map[string]*builtin) {
	for _, name := range []string{"solve", "solve_lower", "solve_upper"} {
		b := all[name]
		one, many := b.lower, all[name+"_many"].lower
		b.check = checkSolver
		b.lower = func(l *lowerer, args []value, t *typ) value {
			if t.rank() == 2 {
				return many(l, args, t)
			}
			return one(l, args, t)
		}
	}
}

func checkSolver(c *checker, u *use) *typ {
	float := c.fresh(floats)
	c.need(u, 0, nested(float, 2))
	sides := u.args[1]
	if !c.unify(sides, arrayOf(c.fresh(anything))) {
		c.need(u, 1, arrayOf(float))
	}
	c.constrain(guessLiterals, func() []*typ {
		if sides.elem().isOpen() {
			return []*typ{sides.elem()}
		}
		c.need(u, 1, nested(float, min(sides.rank(), 2)))
		return nil
	}, func() bool { return c.unify(sides.elem(), float) })
	return sides
}

// factorisation is a primitive that the host computes from a matrix, giving arrays of these depths.
func factorisation(name string, ranks ...int) *builtin {
	return &builtin{
		name: "__" + name, least: 1, most: 1,
		check: func(_ *checker, u *use) *typ {
			return tupleOf(mapped(ranks, func(rank int) *typ { return nested(u.args[0].core(), rank) })...)
		},
		lower: func(l *lowerer, args []value, t *typ) value { return l.host(name, ir.Fallible, args, t) },
	}
}

// product is the type of a @ b.
func (c *checker) product(o operation, a, b *typ) *typ {
	result := c.fresh(anything)
	c.constrain(guessArrays, func() []*typ {
		if a.core().isOpen() || b.core().isOpen() {
			return []*typ{a.core(), b.core()}
		}
		ranks := a.rank() + b.rank()
		switch {
		case a.rank() == 0 || b.rank() == 0 || !a.core().isNumber() || !b.core().isNumber():
			fail(o.span, "to scale by a number, write *", "@ multiplies vectors and matrices, but these are %s and %s", describe(a), describe(b))
		case max(a.rank(), b.rank()) > 2:
			fail(o.span, "take the matrices one at a time, with map", "@ multiplies vectors and matrices, but these are %s and %s", a, b)
		case ranks > 2 && !c.narrow(a.core(), floats):
			fail(o.x.Span(), fmt.Sprintf("convert it: %s as %s", operand(o.x), floatsLike(a)), "@ needs matrices of floats, but this is %s", a)
		case !c.unify(a.core(), b.core()):
			c.misfit(o, a, b)
		}
		if t := nested(a.core(), ranks-2); !c.unify(t, result) {
			c.wrongResult(o, t, result)
		}
		return nil
	}, func() bool {
		// With nothing to go by, it is a matrix times a vector.
		ranks := []int{2, max(1, result.rank())}
		if result.isNumber() {
			ranks[0] = 1
		}
		for i, t := range []*typ{a, b} {
			if t.core().isOpen() {
				c.unify(t.core(), nested(c.fresh(floats), ranks[i]-t.rank()))
			}
		}
		return true
	})
	return result
}

func (l *lowerer) product(a, b value, t *typ) value {
	name := [2][2]string{{"dot", "vecmat"}, {"matvec", "matmul"}}[a.t.rank()-1][b.t.rank()-1]
	return l.builtin(builtins()[name], []value{a, b}, t)
}
