package builtins

import (
	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/ir"
	"github.com/adrepl/adrepl/lang/internal/check"
	"github.com/adrepl/adrepl/lang/internal/lower"
	"github.com/adrepl/adrepl/lang/internal/program"
	"github.com/adrepl/adrepl/lang/internal/typing"
)

// extendSolvers lets each solver take a matrix of right-hand sides too.
func extendSolvers(all map[string]*builtin) {
	for _, name := range []string{"solve", "solve_lower", "solve_upper"} {
		b := all[name]
		one, many := b.lower, all[name+"_many"].lower
		b.check = checkSolver
		b.lower = func(l *lower.Lowerer, args []lower.Value, t *typing.Type) lower.Value {
			if t.Rank() == 2 {
				return many(l, args, t)
			}
			return one(l, args, t)
		}
	}
}

func checkSolver(c *check.Checker, u *check.Use) *typing.Type {
	float := c.Fresh(typing.Floats)
	c.Need(u, 0, typing.Nested(float, 2))
	sides := u.Args[1]
	if !c.Unify(sides, typing.ArrayOf(c.Fresh(typing.Anything))) {
		c.Need(u, 1, typing.ArrayOf(float))
	}
	c.Constrain(typing.GuessLiterals, func() []*typing.Type {
		if sides.Elem().IsOpen() {
			return []*typing.Type{sides.Elem()}
		}
		c.Need(u, 1, typing.Nested(float, min(sides.Rank(), 2)))
		return nil
	}, func() bool { return c.Unify(sides.Elem(), float) })
	return sides
}

// factorisation is a primitive that the host computes from a matrix, giving arrays of these depths.
func factorisation(name string, ranks ...int) *builtin {
	return &builtin{
		Builtin: program.Builtin{Name: "__" + name, Least: 1, Most: 1},
		check: func(_ *check.Checker, u *check.Use) *typing.Type {
			return typing.TupleOf(lists.Map(ranks, func(rank int) *typing.Type { return typing.Nested(u.Args[0].Core(), rank) })...)
		},
		lower: func(l *lower.Lowerer, args []lower.Value, t *typing.Type) lower.Value {
			return l.Host(name, ir.Fallible, args, t)
		},
	}
}
