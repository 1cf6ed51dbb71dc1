package formula

import (
	"math"
	"math/big"

	"github.com/adrepl/adrepl/ir"
)

func (r *run) scalarOp(in *ir.Instr, args []*expr) *expr {
	switch op := in.Op; {
	case op.IsComparison():
		return r.compare(op.Symbol(), args[0], args[1])
	case op == ir.OpAdd:
		return r.add(args...)
	case op == ir.OpSub:
		return r.add(args[0], r.neg(args[1]))
	case op == ir.OpMul:
		return r.mul(args...)
	case op == ir.OpDiv && in.Result().Type.HasFloats():
		return r.div(args[0], args[1])
	case op == ir.OpDiv:
		return r.truncate(r.div(args[0], args[1]))
	case op == ir.OpRem:
		return r.add(args[0], r.neg(r.mul(args[1], r.truncate(r.div(args[0], args[1])))))
	case op == ir.OpNeg:
		return r.neg(args[0])
	case op == ir.OpNot:
		return r.not(args[0])
	case op == ir.OpAnd || op == ir.OpOr:
		return r.call(op.Symbol(), args...)
	case op == ir.OpSelect && r.decide(args[0]):
		return args[1]
	case op == ir.OpSelect:
		return args[2]
	case op == ir.OpCast && in.Args[0].Type.Kind == ir.Bool:
		return r.truth(r.decide(args[0]))
	case op == ir.OpCast && in.Args[0].Type.HasFloats() && !in.Result().Type.HasFloats():
		return r.saturate(r.truncate(args[0]), in.Result().Type.Kind)
	case op == ir.OpCast:
		return args[0]
	case op == ir.OpMath:
		return r.primitive(in.Math, args)
	}
	r.refuse("has no formula")
	return r.zero
}

// saturate is the nearest that an integer of this kind comes to e, if e is a known one.
func (a *algebra) saturate(e *expr, kind ir.Kind) *expr {
	most := int64(math.MaxInt64)
	if kind == ir.I32 {
		most = math.MaxInt32
	}
	switch {
	case e.kind != number || a.wrap(e, kind) == e:
		return e
	case e.value.Sign() < 0:
		return a.integer(-most - 1)
	}
	return a.integer(most)
}

// wrap is e as an integer of this kind holds it, if e is a known one.
func (a *algebra) wrap(e *expr, kind ir.Kind) *expr {
	if !kind.IsInt() || e.kind != number || !e.value.IsInt() {
		return e
	}
	low := new(big.Int).And(e.value.Num(), new(big.Int).SetUint64(math.MaxUint64)).Uint64()
	if kind == ir.I32 {
		return a.integer(int64(int32(low)))
	}
	return a.integer(int64(low))
}

func (a *algebra) truncate(e *expr) *expr {
	if e.kind == number {
		return a.number(new(big.Rat).SetInt(new(big.Int).Quo(e.value.Num(), e.value.Denom())))
	}
	return a.call("trunc", e)
}

func (a *algebra) primitive(m ir.Math, args []*expr) *expr {
	x := args[0]
	switch {
	case m == ir.Sqrt:
		return a.pow(x, big.NewRat(1, 2))
	case m == ir.Pow && args[1].kind == number:
		return a.pow(x, args[1].value)
	case m == ir.Log && x.kind == call && x.name == "exp":
		return x.args[0]
	case m == ir.Log && x == a.constant("E"):
		return a.one
	case m == ir.Log && x == a.one, m == ir.Sin && x == a.zero:
		return a.zero
	case (m == ir.Exp || m == ir.Cos) && x == a.zero:
		return a.one
	case m == ir.Max && a.infinity(x) < 0, (m == ir.Max || m == ir.Min) && x == args[1]:
		return args[1]
	case m == ir.Polygamma && x == a.zero:
		return a.call("digamma", args[1])
	case m == ir.Abs && x.kind == number:
		return a.number(abs(x.value))
	case (m == ir.Floor || m == ir.Ceil || m == ir.Round) && x.kind == number && x.value.IsInt():
		return x
	}
	return a.call(m.String(), args...)
}
