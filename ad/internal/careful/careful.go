// Package careful carries out the arithmetic of strong zeros (package strongzero) in ordinary IR.
//
// Each value that may hold a ∅ gets a shadow, which says where the ∅ is:
//
//	value           its shadow
//	a float         a bool: true for ∅
//	a plain array   a sparse array, non-zero at each ∅
//	a sparse array  a sparse array, non-zero at each number
//
// So an array that nobody has written to has a shadow that costs nothing, and adding
// two sparse arrays adds their shadows. The value itself is 0 wherever it is ∅.
package careful

import (
	"context"
	"slices"

	"github.com/adrepl/adrepl/ad/internal/build"
	"github.com/adrepl/adrepl/ad/internal/dataflow"
	"github.com/adrepl/adrepl/ad/internal/shadow"
	"github.com/adrepl/adrepl/ad/internal/strongzero"
	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/ir"
)

// Resolve gives f in ordinary arithmetic. No ∅ comes in, and any that goes out is 0.
func Resolve(ctx context.Context, f *ir.Func) (*ir.Func, error) {
	// Find the values that may hold a ∅, and of those the ones where it makes a difference.
	solver := &dataflow.Solver{Constant: markConstant, Forward: mark, Backward: use, Stop: func() bool { return ctx.Err() != nil }}
	live := solver.Live(solver.Mark(f, false, make([]dataflow.Marks, len(f.Params()))), make([]bool, len(f.Results)))
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	pass := &shadow.Pass{FuncSuffix: ".careful", ValueSuffix: ".dropped", Blank: blank, Operation: operation}
	return pass.Root(live, nil), nil
}

const mayBeStrong dataflow.Marks = 1

func markConstant(v *ir.Value) dataflow.Marks {
	if strongzero.Is(v) || v.Type.IsSparse() {
		return mayBeStrong
	}
	return 0
}

func mark(at *dataflow.Facts, in *ir.Instr) {
	isNumber := func(v *ir.Value) bool { return v.IsConst() && !strongzero.Is(v) }
	switch {
	case in.Op == ir.OpCall: // a callee may make a ∅ of its own
		shadow.MarkCall(at, in)
	case len(in.Results) != 1:
	case in.Result().Type.IsSparse() || strongzero.IsDrop(in):
		at.Add(in.Result(), mayBeStrong)
	case in.Op == ir.OpDiv:
		at.Add(in.Result(), at.Of(in.Args[0]))
	case (in.Op == ir.OpAdd || in.Op == ir.OpSub) && slices.ContainsFunc(in.Args, isNumber):
	default:
		shadow.MarkFloats(at, in)
	}
}

func use(at *dataflow.Liveness, in *ir.Instr) {
	switch {
	case in.Op == ir.OpCall:
		shadow.UseCall(at, in)
	case in.Op == ir.OpMul || in.Op == ir.OpMatMul || strongzero.IsTest(in):
		at.Use(in.Args...)
	case in.Op == ir.OpDiv:
		at.Use(in.Args[0])
	default:
		shadow.UseInputs(at, in)
	}
}

// blank is the shadow of a constant, or of a value that is never ∅.
func blank(v *ir.Value) []*ir.Value {
	if v.IsArray() {
		return lists.Of(ir.Zero(v.Type.Tangent()))
	}
	return lists.Of(ir.BoolConst(strongzero.Is(v)))
}

func operation(w *shadow.Walker, b *ir.Builder, in *ir.Instr) {
	switch {
	case in.Op == ir.OpCall:
		w.Call(b, in)
	case strongzero.IsTest(in):
		replace(w, b, in, b.Unary(ir.OpNot, w.Shadow(in.Args[0])))
	case len(in.Results) != 1 || w.Live.Facts.Of(in.Result()) == 0:
		w.Copy(b, in)
	case in.Op == ir.OpMul || in.Op == ir.OpDiv || strongzero.IsDrop(in):
		w.Bind(in.Result(), product(w, b, in))
	case in.Op == ir.OpMatMul:
		w.Bind(in.Result(), matmul(w, b, in))
	case !w.HasLiveResult(in):
		w.Copy(b, in)
	case in.Op.IsScalar():
		w.Bind(in.Result(), scalarOperation(w, b, in))
	default:
		w.Bind(in.Result(), arrayOperation(w, b, in))
	}
}

// replace makes v the result of in.
func replace(w *shadow.Walker, b *ir.Builder, in *ir.Instr, v *ir.Value) {
	out := w.Copy(b, in)
	out.Op, out.Args, out.Attrs = ir.OpCopy, lists.Of(v), ir.Attrs{}
}

// product emits an operation that is not carried out if it is sure to give ∅, and returns its shadow.
func product(w *shadow.Walker, b *ir.Builder, in *ir.Instr) (isStrong *ir.Value) {
	switch in.Op {
	case ir.OpMul:
		isStrong = b.Binary(ir.OpOr, w.Shadow(in.Args[0]), w.Shadow(in.Args[1]))
	case ir.OpDiv:
		isStrong = w.Shadow(in.Args[0])
	default:
		isStrong = ir.BoolConst(true)
	}
	replace(w, b, in, build.Unless(b, isStrong, ir.Zero(in.Result().Type), func(b *ir.Builder) *ir.Value {
		return b.Binary(in.Op, w.Value(in.Args[0]), w.Value(in.Args[1]))
	}))
	return isStrong
}

// scalarOperation emits in, and returns the shadow of its result.
func scalarOperation(w *shadow.Walker, b *ir.Builder, in *ir.Instr) *ir.Value {
	z, x, y := w.Copy(b, in).Result(), w.Shadow(in.Args[0]), w.Shadow(in.Last())
	switch {
	case in.Op == ir.OpAdd || in.Op == ir.OpSub:
		return b.Binary(ir.OpAnd, x, y)
	case len(in.Args) == 1 && in.Op != ir.OpMath:
		return x
	}
	// Only a rule that is not linear gets here. If it clips a ∅ to zero, that is still ∅.
	return b.Binary(ir.OpAnd, b.Binary(ir.OpOr, x, y), b.Binary(ir.OpEq, z, ir.Zero(z.Type)))
}
