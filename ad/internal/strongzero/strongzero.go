// Package strongzero gives derivatives an arithmetic with one more number. The
// strong zero, written ∅ here, is the tangent or adjoint of a value that the run dropped:
//
//	∅ + x = x      ∅ * x = ∅ and ∅ / x = ∅, even if x is 0, infinite or NaN
//
// A zero that was computed, such as 1 - 1, stays an ordinary number.
//
// Until package careful resolves it, ∅ is only a constant 0 with a mark on it, or an element of a sparse
// array that was never written. So an outer derivative differentiates plain sums and
// products, and never the code that skips them. Nothing may fold constants meanwhile.
package strongzero

import (
	"github.com/adrepl/adrepl/ad/internal/build"
	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/ir"
)

// A marked constant has one of these as its Origin.
var zeroMark, dropMark, testMark, compareMark = new(ir.Value), new(ir.Value), new(ir.Value), new(ir.Value)

func marked(t ir.Type, mark *ir.Value) *ir.Value { return &ir.Value{Type: t, Origin: mark} }

// Zero is ∅, or for a sparse type an array of nothing else.
func Zero(t ir.Type) *ir.Value {
	if t.IsArray() || !t.HasFloats() {
		return ir.Zero(t)
	}
	return marked(t, zeroMark)
}

// DropIf is the float x, but ∅ if c holds. Either way it has the derivative of x.
func DropIf(b *ir.Builder, c, x *ir.Value) *ir.Value {
	return b.If(c, func(b *ir.Builder) []*ir.Value {
		return lists.Of(b.Binary(ir.OpSub, x, marked(x.Type, dropMark)))
	}, build.Just(x)).Result()
}

// IsNumber is whether the float x is anything but ∅.
func IsNumber(b *ir.Builder, x *ir.Value) *ir.Value {
	return b.Binary(ir.OpNe, x, marked(x.Type, testMark))
}

// EqualsZero is x == 0, as a condition for DropIf.
func EqualsZero(b *ir.Builder, x *ir.Value) *ir.Value {
	return b.Binary(ir.OpEq, x, marked(x.Type, compareMark))
}

// Strengthen is v, a float or a plain array, with ∅ for each zero.
func Strengthen(b *ir.Builder, v *ir.Value) *ir.Value {
	return build.Map(b, v, func(b *ir.Builder, x *ir.Value) *ir.Value {
		return DropIf(b, EqualsZero(b, x), x)
	})
}

// Weaken is v with an ordinary zero for each ∅.
func Weaken(b *ir.Builder, v *ir.Value) *ir.Value {
	return build.Map(b, v, func(b *ir.Builder, x *ir.Value) *ir.Value { return b.Binary(ir.OpSub, x, ir.Zero(x.Type)) })
}

// Is reports whether v is the constant ∅.
func Is(v *ir.Value) bool { return v.IsConst() && v.Origin == zeroMark }

// IsDrop reports whether in gives ∅ on behalf of DropIf.
func IsDrop(in *ir.Instr) bool { return hasMark(in, dropMark) }

// IsTest reports whether in was made by IsNumber.
func IsTest(in *ir.Instr) bool { return hasMark(in, testMark) }

// OnlyMarks reports whether in is a comparison that decides no more than which zeros are strong.
func OnlyMarks(in *ir.Instr) bool { return IsTest(in) || hasMark(in, compareMark) }

// hasMark reports whether the last operand of in is a constant with the given mark.
func hasMark(in *ir.Instr, mark *ir.Value) bool {
	return len(in.Args) > 0 && in.Last().IsConst() && in.Last().Origin == mark
}
