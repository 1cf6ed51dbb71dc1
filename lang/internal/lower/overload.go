package lower

import (
	"slices"

	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/ir"
	"github.com/adrepl/adrepl/lang/internal/typing"
)

func (l *Lowerer) unaryOperator(x *syntax.Unary, t *typing.Type) Value {
	v := l.Expr(x.X)
	if a := l.Applications[x]; a != nil {
		return l.overloaded(l.functionOf(a), []Value{v}, t)
	}
	return l.partwise(x, []Value{v}, t, func(operands []Value, _ *typing.Type) Value { return l.Unary(x.Op, operands[0]) })
}

func (l *Lowerer) binaryOperator(x *syntax.Binary, t *typing.Type) Value {
	a := l.Applications[x]
	switch {
	case a != nil && x.Op.IsComparison():
		return Leaf(l.compared(x.Op, l.Apply(l.functionOf(a), []Value{l.Expr(x.X), l.Expr(x.Y)})[0]))
	case a != nil, t.Is(typing.StringForm), t.HoldsEnum(), l.PartOperators[x] != nil:
		return l.operated(x, x.Op, l.Expr(x.X), l.Expr(x.Y), t)
	}
	return l.binary(x, t)
}

// compared reads the result of a user's eq or partial_cmp.
func (l *Lowerer) compared(op syntax.Op, result Value) *ir.Value {
	switch op {
	case syntax.Eq:
		return result.Only()
	case syntax.Ne:
		return l.not(result.Only())
	}
	some := typing.VariantIndex(result.Type, "Some")
	order := result.Part(some).Part(0)
	return l.B.Binary(ir.OpAnd, l.isVariant(result, some), l.B.Binary(binaryOps[op], order.Only(), tagOf(typing.VariantIndex(order.Type, "Equal"))))
}

// operated is a op b, as it was checked at node x.
func (l *Lowerer) operated(x syntax.Node, op syntax.Op, a, b Value, t *typing.Type) Value {
	switch application := l.Applications[x]; {
	case application != nil && application.Type.Sig.Params[0].RefMut:
		return l.Apply(l.functionOf(application), []Value{a, b})[1]
	case application != nil:
		return l.overloaded(l.functionOf(application), []Value{a, b}, t)
	case t.Is(typing.StringForm):
		return l.joinStrings(a, b)
	case typing.Same(a.Type, b.Type):
		l.RequireSameVariants(a, b, op.String())
	}
	return l.partwise(x, []Value{a, b}, t, func(operands []Value, t *typing.Type) Value {
		if t.IsNumber() && len(l.PartOperators[x]) > 0 { // a factor takes the size of the field
			operands = lists.Map(operands, func(v Value) Value { return l.Converted(v, t.Kind) })
		}
		return l.arithmetic(op, operands[0], operands[1], t)
	})
}

// partwise does an operator field by field: by its impl for a field that has one, and else as plain does.
func (l *Lowerer) partwise(x syntax.Node, operands []Value, t *typing.Type, plain func([]Value, *typing.Type) Value) Value {
	if l.PartOperators[x] == nil {
		return plain(operands, t)
	}
	for _, a := range l.PartOperators[x] {
		if slices.EqualFunc(a.Type.Sig.Types(), TypesOf(operands), typing.Same) {
			return l.Apply(l.functionOf(a), operands)[0]
		}
	}
	wholes := slices.DeleteFunc(slices.Clone(operands), func(v Value) bool { return !typing.Same(v.Type, t) })
	inner := func(part func(Value) Value, t *typing.Type) Value {
		return l.partwise(x, lists.Map(operands, func(v Value) Value {
			if v.Type.IsNumber() {
				return v
			}
			return part(v)
		}), t, plain)
	}
	switch {
	case !t.Core().IsRecord() && !t.HoldsFloat():
		return wholes[0]
	case !t.Core().IsRecord():
		return plain(operands, t)
	case t.Is(typing.ArrayForm):
		return l.Tabulate(l.CommonLength(wholes, "this operator"), t.Elem(), func(i *ir.Value) Value {
			return inner(func(v Value) Value { return l.Element(v, i) }, t.Elem())
		})
	}
	return l.ChangeParts(wholes[0], func(k int) Value { return inner(func(v Value) Value { return v.Part(k) }, t.Parts[k]) })
}

// overloaded applies an operator's method to its operands, or to their elements.
func (l *Lowerer) overloaded(f Value, operands []Value, t *typing.Type) Value {
	if slices.EqualFunc(f.Type.Sig.Types(), TypesOf(operands), typing.Same) {
		return l.Apply(f, operands)[0]
	}
	rank := slices.Max(lists.Map(TypesOf(operands), (*typing.Type).Rank))
	arrays := slices.DeleteFunc(slices.Clone(operands), func(v Value) bool { return v.Type.Rank() < rank })
	return l.Tabulate(l.CommonLength(arrays, "this operator"), t.Elem(), func(i *ir.Value) Value {
		return l.overloaded(f, lists.Map(operands, func(v Value) Value {
			if v.Type.Rank() == rank {
				return l.Element(v, i)
			}
			return v
		}), t.Elem())
	})
}

// CommonLength is the length of some arrays, which must agree.
func (l *Lowerer) CommonLength(arrays []Value, user string) *ir.Value {
	n := l.Length(arrays[0])
	for _, other := range arrays[1:] {
		m := l.Length(other)
		l.B.Assert(l.B.Binary(ir.OpEq, n, m), user+" needs arrays of one length, but these have lengths {} and {}", "", n, m)
	}
	return n
}
