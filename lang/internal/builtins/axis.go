package builtins

import (
	"fmt"

	"github.com/adrepl/adrepl/ir"
	"github.com/adrepl/adrepl/lang/internal/check"
	"github.com/adrepl/adrepl/lang/internal/fault"
	"github.com/adrepl/adrepl/lang/internal/lower"
	"github.com/adrepl/adrepl/lang/internal/typing"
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
		b.Options = []string{"axis"}
		b.check = func(c *check.Checker, u *check.Use) *typing.Type {
			if u.Option("axis") != nil {
				return checkAlongAxis(c, u, ofLane)
			}
			if rank := u.Args[0].Rank(); rank > 1 && !b.Reduces {
				fault.At(u.At(0), fmt.Sprintf("for each row, write %s(%s, axis = %d)", name, u.Text(0), rank-1), "%s needs an axis, since this is %s", name, u.Args[0])
			}
			return ofLane(c, u)
		}
		b.lowerWith = func(l *lower.Lowerer, args []lower.Value, options map[string]lower.Value, t *typing.Type) lower.Value {
			return alongAxis(l, b, args[0], l.Convert(options["axis"].Only(), ir.I64), t)
		}
	}
}

func checkAlongAxis(c *check.Checker, u *check.Use, ofLane func(*check.Checker, *check.Use) *typing.Type) *typing.Type {
	axis, t, result := u.Option("axis"), u.Args[0], c.Fresh(typing.Anything)
	if !c.Narrow(c.Types[axis], typing.Integers) {
		fault.At(axis.Span(), "0 goes down the columns of a matrix, and 1 along its rows", "an axis is an integer, but this is %s", check.Describe(c.Types[axis]))
	}
	c.Constrain(typing.GuessArrays, func() []*typing.Type {
		if t.Core().IsOpen() {
			return []*typing.Type{t.Core()}
		}
		if t.Rank() == 0 || !t.Core().IsNumber() {
			fault.At(u.At(0), "", "with an axis, %s needs an array of numbers, but this is %s", u.Name, check.Describe(t))
		}
		whole := ofLane(c, &check.Use{Name: u.Name, Span: u.Span, Exprs: u.Exprs, Args: []*typing.Type{typing.ArrayOf(t.Core())}})
		gives(c, u, typing.Nested(whole, t.Rank()-1), result)
		return nil
	}, func() bool {
		return c.Unify(t.Core(), typing.Nested(c.Fresh(typing.Floats), 2-t.Rank()))
	})
	return result
}

// alongAxis applies b to each lane of an array. A negative axis counts from the last.
func alongAxis(l *lower.Lowerer, b *builtin, array lower.Value, axis *ir.Value, t *typing.Type) lower.Value {
	rank := array.Type.Rank()
	help := fmt.Sprintf("its axes are 0 to %d, and -1 is the last", rank-1)
	if axis.IsConst() {
		if axis.Int() < -int64(rank) || axis.Int() >= int64(rank) {
			fault.At(l.B.Span, help, "%s has no axis %d", array.Type, axis.Int())
		}
		return mapLanes(l, b, array, (int(axis.Int())+rank)%rank, t)
	}
	l.B.Assert(l.B.Binary(ir.OpAnd, l.B.Binary(ir.OpLe, ir.Index(-rank), axis), l.B.Binary(ir.OpLt, axis, ir.Index(rank))),
		array.Type.String()+" has no axis {}", help, axis)
	axis = l.B.Binary(ir.OpRem, l.Plus(axis, ir.Index(rank)), ir.Index(rank))
	var from func(k int) lower.Value
	from = func(k int) lower.Value {
		this := func() lower.Value { return mapLanes(l, b, array, k, t) }
		if k == rank-1 {
			return this()
		}
		return l.Branch(l.B.Binary(ir.OpEq, axis, ir.Index(k)), this, func() lower.Value { return from(k + 1) })
	}
	return from(0)
}

// mapLanes is a library function, unless the user has a rule for b, which the library cannot see.
func mapLanes(l *lower.Lowerer, b *builtin, array lower.Value, axis int, t *typing.Type) lower.Value {
	if hasUsersRules(l, b) {
		return eachLane(l, b, array, axis, t)
	}
	return l.Helper(fmt.Sprintf("%s_axis%d", b.Name, axis), t, []lower.Value{array}, func(l *lower.Lowerer, args []lower.Value) lower.Value {
		return eachLane(l, b, args[0], axis, t)
	})
}

// eachLane moves the axis inwards until it is the last, where a lane is a row.
func eachLane(l *lower.Lowerer, b *builtin, array lower.Value, axis int, t *typing.Type) lower.Value {
	switch {
	case array.Type.Rank() == 1:
		return l.CallBuiltin(&b.Builtin, []lower.Value{array}, t)
	case axis > 0:
		return l.Tabulate(l.Length(array), t.Elem(), func(i *ir.Value) lower.Value { return eachLane(l, b, l.Element(array, i), axis-1, t.Elem()) })
	}
	rows := l.Length(array)
	width := l.Branch(l.B.Binary(ir.OpGt, rows, ir.Index(0)),
		func() lower.Value { return lower.Leaf(l.Length(l.Element(array, ir.Index(0)))) }, func() lower.Value { return lower.Leaf(ir.Index(0)) })
	result := eachLane(l, b, swapAxes(l, array, width.Only()), 1, t)
	if t.Rank() == array.Type.Rank() {
		return swapAxes(l, result, rows)
	}
	return result
}

// swapAxes exchanges the first two axes of an array whose rows must have the given length.
func swapAxes(l *lower.Lowerer, array lower.Value, width *ir.Value) lower.Value {
	return l.Helper("swap_axes", array.Type, []lower.Value{array, lower.Leaf(width)}, func(l *lower.Lowerer, args []lower.Value) lower.Value {
		array, width, rows := args[0], args[1].Only(), l.Length(args[0])
		l.Count(rows, nil, func(i *ir.Value, _ []*ir.Value) []*ir.Value {
			n := l.Length(l.Element(array, i))
			l.B.Assert(l.B.Binary(ir.OpEq, n, width), "this axis crosses rows of length {} and {}", "give every row the same length", width, n)
			return nil
		})
		return l.Tabulate(width, array.Type.Elem(), func(j *ir.Value) lower.Value {
			return l.Tabulate(rows, array.Type.Elem().Elem(), func(i *ir.Value) lower.Value { return l.Element(l.Element(array, i), j) })
		})
	})
}
