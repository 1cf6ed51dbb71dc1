package ad

import (
	"fmt"
	"slices"

	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/ir"
)

// Stage 1, linearization, is forward mode. It copies the function, and follows each
// operation on active values with the operations that give its tangent:
//
//	k = 2 * x        k = 2 * x;  dk = 2 * dx
//	v = k * x   =>   v = k * x;  dv = dk * x + k * dx
//
// A branch yields, a loop carries and a callee takes and returns the tangents
// after the values. Afterwards the role of every instruction is Primal or Tangent,
// and the Tangent ones are linear in the tangents.
func (d *derivative) linearize() {
	// Find the values that vary with the inputs and matter to the outputs (activity.go).
	root := d.findActive(d.request)
	if d.err != nil {
		return
	}
	// Give each a tangent. A call asks for its callee's linearization, so go on until none is waiting.
	all := newLinearization(d)
	all.beginRoot(root)
	for l := range all.waiting() {
		l.finish(l.block(l.to.Body, l.activity.function().Body))
	}
	if d.err != nil {
		return
	}
	// A rule computes more than is wanted of it, so remove what nothing uses.
	d.removeDead()
	d.nameNewValues()
}

// A linearizer is the work on one function.
type linearizer struct {
	all      *linearization
	activity activity
	to       *ir.Func
	finish   func(yield []*ir.Value) // ends the body of to

	primal   *ir.Copier              // has the copy of each value
	tangents map[*ir.Value]*ir.Value // has its tangent, unless that is zero

	frames     *ir.Value // the tape of users' rules
	site       ir.Span   // the user's call that led here
	inPlaceOf  *ir.Instr // the call whose rule is being inlined
	primalOnly bool      // in the first run of a checkpointed loop
}

// block appends the linearized instructions of from, and returns the values it yields.
func (l *linearizer) block(to, from *ir.Block) []*ir.Value {
	for _, in := range from.Instrs {
		switch b := l.builderFor(to, in); {
		case in.Op == ir.OpIf:
			l.branch(b, in)
		case in.Op.IsLoop():
			l.loop(b, in)
		case l.primalOnly:
			l.firstRun(b, in)
		case in.Op == ir.OpCall:
			l.call(b, in)
		case in.Op == ir.OpTape || in.Slot != nil:
			l.tapeOperation(b, in)
		default:
			l.operation(b, in)
		}
	}
	return l.primal.List(from.Yield)
}

// operation copies an instruction that has no blocks and no callee, and adds its tangent (tangents.go).
func (l *linearizer) operation(b *ir.Builder, in *ir.Instr) {
	if len(in.Results) != 1 || !l.isActive(in.Result()) {
		l.copy(b, in)
		return
	}
	t, d := linear{tangentBuilder(b)}, lists.Map(in.Args, func(arg *ir.Value) *ir.Value { return l.tangents[arg] })
	if in.Op == ir.OpAppend {
		end := b.Len(l.primal.Value(in.Args[0])) // first, so that the array can grow in place
		l.copy(b, in)
		l.bindTangents(b, in.Results, lists.Of(t.accum(in.Result().Type, d[0], lists.Of(end), d[1])))
		return
	}
	out := l.copy(b, in)
	if in.Op == ir.OpMath {
		l.all.d.fail(fmt.Errorf("%s: the primitive %s is used on an active value, outside its rule", in.Span, in.Math))
	} else if slices.ContainsFunc(d, func(dv *ir.Value) bool { return dv != nil }) {
		l.bindTangents(b, in.Results, lists.Of(tangent(b, t, out, d)))
	}
	if in.Op == ir.OpMatMul && l.activity.hasStandIns() {
		out.Args[3] = ir.Index(0) // of a product of stand-ins only the shape matters, so it needs no terms
	}
}

// branch makes each arm yield the tangents of the active results too. The condition has no tangent.
func (l *linearizer) branch(b *ir.Builder, in *ir.Instr) {
	out, active := l.copy(b, in), l.mask(in.Results)
	for _, arm := range in.Blocks {
		block := out.AddBlock()
		block.Yield = append(l.block(block, arm), l.tangentsOf(lists.Pick(arm.Yield, active))...)
	}
	l.addTangentResults(out, lists.Pick(in.Results, active))
}

// loop carries the tangent of each active carry too.
func (l *linearizer) loop(b *ir.Builder, in *ir.Instr) {
	body, n := in.Body(), in.Carries()
	active := l.mask(body.Carried())
	if in.Snapshots != 0 && l.checkpointLoop(b, in, active) {
		return
	}
	// The tangents go in,
	out := l.copy(b, in)
	out.Args = append(out.Args, l.tangentsOf(lists.Pick(in.Starts(), active))...)
	// round,
	block := out.AddBlock()
	l.copyParams(block, body.Params)
	for _, carry := range lists.Pick(body.Carried(), active) {
		l.addTangentParam(block, carry)
	}
	yield := l.block(block, body)
	block.Yield = slices.Insert(yield, n, l.tangentsOf(lists.Pick(body.Yield, active))...)
	// and out. A while loop's count of trips stays its last result.
	trips := slices.Clone(out.Results[n:])
	out.Results = out.Results[:n]
	l.addTangentResults(out, lists.Pick(in.Results, active))
	out.Results = append(out.Results, trips...)
}

// call goes through the callee's rule if it has one, and else through its body.
func (l *linearizer) call(b *ir.Builder, in *ir.Instr) {
	m := l.activity.differentiates(in)
	if m == nil {
		l.copy(b, in)
		return
	}
	if m.warning != nil {
		l.all.d.warnings.add(m.warning)
	}
	switch {
	case m.kind != byBody:
		l.callRule(b, in, m)
	case in.Callee.Checkpoint && l.checkpointCall(b, in):
	default:
		callee := l.activity.callee(in)
		tangents := l.tangentsOf(lists.Pick(in.Args, callee.tangentParams()))
		ys, dys := l.callLinearized(b, callee, l.primal.List(in.Args), tangents)
		l.bind(b, in.Results, ys)
		l.bindTangents(b, lists.Pick(in.Results, callee.results()), dys)
	}
}

// callLinearized calls the linearization of callee, and returns its results and their tangents.
func (l *linearizer) callLinearized(b *ir.Builder, callee activity, args, tangents []*ir.Value) (ys, dys []*ir.Value) {
	if l.frames != nil {
		args = append(slices.Clone(args), l.frames)
	}
	call := b.Call(l.all.callee(callee, b.Span.Or(l.site)), slices.Concat(args, tangents)...)
	call.Bounded = b.Origin.Bounded
	ys, dys = call.Results[:len(callee.results())], call.Results[len(callee.results()):]
	for _, dy := range dys {
		dy.Role = ir.Tangent
	}
	return ys, dys
}

// tapeOperation differentiates the tape of an inner derivative. The tangents travel
// on a tape of their own, because an outer reverse sweep will run theirs backwards.
func (l *linearizer) tapeOperation(b *ir.Builder, in *ir.Instr) {
	l.copy(b, in)
	switch t := tangentBuilder(b); {
	case in.Op == ir.OpTape:
		l.tangents[in.Result()] = t.Value(ir.OpTape, ir.Tape.Type())
	case in.Op == ir.OpPush && l.activity.isActiveSlot(in, in.Last().Type):
		t.Emit(ir.OpPush, l.tangentsOf(in.Args)).Slot = l.all.tangentSlot(in.Slot)
	case in.Op == ir.OpPop && l.activity.isActiveSlot(in, in.Result().Type):
		pop := t.Emit(ir.OpPop, l.tangentsOf(in.Args))
		pop.Slot = l.all.tangentSlot(in.Slot)
		l.addTangentResults(pop, in.Results)
	}
}
