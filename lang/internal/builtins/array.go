package builtins

import (
	"slices"

	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/ir"
	"github.com/adrepl/adrepl/lang/internal/check"
	"github.com/adrepl/adrepl/lang/internal/fault"
	"github.com/adrepl/adrepl/lang/internal/lower"
	"github.com/adrepl/adrepl/lang/internal/program"
	"github.com/adrepl/adrepl/lang/internal/typing"
)

func arrayBuiltins() []*builtin {
	return []*builtin{filled("zeros", 0), filled("ones", 1), {
		Builtin: program.Builtin{Name: "len", Least: 1, Most: 1},
		check: func(c *check.Checker, u *check.Use) *typing.Type {
			elementOf(c, u, 0)
			return typing.ScalarOf(ir.I64)
		},
		lower: func(l *lower.Lowerer, args []lower.Value, _ *typing.Type) lower.Value {
			return lower.Leaf(l.Length(args[0]))
		},
	}, {
		Builtin: program.Builtin{Name: "array", Least: 2, Most: 2},
		check: func(c *check.Checker, u *check.Use) *typing.Type {
			c.NeedInteger(u, 0)
			return tabulated(c, u, c.Fresh(typing.Integers))
		},
		lower: func(l *lower.Lowerer, args []lower.Value, t *typing.Type) lower.Value {
			index := args[1].Type.Sig.Params[0].Type.Kind
			return l.Tabulate(l.Convert(args[0].Only(), ir.I64), t.Elem(), func(i *ir.Value) lower.Value {
				return l.ApplyInPlace(args[1], lower.Leaf(l.Convert(i, index)))
			})
		},
	}, {
		Builtin: program.Builtin{Name: "map", Least: 2, Most: 2},
		check:   func(c *check.Checker, u *check.Use) *typing.Type { return tabulated(c, u, elementOf(c, u, 0)) },
		lower: func(l *lower.Lowerer, args []lower.Value, t *typing.Type) lower.Value {
			return l.Tabulate(l.Length(args[0]), t.Elem(), func(i *ir.Value) lower.Value { return l.ApplyInPlace(args[1], l.Element(args[0], i)) })
		},
	}, {
		Builtin: program.Builtin{Name: "concat", Least: 2, Most: program.AnyNumber},
		lower:   (*lower.Lowerer).Concat,
		check: func(c *check.Checker, u *check.Use) *typing.Type {
			t := typing.ArrayOf(elementOf(c, u, 0))
			for i := range u.Args {
				c.Need(u, i, t)
			}
			return t
		},
	}, {
		Builtin: program.Builtin{Name: "reshape", Least: 2, Most: program.AnyNumber},
		check:   checkReshape,
		lower:   reshape,
	}, {
		Builtin: program.Builtin{Name: "zeros_like", Least: 1, Most: 1},
		check:   func(c *check.Checker, u *check.Use) *typing.Type { return data(c, u, u.Args[0]) },
		lower: func(l *lower.Lowerer, args []lower.Value, t *typing.Type) lower.Value {
			return lower.Value{Type: t, Leaves: lists.Map(args[0].Leaves, l.ZerosLike)}.WithLabelsOf(args[0])
		},
	}, {
		Builtin: program.Builtin{Name: "flatten", Least: 1, Most: 1},
		check: func(c *check.Checker, u *check.Use) *typing.Type {
			return typing.ArrayOf(numberIn(c, u, typing.Floats, true))
		},
		lower: func(l *lower.Lowerer, args []lower.Value, t *typing.Type) lower.Value {
			return l.Flatten(args[0], t.Elem().Kind)
		},
	}, {
		Builtin: program.Builtin{Name: "unflatten", Least: 2, Most: 2},
		check: func(c *check.Checker, u *check.Use) *typing.Type {
			c.Need(u, 1, typing.ArrayOf(c.Fresh(typing.Floats)))
			numberIn(c, u, typing.Floats, true)
			return u.Args[0]
		},
		lower: func(l *lower.Lowerer, args []lower.Value, _ *typing.Type) lower.Value {
			return l.Unflatten(args[0], args[1])
		},
	}}
}

func filled(name string, x float64) *builtin {
	return &builtin{
		Builtin: program.Builtin{Name: name, Least: 1, Most: program.AnyNumber},
		check:   func(c *check.Checker, u *check.Use) *typing.Type { return grid(c, u, 0) },
		lower: func(l *lower.Lowerer, args []lower.Value, t *typing.Type) lower.Value {
			v := ir.FloatConst(t.Core().Kind, x)
			for _, n := range slices.Backward(args) {
				v = l.Fill(l.Convert(n.Only(), ir.I64), v)
			}
			return lower.Leaf(v)
		},
	}
}

func randomBuiltins() []*builtin {
	// The host takes the seed and the rest as i64, and gives f64 or i64.
	drawn := func(l *lower.Lowerer, name string, args []lower.Value, t *typing.Type) lower.Value {
		args = lists.Map(args, func(v lower.Value) lower.Value { return l.Converted(v, ir.I64) })
		if t.Core().IsInt() {
			return l.Host(name, ir.Fallible, args, t)
		}
		return l.Converted(l.Host(name, ir.Fallible, args, typing.FloatsLike(t)), t.Core().Kind)
	}
	ofFloats := func(c *check.Checker, u *check.Use) *typing.Type {
		c.NeedInteger(u, 0)
		return grid(c, u, 1)
	}
	ofIntegers := func(c *check.Checker, u *check.Use) *typing.Type {
		for i := range u.Args {
			c.NeedInteger(u, i)
		}
		return typing.ArrayOf(typing.ScalarOf(ir.I64))
	}
	list := []*builtin{
		{
			Builtin: program.Builtin{Name: "rand", Least: 2, Most: program.AnyNumber},
			check:   ofFloats,
		}, {
			Builtin: program.Builtin{Name: "randn", Least: 2, Most: program.AnyNumber},
			check:   ofFloats,
		},
		{
			Builtin: program.Builtin{Name: "randint", Least: 3, Most: 3},
			check:   ofIntegers,
		}, {
			Builtin: program.Builtin{Name: "permutation", Least: 2, Most: 2},
			check:   ofIntegers,
		},
	}
	for _, b := range list {
		b.lower = func(l *lower.Lowerer, args []lower.Value, t *typing.Type) lower.Value {
			return drawn(l, b.Name, args, t)
		}
	}
	return list
}

func checkReshape(c *check.Checker, u *check.Use) *typing.Type {
	t, number := typing.ArrayOf(elementOf(c, u, 0)), c.Fresh(typing.Numbers)
	c.Constrain(typing.GuessArrays, func() []*typing.Type {
		if t.Core().IsOpen() {
			return []*typing.Type{t.Core()}
		}
		c.Need(u, 0, typing.Nested(number, t.Rank()))
		return nil
	}, func() bool { return c.Narrow(t.Core(), typing.Floats) })
	for i := 1; i < len(u.Args); i++ {
		if u.Args[i].Is(typing.TupleForm) || u.Args[i].Is(typing.ArrayForm) {
			fault.At(u.At(i), "write them one by one: reshape(a, m, n)", "reshape takes lengths, but this is %s", u.Args[i])
		}
		c.NeedInteger(u, i)
	}
	return typing.Nested(number, len(u.Args)-1)
}

// grid is an array of floats with a level for each argument from first on.
func grid(c *check.Checker, u *check.Use, first int) *typing.Type {
	t := c.Fresh(typing.Floats)
	for i := first; i < len(u.Args); i++ {
		c.NeedInteger(u, i)
		t = typing.ArrayOf(t)
	}
	return t
}

func elementOf(c *check.Checker, u *check.Use, i int) *typing.Type {
	elem := c.Fresh(typing.Anything)
	c.Need(u, i, typing.ArrayOf(elem))
	return elem
}

// tabulated is the array of what the second argument gives for each input.
func tabulated(c *check.Checker, u *check.Use, input *typing.Type) *typing.Type {
	elem := c.Fresh(typing.Anything)
	c.Need(u, 1, typing.FuncType(elem, input))
	c.Afterwards(func() { check.RefuseFunctionElements(u.Span, elem) })
	return typing.ArrayOf(elem)
}

// reshape deals the numbers of an array, in written order, into rows of the given lengths.
func reshape(l *lower.Lowerer, args []lower.Value, t *typing.Type) lower.Value {
	flat := numbers(l, args[0], t.Core().Kind)
	given := l.ArrayOfValues(typing.ArrayOf(typing.ScalarOf(ir.I64)), lists.Map(args[1:], func(n lower.Value) lower.Value { return l.Converted(n, ir.I64) }))
	return l.Helper("reshape", t, []lower.Value{flat, given}, func(l *lower.Lowerer, args []lower.Value) lower.Value {
		lengths := l.LibraryCall("fitted_lengths", ir.I64, args[1], lower.Leaf(l.Length(args[0])))
		var deal func(part *typing.Type, start *ir.Value) lower.Value
		deal = func(part *typing.Type, start *ir.Value) lower.Value {
			if part.Form != typing.ArrayForm {
				return l.Element(args[0], start)
			}
			n := l.Read(lengths.Only(), ir.Index(t.Rank()-part.Rank()))
			start = l.B.Binary(ir.OpMul, start, n)
			return l.Tabulate(n, part.Elem(), func(i *ir.Value) lower.Value { return deal(part.Elem(), l.Plus(start, i)) })
		}
		return deal(t, ir.Index(0))
	})
}
