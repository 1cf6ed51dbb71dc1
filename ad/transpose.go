package ad

import (
	"slices"
	"strings"

	"github.com/adrepl/adrepl/ir"
)

// Transposition turns the tangent code into the reverse sweep. That code is a
// product of linear maps, and the transpose of a product is the product of the
// transposes, last first. Where a tangent was read, its adjoint is added to:
//
//	dk = 2 * dx                ∂k = ∂v * x;  ∂x = k * ∂v
//	dv = dk * x + k * dx  =>   ∂x = ∂x + 2 * ∂k
//
// A loop counts the other way, and a call becomes a call of the transposed half.
// The running sum of an adjoint is handed into each branch, loop and callee that
// adds to it, so that ∂a[i] += ∂v is one write, however deep it lies.
func (d *derivative) transpose() {
	d.removeRecalls()
	all := &transposition{derivative: d, free: newFreeValues(isThreaded), reversed: map[*ir.Func]*ir.Func{}}
	tangentHalves := d.secondSweep()[1:]
	for _, f := range tangentHalves {
		all.declare(f)
	}
	for _, f := range tangentHalves {
		all.half(f)
	}
	all.transposeRoot()
	d.placeRecalls()
}

type transposition struct {
	*derivative
	free     *freeValues
	reversed map[*ir.Func]*ir.Func
}

// isThreaded reports whether v has an adjoint that is a running sum. A tape's is a tape.
func isThreaded(v *ir.Value) bool { return isTangent(v) && !v.IsTape() }

// isHandedIn reports whether a reverse half takes a value for this parameter of the tangent half.
// A scalar's adjoint is summed from zero and returned.
func isHandedIn(param *ir.Value) bool { return param.Type.IsArray() || param.IsTape() }

// declare makes the reverse half of the tangent half f. It takes the adjoints of
// f's results, then its tapes and the adjoints so far of its arrays.
func (all *transposition) declare(f *ir.Func) {
	reverse := f.Shell()
	reverse.Name = strings.TrimSuffix(f.Name, tangentSuffix) + reverseSuffix
	reverse.Body.Twin = f.Body.Twin
	reverse.Results = ir.TypesOf(filter(f.Params(), isThreaded))
	for _, v := range slices.Concat(f.Body.Yield, filter(f.Params(), isHandedIn)) {
		nameAdjoint(reverse.Body.AddParam(v.Type, ""), v)
	}
	all.reversed[f], all.forwardHalf[reverse], all.private[reverse] = reverse, all.forwardHalf[f], true
}

func (all *transposition) half(f *ir.Func) {
	reverse := all.reversed[f]
	t := all.begin(f.Body, reverse.Body, map[*ir.Value]*ir.Value{})
	t.Span = f.Span
	seeds, handed := reverse.Params()[:len(f.Results)], reverse.Params()[len(f.Results):]
	for i, param := range filter(f.Params(), isHandedIn) {
		if param.IsTape() {
			t.tapes[param] = handed[i]
		} else {
			t.adjoints[param] = handed[i]
		}
	}
	t.run(f.Body.Yield, seeds, f.Body.Instrs)
	reverse.Body.Yield = t.adjointsOf(filter(f.Params(), isThreaded))
}

// transposeRoot gives the root the signature that was asked for.
func (all *transposition) transposeRoot() {
	body, primal := all.root.Body, all.primal
	xs, dxs := body.Params[:len(all.wrt):len(all.wrt)], body.Params[len(all.wrt):]
	ys, dys := body.Yield[:len(primal.Results):len(primal.Results)], body.Yield[len(primal.Results):]
	forward := len(body.Instrs)
	if first := slices.IndexFunc(body.Instrs, func(in *ir.Instr) bool { return in.Role == ir.Tangent }); first >= 0 {
		forward = first
	}
	tangentCode := body.Instrs[forward:]
	body.Params, body.Instrs = xs, body.Instrs[:forward:forward]

	t := all.begin(body, body, map[*ir.Value]*ir.Value{})
	t.Span = primal.Span
	t.run(dys, t.seeds(dys), tangentCode)
	t.Span, t.Origin = primal.Span, nil
	adjoints := t.adjointsOf(dxs)
	if !all.replay {
		adjoints = fitAll(t.Builder, adjoints, pick(xs, all.wrt))
	}
	if all.withValue {
		adjoints = slices.Concat(ys, adjoints)
	}
	all.root.Return(adjoints...)
	if all.root.Name = "∇" + primal.Name; all.op != ir.OpGrad {
		all.root.Name = primal.Name + ".vjp"
	}
}

// seeds are the adjoints of the root's results: 1 for a gradient, else parameters.
func (t *transposer) seeds(dys []*ir.Value) []*ir.Value {
	if t.all.op == ir.OpGrad {
		return []*ir.Value{ir.FloatConst(dys[0].Type.Kind, 1)}
	}
	seeds := apply(dys, func(dy *ir.Value) *ir.Value { return nameAdjoint(t.Block.AddParam(dy.Type, ""), dy) })
	if t.all.replay {
		return seeds
	}
	for _, seed := range seeds {
		seed.Type = seed.Type.Plain()
	}
	return sparseAll(t.Builder, seeds)
}

// A transposer builds the reverse of one block.
type transposer struct {
	linear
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
			t.tapes[in.Result()] = t.Value(ir.OpTape, ir.Tape.Type())
		}
	}
	for k, v := range yield {
		if isTangent(v) && v.Block() != t.from && t.adjoints[v] == nil {
			t.adjoints[v] = seeds[k] // it only passes through
		} else {
			t.addTo(v, seeds[k])
		}
	}
	for _, in := range slices.Backward(instrs) {
		t.Span, t.Origin = in.Span, in.Origin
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
	inner.Block.Twin, inner.Span, inner.Origin = from.Twin, t.Span, t.Origin
	return inner
}

func (t *transposer) branch(in *ir.Instr) {
	free := t.all.free.of(in)
	t.borrowRows(free)
	out := t.Emit(ir.OpIf, in.Args)
	for _, arm := range in.Blocks {
		inner := t.within(arm, out)
		for _, v := range free {
			inner.adjoints[v] = t.adjoints[v]
		}
		inner.run(arm.Yield, apply(in.Results, func(v *ir.Value) *ir.Value { return t.adjoints[v] }), arm.Instrs)
		inner.Block.Yield = inner.adjointsOf(free)
	}
	for _, v := range free {
		t.adjoints[v] = nameAdjoint(out.AddResult(v.Type), v)
	}
}

// loop carries the adjoints of the carries, and those of the tangents from outside.
func (t *transposer) loop(in *ir.Instr) {
	body, n, free := in.Body(), in.Carries(), t.all.free.of(in)
	t.borrowRows(free)
	out := t.Emit(ir.OpFor, slices.Concat(in.Args[:2], t.adjointsOf(in.Results), t.adjointsOf(free)))
	out.Reverse, out.Bounded = !in.Reverse, true

	inner := t.within(body, out)
	inner.Block.AddParam(ir.I64.Type(), body.Counter().Name)
	carried := slices.Concat(body.Carried(), free)
	params := apply(carried, func(v *ir.Value) *ir.Value { return nameAdjoint(inner.Block.AddParam(v.Type, ""), v) })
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
	inner.Block.Yield = inner.adjointsOf(carried)

	results := apply(carried, func(v *ir.Value) *ir.Value { return nameAdjoint(out.AddResult(v.Type), v) })
	for k, v := range free {
		t.adjoints[v] = results[n+k]
	}
	for k, start := range in.Starts() {
		t.addTo(start, results[k])
	}
}

func (t *transposer) call(in *ir.Instr) {
	params := in.Callee.Params()
	t.borrowRows(in.Args)
	args := t.adjointsOf(in.Results)
	for _, arg := range pick(in.Args, apply(params, isHandedIn)) {
		if arg.IsTape() {
			args = append(args, t.tape(arg))
			continue
		}
		// If an array is passed twice, the second parameter starts from zero.
		args = append(args, orZero(t.adjoints[arg], arg.Type))
		delete(t.adjoints, arg)
	}
	out := t.Call(t.all.reversed[in.Callee], args...)
	out.Bounded, t.all.forwardCall[out] = in.Bounded, t.all.forwardCall[in]
	for k, arg := range pick(in.Args, apply(params, isThreaded)) {
		t.addTo(arg, out.Results[k])
	}
}

// givenTranspose transposes a linear instruction, which brings its transpose with it.
func (t *transposer) givenTranspose(in *ir.Instr) {
	args := slices.Concat(apply(in.Args[:in.Primals], t.tape), t.adjointsOf(in.Results))
	var adjoints []*ir.Value
	if in.Callee.Wrapper {
		first := len(t.Block.Instrs)
		adjoints = t.Inline(in.Callee, args)
		for _, inlined := range t.Block.Instrs[first:] {
			inlined.Origin = in.Origin
		}
	} else {
		adjoints = t.Call(in.Callee, args...).Results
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
		t.Emit(ir.OpPush, []*ir.Value{t.tape(in.Args[0]), t.adjointsOf(in.Results)[0]}).Slot = in.Slot
	case ir.OpPush:
		pop := t.Emit(ir.OpPop, []*ir.Value{t.tape(in.Args[0])}, in.Last().Type)
		pop.Slot = in.Slot
		t.addTo(in.Last(), pop.Result())
	}
}
