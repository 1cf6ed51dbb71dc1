package ad

import (
	"slices"

	"github.com/adrepl/adrepl/ad/internal/rewrite"
	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/ir"
)

// Stage 3, transposition, turns the tangent code into the reverse sweep. That code is a
// product of linear maps, and the transpose of a product is the product of the
// transposes, last first. Each tangent dv becomes an adjoint ∂v: how fast the result
// changes with v. Where a tangent was read, its adjoint is added to:
//
//	dk = 2 * dx                ∂k = ∂v * x;  ∂x = k * ∂v
//	dv = dk * x + k * dx  =>   ∂x = ∂x + 2 * ∂k
//
// A loop counts the other way, and a call becomes a call of the transposed half.
// The running sum of an adjoint is handed into each branch, loop and callee that
// adds to it, so that ∂a[i] += ∂v is one write, however deep it lies.
func (d *derivative) transpose() {
	// The order of uses is about to be reversed, so the recalls will belong elsewhere.
	d.removeRecalls()
	all := &transposition{d: d, free: rewrite.NewFreeValues(isThreaded), reversed: map[*ir.Func]*ir.Func{}}
	// Declare each callee's reverse half, and then write it, since a body may call any of them.
	tangentHalves := d.secondSweep()[1:]
	for _, f := range tangentHalves {
		all.declare(f)
	}
	for _, f := range tangentHalves {
		all.half(f)
	}
	// Reverse the tangent code at the end of the root, starting from the seeds.
	all.transposeRoot()
	d.placeRecalls()
}

// A transposer builds the reverse of one block.
type transposer struct {
	b        linear
	all      *transposition
	from     *ir.Block
	adjoints map[*ir.Value]*ir.Value // the sum so far for each tangent; nil is zero
	tapes    map[*ir.Value]*ir.Value // what each tape of the tangent code has become
}

func (all *transposition) begin(from, to *ir.Block, tapes map[*ir.Value]*ir.Value) *transposer {
	return &transposer{linear{&ir.Builder{Block: to, Role: ir.Adjoint}}, all, from, map[*ir.Value]*ir.Value{}, tapes}
}

// run sends seeds, the adjoints of yield, back through instrs.
func (t *transposer) run(yield, seeds []*ir.Value, instrs []*ir.Instr) {
	for _, in := range instrs {
		if in.Op == ir.OpTape {
			t.tapes[in.Result()] = t.b.Value(ir.OpTape, ir.Tape.Type())
		}
	}
	// What the block yielded gets its adjoint from outside.
	for k, v := range yield {
		if isTangent(v) && v.Block() != t.from && t.adjoints[v] == nil {
			t.adjoints[v] = seeds[k] // it only passes through
		} else {
			t.addTo(v, seeds[k])
		}
	}
	// Then each instruction, last first, passes the adjoint of its result to its operands.
	for _, in := range slices.Backward(instrs) {
		t.b.Span, t.b.Origin = in.Span, in.Origin
		switch in.Op {
		case ir.OpIf:
			t.branch(in)
		case ir.OpFor:
			t.loop(in)
		case ir.OpCall:
			t.call(in)
		case ir.OpLinear:
			t.givenTranspose(in)
		case ir.OpTape, ir.OpPush, ir.OpPop:
			t.tapeOperation(in)
		default:
			if adjoint := t.adjoints[in.Result()]; adjoint != nil {
				t.operation(in, adjoint)
			}
		}
	}
}

// within returns a transposer for the block from, whose reverse is a new block of out.
func (t *transposer) within(from *ir.Block, out *ir.Instr) *transposer {
	inner := t.all.begin(from, out.AddBlock(), t.tapes)
	inner.b.Block.Twin, inner.b.Span, inner.b.Origin = from.Twin, t.b.Span, t.b.Origin
	return inner
}

// branch takes the same arm again. Each arm starts from the sums so far of the tangents from outside, and yields them.
func (t *transposer) branch(in *ir.Instr) {
	free := t.all.free.Of(in)
	t.takeRows(free)
	out := t.b.Emit(ir.OpIf, in.Args)
	for _, arm := range in.Blocks {
		inner := t.within(arm, out)
		for _, v := range free {
			inner.adjoints[v] = t.adjoints[v]
		}
		inner.run(arm.Yield, lists.Map(in.Results, func(v *ir.Value) *ir.Value { return t.adjoints[v] }), arm.Instrs)
		inner.b.Block.Yield = inner.adjointsOf(free)
	}
	for _, v := range free {
		t.adjoints[v] = nameAdjoint(out.AddResult(v.Type), v)
	}
}

// loop counts the other way. It carries the adjoints of the carries, and those of the tangents from outside.
func (t *transposer) loop(in *ir.Instr) {
	body, n, free := in.Body(), in.Carries(), t.all.free.Of(in)
	t.takeRows(free)
	out := t.b.Emit(ir.OpFor, slices.Concat(in.Args[:2], t.adjointsOf(in.Results), t.adjointsOf(free)))
	out.Reverse, out.Bounded = !in.Reverse, true

	inner := t.within(body, out)
	inner.b.Block.AddParam(ir.I64.Type(), body.Counter().Name)
	carried := slices.Concat(body.Carried(), free)
	params := lists.Map(carried, func(v *ir.Value) *ir.Value { return nameAdjoint(inner.b.Block.AddParam(v.Type, ""), v) })
	for k, v := range free {
		inner.adjoints[v] = params[n+k]
	}
	// A trip is entered backwards with the adjoints of what it yielded.
	for k, v := range body.Yield {
		if v.Block() == body {
			nameAdjoint(params[k], v)
		}
	}
	inner.run(body.Yield, params[:n], body.Instrs)
	inner.b.Block.Yield = inner.adjointsOf(carried)

	// After the first trip, the adjoints of the carries belong to what the loop started from.
	results := lists.Map(carried, func(v *ir.Value) *ir.Value { return nameAdjoint(out.AddResult(v.Type), v) })
	for k, v := range free {
		t.adjoints[v] = results[n+k]
	}
	for k, start := range in.Starts() {
		t.addTo(start, results[k])
	}
}

// call hands the reverse half the adjoints of the results, and gets those of the arguments.
func (t *transposer) call(in *ir.Instr) {
	params := in.Callee.Params()
	t.takeRows(in.Args)
	args := t.adjointsOf(in.Results)
	for _, arg := range lists.Pick(in.Args, lists.Map(params, isHandedIn)) {
		if arg.IsTape() {
			args = append(args, t.tape(arg))
			continue
		}
		// If an array is passed twice, the second parameter starts from zero.
		args = append(args, orZero(t.adjoints[arg], arg.Type))
		delete(t.adjoints, arg)
	}
	out := t.b.Call(t.all.reversed[in.Callee], args...)
	out.Bounded, t.all.d.forwardCall[out] = in.Bounded, t.all.d.forwardCall[in]
	for k, arg := range lists.Pick(in.Args, lists.Map(params, isThreaded)) {
		t.addTo(arg, out.Results[k])
	}
}

// givenTranspose transposes a linear instruction, which brings its transpose with it.
func (t *transposer) givenTranspose(in *ir.Instr) {
	args := slices.Concat(lists.Map(in.Args[:in.Primals], t.tape), t.adjointsOf(in.Results))
	var adjoints []*ir.Value
	if in.Callee.Wrapper {
		first := len(t.b.Block.Instrs)
		adjoints = t.b.Inline(in.Callee, args)
		for _, inlined := range t.b.Block.Instrs[first:] {
			inlined.Origin = in.Origin
		}
	} else {
		adjoints = t.b.Call(in.Callee, args...).Results
	}
	for k, arg := range in.Args[in.Primals:] {
		t.addTo(arg, adjoints[k])
	}
}

// tape is what the tape v is called in the reverse sweep. Any other value is itself.
func (t *transposer) tape(v *ir.Value) *ir.Value {
	if reversed := t.tapes[v]; reversed != nil {
		return reversed
	}
	return v
}

// tapeOperation runs a tangent tape backwards: adjoints go from the pop to the push.
func (t *transposer) tapeOperation(in *ir.Instr) {
	switch in.Op {
	case ir.OpPop:
		t.b.Emit(ir.OpPush, []*ir.Value{t.tape(in.Args[0]), t.adjointsOf(in.Results)[0]}).Slot = in.Slot
	case ir.OpPush:
		pop := t.b.Emit(ir.OpPop, []*ir.Value{t.tape(in.Args[0])}, in.Last().Type)
		pop.Slot = in.Slot
		t.addTo(in.Last(), pop.Result())
	}
}
