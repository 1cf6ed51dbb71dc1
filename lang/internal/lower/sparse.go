package lower

// sparse_jacobian and sparse_hessian. OpLinks follows one run of the derivative's code,
// and prelude/sparse.ad does the rest.

import (
	"slices"

	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/ir"
	"github.com/adrepl/adrepl/lang/internal/program"
	"github.com/adrepl/adrepl/lang/internal/typing"
)

// A Colouring is a pattern, with the sweeps that give its entries.
type Colouring struct {
	Rows    Value // [[i64]]: the columns of each row, in order
	Colours Value // [i64]: of each column, or of each row
	Count   Value
	ByRows  Value
	// Symmetric says that some entries are read from their mirror images.
	Symmetric Value
}

func (l *Lowerer) sparseJacobian(f Value, s Subject) Value {
	y := l.Primal(s)
	c := l.ColourJacobian(f, s, y)
	return l.entries(c, l.Branch(c.ByRows.Only(),
		func() Value { return l.sweepColours(c, y, func(seed Value) Value { return l.reverseSweep(s, seed) }) },
		func() Value {
			return l.sweepColours(c, s.Inputs(), func(dx Value) Value { return l.forwardSweep(s, dx) })
		}))
}

func (l *Lowerer) sparseHessian(f Value, s Subject) Value {
	l.Primal(s)
	c, gradient := l.ColourHessian(f, s), l.gradientSubject(f, s.args)
	return l.entries(c, l.sweepColours(c, s.Inputs(), func(dx Value) Value { return l.forwardSweep(gradient, dx) }))
}

// sweepColours takes a sweep for each colour, from a direction shaped as like, and keeps the entries in it.
func (l *Lowerer) sweepColours(c Colouring, like Value, sweep func(direction Value) Value) Value {
	places := l.LibraryCall("places_to_keep", ir.F64, c.Rows, c.Colours, c.Count, c.ByRows, c.Symmetric)
	return l.sweeps(c.Count.Only(), func(colour *ir.Value) Value {
		direction := l.Unflatten(like, l.LibraryCall("of_colour", ir.F64, c.Colours, Leaf(colour)))
		return l.LibraryCall("kept_of", ir.F64, sweep(direction), places, Leaf(colour))
	})
}

func (l *Lowerer) entries(c Colouring, kept Value) Value {
	return l.LibraryCall("recovered", ir.F64, kept, c.Rows, c.Colours, c.ByRows, c.Symmetric)
}

func (l *Lowerer) ColourJacobian(f Value, s Subject, y Value) Colouring {
	// Where a reverse rule may tell another story than the body, reverse mode is right, as in jacobian.
	onlyRows := l.mayMeetReverseRule(f, s.args)
	var rows, columns Value
	if onlyRows {
		columns, rows = l.pattern(l.linearMap(ir.OpVJP, s.fn, s.wrt), s.operands, y, s.Inputs())
	} else {
		rows, columns = l.pattern(l.linearMap(ir.OpJVP, s.fn, s.wrt), s.operands, s.Inputs(), y)
	}
	best := l.LibraryCall("colour_jacobian", ir.F64, rows, columns, Leaf(ir.BoolConst(onlyRows)))
	return Colouring{rows, best.Part(0), best.Part(1), best.Part(2), Leaf(ir.BoolConst(false))}
}

// ColourHessian follows the gradient's seed as well as the tangents. A value that the run
// dropped has an adjoint with no link to the seed, and so adds no entry.
func (l *Lowerer) ColourHessian(f Value, s Subject) Colouring {
	xs, seed := s.Inputs(), ir.FloatConst(s.sig.Result.Kind, 1)
	second := l.linearMap(ir.OpJVP, l.linearMap(ir.OpVJP, s.fn, s.wrt), append(slices.Clip(s.wrt), false))
	rows, columns := l.pattern(second, s.operands, xs, xs, seed)
	best := l.LibraryCall("colour_hessian", ir.F64, rows, columns, Leaf(ir.BoolConst(!l.mayMeetReverseRule(f, s.args))))
	return Colouring{rows, best.Part(0), best.Part(1), Leaf(ir.BoolConst(false)), best.Part(2)}
}

func (l *Lowerer) mayMeetReverseRule(f Value, args []Value) bool {
	w := l.World
	return slices.ContainsFunc(w.Reach(program.NamesIn(typing.TupleOf(f.Type, Tuple(args...).Type))), func(name string) bool {
		rules := w.Rules[program.Topic{Name: name}]
		if def := l.lookup(name); def != nil {
			rules = slices.Concat(rules, w.Rules[program.Topic{Def: def}])
		}
		return slices.ContainsFunc(rules, func(r program.Rule) bool { return r.Attribute != "jvp" })
	})
}

// linearMap is a function that takes the operands of a jvp or vjp of fn, and gives only the derivative.
func (l *Lowerer) linearMap(op ir.Op, fn *ir.Func, wrt []bool) *ir.Func {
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
	linear := ir.NewFunc(fn.Name+"."+op.String(), l.B.Span)
	ir.NewCopier().Params(linear.Body, fn.Params())
	for _, t := range from {
		linear.Body.AddParam(t, "")
	}
	in := (&ir.Builder{Block: linear.Body, Span: l.B.Span}).Emit(op, linear.Params(), slices.Concat(fn.Results, to)...)
	in.Callee, in.Wrt, in.Quiet = fn, wrt, true
	linear.Return(slices.Clone(in.Results[len(fn.Results):])...)
	return linear
}

// pattern finds which floats of from reach which floats of to under a linear map, and gives
// that by rows and by columns. The map takes the operands, any seeds, and a value like from.
func (l *Lowerer) pattern(linear *ir.Func, operands []*ir.Value, from, to Value, seeds ...*ir.Value) (rows, columns Value) {
	width := l.FloatCount(from)
	node := func(j *ir.Value) *ir.Value { return l.Convert(l.Minus(ir.Index(-1), j), ir.F64) }
	ones := l.Unflatten(from, Leaf(l.Fill(width, ir.FloatConst(ir.F64, 1))))
	numbered := l.Unflatten(l.inF64(from), l.Tabulate(width, typing.ScalarOf(ir.F64), func(j *ir.Value) Value { return Leaf(node(j)) }))
	// A seed counts as an input past the last, which linked_inputs passes over.
	given := slices.Concat(seeds, floatLeaves(ones.Leaves))
	nodes := slices.Concat(lists.Map(seeds, func(*ir.Value) *ir.Value { return node(width) }), floatLeaves(numbered.Leaves))

	in := l.B.Emit(ir.OpLinks, slices.Concat(operands, given, nodes), linear.Results...)
	in.Callee, in.Wrt = linear, slices.Concat(make([]bool, len(operands)), slices.Repeat([]bool{true}, len(given)))
	roots := l.inF64(to)
	for i, like := range roots.Leaves {
		if like.Type.HasFloats() {
			if roots.Leaves[i] = in.AddResult(like.Type); like.IsArray() {
				roots.Leaves[i] = l.B.Value(ir.OpFit, like.Type, l.B.Value(ir.OpSparse, like.Type.Tangent(), roots.Leaves[i]), like)
			}
		}
	}
	joins := Leaf(in.AddResult(ir.I64.Type().Array()))

	unsorted := l.LibraryCall("linked_inputs", ir.F64, l.Flatten(roots, ir.F64), joins, Leaf(width))
	columns = l.LibraryCall("transposed_pattern", ir.F64, unsorted, Leaf(width))
	return l.LibraryCall("transposed_pattern", ir.F64, columns, Leaf(l.Length(unsorted))), columns
}

// inF64 is v with f64 for f32, which has too few digits to number the nodes.
func (l *Lowerer) inF64(v Value) Value {
	var widen func(*typing.Type) *typing.Type
	widen = func(t *typing.Type) *typing.Type {
		if t.IsFloat() {
			return typing.ScalarOf(ir.F64)
		}
		return t.WithParts(lists.Map(t.Parts, widen))
	}
	return Value{widen(v.Type), lists.Map(v.Leaves, func(x *ir.Value) *ir.Value {
		if !x.Type.HasFloats() {
			return x
		}
		return l.Converted(Leaf(x), ir.F64).Only()
	})}
}
