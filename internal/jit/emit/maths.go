package emit

import (
	"math"
	"slices"

	"github.com/adrepl/adrepl/internal/jit/wasm"
	"github.com/adrepl/adrepl/internal/maths/formula"
	"github.com/adrepl/adrepl/ir"
)

// IsInstruction reports whether m takes only an instruction or a few.
func IsInstruction(m ir.Math) bool {
	return m == ir.Sqrt || ir.Abs <= m && m <= ir.Round || m == ir.Min || m == ir.Max
}

// math computes m of scalars or of lanes.
func (e *function) math(m ir.Math, args []wasm.Expr) wasm.Expr {
	x := args[0]
	switch m {
	case ir.Sqrt:
		return afresh(x, wasm.Expr.Sqrt)
	case ir.Abs:
		return x.Abs()
	case ir.Floor:
		return afresh(x, wasm.Expr.Floor)
	case ir.Ceil:
		return afresh(x, wasm.Expr.Ceil)
	case ir.Min:
		return x.Min(args[1])
	case ir.Max:
		return x.Max(args[1])
	}
	if x.Type == wasm.V128 {
		return e.mathOfLanes(m, args)
	}
	if m != ir.Round && !formula.Has(m) {
		return e.askMath(m, args).To(x.Type)
	}
	lanes := make([]wasm.Expr, len(args))
	for i, arg := range args {
		lanes[i] = e.Let(arg.To(wasm.F64).Splat())
	}
	return e.mathOfLanes(m, lanes).Lane(wasm.F64, 1).To(x.Type)
}

// afresh applies an operation to an F64 by way of a lane. On amd64 the scalar
// instruction keeps half of its target register, and so waits for whatever was
// last computed there, which chains trips that could overlap. So does taking
// lane 0, but not lane 1.
func afresh(x wasm.Expr, operation func(wasm.Expr) wasm.Expr) wasm.Expr {
	if x.Type != wasm.F64 {
		return operation(x)
	}
	return operation(wasm.Const(wasm.V128, 0).WithLane(1, x)).Lane(wasm.F64, 1)
}

func (c coder) askMath(m ir.Math, args []wasm.Expr) wasm.Expr {
	words := []wasm.Expr{wasm.Int64(int64(m))}
	for _, arg := range args {
		words = append(words, arg.To(wasm.F64).Bits())
	}
	return c.ask(Math, noSite, words...).Bits()
}

func (e *function) mathOfLanes(m ir.Math, args []wasm.Expr) wasm.Expr {
	if m == ir.Round {
		almostHalf := wasm.Float(wasm.V128, math.Nextafter(0.5, 0))
		return args[0].Add(args[0].And(wasm.Const(wasm.V128, 1<<63)).Or(almostHalf)).Trunc()
	}
	if e.fast != nil && e.fast.inlinesMaths {
		return e.formula(m, args)
	}
	params := slices.Repeat(types(wasm.V128), len(args))
	return e.Call(e.m.helper(m.String(), params, params[:1], func(c coder, args []wasm.Expr) {
		c.Return(c.formula(m, args))
	}), args...)[0]
}

// formula computes m in both lanes, and leaves both to the host if either is outside its domain.
func (c coder) formula(m ir.Math, args []wasm.Expr) wasm.Expr {
	f := formula.For(m)
	if f.Domain == nil {
		return c.steps(f, args)
	}
	var inside wasm.Expr
	for i, r := range f.Domain {
		within := args[i].Ge(wasm.Float(wasm.V128, r.Low)).And(args[i].Le(wasm.Float(wasm.V128, r.High)))
		if i > 0 {
			within = within.And(inside)
		}
		inside = within
	}
	result := c.Local(wasm.V128)
	c.IfElse(inside.All(), func() { c.Set(result, c.steps(f, args)) }, func() {
		lane := func(k int) wasm.Expr {
			var scalars []wasm.Expr
			for _, arg := range args {
				scalars = append(scalars, arg.Lane(wasm.F64, k))
			}
			return c.askMath(m, scalars)
		}
		c.Set(result, wasm.Pair(lane(0), lane(1)))
	})
	return result.Expr
}

var formulaBinaries = [...]func(x, y wasm.Expr) wasm.Expr{
	formula.Add: wasm.Expr.Add, formula.Sub: wasm.Expr.Sub, formula.Mul: wasm.Expr.Mul, formula.Div: wasm.Expr.Div,
	formula.AtMost: wasm.Expr.AtMost, formula.AtLeast: wasm.Expr.AtLeast,
	formula.And: wasm.Expr.And, formula.Or: wasm.Expr.Or, formula.Xor: wasm.Expr.Xor,
	formula.IntAdd: wasm.Expr.IntAdd, formula.IntSub: wasm.Expr.IntSub,
}

func (c coder) steps(f *formula.Formula, args []wasm.Expr) wasm.Expr {
	values := map[*formula.Node]wasm.Expr{}
	for _, n := range f.Steps() {
		arg := func(i int) wasm.Expr { return values[n.Args[i]] }
		switch n.Op {
		case formula.Input:
			values[n] = args[n.Bits]
		case formula.Const:
			values[n] = wasm.Const(wasm.V128, n.Bits)
		case formula.ShiftLeft:
			values[n] = c.Let(arg(0).Left(int(n.Bits)))
		case formula.ShiftRight:
			values[n] = c.Let(arg(0).Right(int(n.Bits)))
		case formula.Pick:
			values[n] = c.Let(wasm.Select(arg(2), arg(0), arg(1)))
		default:
			values[n] = c.Let(formulaBinaries[n.Op](arg(0), arg(1)))
		}
	}
	return values[f.Results[0]]
}
