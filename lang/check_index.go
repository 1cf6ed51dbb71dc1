package lang

import (
	"fmt"
	"slices"

	"github.com/adrepl/adrepl/internal/syntax"
)

// indicesOf takes a[i, j] apart.
func indicesOf(x *syntax.Index) (array syntax.Expr, indices []syntax.Expr) {
	if !x.Comma {
		return x.X, []syntax.Expr{x.Index}
	}
	array, indices = indicesOf(x.X.(*syntax.Index))
	return array, append(indices, x.Index)
}

func isRange(x syntax.Expr) bool {
	_, ok := x.(*syntax.Range)
	return ok
}

// isSelection reports whether x, which has been checked, is a slice or a gather.
func (u *unit) isSelection(x syntax.Expr) bool {
	index, ok := x.(*syntax.Index)
	if !ok {
		return false
	}
	_, indices := indicesOf(index)
	return slices.ContainsFunc(indices, func(i syntax.Expr) bool { return isRange(i) || u.types[i].is(arrayForm) })
}

// indexed is the type of a[…]. An integer drops its axis and a range keeps it. As
// in NumPy, the arrays of indices go in step, and so share one axis.
func (c *checker) indexed(x *syntax.Index) *typ {
	array, indices := indicesOf(x)
	t, kept, gathered := c.expr(array), 0, 0
	for k, index := range indices {
		elem := c.fresh(anything)
		if !c.unify(t, arrayOf(elem)) {
			c.refuseIndexing(x, k)
		}
		t = elem
		switch gathers := c.axis(array, index); {
		case isRange(index):
			kept++
		case gathers && gathered == 0:
			kept++
			gathered = kept
		case gathers && gathered != kept:
			fail(index.Span(), "select in two steps", "two arrays of indices go in step, so no range can stand between them")
		}
	}
	for range kept {
		t = arrayOf(t)
	}
	return t
}

// refuseIndexing reports that index k of x has no array to apply to.
func (c *checker) refuseIndexing(x *syntax.Index, k int) {
	array, indices := indicesOf(x)
	t, help := c.types[array].find(), ""
	switch {
	case k > 0:
		fail(indices[k].Span(), "", "there are too many indices: %s is %s", brief(array), t)
	case t.form == tupleForm:
		help = fmt.Sprintf("a tuple's parts are %s.0, %[1]s.1 and so on", operand(array))
	case t.form == funcForm:
		help = fmt.Sprintf("call it with parentheses: %s(%s)", brief(array), argumentText(indices))
	}
	fail(x.Span(), help, "only an array can be indexed, but %s is %s", brief(array), describe(t))
}

// axis checks what stands in one place between the brackets, and reports whether it is an array of indices.
func (c *checker) axis(array, index syntax.Expr) bool {
	if bounds, ok := index.(*syntax.Range); ok {
		for _, bound := range []syntax.Expr{bounds.Low, bounds.High} {
			if bound != nil {
				c.refuseCountingBack(array, bound)
				c.integer(bound, "an index")
			}
		}
		return false
	}
	c.refuseCountingBack(array, index)
	t := c.expr(index)
	switch {
	case t.is(arrayForm) && t.elem().isBool():
		fail(index.Span(), "list the places that you want, or keep elements with .iter().filter(…)", "an array of indices holds integers, but this is %s", t)
	case t.is(arrayForm) && !c.narrow(t.elem(), integers):
		c.mismatch(index, t, arrayOf(c.fresh(integers)), "an array of indices holds integers, but this is "+describe(t))
	case !t.is(arrayForm) && !c.narrow(t, integers):
		c.mismatch(index, t, c.fresh(integers), "an index must be an integer, but this is "+describe(t))
	}
	return t.is(arrayForm)
}

// refuseCountingBack knows how other languages count from the end.
func (c *checker) refuseCountingBack(array, index syntax.Expr) {
	name := brief(array)
	if minus, ok := index.(*syntax.Unary); ok && minus.Op == syntax.Neg {
		if n, ok := minus.X.(*syntax.Int); ok && n.Value > 0 {
			fail(index.Span(), fmt.Sprintf("count from the end with %s[len(%[1]s) - %d]", name, n.Value), "index -%d is out of range: an index runs from 0 to len(%s) - 1", n.Value, name)
		}
	}
	first := index
	if difference, ok := index.(*syntax.Binary); ok {
		first = difference.X
	}
	if end, ok := first.(*syntax.Name); ok && end.Name == "end" && c.local("end") == nil && c.lookup("end") == nil {
		fail(end.Span(), fmt.Sprintf("the last element is %s[len(%[1]s) - 1]", name), "end is not defined: an index runs from 0 to len(%s) - 1", name)
	}
}

// writtenRoot is what holds the place x: the expression under its indices and fields.
func writtenRoot(x syntax.Expr) syntax.Expr {
	for {
		switch step := x.(type) {
		case *syntax.Index:
			x = step.X
		case *syntax.Field:
			x = step.X
		default:
			return x
		}
	}
}

// refuseWriteToCopy allows a selection only as the last step to a place.
func (c *checker) refuseWriteToCopy(x syntax.Expr) {
	switch step := x.(type) {
	case *syntax.Index:
		x, _ = indicesOf(step)
	case *syntax.Field:
		x = step.X
	default:
		return
	}
	if c.isSelection(x) {
		fail(x.Span(), "put all the indices in one pair of brackets, as in a[0..2, 1]", "a part of a slice is a copy, so it cannot be changed in place")
	}
	c.refuseWriteToCopy(x)
}

// spreads checks an assignment to part of an array, if its value may be of lower
// depth and so be repeated. It reports whether the assignment is of that kind.
func (c *checker) spreads(target, source syntax.Expr, got, want *typ) bool {
	_, indexed := target.(*syntax.Index)
	if !c.isSelection(target) && (!indexed || !want.is(arrayForm) || !got.isNumber()) {
		return false
	}
	refuse := func() {
		c.mismatch(source, got, want, fmt.Sprintf("%s is %s, so it cannot be given %s", brief(target), describe(want), describe(got)))
	}
	c.constrain(guessScalars, func() []*typ {
		if got.core().isOpen() || want.core().isOpen() {
			return []*typ{got.core(), want.core()}
		}
		if got.rank() > want.rank() || !c.unify(got.core(), want.core()) {
			refuse()
		}
		return nil
	}, func() bool {
		if !c.unify(got, want) && !c.unify(got.core(), want.core()) {
			refuse()
		}
		if want.core().isOpen() {
			c.narrow(want.core(), floats)
		}
		return true
	})
	return true
}

// castsArray checks `a as [f64]`, and reports whether x is such a cast.
func castsArray(x *syntax.Cast, from, to *typ) bool {
	switch {
	case !from.is(arrayForm) || !from.core().is(scalarForm) || !to.core().isNumber():
		return false
	case from.rank() != to.rank():
		fail(x.Type.Span(), fmt.Sprintf("write %s as %s", operand(x.X), nested(to.core(), from.rank())), "`as` keeps the depth of an array, and this is %s", from)
	}
	return true
}
