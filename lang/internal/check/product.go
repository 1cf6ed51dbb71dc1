package check

import (
	"fmt"

	"github.com/adrepl/adrepl/lang/internal/fault"
	"github.com/adrepl/adrepl/lang/internal/typing"
)

// product is the type of a @ b.
func (c *Checker) product(o Operation, a, b *typing.Type) *typing.Type {
	result := c.Fresh(typing.Anything)
	c.Constrain(typing.GuessArrays, func() []*typing.Type {
		if a.Core().IsOpen() || b.Core().IsOpen() {
			return []*typing.Type{a.Core(), b.Core()}
		}
		ranks := a.Rank() + b.Rank()
		switch {
		case a.Rank() == 0 || b.Rank() == 0 || !a.Core().IsNumber() || !b.Core().IsNumber():
			fault.At(o.Span, "to scale by a number, write *", "@ multiplies vectors and matrices, but these are %s and %s", Describe(a), Describe(b))
		case max(a.Rank(), b.Rank()) > 2:
			fault.At(o.Span, "take the matrices one at a time, with map", "@ multiplies vectors and matrices, but these are %s and %s", a, b)
		case ranks > 2 && !c.Narrow(a.Core(), typing.Floats):
			fault.At(o.X.Span(), fmt.Sprintf("convert it: %s as %s", Operand(o.X), typing.FloatsLike(a)), "@ needs matrices of floats, but this is %s", a)
		case !c.Unify(a.Core(), b.Core()):
			c.misfit(o, a, b)
		}
		if t := typing.Nested(a.Core(), ranks-2); !c.Unify(t, result) {
			c.wrongResult(o, t, result)
		}
		return nil
	}, func() bool {
		// With nothing to go by, it is a matrix times a vector.
		ranks := []int{2, max(1, result.Rank())}
		if result.IsNumber() {
			ranks[0] = 1
		}
		for i, t := range []*typing.Type{a, b} {
			if t.Core().IsOpen() {
				c.Unify(t.Core(), typing.Nested(c.Fresh(typing.Floats), ranks[i]-t.Rank()))
			}
		}
		return true
	})
	return result
}
