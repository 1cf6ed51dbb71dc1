// Package links follows which inputs reach which values in one run of linear code,
// such as a derivative's. That gives the pattern of a sparse Jacobian.
//
// Each marked float gets a node beside it. Scaling keeps a node, and adding joins two:
//
//	a = 2 * dx      a.node = dx.node
//	b = a + dy      b.node = join(a.node, dy.node)
//
// The joins make a graph, which is searched after the run. Carrying the sets of inputs
// themselves would take n² steps for the partial sums of n terms.
package links

import (
	"context"

	"github.com/adrepl/adrepl/ad/internal/build"
	"github.com/adrepl/adrepl/ad/internal/dataflow"
	"github.com/adrepl/adrepl/ad/internal/shadow"
	"github.com/adrepl/adrepl/ad/internal/strongzero"
	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/ir"
)

const linked dataflow.Marks = 1

// Follow gives the function that does what an OpLinks of f does.
// Its run fails if f turns out to choose its way by a tangent.
func Follow(ctx context.Context, f *ir.Func, wrt []bool) (*ir.Func, error) {
	t := &tracer{helpers: shadow.Helpers{}}
	solver := &dataflow.Solver{Forward: mark, Backward: t.use, Stop: func() bool { return ctx.Err() != nil }}
	at := solver.Live(solver.Mark(f, false, shadow.Marked(wrt, linked)), lists.Map(f.Results, ir.Type.HasFloats))
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	t.arrays = &shadow.Arrays{Add: t.join, Helpers: t.helpers}
	pass := &shadow.Pass{
		FuncSuffix: ".links", ValueSuffix: ".node", Operation: t.operation,
		Blank: func(v *ir.Value) []*ir.Value { return lists.Of(ir.Zero(ir.Type{Kind: ir.F64, Rank: v.Type.Rank})) },
		State: lists.Of(&ir.Value{Type: ir.I64.Type().Array(), Name: "joins"}),
	}
	follower := pass.Root(at, wrt)
	return follower, ctx.Err() // the analysis of a matmul may have been cut short
}

type tracer struct {
	arrays  *shadow.Arrays
	helpers shadow.Helpers
}

func mark(at *dataflow.Facts, in *ir.Instr) {
	if in.Op != ir.OpCall {
		shadow.MarkFloats(at, in)
	} else if shadow.Touches(at, in) {
		shadow.MarkCall(at, in)
	}
}

func (t *tracer) use(at *dataflow.Liveness, in *ir.Instr) {
	switch {
	case decides(in):
		at.Use(in.Args...)
	case in.Op != ir.OpCall:
		shadow.UseInputs(at, in)
	case shadow.Touches(at.Facts, in):
		shadow.UseCall(at, in)
	}
}

// decides reports whether in must be checked. A choice made by a tangent would hide the links of the way not taken.
func decides(in *ir.Instr) bool {
	testsForNaN := len(in.Args) == 2 && in.Args[0] == in.Args[1]
	return in.Op.IsComparison() && !testsForNaN && !strongzero.OnlyMarks(in) || in.Op == ir.OpCast && !in.Result().Type.HasFloats()
}

var none = ir.Zero(ir.F64.Type())

func (t *tracer) operation(w *shadow.Walker, b *ir.Builder, in *ir.Instr) {
	live := lists.Filter(in.Args, w.IsLive)
	switch {
	case in.Op == ir.OpCall:
		w.Call(b, in)
	case decides(in):
		for _, v := range live {
			b.Assert(b.Binary(ir.OpEq, w.Shadow(v), none),
				"a sparse derivative needs linear rules, but this depends on the value of a tangent or an adjoint", "use jacobian or hessian")
		}
		w.Copy(b, in)
	case !w.HasLiveResult(in):
		w.Copy(b, in)
	case in.Op.IsOnArrays():
		t.arrays.Operation(w, b, in)
	default:
		w.Copy(b, in)
		node := w.Shadow(live[0])
		if len(live) == 2 && in.Op == ir.OpMul {
			node = t.product(w, b, live)
		} else if len(live) == 2 {
			node = t.join(w, b, node, w.Shadow(live[1]))
		}
		w.Bind(in.Result(), node)
	}
}

// product is the node of a product of two marked floats, as of an adjoint and a tangent in a
// Hessian. A factor that nothing reaches is zero whatever the inputs, and so is the product.
// Its value is tested too, since a rule's frame gets primal values marked along with the rest.
func (t *tracer) product(w *shadow.Walker, b *ir.Builder, factors []*ir.Value) *ir.Value {
	absent := ir.BoolConst(false)
	for _, v := range factors {
		nonzero := b.Binary(ir.OpGt, b.Math(ir.Abs, b.Unary(ir.OpDetach, w.Value(v))), ir.Zero(v.Type))
		absent = b.Binary(ir.OpOr, absent, b.Binary(ir.OpAnd, b.Binary(ir.OpEq, w.Shadow(v), none), b.Unary(ir.OpNot, nonzero)))
	}
	nodes := b.If(absent, build.Just(none, none), build.Just(w.Shadow(factors[0]), w.Shadow(factors[1]))).Results
	return t.join(w, b, nodes[0], nodes[1])
}

// join is a node that the inputs of both u and v reach.
func (t *tracer) join(w *shadow.Walker, b *ir.Builder, u, v *ir.Value) *ir.Value {
	args := lists.Of(u, v, w.State[0])
	results := b.Call(t.helpers.Func("join", args, true, func(b *ir.Builder, p []*ir.Value) []*ir.Value {
		u, v, joins := p[0], p[1], p[2]
		return b.If(b.Binary(ir.OpOr, b.Binary(ir.OpEq, u, v), b.Binary(ir.OpEq, v, none)), build.Just(u, joins), func(b *ir.Builder) []*ir.Value {
			return b.If(b.Binary(ir.OpEq, u, none), build.Just(v, joins), func(b *ir.Builder) []*ir.Value {
				longer := joins
				for _, node := range p[:2] {
					longer = b.Value(ir.OpAppend, joins.Type, longer, b.Value(ir.OpCast, ir.I64.Type(), node))
				}
				return lists.Of(b.Value(ir.OpCast, u.Type, b.Binary(ir.OpDiv, b.Len(longer), ir.Index(2))), longer)
			}).Results
		}).Results
	}), args...).Results
	w.State = results[1:]
	return results[0]
}
