// Package taylor is Taylor mode (Griewank and Walther, "Evaluating Derivatives", chapter 13).
//
// Let the inputs move along a curve, x(t) = x₀ + x₁t + x₂t² + …. Then every value that
// varies is a power series in t too. The program still computes each x₀, and takes its
// branches by it. Beside it now goes its series, the array [x₁, x₂, …, xₙ]:
//
//	v = x * y        v = x * y;   v.series = series.mul(x, x.series, y, y.series, order)
//	w = exp(v)  =>   w = exp(v);  w.series = exp.series(v, w, order, v.series)
//
// With n = 1 that is forward mode. The code is the same for every n, and a product takes
// n² steps, where each nesting of forward mode would multiply the code.
//
// A series may stop short, and the rest is zero. A constant's is empty, and that of x + t is [1].
//
// Read this file first: it says which operation gets which series. Then series.go has the
// arithmetic, and rules.go gets a function's recurrence from its derivative rule. The other
// two can wait: system.go joins rules that call each other, and matmul.go is for speed.
package taylor

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/adrepl/adrepl/ad/internal/build"
	"github.com/adrepl/adrepl/ad/internal/dataflow"
	"github.com/adrepl/adrepl/ad/internal/shadow"
	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/ir"
)

const (
	varied dataflow.Marks = 1 << iota
	// tangent marks what is linear in the tangents of a rule: see rules.go.
	tangent
)

const seriesSuffix = ".series"

// A Calculus is what Taylor mode asks of forward mode.
type Calculus interface {
	// Linearize gives forward mode through one call of f, by its rule: arguments, tangents
	// of those in wrt → results, their tangents. An argument that is not nil in fixed is that constant.
	Linearize(f *ir.Func, fixed []*ir.Value, wrt []bool) (*ir.Func, error)
	// Quiet gives f without its output.
	Quiet(f *ir.Func) (*ir.Func, error)
}

// Jet gives the function that does what an OpJet of f does.
func Jet(ctx context.Context, calculus Calculus, f *ir.Func, wrt []bool) (*ir.Func, error) {
	t := &transformer{ctx: ctx, calculus: calculus, helpers: shadow.Helpers{}, recurrences: map[recurrenceKey]*ir.Func{}}
	t.solver = &dataflow.Solver{Forward: mark, Backward: use, Stop: func() bool { return t.isStopped(f) }}
	t.arrays = &shadow.Arrays{Helpers: t.helpers, Add: func(_ *shadow.Walker, b *ir.Builder, u, v *ir.Value) *ir.Value { return t.sum(b, ir.OpAdd, u, v) }}
	t.program, t.rule, t.resumedRule = t.newPass(".jet", false), t.newPass(".jet", true), t.newPass(".resume", true, memoState()...)

	at := t.analyse(f, shadow.Marked(wrt, varied))
	if t.err != nil {
		return nil, t.err
	}
	jet := t.program.Root(at, wrt)
	return jet, t.err
}

type transformer struct {
	ctx      context.Context
	calculus Calculus
	solver   *dataflow.Solver
	arrays   *shadow.Arrays
	helpers  shadow.Helpers
	err      error // the first; the work goes on with empty series

	// The passes for the user's program, for a rule, and for a rule that goes on from its last run.
	program, rule, resumedRule *shadow.Pass
	recurrences                map[recurrenceKey]*ir.Func
}

func (t *transformer) newPass(suffix string, inRule bool, state ...*ir.Value) *shadow.Pass {
	return &shadow.Pass{
		FuncSuffix: suffix, ValueSuffix: seriesSuffix,
		Operation: func(w *shadow.Walker, b *ir.Builder, in *ir.Instr) { t.operation(w, b, in, inRule) },
		Blank:     func(v *ir.Value) []*ir.Value { return lists.Of(blankSeries(v)) },
		Given:     lists.Of(&ir.Value{Type: ir.I64.Type(), Name: "order"}), State: state,
	}
}

// blankSeries is the series of v if it does not vary. Series are in f64, also for an f32.
func blankSeries(v *ir.Value) *ir.Value { return ir.Zero(ir.Type{Kind: ir.F64, Rank: v.Type.Rank + 1}) }

// operation copies an instruction, and follows it with the series of its result.
func (t *transformer) operation(w *shadow.Walker, b *ir.Builder, in *ir.Instr, inRule bool) {
	switch {
	case goesByRule(in) && slices.ContainsFunc(in.Results, w.IsLive):
		t.callByRule(w, b, in, inRule)
	case w.Live.Callees[in] != nil:
		w.Call(b, in)
	case !w.HasLiveResult(in) && inRule:
		t.copyQuietly(w, b, in)
	case !w.HasLiveResult(in):
		w.Copy(b, in)
	case in.Op == ir.OpMatMul:
		w.Copy(b, in)
		w.Bind(in.Result(), t.matmul(w, b, in))
	case in.Op.IsOnArrays():
		t.arrays.Operation(w, b, in)
	default:
		w.Copy(b, in)
		w.Bind(in.Result(), t.arithmetic(w, b, in))
	}
}

// arithmetic gives the series of z = x op y.
func (t *transformer) arithmetic(w *shadow.Walker, b *ir.Builder, in *ir.Instr) *ir.Value {
	x, y, z := in.Args[0], in.Last(), in.Result()
	switch in.Op {
	case ir.OpCopy, ir.OpCast:
		return w.Shadow(x)
	case ir.OpAdd, ir.OpSub:
		return t.sum(b, in.Op, w.Shadow(x), w.Shadow(y))
	case ir.OpNeg:
		return t.scale(b, ir.OpMul, w.Shadow(x), ir.FloatConst(ir.F64, -1))
	case ir.OpMul:
		if !w.IsLive(x) || isTangent(w, y) {
			x, y = y, x
		}
		if !w.IsLive(y) {
			return t.scale(b, ir.OpMul, w.Shadow(x), w.Value(y))
		}
		return t.resume(w, b, func(known *ir.Value) *ir.Value {
			return t.product(b, known, operandOf(w, x), operandOf(w, y), w.Given[0])
		})
	case ir.OpDiv:
		if !w.IsLive(y) {
			return t.scale(b, ir.OpDiv, w.Shadow(x), w.Value(y))
		}
		dividend := operand{value: w.Value(z), series: w.Shadow(x), isTangent: isTangent(w, x)}
		return t.resume(w, b, func(known *ir.Value) *ir.Value { return t.quotient(b, known, dividend, operandOf(w, y), w.Given[0]) })
	case ir.OpRem: // z = x - q*y, for a whole number q
		q := b.Math(ir.Round, b.Unary(ir.OpDetach, b.Binary(ir.OpDiv, b.Binary(ir.OpSub, w.Value(x), w.Value(z)), w.Value(y))))
		return t.sum(b, ir.OpSub, w.Shadow(x), t.scale(b, ir.OpMul, w.Shadow(y), q))
	case ir.OpSelect:
		return b.If(w.Value(x), build.Just(w.Shadow(in.Args[1])), build.Just(w.Shadow(y))).Result()
	}
	t.fail(in.Span, &ir.Error{Message: fmt.Sprintf("Taylor mode has no series for the primitive %s", in.Math), Help: "call the built-in, which has a rule"})
	return blankSeries(z)
}

func isTangent(w *shadow.Walker, v *ir.Value) bool { return w.Live.Facts.Of(v)&tangent != 0 }

func operandOf(w *shadow.Walker, v *ir.Value) operand {
	return operand{value: w.Value(v), series: w.Shadow(v), isTangent: isTangent(w, v)}
}

// copyQuietly keeps an instruction of a rule, which is run many times, without its output.
func (t *transformer) copyQuietly(w *shadow.Walker, b *ir.Builder, in *ir.Instr) {
	if in.Op == ir.OpHost && in.Host.Effect == ir.Output {
		return
	}
	if out := w.Copy(b, in); in.Op == ir.OpCall {
		out.Callee = t.quiet(in.Callee)
	}
}

func (t *transformer) quiet(f *ir.Func) *ir.Func {
	if f.Builtin {
		return f
	}
	silenced, err := t.calculus.Quiet(f)
	if err != nil {
		t.fail(f.Span, err)
		return f
	}
	return silenced
}

// analyse finds the values of f that vary and matter, given the marks of its arguments.
func (t *transformer) analyse(f *ir.Func, args []dataflow.Marks) *dataflow.Liveness {
	return t.solver.Live(t.solver.Mark(f, false, args), lists.Map(f.Results, ir.Type.HasFloats))
}

// maxVariants bounds the ways in which the callees of one jet are analysed.
const maxVariants = 200_000

func (t *transformer) isStopped(f *ir.Func) bool {
	if t.solver.Contexts() > maxVariants {
		t.fail(ir.Span{}, &ir.Error{Message: fmt.Sprintf("the jet of %s is too large: its callees would need over %d variants", f.Name, maxVariants)})
	}
	t.fail(ir.Span{}, t.ctx.Err())
	return t.err != nil
}

func mark(at *dataflow.Facts, in *ir.Instr) {
	switch {
	case in.Op == ir.OpDetach:
	case in.Op != ir.OpCall || goesByRule(in):
		shadow.MarkFloats(at, in)
	case shadow.Touches(at, in):
		shadow.MarkCall(at, in)
	}
}

func use(at *dataflow.Liveness, in *ir.Instr) {
	switch {
	case in.Op != ir.OpCall || goesByRule(in):
		shadow.UseInputs(at, in)
	case in.TakesTape() || slices.ContainsFunc(in.Results, at.IsLive):
		shadow.UseCall(at, in)
	}
}

// fail keeps the first error. One that has no place in the user's text gets span.
func (t *transformer) fail(span ir.Span, err error) {
	if fault, ok := errors.AsType[*ir.Error](err); ok {
		err = &ir.Error{Span: fault.Span.Or(span), Message: fault.Message, Help: fault.Help}
	}
	if t.err == nil {
		t.err = err
	}
}
