package lower

import (
	"slices"

	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/ir"
	"github.com/adrepl/adrepl/lang/internal/check"
	"github.com/adrepl/adrepl/lang/internal/program"
	"github.com/adrepl/adrepl/lang/internal/typing"
)

// A Subject is a function with the arguments at which it is differentiated.
type Subject struct {
	fn       *ir.Func
	sig      *typing.Signature
	args     []Value
	operands []*ir.Value // the captures, then the arguments
	wrt      []bool
}

func (l *Lowerer) Subject(f Value, sig *typing.Signature, args []Value) Subject {
	types := TypesOf(args)
	return Subject{
		fn: l.Callable(f.Type, types), sig: sig, args: args,
		operands: slices.Concat(f.Leaves, LeavesOf(args)), wrt: WrtOf(len(f.Leaves), sig, types),
	}
}

// Inputs is the tuple of the arguments that get a derivative.
func (s Subject) Inputs() Value { return Tuple(varying(s.sig, s.args)...) }

// WrtOf marks the float leaves of the differentiable parameters, which follow some captures.
func WrtOf(captures int, sig *typing.Signature, args []*typing.Type) []bool {
	wrt := make([]bool, captures)
	for i, t := range args {
		varies := sig.Params[i].Differentiable()
		for _, leaf := range t.Leaves() {
			wrt = append(wrt, varies && leaf.HasFloats())
		}
	}
	return wrt
}

// varying picks the arguments that get a derivative.
func varying(sig *typing.Signature, args []Value) []Value {
	var picked []Value
	for i, p := range sig.Params {
		if p.Differentiable() {
			picked = append(picked, args[i])
		}
	}
	return picked
}

// gradientOf is dxs: the value itself if there is one, else a tuple.
func gradientOf(parts []Value) Value {
	if len(parts) == 1 {
		return parts[0]
	}
	return Tuple(parts...)
}

// withFloats is like with other floats, and zeros in its integer and bool leaves.
func (l *Lowerer) withFloats(like Value, floats []*ir.Value) Value {
	return Value{like.Type, lists.Map(like.Leaves, func(leaf *ir.Value) *ir.Value {
		if !leaf.Type.HasFloats() {
			return l.ZerosLike(leaf)
		}
		next := floats[0]
		floats = floats[1:]
		return next
	})}.WithLabelsOf(like)
}

// differentiate emits a derivative instruction. It gives the function's result, if
// it asks for that, and the floats of the derivative.
func (l *Lowerer) differentiate(op ir.Op, s Subject, extra []*ir.Value, withValue, quiet bool) (y Value, derivative []*ir.Value) {
	var types []ir.Type
	if withValue {
		types = slices.Clone(s.sig.Result.Leaves())
	}
	values := len(types)
	if op == ir.OpJVP {
		types = append(types, slices.DeleteFunc(slices.Clone(types), func(t ir.Type) bool { return !t.HasFloats() })...)
	} else {
		types = append(types, ir.TypesOf(floatLeaves(LeavesOf(varying(s.sig, s.args))))...)
	}
	in := l.B.Emit(op, slices.Concat(s.operands, floatLeaves(extra)), types...)
	in.Callee, in.Wrt, in.WithValue, in.Quiet = s.fn, s.wrt, withValue && op == ir.OpGrad, quiet
	results := slices.Clone(in.Results)
	return Value{s.sig.Result, results[:values:values]}, results[values:]
}

func (l *Lowerer) Reverse(op ir.Op, s Subject, seed []*ir.Value, withValue, quiet bool) (y, dxs Value) {
	y, adjoints := l.differentiate(op, s, seed, withValue, quiet)
	return y, l.withFloats(gradientOf(varying(s.sig, s.args)), adjoints)
}

func (l *Lowerer) forward(s Subject, tangents []*ir.Value, quiet bool) (y, dy Value) {
	y, floats := l.differentiate(ir.OpJVP, s, tangents, true, quiet)
	return y, l.withFloats(y, floats)
}

// Primal calls the function itself.
func (l *Lowerer) Primal(s Subject) Value {
	return Value{s.sig.Result, slices.Clone(l.B.Call(s.fn, s.operands...).Results)}
}

// derivative lowers operator(f)(args).
func (l *Lowerer) derivative(operator string, f Value, args []Value, result *typing.Type) Value {
	sig := f.Type.Sig
	if operator == "jet" {
		return l.jet(f, args)
	}
	xs, extra := args[:len(sig.Params)], LeavesOf(args[len(sig.Params):])
	s := l.Subject(f, sig, xs)
	if operator == "jvp" || operator == "hvp" {
		l.RequireSameVariants(Tuple(varying(sig, xs)...), Tuple(args[len(xs):]...), operator)
	}
	switch operator {
	case "grad":
		_, dxs := l.Reverse(ir.OpGrad, s, nil, false, false)
		return dxs
	case "value_and_grad":
		return Tuple(l.Reverse(ir.OpGrad, s, nil, true, false))
	case "vjp":
		y, dxs := l.Reverse(ir.OpVJP, s, extra, true, false)
		l.RequireSameVariants(y, args[len(xs)], operator)
		return Tuple(y, dxs)
	case "jvp":
		return Tuple(l.forward(s, extra, false))
	case "hvp":
		_, product := l.forward(l.gradientSubject(f, xs), extra, false)
		return product
	case "pullback":
		return Tuple(l.Primal(s), l.pullback(f, xs, result.Parts[1].Sig))
	case "taylor":
		return l.taylor(s, extra[0])
	case "sparse_jacobian":
		return l.sparseJacobian(f, s)
	case "sparse_hessian":
		return l.sparseHessian(f, s)
	case "hessian":
		l.Primal(s)
		return l.columns(l.gradientSubject(f, xs), l.FloatCount(s.Inputs()))
	case "jacfwd":
		return l.columns(s, l.FloatCount(l.Primal(s)))
	}
	// The one run that prints is apart from the sweeps, of which there may be none.
	y := l.Primal(s)
	return l.sweeps(l.FloatCount(y), func(i *ir.Value) Value { return l.reverseSweep(s, l.oneHot(y, i)) })
}

func (l *Lowerer) gradientSubject(f Value, xs []Value) Subject {
	sig := check.DerivativeType("grad", program.Title(f.Type), f.Type.Sig, l.B.Span).Settle().Sig
	return l.Subject(l.FunctionValue(&program.Code{Kind: program.DerivativeCode, Name: "grad"}, sig, f), sig, xs)
}

// columns is a Jacobian with the given number of rows, by forward mode.
func (l *Lowerer) columns(s Subject, rows *ir.Value) Value {
	xs := s.Inputs()
	columns := l.sweeps(l.FloatCount(xs), func(j *ir.Value) Value { return l.forwardSweep(s, l.oneHot(xs, j)) })
	return l.LibraryCall("rows_of", ir.F64, columns, Leaf(rows))
}

// sweeps lists what each of n sweeps gives. It marks the loop for vector mode.
func (l *Lowerer) sweeps(n *ir.Value, sweep func(i *ir.Value) Value) Value {
	all := l.Tabulate(n, typing.ArrayOf(typing.ScalarOf(ir.F64)), sweep)
	all.Only().Def.Sweeps = true
	return all
}

// forwardSweep is the Jacobian times a direction, as a flat array.
func (l *Lowerer) forwardSweep(s Subject, direction Value) Value {
	_, dy := l.forward(s, direction.Leaves, true)
	return l.Flatten(dy, ir.F64)
}

// reverseSweep is a seed times the Jacobian, as a flat array.
func (l *Lowerer) reverseSweep(s Subject, seed Value) Value {
	_, dxs := l.Reverse(ir.OpVJP, s, seed.Leaves, true, true)
	return l.Flatten(dxs, ir.F64)
}
