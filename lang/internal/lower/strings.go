package lower

// A String is lowered as the array of its code points. It has no floats, so it has no derivative.

import (
	"github.com/adrepl/adrepl/ir"
	"github.com/adrepl/adrepl/lang/internal/typing"
)

func (l *Lowerer) stringOf(text string) Value {
	var codes []Value
	for _, r := range text {
		codes = append(codes, Leaf(ir.IntConst(ir.I32, int64(r))))
	}
	return AsString(l.ArrayOfValues(typing.ArrayOf(typing.ScalarOf(ir.I32)), codes))
}

func AsString(codes Value) Value { return Value{typing.StringType(), codes.Leaves} }

func CodesOf(s Value) Value { return Leaf(s.Only()) }

// joinStrings appends to a, so that s += "…" in a loop costs what it adds.
func (l *Lowerer) joinStrings(a, b Value) Value {
	return l.Helper("join", a.Type, []Value{a, b}, func(l *Lowerer, args []Value) Value {
		more := CodesOf(args[1])
		return Value{a.Type, l.Count(l.Length(more), args[0].Leaves, func(i *ir.Value, text []*ir.Value) []*ir.Value {
			return []*ir.Value{l.B.Value(ir.OpAppend, text[0].Type, text[0], l.Element(more, i).Only())}
		})}
	})
}
