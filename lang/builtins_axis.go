package lang

import (
	"fmt"

	"github.com/adrepl/adrepl/ir"
)

// extendToAxes lets the functions of a flat array take `axis = k`. They then
// work on each lane: the numbers whose indices differ only in place k.
func extendToAxes(all map[string]*builtin) {
	for _, name := range []string{
		"sum", "prod", "mean", "variance", "minimum", "maximum", "norm", "logsumexp", "argmax", "argmin",
		"softmax", "cumsum", "sort", "argsort",
	} {
		b := all[name]
		ofLane := b.check
		b.options = []string{"axis"}
		b.check = func(c *checker, u *use) *typ {
			if u.option("axis") != nil {
				return c.alongAxis(u, ofLane)
			}
			if rank := u.args[0].rank(); rank > 1 && !b.reduces {
				fail(u.at(0), fmt.Sprintf("for each row, write %s(%s, axis = %d)", name, u.text(0), rank-1), "%s needs an axis, since this is %s", name, u.args[0])
			}
			return ofLane(c, u)
		}
		b.lowerWith = func(l *lowerer, args []value, options map[string]value, t *typ) value {
			return l.alongAxis(b, args[0], l.convert(options["axis"].only(), ir.I64), t)
		}
	}
}

func (c *checker) alongAxis(u *use, ofLane func(*checker, *use) *typ) *typ {
	axis, t, result := u.option("axis"), u.args[0], c.fresh(anything)
	if !c.narrow(c.types[axis], integers) {
		fail(axis.Span(), "0 goes down the columns of a matrix, and 1 along its rows", "an axis is an integer, but this is %s", describe(c.types[axis]))
	}
	c.constrain(guessArrays, func() []*typ {
		if t.core().isOpen() {
			return []*typ{t.core()}
		}
		if t.rank() == 0 || !t.core().isNumber() {
			fail(u.at(0), "", "with an axis, %s needs an array of numbers, but this is %s", u.name, describe(t))
		}
		whole := ofLane(c, &use{name: u.name, span: u.span, exprs: u.exprs, args: []*typ{arrayOf(t.core())}})
		c.gives(u, nested(whole, t.rank()-1), result)
		return nil
	}, func() bool {
		return c.unify(t.core(), nested(c.fresh(floats), 2-t.rank()))
	})
	return result
}

// alongAxis applies b to each lane of an array. A negative axis counts from the last.
func (l *lowerer) alongAxis(b *builtin, array value, axis *ir.Value, t *typ) value {
	rank := array.t.rank()
	help := fmt.Sprintf("its axes are 0 to %d, and -1 is the last", rank-1)
	if axis.IsConst() {
		if axis.Int() < -int64(rank) || axis.Int() >= int64(rank) {
			fail(l.b.Span, help, "%s has no axis %d", array.t, axis.Int())
		}
		return l.mapLanes(b, array, (int(axis.Int())+rank)%rank, t)
	}
	l.b.Assert(l.b.Binary(ir.OpAnd, l.b.Binary(ir.OpLe, ir.Index(-rank), axis), l.b.Binary(ir.OpLt, axis, ir.Index(rank))),
		array.t.String()+" has no axis {}", help, axis)
	axis = l.b.Binary(ir.OpRem, l.plus(axis, ir.Index(rank)), ir.Index(rank))
	var from func(k int) value
	from = func(k int) value {
		this := func() value { return l.mapLanes(b, array, k, t) }
		if k == rank-1 {
			return this()
		}
		return l.branch(l.b.Binary(ir.OpEq, axis, ir.Index(k)), this, func() value { return from(k + 1) })
	}
	return from(0)
}

// mapLanes is a library function, unless the user has a rule for b, which the library cannot see.
func (l *lowerer) mapLanes(b *builtin, array value, axis int, t *typ) value {
	if l.hasUsersRules(b) {
		return l.eachLane(b, array, axis, t)
	}
	return l.helper(fmt.Sprintf("%s_axis%d", b.name, axis), t, []value{array}, func(l *lowerer, args []value) value {
		return l.eachLane(b, args[0], axis, t)
	})
}

// eachLane moves the axis inwards until it is the last, where a lane is a row.
func (l *lowerer) eachLane(b *builtin, array value, axis int, t *typ) value {
	switch {
	case array.t.rank() == 1:
		return l.builtin(b, []value{array}, t)
	case axis > 0:
		return l.tabulate(l.length(array), t.elem(), func(i *ir.Value) value { return l.eachLane(b, l.element(array, i), axis-1, t.elem()) })
	}
	rows := l.length(array)
	width := l.branch(l.b.Binary(ir.OpGt, rows, ir.Index(0)),
		func() value { return leaf(l.length(l.element(array, ir.Index(0)))) }, func() value { return leaf(ir.Index(0)) })
	result := l.eachLane(b, l.swapAxes(array, width.only()), 1, t)
	if t.rank() == array.t.rank() {
		return l.swapAxes(result, rows)
	}
	return result
}

// swapAxes exchanges the first two axes of an array whose rows must have the given length.
func (l *lowerer) swapAxes(array value, width *ir.Value) value {
	return l.helper("swap_axes", array.t, []value{array, leaf(width)}, func(l *lowerer, args []value) value {
		array, width, rows := args[0], args[1].only(), l.length(args[0])
		l.count(rows, nil, func(i *ir.Value, _ []*ir.Value) []*ir.Value {
			n := l.length(l.element(array, i))
			l.b.Assert(l.b.Binary(ir.OpEq, n, width), "this axis crosses rows of length {} and {}", "give every row the same length", width, n)
			return nil
		})
		return l.tabulate(width, array.t.elem(), func(j *ir.Value) value {
			return l.tabulate(rows, array.t.elem().elem(), func(i *ir.Value) value { return l.element(l.element(array, i), j) })
		})
	})
}
