package check

import (
	"fmt"
	"strings"

	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/lang/internal/fault"
	"github.com/adrepl/adrepl/lang/internal/program"
	"github.com/adrepl/adrepl/lang/internal/typing"
)

// indexed is the type of a[…]. An integer drops its axis and a range keeps it. As
// in NumPy, the arrays of indices go in step, and so share one axis.
func (c *Checker) indexed(x *syntax.Index) *typing.Type {
	array, indices := program.IndicesOf(x)
	t, kept, gathered := c.expr(array), 0, 0
	for k, index := range indices {
		elem := c.Fresh(typing.Anything)
		if !c.Unify(t, typing.ArrayOf(elem)) {
			c.refuseIndexing(x, k)
		}
		t = elem
		switch gathers := c.axis(x, k); {
		case program.IsRange(index):
			kept++
		case gathers && gathered == 0:
			kept++
			gathered = kept
		case gathers && gathered != kept:
			fault.At(index.Span(), "select in two steps", "two arrays of indices go in step, so no range can stand between them")
		}
	}
	for range kept {
		t = typing.ArrayOf(t)
	}
	return t
}

// refuseIndexing reports that index k of x has no array to apply to.
func (c *Checker) refuseIndexing(x *syntax.Index, k int) {
	array, indices := program.IndicesOf(x)
	t, help := c.Types[array].Find(), ""
	switch {
	case k > 0:
		fault.At(indices[k].Span(), "", "there are too many indices: %s is %s", fault.Brief(array), t)
	case t.Form == typing.TupleForm:
		help = fmt.Sprintf("a tuple's parts are %s.0, %[1]s.1 and so on", Operand(array))
	case t.Form == typing.FuncForm:
		help = fmt.Sprintf("call it with parentheses: %s(%s)", fault.Brief(array), ArgumentText(indices))
	}
	fault.At(x.Span(), help, "only an array can be indexed, but %s is %s", fault.Brief(array), Describe(t))
}

// axis checks what stands in one place between the brackets, and reports whether it is an array of indices.
func (c *Checker) axis(x *syntax.Index, k int) bool {
	_, indices := program.IndicesOf(x)
	index := indices[k]
	if bounds, ok := index.(*syntax.Range); ok {
		for _, bound := range []syntax.Expr{bounds.Low, bounds.High} {
			if bound != nil {
				c.refuseCountingBack(x, k, bound)
				c.integer(bound, "an index")
			}
		}
		return false
	}
	c.refuseCountingBack(x, k, index)
	t := c.expr(index)
	switch {
	case t.Is(typing.ArrayForm) && t.Elem().IsBool():
		fault.At(index.Span(), "list the places that you want, or keep elements with .iter().filter(…)", "an array of indices holds integers, but this is %s", t)
	case t.Is(typing.ArrayForm) && !c.Narrow(t.Elem(), typing.Integers):
		c.mismatch(index, t, typing.ArrayOf(c.Fresh(typing.Integers)), "an array of indices holds integers, but this is "+Describe(t))
	case !t.Is(typing.ArrayForm) && !c.Narrow(t, typing.Integers):
		c.mismatch(index, t, c.Fresh(typing.Integers), "an index must be an integer, but this is "+Describe(t))
	}
	return t.Is(typing.ArrayForm)
}

// refuseCountingBack knows how other languages count from the end.
func (c *Checker) refuseCountingBack(x *syntax.Index, axis int, index syntax.Expr) {
	array, _ := program.IndicesOf(x)
	name := axisText(array, axis)
	if minus, ok := index.(*syntax.Unary); ok && minus.Op == syntax.Neg {
		if n, ok := minus.X.(*syntax.Int); ok && n.Value > 0 {
			whole, at := x.Span(), index.Span()
			text := whole.Source.Text
			fault.At(whole, fmt.Sprintf("to count from the end, write %slen(%s) - %d%s", text[whole.Start:at.Start], name, n.Value, text[at.End:whole.End]),
				"index -%d is out of range: an index runs from 0 to len(%s) - 1", n.Value, name)
		}
	}
	first := index
	if difference, ok := index.(*syntax.Binary); ok {
		first = difference.X
	}
	if end, ok := first.(*syntax.Name); ok && end.Name == "end" && c.Local("end") == nil && c.Lookup("end") == nil {
		fault.At(end.Span(), fmt.Sprintf("the last element is %s[len(%[1]s) - 1]", name), "end is not defined: an index runs from 0 to len(%s) - 1", name)
	}
}

// axisText is an array that runs along an axis of another: a, a[0] and so on.
func axisText(array syntax.Expr, axis int) string {
	if axis == 0 {
		return fault.Brief(array)
	}
	return receiverText(array) + strings.Repeat("[0]", axis)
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
func (c *Checker) refuseWriteToCopy(x syntax.Expr) {
	switch step := x.(type) {
	case *syntax.Index:
		x, _ = program.IndicesOf(step)
	case *syntax.Field:
		x = step.X
	default:
		return
	}
	if c.IsSelection(x) {
		fault.At(x.Span(), "put all the indices in one pair of brackets, as in a[0..2, 1]", "a part of a slice is a copy, so it cannot be changed in place")
	}
	c.refuseWriteToCopy(x)
}

// spreads checks an assignment to part of an array, if its value may be of lower
// depth and so be repeated. It reports whether the assignment is of that kind.
func (c *Checker) spreads(target, source syntax.Expr, got, want *typing.Type) bool {
	_, indexed := target.(*syntax.Index)
	if !c.IsSelection(target) && (!indexed || !want.Is(typing.ArrayForm) || !got.IsNumber()) {
		return false
	}
	refuse := func() {
		c.mismatch(source, got, want, fmt.Sprintf("%s is %s, so it cannot be given %s", fault.Brief(target), Describe(want), Describe(got)))
	}
	c.Constrain(typing.GuessScalars, func() []*typing.Type {
		if got.Core().IsOpen() || want.Core().IsOpen() {
			return []*typing.Type{got.Core(), want.Core()}
		}
		if got.Rank() > want.Rank() || !c.Unify(got.Core(), want.Core()) {
			refuse()
		}
		return nil
	}, func() bool {
		if !c.Unify(got, want) && !c.Unify(got.Core(), want.Core()) {
			refuse()
		}
		if want.Core().IsOpen() {
			c.Narrow(want.Core(), typing.Floats)
		}
		return true
	})
	return true
}

// castsArray checks `a as [f64]`, and reports whether x is such a cast.
func castsArray(x *syntax.Cast, from, to *typing.Type) bool {
	switch {
	case !from.Is(typing.ArrayForm) || !from.Core().Is(typing.ScalarForm) || !to.Core().IsNumber():
		return false
	case from.Rank() != to.Rank():
		fault.At(x.Type.Span(), fmt.Sprintf("write %s as %s", Operand(x.X), typing.Nested(to.Core(), from.Rank())), "`as` keeps the depth of an array, and this is %s", from)
	}
	return true
}
