package lower

import (
	"fmt"
	"slices"

	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/ir"
	"github.com/adrepl/adrepl/lang/internal/check"
	"github.com/adrepl/adrepl/lang/internal/typing"
)

func (l *Lowerer) product(a, b Value, t *typing.Type) Value {
	name := [2][2]string{{"dot", "vecmat"}, {"matvec", "matmul"}}[a.Type.Rank()-1][b.Type.Rank()-1]
	return l.CallBuiltin(l.job.library.Named(name), []Value{a, b}, t)
}

func (l *Lowerer) bitwise(op syntax.Op, x, y *ir.Value) *ir.Value {
	kind := x.Type.Kind
	if check.IsShift(op) {
		width := 64
		if kind == ir.I32 {
			width = 32
		}
		n := l.Convert(y, ir.I64)
		if !n.IsConst() || n.Int() < 0 || n.Int() >= int64(width) {
			l.B.Assert(l.B.Binary(ir.OpAnd, l.B.Binary(ir.OpLe, ir.Index(0), n), l.B.Binary(ir.OpLt, n, ir.Index(width))),
				fmt.Sprintf("an %s cannot be shifted by {}", kind), fmt.Sprintf("shift by 0 to %d", width-1), n)
		}
		y = l.Convert(y, kind)
	}
	ops := map[syntax.Op]ir.Op{syntax.BitAnd: ir.OpBitAnd, syntax.BitOr: ir.OpBitOr, syntax.Shl: ir.OpShl, syntax.Shr: ir.OpShr}
	if kind == ir.Bool {
		ops = map[syntax.Op]ir.Op{syntax.BitAnd: ir.OpAnd, syntax.BitOr: ir.OpOr}
	}
	return l.B.Binary(ops[op], x, y)
}

var binaryOps = [...]ir.Op{
	syntax.Add: ir.OpAdd, syntax.Sub: ir.OpSub, syntax.Mul: ir.OpMul, syntax.Div: ir.OpDiv, syntax.Rem: ir.OpRem,
	syntax.Eq: ir.OpEq, syntax.Ne: ir.OpNe, syntax.Lt: ir.OpLt, syntax.Le: ir.OpLe, syntax.Gt: ir.OpGt, syntax.Ge: ir.OpGe,
}

func (l *Lowerer) Unary(op syntax.Op, v Value) Value {
	if op == syntax.Not && v.Type.IsInt() {
		return Leaf(l.B.Binary(ir.OpXor, v.Only(), ir.IntConst(v.Type.Kind, -1)))
	} else if op == syntax.Not {
		return Leaf(l.not(v.Only()))
	}
	return Value{v.Type, lists.Map(v.Leaves, func(x *ir.Value) *ir.Value {
		switch kind := x.Type.Kind; {
		case v.Type.Core().IsRecord() && !kind.IsFloat():
			return x
		case x.IsConst() && x.Type == kind.Type() && kind.IsFloat():
			return ir.FloatConst(kind, -x.Float())
		case x.IsConst() && x.Type == kind.Type():
			return ir.IntConst(kind, -x.Int())
		}
		return l.Elementwise("neg", "", func(l *Lowerer, xs []*ir.Value) *ir.Value { return l.B.Unary(ir.OpNeg, xs[0]) }, x)
	})}
}

func (l *Lowerer) binary(x *syntax.Binary, t *typing.Type) Value {
	a := l.Expr(x.X)
	right := func() Value { return l.Expr(x.Y) }
	switch x.Op {
	case syntax.And:
		return l.Branch(a.Only(), right, func() Value { return Leaf(ir.BoolConst(false)) })
	case syntax.Or:
		return l.Branch(a.Only(), func() Value { return Leaf(ir.BoolConst(true)) }, right)
	case syntax.Pow:
		return l.CallBuiltin(l.job.library.Named("pow"), []Value{a, right()}, t)
	}
	b := right()
	switch {
	case !x.Op.IsComparison():
		return l.arithmetic(x.Op, a, b, t)
	case a.Type.Form == typing.ScalarForm:
		return Leaf(l.B.Binary(binaryOps[x.Op], a.Only(), b.Only()))
	case x.Op == syntax.Ne:
		return Leaf(l.not(l.equal(a, b)))
	}
	return Leaf(l.equal(a, b))
}

func (l *Lowerer) arithmetic(op syntax.Op, a, b Value, t *typing.Type) Value {
	switch {
	case op == syntax.MatMul:
		return l.product(a, b, t)
	case op.IsBitwise():
		return Leaf(l.bitwise(op, a.Only(), b.Only()))
	case t.Form == typing.ScalarForm:
		return Value{t, []*ir.Value{l.B.Binary(binaryOps[op], a.Only(), b.Only())}}
	}
	result := Value{t, make([]*ir.Value, len(t.Leaves()))}
	for i, leafType := range t.Leaves() {
		operands := lists.Map([]Value{a, b}, func(v Value) *ir.Value {
			if v.Type.Form == typing.ScalarForm && leafType.Kind.IsFloat() {
				return l.Convert(v.Only(), leafType.Kind)
			}
			return v.Leaves[min(i, len(v.Leaves)-1)]
		})
		switch {
		case leafType.Kind.IsFloat() || !t.Core().IsRecord():
			result.Leaves[i] = l.Elementwise(binaryOps[op].String(), op.String(), func(l *Lowerer, xs []*ir.Value) *ir.Value {
				return l.B.Binary(binaryOps[op], xs[0], xs[1])
			}, operands...)
		case a.Type.Form == typing.ScalarForm:
			result.Leaves[i] = operands[1]
		default:
			result.Leaves[i] = operands[0]
		}
	}
	return result
}

// A scalarOp computes one element from one of each operand.
type scalarOp func(l *Lowerer, xs []*ir.Value) *ir.Value

// Elementwise applies a built-in operation to scalars, or to arrays in a library function of that name.
func (l *Lowerer) Elementwise(name, symbol string, op scalarOp, operands ...*ir.Value) *ir.Value {
	if !slices.ContainsFunc(operands, (*ir.Value).IsArray) {
		return op(l, operands)
	}
	result := typing.LeafType(ir.Type{Kind: operands[0].Type.Kind, Rank: Deepest(operands)})
	return l.Helper(name, result, lists.Map(operands, Leaf), func(l *Lowerer, args []Value) Value {
		return Leaf(l.eachElement(symbol, op, LeavesOf(args)))
	}).Only()
}

func Deepest(operands []*ir.Value) int {
	return slices.Max(lists.Map(operands, func(v *ir.Value) int { return v.Type.Rank }))
}

// eachElement emits the loops of an element-wise operation, whose result has the kind of its first operand.
// An operand of lower depth waits until the others are as shallow, and so meets their last axes.
func (l *Lowerer) eachElement(symbol string, op scalarOp, operands []*ir.Value) *ir.Value {
	rank := Deepest(operands)
	if rank == 0 {
		return op(l, operands)
	}
	arrays := slices.DeleteFunc(slices.Clone(operands), func(v *ir.Value) bool { return v.Type.Rank < rank })
	n := l.B.Len(arrays[0])
	for _, other := range arrays[1:] {
		m := l.B.Len(other)
		l.B.Assert(l.B.Binary(ir.OpEq, n, m), fmt.Sprintf("%s needs arrays of one length, but these have lengths {} and {}", symbol),
			"a matrix takes a row or one number, and a length of 1 does not stretch; for a column, use transpose", n, m)
	}
	elem := typing.LeafType(ir.Type{Kind: operands[0].Type.Kind, Rank: rank - 1})
	return l.Tabulate(n, elem, func(i *ir.Value) Value {
		return Leaf(l.eachElement(symbol, op, lists.Map(operands, func(v *ir.Value) *ir.Value {
			if v.Type.Rank == rank {
				return l.Read(v, i)
			}
			return v
		})))
	}).Only()
}

// equal compares tuples, structs and arrays.
func (l *Lowerer) equal(a, b Value) *ir.Value {
	all := ir.BoolConst(true)
	for i, x := range a.Leaves {
		var same *ir.Value
		if x.IsArray() {
			same = l.Helper("equal", typing.ScalarOf(ir.Bool), []Value{Leaf(x), Leaf(b.Leaves[i])}, (*Lowerer).equalArrays).Only()
		} else {
			same = l.B.Binary(ir.OpEq, x, b.Leaves[i])
		}
		if i > 0 {
			same = l.B.Binary(ir.OpAnd, all, same)
		}
		all = same
	}
	return all
}

func (l *Lowerer) equalArrays(args []Value) Value {
	a, b := args[0], args[1]
	n := l.Length(a)
	return l.Branch(l.B.Binary(ir.OpEq, n, l.Length(b)), func() Value {
		return Leaf(l.Count(n, []*ir.Value{ir.BoolConst(true)}, func(i *ir.Value, all []*ir.Value) []*ir.Value {
			return []*ir.Value{l.B.Binary(ir.OpAnd, all[0], l.equal(l.Element(a, i), l.Element(b, i)))}
		})[0])
	}, func() Value { return Leaf(ir.BoolConst(false)) })
}
