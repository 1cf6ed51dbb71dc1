package lang

import (
	"slices"

	"github.com/adrepl/adrepl/ir"
)

func arrayBuiltins() []*builtin {
	return []*builtin{filled("zeros", 0), filled("ones", 1), {
		name: "len", least: 1, most: 1,
		check: func(c *checker, u *use) *typ {
			c.elementOf(u, 0)
			return scalar(ir.I64)
		},
		lower: func(l *lowerer, args []value, _ *typ) value { return leaf(l.length(args[0])) },
	}, {
		name: "array", least: 2, most: 2,
		check: func(c *checker, u *use) *typ {
			c.needInteger(u, 0)
			return c.tabulated(u, c.fresh(integers))
		},
		lower: func(l *lowerer, args []value, t *typ) value {
			index := args[1].t.sig.params[0].t.kind
			return l.tabulate(l.convert(args[0].only(), ir.I64), t.elem(), func(i *ir.Value) value {
				return l.applyInLoop(args[1], leaf(l.convert(i, index)))
			})
		},
	}, {
		name: "map", least: 2, most: 2,
		check: func(c *checker, u *use) *typ { return c.tabulated(u, c.elementOf(u, 0)) },
		lower: func(l *lowerer, args []value, t *typ) value {
			return l.tabulate(l.length(args[0]), t.elem(), func(i *ir.Value) value { return l.applyInLoop(args[1], l.element(args[0], i)) })
		},
	}, {
		name: "concat", least: 2, most: anyNumber, lower: (*lowerer).concat,
		check: func(c *checker, u *use) *typ {
			t := arrayOf(c.elementOf(u, 0))
			for i := range u.args {
				c.need(u, i, t)
			}
			return t
		},
	}, {
		name: "reshape", least: 2, most: anyNumber, check: checkReshape, lower: (*lowerer).reshape,
	}, {
		name: "zeros_like", least: 1, most: 1,
		check: func(c *checker, u *use) *typ { return c.data(u, u.args[0]) },
		lower: func(l *lowerer, args []value, t *typ) value {
			return value{t, mapped(args[0].leaves, l.zerosLike)}.withLabelsOf(args[0])
		},
	}, {
		name: "flatten", least: 1, most: 1,
		check: func(c *checker, u *use) *typ { return arrayOf(c.numberIn(u, floats, true)) },
		lower: func(l *lowerer, args []value, t *typ) value { return l.flatten(args[0], t.elem().kind) },
	}, {
		name: "unflatten", least: 2, most: 2,
		check: func(c *checker, u *use) *typ {
			c.need(u, 1, arrayOf(c.fresh(floats)))
			c.numberIn(u, floats, true)
			return u.args[0]
		},
		lower: func(l *lowerer, args []value, _ *typ) value { return l.unflatten(args[0], args[1]) },
	}}
}

func filled(name string, x float64) *builtin {
	return &builtin{
		name: name, least: 1, most: anyNumber,
		check: func(c *checker, u *use) *typ { return c.grid(u, 0) },
		lower: func(l *lowerer, args []value, t *typ) value {
			v := ir.FloatConst(t.core().kind, x)
			for _, n := range slices.Backward(args) {
				v = l.fill(l.convert(n.only(), ir.I64), v)
			}
			return leaf(v)
		},
	}
}

func randomBuiltins() []*builtin {
	// The host takes the seed and the rest as i64, and gives f64 or i64.
	drawn := func(l *lowerer, name string, args []value, t *typ) value {
		args = mapped(args, func(v value) value { return l.converted(v, ir.I64) })
		if t.core().isInt() {
			return l.host(name, ir.Fallible, args, t)
		}
		return l.converted(l.host(name, ir.Fallible, args, floatsLike(t)), t.core().kind)
	}
	ofFloats := func(c *checker, u *use) *typ {
		c.needInteger(u, 0)
		return c.grid(u, 1)
	}
	ofIntegers := func(c *checker, u *use) *typ {
		for i := range u.args {
			c.needInteger(u, i)
		}
		return arrayOf(scalar(ir.I64))
	}
	list := []*builtin{
		{name: "rand", least: 2, most: anyNumber, check: ofFloats}, {name: "randn", least: 2, most: anyNumber, check: ofFloats},
		{name: "randint", least: 3, most: 3, check: ofIntegers}, {name: "permutation", least: 2, most: 2, check: ofIntegers},
	}
	for _, b := range list {
		b.lower = func(l *lowerer, args []value, t *typ) value { return drawn(l, b.name, args, t) }
	}
	return list
}

func checkReshape(c *checker, u *use) *typ {
	t, number := arrayOf(c.elementOf(u, 0)), c.fresh(numbers)
	c.constrain(guessArrays, func() []*typ {
		if t.core().isOpen() {
			return []*typ{t.core()}
		}
		c.need(u, 0, nested(number, t.rank()))
		return nil
	}, func() bool { return c.narrow(t.core(), floats) })
	for i := 1; i < len(u.args); i++ {
		if u.args[i].is(tupleForm) || u.args[i].is(arrayForm) {
			fail(u.at(i), "write them one by one: reshape(a, m, n)", "reshape takes lengths, but this is %s", u.args[i])
		}
		c.needInteger(u, i)
	}
	return nested(number, len(u.args)-1)
}

// nested is t under this many levels of array.
func nested(t *typ, levels int) *typ {
	for range levels {
		t = arrayOf(t)
	}
	return t
}

// grid is an array of floats with a level for each argument from first on.
func (c *checker) grid(u *use, first int) *typ {
	t := c.fresh(floats)
	for i := first; i < len(u.args); i++ {
		c.needInteger(u, i)
		t = arrayOf(t)
	}
	return t
}

func (c *checker) elementOf(u *use, i int) *typ {
	elem := c.fresh(anything)
	c.need(u, i, arrayOf(elem))
	return elem
}

// tabulated is the array of what the second argument gives for each input.
func (c *checker) tabulated(u *use, input *typ) *typ {
	elem := c.fresh(anything)
	c.need(u, 1, funcType(elem, input))
	c.afterwards(func() { refuseFunctionElements(u.span, elem) })
	return arrayOf(elem)
}

// extendReductions makes the prelude's functions of a flat array cover any value.
func extendReductions(all map[string]*builtin) {
	for _, name := range []string{"sum", "prod", "mean", "variance", "minimum", "maximum", "norm", "logsumexp"} {
		b := all[name]
		b.reduces = true
		b.check = func(c *checker, u *use) *typ { return c.numberIn(u, b.allowed, false) }
		b.lower = func(l *lowerer, args []value, t *typ) value {
			switch {
			case name == "sum":
				return l.total(args[0], t)
			case name == "mean" && args[0].t.rank() > 1:
				return leaf(l.b.Binary(ir.OpDiv, l.total(args[0], t).only(), l.convert(l.floatCount(args[0]), t.kind)))
			}
			return l.libraryCall(name, t.kind, l.numbers(args[0], t.kind))
		}
	}
}

// numberIn is the type of the numbers that a built-in finds in its first argument:
// the elements of an array of any depth, or else the widest of its floats. If
// anyData is not set, the argument must have some, and not be one number.
func (c *checker) numberIn(u *use, allowed class, anyData bool) *typ {
	t, result := c.data(u, u.args[0]), c.fresh(allowed)
	c.constrain(guessArrays, func() []*typ {
		if open := slices.DeleteFunc(t.atoms(), func(t *typ) bool { return !t.isOpen() }); len(open) > 0 {
			return open
		}
		if !t.holdsFloat() && (allowed == floats || t.core().isRecord()) {
			c.preferFloats(t)
		}
		found := widestFloat(t)
		if t.is(arrayForm) && t.core().class()&allowed != 0 {
			found = t.core()
		}
		if !anyData && (found == nil || t.isNumber()) {
			fail(u.at(0), conversionMend(u.expr(0), t, leafType(ir.Type{Kind: ir.F64, Rank: max(t.rank(), 1)})), "%s needs an array of floats, but this is %s", u.name, describe(t))
		}
		if found != nil {
			c.gives(u, found, result)
		}
		return nil
	}, func() bool {
		if t.isOpen() {
			return c.unify(t, arrayOf(result))
		}
		for _, atom := range t.atoms() {
			if atom.isOpen() {
				c.unify(atom, result)
			}
		}
		return true
	})
	return result
}

func widestFloat(t *typ) *typ {
	var widest *typ
	for _, atom := range t.atoms() {
		if atom.isFloat() && (widest == nil || atom.form == scalarForm && atom.kind == ir.F64) {
			widest = atom
		}
	}
	return widest
}
