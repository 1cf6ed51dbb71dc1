package lang

import (
	"slices"

	"github.com/adrepl/adrepl/ir"
)

// A subject is a function with the arguments at which it is differentiated.
type subject struct {
	fn       *ir.Func
	sig      *signature
	args     []value
	operands []*ir.Value // the captures, then the arguments
	wrt      []bool
}

func (l *lowerer) subject(f value, sig *signature, args []value) subject {
	types := typesOf(args)
	return subject{
		fn: l.callable(f.t, types), sig: sig, args: args,
		operands: slices.Concat(f.leaves, leavesOf(args)), wrt: wrtOf(len(f.leaves), sig, types),
	}
}

// inputs is the tuple of the arguments that get a derivative.
func (s subject) inputs() value { return tuple(varying(s.sig, s.args)...) }

// wrtOf marks the float leaves of the differentiable parameters, which follow some captures.
func wrtOf(captures int, sig *signature, args []*typ) []bool {
	wrt := make([]bool, captures)
	for i, t := range args {
		varies := sig.params[i].differentiable()
		for _, leaf := range t.leaves() {
			wrt = append(wrt, varies && leaf.HasFloats())
		}
	}
	return wrt
}

// varying picks the arguments that get a derivative.
func varying(sig *signature, args []value) []value {
	var picked []value
	for i, p := range sig.params {
		if p.differentiable() {
			picked = append(picked, args[i])
		}
	}
	return picked
}

// gradientOf is dxs: the value itself if there is one, else a tuple.
func gradientOf(parts []value) value {
	if len(parts) == 1 {
		return parts[0]
	}
	return tuple(parts...)
}

// withFloats is like with other floats, and zeros in its integer and bool leaves.
func (l *lowerer) withFloats(like value, floats []*ir.Value) value {
	return value{like.t, mapped(like.leaves, func(leaf *ir.Value) *ir.Value {
		if !leaf.Type.HasFloats() {
			return l.zerosLike(leaf)
		}
		next := floats[0]
		floats = floats[1:]
		return next
	})}.withLabelsOf(like)
}

// differentiate emits a derivative instruction. It gives the function's result, if
// it asks for that, and the floats of the derivative.
func (l *lowerer) differentiate(op ir.Op, s subject, extra []*ir.Value, withValue, quiet bool) (y value, derivative []*ir.Value) {
	var types []ir.Type
	if withValue {
		types = slices.Clone(s.sig.result.leaves())
	}
	values := len(types)
	if op == ir.OpJVP {
		types = append(types, slices.DeleteFunc(slices.Clone(types), func(t ir.Type) bool { return !t.HasFloats() })...)
	} else {
		types = append(types, ir.TypesOf(floatLeaves(leavesOf(varying(s.sig, s.args))))...)
	}
	in := l.b.Emit(op, slices.Concat(s.operands, floatLeaves(extra)), types...)
	in.Callee, in.Wrt, in.WithValue, in.Quiet = s.fn, s.wrt, withValue && op == ir.OpGrad, quiet
	results := slices.Clone(in.Results)
	return value{s.sig.result, results[:values:values]}, results[values:]
}

func (l *lowerer) reverse(op ir.Op, s subject, seed []*ir.Value, withValue, quiet bool) (y, dxs value) {
	y, adjoints := l.differentiate(op, s, seed, withValue, quiet)
	return y, l.withFloats(gradientOf(varying(s.sig, s.args)), adjoints)
}

func (l *lowerer) forward(s subject, tangents []*ir.Value, quiet bool) (y, dy value) {
	y, floats := l.differentiate(ir.OpJVP, s, tangents, true, quiet)
	return y, l.withFloats(y, floats)
}

func (l *lowerer) primal(s subject) value {
	return value{s.sig.result, slices.Clone(l.b.Call(s.fn, s.operands...).Results)}
}

// derivative lowers operator(f)(args).
func (l *lowerer) derivative(operator string, f value, args []value, result *typ) value {
	sig := f.t.sig
	if operator == "jet" {
		return l.jet(f, args)
	}
	xs, extra := args[:len(sig.params)], leavesOf(args[len(sig.params):])
	s := l.subject(f, sig, xs)
	if operator == "jvp" || operator == "hvp" {
		l.requireSameVariants(tuple(varying(sig, xs)...), tuple(args[len(xs):]...), operator)
	}
	switch operator {
	case "grad":
		_, dxs := l.reverse(ir.OpGrad, s, nil, false, false)
		return dxs
	case "value_and_grad":
		return tuple(l.reverse(ir.OpGrad, s, nil, true, false))
	case "vjp":
		y, dxs := l.reverse(ir.OpVJP, s, extra, true, false)
		l.requireSameVariants(y, args[len(xs)], operator)
		return tuple(y, dxs)
	case "jvp":
		return tuple(l.forward(s, extra, false))
	case "hvp":
		_, product := l.forward(l.gradientSubject(f, xs), extra, false)
		return product
	case "pullback":
		return tuple(l.primal(s), l.pullback(f, xs, result.parts[1].sig))
	case "taylor":
		return l.taylor(s, extra[0])
	case "sparse_jacobian":
		return l.sparseJacobian(f, s)
	case "sparse_hessian":
		return l.sparseHessian(f, s)
	case "hessian":
		l.primal(s)
		return l.columns(l.gradientSubject(f, xs), l.floatCount(s.inputs()))
	case "jacfwd":
		return l.columns(s, l.floatCount(l.primal(s)))
	}
	// The one run that prints is apart from the sweeps, of which there may be none.
	y := l.primal(s)
	return l.sweeps(l.floatCount(y), func(i *ir.Value) value { return l.reverseSweep(s, l.oneHot(y, i)) })
}

func (l *lowerer) gradientSubject(f value, xs []value) subject {
	sig := derivativeType("grad", f.t.title(), f.t.sig, l.b.Span).settle().sig
	return l.subject(l.functionValue(&code{kind: derivativeCode, name: "grad"}, sig, f), sig, xs)
}

// columns is a Jacobian with the given number of rows, by forward mode.
func (l *lowerer) columns(s subject, rows *ir.Value) value {
	xs := s.inputs()
	columns := l.sweeps(l.floatCount(xs), func(j *ir.Value) value { return l.forwardSweep(s, l.oneHot(xs, j)) })
	return l.libraryCall("rows_of", ir.F64, columns, leaf(rows))
}

// sweeps lists what each of n sweeps gives. It marks the loop for vector mode.
func (l *lowerer) sweeps(n *ir.Value, sweep func(i *ir.Value) value) value {
	all := l.tabulate(n, arrayOf(scalar(ir.F64)), sweep)
	all.only().Def.Sweeps = true
	return all
}

// forwardSweep is the Jacobian times a direction, as a flat array.
func (l *lowerer) forwardSweep(s subject, direction value) value {
	_, dy := l.forward(s, direction.leaves, true)
	return l.flatten(dy, ir.F64)
}

// reverseSweep is a seed times the Jacobian, as a flat array.
func (l *lowerer) reverseSweep(s subject, seed value) value {
	_, dxs := l.reverse(ir.OpVJP, s, seed.leaves, true, true)
	return l.flatten(dxs, ir.F64)
}
