package lang

// sparse_jacobian and sparse_hessian. OpLinks follows one run of the derivative's code,
// and prelude/sparse.ad does the rest.

import (
	"context"
	"slices"

	"github.com/adrepl/adrepl/internal/syntax"
	"github.com/adrepl/adrepl/ir"
)

// A colouring is a pattern, with the sweeps that give its entries.
type colouring struct {
	rows    value // [[i64]]: the columns of each row, in order
	colours value // [i64]: of each column, or of each row
	count   value
	byRows  value
	// symmetric says that some entries are read from their mirror images.
	symmetric value
}

func (l *lowerer) sparseJacobian(f value, s subject) value {
	y := l.primal(s)
	c := l.colourJacobian(f, s, y)
	return l.entries(c, l.branch(c.byRows.only(),
		func() value { return l.sweepColours(c, y, func(seed value) value { return l.reverseSweep(s, seed) }) },
		func() value {
			return l.sweepColours(c, s.inputs(), func(dx value) value { return l.forwardSweep(s, dx) })
		}))
}

func (l *lowerer) sparseHessian(f value, s subject) value {
	l.primal(s)
	c, gradient := l.colourHessian(f, s), l.gradientSubject(f, s.args)
	return l.entries(c, l.sweepColours(c, s.inputs(), func(dx value) value { return l.forwardSweep(gradient, dx) }))
}

// sweepColours takes a sweep for each colour, from a direction shaped as like, and keeps the entries in it.
func (l *lowerer) sweepColours(c colouring, like value, sweep func(direction value) value) value {
	places := l.libraryCall("places_to_keep", ir.F64, c.rows, c.colours, c.count, c.byRows, c.symmetric)
	return l.sweeps(c.count.only(), func(colour *ir.Value) value {
		direction := l.unflatten(like, l.libraryCall("of_colour", ir.F64, c.colours, leaf(colour)))
		return l.libraryCall("kept_of", ir.F64, sweep(direction), places, leaf(colour))
	})
}

func (l *lowerer) entries(c colouring, kept value) value {
	return l.libraryCall("recovered", ir.F64, kept, c.rows, c.colours, c.byRows, c.symmetric)
}

func (l *lowerer) colourJacobian(f value, s subject, y value) colouring {
	// Where a reverse rule may tell another story than the body, reverse mode is right, as in jacobian.
	onlyRows := l.mayMeetReverseRule(f, s.args)
	var rows, columns value
	if onlyRows {
		columns, rows = l.pattern(l.linearMap(ir.OpVJP, s.fn, s.wrt), s.operands, y, s.inputs())
	} else {
		rows, columns = l.pattern(l.linearMap(ir.OpJVP, s.fn, s.wrt), s.operands, s.inputs(), y)
	}
	best := l.libraryCall("colour_jacobian", ir.F64, rows, columns, leaf(ir.BoolConst(onlyRows)))
	return colouring{rows, best.part(0), best.part(1), best.part(2), leaf(ir.BoolConst(false))}
}

// colourHessian follows the gradient's seed as well as the tangents. A value that the run
// dropped has an adjoint with no link to the seed, and so adds no entry.
func (l *lowerer) colourHessian(f value, s subject) colouring {
	xs, seed := s.inputs(), ir.FloatConst(s.sig.result.kind, 1)
	second := l.linearMap(ir.OpJVP, l.linearMap(ir.OpVJP, s.fn, s.wrt), append(slices.Clip(s.wrt), false))
	rows, columns := l.pattern(second, s.operands, xs, xs, seed)
	best := l.libraryCall("colour_hessian", ir.F64, rows, columns, leaf(ir.BoolConst(!l.mayMeetReverseRule(f, s.args))))
	return colouring{rows, best.part(0), best.part(1), leaf(ir.BoolConst(false)), best.part(2)}
}

func (l *lowerer) mayMeetReverseRule(f value, args []value) bool {
	w := l.world
	return slices.ContainsFunc(w.reach(namesIn(tupleOf(f.t, tuple(args...).t))), func(name string) bool {
		rules := w.rules[topic{name: name}]
		if def := l.lookup(name); def != nil {
			rules = slices.Concat(rules, w.rules[topic{def: def}])
		}
		return slices.ContainsFunc(rules, func(r rule) bool { return r.attribute != "jvp" })
	})
}

// linearMap is a function that takes the operands of a jvp or vjp of fn, and gives only the derivative.
func (l *lowerer) linearMap(op ir.Op, fn *ir.Func, wrt []bool) *ir.Func {
	var from, to []ir.Type
	for i, p := range fn.Params() {
		if wrt[i] {
			from = append(from, p.Type)
		}
	}
	to = slices.DeleteFunc(slices.Clone(fn.Results), func(t ir.Type) bool { return !t.HasFloats() })
	if op == ir.OpVJP {
		from, to = to, from
	}
	linear := ir.NewFunc(fn.Name+"."+op.String(), l.b.Span)
	ir.NewCopier().Params(linear.Body, fn.Params())
	for _, t := range from {
		linear.Body.AddParam(t, "")
	}
	in := (&ir.Builder{Block: linear.Body, Span: l.b.Span}).Emit(op, linear.Params(), slices.Concat(fn.Results, to)...)
	in.Callee, in.Wrt, in.Quiet = fn, wrt, true
	linear.Return(slices.Clone(in.Results[len(fn.Results):])...)
	return linear
}

// pattern finds which floats of from reach which floats of to under a linear map, and gives
// that by rows and by columns. The map takes the operands, any seeds, and a value like from.
func (l *lowerer) pattern(linear *ir.Func, operands []*ir.Value, from, to value, seeds ...*ir.Value) (rows, columns value) {
	width := l.floatCount(from)
	node := func(j *ir.Value) *ir.Value { return l.convert(l.minus(ir.Index(-1), j), ir.F64) }
	ones := l.unflatten(from, leaf(l.fill(width, ir.FloatConst(ir.F64, 1))))
	numbered := l.unflatten(l.inF64(from), l.tabulate(width, scalar(ir.F64), func(j *ir.Value) value { return leaf(node(j)) }))
	// A seed counts as an input past the last, which linked_inputs passes over.
	given := slices.Concat(seeds, floatLeaves(ones.leaves))
	nodes := slices.Concat(mapped(seeds, func(*ir.Value) *ir.Value { return node(width) }), floatLeaves(numbered.leaves))

	in := l.b.Emit(ir.OpLinks, slices.Concat(operands, given, nodes), linear.Results...)
	in.Callee, in.Wrt = linear, slices.Concat(make([]bool, len(operands)), slices.Repeat([]bool{true}, len(given)))
	roots := l.inF64(to)
	for i, like := range roots.leaves {
		if like.Type.HasFloats() {
			if roots.leaves[i] = in.AddResult(like.Type); like.IsArray() {
				roots.leaves[i] = l.b.Value(ir.OpFit, like.Type, l.b.Value(ir.OpSparse, like.Type.Tangent(), roots.leaves[i]), like)
			}
		}
	}
	joins := leaf(in.AddResult(ir.I64.Type().Array()))

	unsorted := l.libraryCall("linked_inputs", ir.F64, l.flatten(roots, ir.F64), joins, leaf(width))
	columns = l.libraryCall("transposed_pattern", ir.F64, unsorted, leaf(width))
	return l.libraryCall("transposed_pattern", ir.F64, columns, leaf(l.length(unsorted))), columns
}

// inF64 is v with f64 for f32, which has too few digits to number the nodes.
func (l *lowerer) inF64(v value) value {
	var widen func(*typ) *typ
	widen = func(t *typ) *typ {
		if t.isFloat() {
			return scalar(ir.F64)
		}
		return t.withParts(mapped(t.parts, widen))
	}
	return value{widen(v.t), mapped(v.leaves, func(x *ir.Value) *ir.Value {
		if !x.Type.HasFloats() {
			return x
		}
		return l.converted(leaf(x), ir.F64).only()
	})}
}

// Sparsity lowers the search for the pattern of a call that [Workspace.Call] accepts: the
// pattern of its Hessian if it gives one float, else of its Jacobian. The function has no
// parameters. It gives the columns of each row's entries, the sweeps that give those entries,
// the number of columns, the colours, their number, and whether they are the rows'.
func (w *Workspace) Sparsity(ctx context.Context, call *syntax.Call) (search *ir.Func, err error) {
	err = w.run(ctx, func(j *job) {
		c := newChecker(j, w.world)
		c.expr(call)
		c.finish()
		l := newLowerer(j, w.world, c.unit, ir.NewFunc("sparsity", call.Span()))
		l.whole(func() {
			f := l.expr(call.Fun)
			if derivativeType(":sparsity", f.t.title(), f.t.sig, call.Span()); f.t.sig.result.holdsFunc() {
				fail(call.Span(), "", "%s returns a function, which has no derivative", f.t.title())
			}
			s := l.subject(f, f.t.sig, mapped(call.Args, l.expr))
			var found colouring
			if y := l.primal(s); y.t.isFloat() {
				found = l.colourHessian(f, s)
			} else {
				found = l.colourJacobian(f, s, y)
			}
			sweeps := l.libraryCall("sweeps_of", ir.F64, found.rows, found.colours, found.byRows, found.symmetric)
			l.set(l.result, tuple(found.rows, sweeps, leaf(l.floatCount(s.inputs())), found.colours, found.count, found.byRows))
		})
		l.fn.Return(l.get(l.result).leaves...)
		tidy(l.fn)
		search = l.fn
	})
	return search, err
}
