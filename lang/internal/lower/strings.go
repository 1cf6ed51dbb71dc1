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

func (l *Lowerer) joinStrings(a, b Value) Value {
	return AsString(l.Concat([]Value{CodesOf(a), CodesOf(b)}, CodesOf(a).Type))
}
