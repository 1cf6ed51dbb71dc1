package native

import (
	"math"

	"github.com/adrepl/adrepl/internal/jit/emit"
	"github.com/adrepl/adrepl/internal/jit/x64"
	"github.com/adrepl/adrepl/internal/maths"
	"github.com/adrepl/adrepl/internal/maths/formula"
	"github.com/adrepl/adrepl/ir"
)

// anyClear holds if a mask is false in some lane.
func (c coder) anyClear(mask *x64.Reg) x64.Cond {
	return c.Is(c.Signs(mask), x64.NotEqual, 1<<mask.Class.Lanes()-1)
}

func (c coder) number(class x64.Class, x float64) *x64.Reg {
	return c.Const(class, math.Float64bits(x))
}

// math computes m of f64, in Scalars or in lanes. If active is set, only the lanes of that mask matter.
func (c coder) math(m ir.Math, args []*x64.Reg, active *x64.Reg) *x64.Reg {
	x, y := args[0], args[len(args)-1]
	class := x.Class
	switch m {
	case ir.Sqrt:
		if class == x64.Scalar {
			return c.Do(x64.ScalarSqrt, x, x)
		}
		return c.Unary(x64.Sqrt, x)
	case ir.Abs:
		return c.Do(x64.AndBits, x, c.Const(class, signBit-1))
	case ir.Floor:
		return c.Unary(x64.Floor, x)
	case ir.Ceil:
		return c.Unary(x64.Ceil, x)
	case ir.Round:
		almostHalf := c.Do(x64.OrBits, c.Do(x64.AndBits, x, c.Const(class, signBit)), c.number(class, math.Nextafter(0.5, 0)))
		return c.Unary(x64.Truncate, c.Do(x64.AddFloats, x, almostHalf))
	case ir.Min:
		// The instruction gives its second operand at a NaN or two zeros, so it is tried both ways.
		return c.Do(x64.OrBits, c.Do(x64.Lesser, x, y), c.Do(x64.Lesser, y, x))
	case ir.Max:
		greater := c.Do(x64.AndBits, c.Do(x64.Greater, x, y), c.Do(x64.Greater, y, x))
		return c.Do(x64.OrBits, greater, c.Do(x64.EitherNaN, x, y))
	}
	if !formula.Has(m) {
		return c.askMath(m, args)
	}
	if class != x64.Scalar {
		return c.formula(m, args, active, func() *x64.Reg { return c.askMath(m, args) })
	}
	lanes := make([]*x64.Reg, len(args))
	for i, arg := range args {
		lanes[i] = c.Broadcast(x64.Vector, arg)
	}
	return c.First(c.formula(m, lanes, nil, func() *x64.Reg { return c.Broadcast(x64.Vector, c.askMath(m, args)) }))
}

// askMath leaves m to Go, for one lane or for all.
func (c coder) askMath(m ir.Math, args []*x64.Reg) *x64.Reg {
	for i, arg := range args {
		c.Store(wordOf(c.m.operands, x64.MostLanes*i), arg)
	}
	if args[0].Class == x64.Scalar {
		c.suspend(site{request: emit.Math, math: m, count: 1})
		return c.Load(x64.Scalar, c.m.operands)
	}
	results := make([]*x64.Reg, args[0].Class.Lanes())
	c.suspend(site{request: emit.Math, math: m, count: len(results)})
	for lane := range results {
		results[lane] = c.Load(x64.Scalar, wordOf(c.m.operands, lane)) // a wider load would wait for Go's stores
	}
	return c.Join(results)
}

// evaluate answers askMath.
func (p *Program) evaluate(m ir.Math, lanes int) {
	words := p.Words(p.operands, 2*x64.MostLanes)
	for i := range lanes {
		words[i] = math.Float64bits(maths.Eval(m, math.Float64frombits(words[i]), math.Float64frombits(words[x64.MostLanes+i])))
	}
}

// formula computes m in all lanes, or gives outside if any is beyond the formula's domain.
func (c coder) formula(m ir.Math, args []*x64.Reg, active *x64.Reg, outside func() *x64.Reg) *x64.Reg {
	f := formula.For(m)
	if f.Domain == nil {
		return c.steps(f, args)
	}
	class := args[0].Class
	result := c.Var(class)
	c.Try(func(rarely *x64.Label) {
		for i, r := range f.Domain {
			inside := c.Do(x64.AndBits,
				c.compareLanes(ir.OpGe, args[i], c.number(class, r.Low)), c.compareLanes(ir.OpLe, args[i], c.number(class, r.High)))
			if active != nil {
				inside = c.Do(x64.OrBits, inside, c.invert(active))
			}
			c.JumpIf(c.anyClear(inside), rarely)
		}
		c.Set(result, c.steps(f, args))
	}, func() { c.Set(result, outside()) })
	return result
}

func (c coder) invert(mask *x64.Reg) *x64.Reg {
	return c.Do(x64.XorBits, mask, c.Const(mask.Class, math.MaxUint64))
}

var formulaOps = map[formula.Op]x64.Op{
	formula.Add: x64.AddFloats, formula.Sub: x64.SubFloats, formula.Mul: x64.MulFloats, formula.Div: x64.DivFloats,
	formula.And: x64.AndBits, formula.Or: x64.OrBits, formula.Xor: x64.XorBits, formula.IntAdd: x64.AddInts, formula.IntSub: x64.SubInts,
}

func (c coder) steps(f *formula.Formula, args []*x64.Reg) *x64.Reg {
	values := map[*formula.Node]*x64.Reg{}
	for _, n := range f.Steps() {
		arg := func(i int) *x64.Reg { return values[n.Args[i]] }
		switch n.Op {
		case formula.Input:
			values[n] = args[n.Bits]
		case formula.Const:
			values[n] = c.Const(args[0].Class, n.Bits)
		case formula.AtMost:
			values[n] = c.Do(x64.Lesser, arg(1), arg(0))
		case formula.AtLeast:
			values[n] = c.Do(x64.Greater, arg(1), arg(0))
		case formula.ShiftLeft:
			values[n] = c.ShiftLanes(arg(0), int(n.Bits))
		case formula.ShiftRight:
			values[n] = c.ShiftLanes(arg(0), -int(n.Bits))
		case formula.Pick:
			values[n] = c.Do(x64.OrBits, c.Do(x64.AndBits, arg(2), arg(0)), c.Do(x64.AndNotBits, arg(2), arg(1)))
		default:
			values[n] = c.Do(formulaOps[n.Op], arg(0), arg(1))
		}
	}
	return values[f.Results[0]]
}
