package check

import (
	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/ir"
	"github.com/adrepl/adrepl/lang/internal/fault"
	"github.com/adrepl/adrepl/lang/internal/typing"
)

// The operations that only integers have: & | << >>, xor, and pow with an integer for its result.

func IsShift(op syntax.Op) bool { return op == syntax.Shl || op == syntax.Shr }

// bitwise is the type of & | << or >>.
func (c *Checker) bitwise(o Operation, a, b *typing.Type) *typing.Type {
	if IsShift(o.Op) {
		if !c.Narrow(a, typing.Integers) || !c.Narrow(b, typing.Integers) {
			fault.At(o.Span, "", "%s shifts an integer by an integer, but these are %s and %s", o.Op, Describe(a), Describe(b))
		}
		return a
	}
	if !c.Unify(a, b) {
		c.misfit(o, a, b)
	}
	c.NeedBits(o.Span, o.Op.String(), a)
	return a
}

// NeedBits holds t to be an integer or a bool.
func (c *Checker) NeedBits(at ir.Span, operator string, t *typing.Type) {
	c.Constrain(typing.GuessLiterals, func() []*typing.Type {
		if t.IsOpen() {
			return []*typing.Type{t}
		}
		if !t.IsBool() && !c.Narrow(t, typing.Integers) {
			fault.At(at, "", "%s works on the bits of integers and bools, but these are %s", operator, Describe(t))
		}
		return nil
	}, func() bool { return c.Narrow(t, typing.Integers) })
}
