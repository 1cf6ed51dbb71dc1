package lang

import (
	"fmt"
	"math"
	"slices"

	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/ir"
)

var binaryOps = [...]ir.Op{
	syntax.Add: ir.OpAdd, syntax.Sub: ir.OpSub, syntax.Mul: ir.OpMul, syntax.Div: ir.OpDiv, syntax.Rem: ir.OpRem,
	syntax.Eq: ir.OpEq, syntax.Ne: ir.OpNe, syntax.Lt: ir.OpLt, syntax.Le: ir.OpLe, syntax.Gt: ir.OpGt, syntax.Ge: ir.OpGe,
}

func (l *lowerer) unary(op syntax.Op, v value) value {
	if op == syntax.Not && v.t.isInt() {
		return leaf(l.b.Binary(ir.OpXor, v.only(), ir.IntConst(v.t.kind, -1)))
	} else if op == syntax.Not {
		return leaf(l.not(v.only()))
	}
	return value{v.t, mapped(v.leaves, func(x *ir.Value) *ir.Value {
		switch kind := x.Type.Kind; {
		case v.t.core().isRecord() && !kind.IsFloat():
			return x
		case x.IsConst() && x.Type == kind.Type() && kind.IsFloat():
			return ir.FloatConst(kind, -x.Float())
		case x.IsConst() && x.Type == kind.Type():
			return ir.IntConst(kind, -x.Int())
		}
		return l.elementwise("neg", "", func(l *lowerer, xs []*ir.Value) *ir.Value { return l.b.Unary(ir.OpNeg, xs[0]) }, x)
	})}
}

func (l *lowerer) binary(x *syntax.Binary, t *typ) value {
	a := l.expr(x.X)
	right := func() value { return l.expr(x.Y) }
	switch x.Op {
	case syntax.And:
		return l.branch(a.only(), right, func() value { return leaf(ir.BoolConst(false)) })
	case syntax.Or:
		return l.branch(a.only(), func() value { return leaf(ir.BoolConst(true)) }, right)
	case syntax.Pow:
		return l.builtin(builtins()["pow"], []value{a, right()}, t)
	}
	b := right()
	switch {
	case !x.Op.IsComparison():
		return l.arithmetic(x.Op, a, b, t)
	case a.t.form == scalarForm:
		return leaf(l.b.Binary(binaryOps[x.Op], a.only(), b.only()))
	case x.Op == syntax.Ne:
		return leaf(l.not(l.equal(a, b)))
	}
	return leaf(l.equal(a, b))
}

func (l *lowerer) arithmetic(op syntax.Op, a, b value, t *typ) value {
	switch {
	case op == syntax.MatMul:
		return l.product(a, b, t)
	case op.IsBitwise():
		return leaf(l.bitwise(op, a.only(), b.only()))
	case t.form == scalarForm:
		return value{t, []*ir.Value{l.b.Binary(binaryOps[op], a.only(), b.only())}}
	}
	result := value{t, make([]*ir.Value, len(t.leaves()))}
	for i, leafType := range t.leaves() {
		operands := mapped([]value{a, b}, func(v value) *ir.Value {
			if v.t.form == scalarForm && leafType.Kind.IsFloat() {
				return l.convert(v.only(), leafType.Kind)
			}
			return v.leaves[min(i, len(v.leaves)-1)]
		})
		switch {
		case leafType.Kind.IsFloat() || !t.core().isRecord():
			result.leaves[i] = l.elementwise(binaryOps[op].String(), op.String(), func(l *lowerer, xs []*ir.Value) *ir.Value {
				return l.b.Binary(binaryOps[op], xs[0], xs[1])
			}, operands...)
		case a.t.form == scalarForm:
			result.leaves[i] = operands[1]
		default:
			result.leaves[i] = operands[0]
		}
	}
	return result
}

// A scalarOp computes one element from one of each operand.
type scalarOp func(l *lowerer, xs []*ir.Value) *ir.Value

// elementwise applies a built-in operation to scalars, or to arrays in a library function of that name.
func (l *lowerer) elementwise(name, symbol string, op scalarOp, operands ...*ir.Value) *ir.Value {
	if !slices.ContainsFunc(operands, (*ir.Value).IsArray) {
		return op(l, operands)
	}
	result := leafType(ir.Type{Kind: operands[0].Type.Kind, Rank: deepest(operands)})
	return l.helper(name, result, mapped(operands, leaf), func(l *lowerer, args []value) value {
		return leaf(l.eachElement(symbol, op, leavesOf(args)))
	}).only()
}

func deepest(operands []*ir.Value) int {
	return slices.Max(mapped(operands, func(v *ir.Value) int { return v.Type.Rank }))
}

// eachElement emits the loops of an element-wise operation, whose result has the kind of its first operand.
// An operand of lower depth waits until the others are as shallow, and so meets their last axes.
func (l *lowerer) eachElement(symbol string, op scalarOp, operands []*ir.Value) *ir.Value {
	rank := deepest(operands)
	if rank == 0 {
		return op(l, operands)
	}
	arrays := slices.DeleteFunc(slices.Clone(operands), func(v *ir.Value) bool { return v.Type.Rank < rank })
	n := l.b.Len(arrays[0])
	for _, other := range arrays[1:] {
		m := l.b.Len(other)
		l.b.Assert(l.b.Binary(ir.OpEq, n, m), fmt.Sprintf("%s needs arrays of one length, but these have lengths {} and {}", symbol),
			"a matrix takes a row or one number, and a length of 1 does not stretch; for a column, use transpose", n, m)
	}
	elem := leafType(ir.Type{Kind: operands[0].Type.Kind, Rank: rank - 1})
	return l.tabulate(n, elem, func(i *ir.Value) value {
		return leaf(l.eachElement(symbol, op, mapped(operands, func(v *ir.Value) *ir.Value {
			if v.Type.Rank == rank {
				return l.read(v, i)
			}
			return v
		})))
	}).only()
}

// power is x ** y. A whole exponent needs no logarithm, and a small one only multiplies.
func (l *lowerer) power(args []value, t *typ) value {
	if t.isInt() {
		return l.integerPower(args[0], args[1])
	}
	x, y := args[0].only(), args[1].only()
	if y.IsConst() && !y.IsArray() && y.Type.Kind.IsFloat() && y.Float() == math.Trunc(y.Float()) && math.Abs(y.Float()) < 1<<24 {
		y = ir.IntConst(ir.I64, int64(y.Float()))
	}
	name := "pow"
	if y.Type.Kind.IsInt() {
		name = "powi"
	}
	op := func(l *lowerer, xs []*ir.Value) *ir.Value {
		return l.libraryCall(name, xs[0].Type.Kind, mapped(xs, leaf)...).only()
	}
	if name == "powi" && y.IsConst() && x.IsArray() && !y.IsArray() && 0 <= y.Int() && y.Int() <= 4 {
		// The exponent stays a constant inside the loop.
		return leaf(l.elementwise(fmt.Sprintf("pow%d", y.Int()), "", func(l *lowerer, xs []*ir.Value) *ir.Value { return op(l, []*ir.Value{xs[0], y}) }, x))
	}
	return value{t, []*ir.Value{l.elementwise(name, "**", op, x, y)}}
}

// equal compares tuples, structs and arrays.
func (l *lowerer) equal(a, b value) *ir.Value {
	all := ir.BoolConst(true)
	for i, x := range a.leaves {
		var same *ir.Value
		if x.IsArray() {
			same = l.helper("equal", scalar(ir.Bool), []value{leaf(x), leaf(b.leaves[i])}, (*lowerer).equalArrays).only()
		} else {
			same = l.b.Binary(ir.OpEq, x, b.leaves[i])
		}
		if i > 0 {
			same = l.b.Binary(ir.OpAnd, all, same)
		}
		all = same
	}
	return all
}

func (l *lowerer) equalArrays(args []value) value {
	a, b := args[0], args[1]
	n := l.length(a)
	return l.branch(l.b.Binary(ir.OpEq, n, l.length(b)), func() value {
		return leaf(l.count(n, []*ir.Value{ir.BoolConst(true)}, func(i *ir.Value, all []*ir.Value) []*ir.Value {
			return []*ir.Value{l.b.Binary(ir.OpAnd, all[0], l.equal(l.element(a, i), l.element(b, i)))}
		})[0])
	}, func() value { return leaf(ir.BoolConst(false)) })
}
