package ad

import (
	"fmt"
	"slices"

	"github.com/adrepl/adrepl/ir"
)

// Linearization is forward mode. It copies the function, and follows each
// operation on active values with the operations that give its tangent:
//
//	k = 2 * x        k = 2 * x;  dk = 2 * dx
//	v = k * x   =>   v = k * x;  dv = dk * x + k * dx
//
// A branch yields, a loop carries and a callee takes and returns the tangents
// after the values. A tangent that is known to be zero is nil, and makes no code.
// Afterwards every instruction is Primal or Tangent, and the Tangent ones are
// linear in the tangents.
func (d *derivative) linearize() {
	an, root := d.analyse()
	if d.err != nil {
		return
	}
	for context := range an.contexts {
		for in := range context.f.Body.All() {
			if in.Slot != nil {
				d.lastSlot = max(d.lastSlot, in.Slot.Number)
			}
		}
	}
	all := &linearization{analysis: an, funcs: map[*activity]*ir.Func{}, tangentSlots: map[*ir.Slot]*ir.Slot{}}
	all.linearizeRoot(root)
	for total := 0; len(all.pending) > 0 && !an.stopped(); all.pending = all.pending[1:] {
		l := all.pending[0]
		l.finish(l.block(l.to.Body, l.f.Body))
		if total += size(l.to); total > maxInstrs {
			d.fail(tooLarge(d.primal, fmt.Sprintf("it would have over %d operations", maxInstrs)))
		}
	}
	if d.err != nil {
		return
	}
	d.removeDead() // above all, what #[jvp] rules compute from their stand-ins
	for _, f := range d.members() {
		for v, name := range ir.Names(f) {
			if v.Name == "" && v.Role == ir.Primal && !v.IsTape() {
				v.Name = name
			}
		}
	}
}

// maxInstrs bounds the code of one derivative, which can triple with each order.
const maxInstrs = 1_000_000

func tooLarge(f *ir.Func, reason string) error {
	return &ir.Error{
		Message: fmt.Sprintf("the derivative of %s is too large: %s", f.Name, reason),
		Help:    "take fewer derivatives at once, or use a loop in place of repeated code",
	}
}

const jvpSuffix = ".jvp"

// A linearization is the work on all the functions of one derivative.
type linearization struct {
	*analysis
	funcs        map[*activity]*ir.Func
	pending      []*linearizer
	tangentSlots map[*ir.Slot]*ir.Slot
}

// A linearizer is the work on one function.
type linearizer struct {
	all *linearization
	*activity
	to       *ir.Func
	finish   func(yield []*ir.Value)
	primal   *ir.Copier
	tangents map[*ir.Value]*ir.Value
	frames   *ir.Value // the tape of users' rules
	site     ir.Span   // the user's call that led here

	inPlaceOf  *ir.Instr // the call whose rule is being inlined
	primalOnly bool
}

func (all *linearization) begin(a *activity, site ir.Span) *linearizer {
	to := a.f.Shell()
	to.Name += jvpSuffix
	to.Rules, to.Wrapper = nil, false
	// A checkpoint means nothing to forward mode, but may to an outer derivative.
	to.Checkpoint = to.Checkpoint && !all.isReverse()
	l := &linearizer{all: all, activity: a, to: to, primal: ir.NewCopier(), tangents: map[*ir.Value]*ir.Value{}, site: site}
	l.copyParams(to.Body, a.f.Params())
	all.pending = append(all.pending, l)
	return l
}

// linearizeRoot starts on the function that the user asked about. Its signature
// is fixed by the request, and in forward mode has plain arrays.
func (all *linearization) linearizeRoot(a *activity) {
	l := all.begin(a, ir.Span{})
	all.root = l.to
	b := &ir.Builder{Block: l.to.Body, Span: l.to.Span}
	if all.usesFrames {
		l.frames = b.Value(ir.OpTape, ir.Tape.Type())
		l.frames.Name = "frames"
	}
	b.Role = ir.Tangent
	for _, x := range pick(a.f.Params(), all.wrt) {
		dx := l.addTangentParam(b.Block, x)
		if x.Type.IsArray() && !all.isReverse() {
			dx.Type = x.Type
			l.tangents[x] = b.Value(ir.OpSparse, x.Type.Tangent(), dx).Like(dx)
		}
	}
	l.finish = func(ys []*ir.Value) {
		dys := l.tangentsOf(pick(a.f.Body.Yield, all.outputs))
		if !all.isReverse() {
			dys = fitAll(b, dys, pick(ys, all.outputs))
		}
		l.to.Return(slices.Concat(ys, dys)...)
	}
}

// callee gives the linearized function for the pattern a. Its body comes later.
func (all *linearization) callee(a *activity, site ir.Span) *ir.Func {
	if known := all.funcs[a]; known != nil {
		return known
	}
	l := all.begin(a, site)
	all.funcs[a], all.private[l.to] = l.to, true
	if all.usesFrames {
		l.frames = l.to.Body.AddParam(ir.Tape.Type(), "frames")
	}
	for _, param := range pick(a.f.Params(), a.tangentParams()) {
		l.addTangentParam(l.to.Body, param)
	}
	l.to.Results = slices.Concat(a.f.Results, apply(pick(a.f.Results, a.results), ir.Type.Tangent))
	l.finish = func(ys []*ir.Value) {
		l.to.Return(slices.Concat(ys, l.tangentsOf(pick(a.f.Body.Yield, a.results)))...)
	}
	return l.to
}

// tangentParams marks the parameters that have a tangent. A tape's is a second tape.
func (a *activity) tangentParams() []bool {
	return apply(a.f.Params(), func(p *ir.Value) bool { return a.active[p] || p.IsTape() })
}

// block appends the linearized instructions of from, and returns the values it yields.
func (l *linearizer) block(to, from *ir.Block) []*ir.Value {
	for _, in := range from.Instrs {
		b := &ir.Builder{Block: to, Span: in.Span, Origin: in}
		if l.inPlaceOf != nil {
			b.Span, b.Origin = in.Span.Or(l.inPlaceOf.Span), l.inPlaceOf
		}
		switch {
		case in.Op == ir.OpIf:
			l.branch(b, in)
		case in.Op.IsLoop():
			l.loop(b, in)
		case l.primalOnly:
			l.copy(b, in)
		case in.Op == ir.OpCall:
			l.call(b, in)
		default:
			l.operation(b, in)
		}
	}
	return l.primal.List(from.Yield)
}

func (l *linearizer) branch(b *ir.Builder, in *ir.Instr) {
	out, active := l.copy(b, in), l.mask(in.Results)
	for _, arm := range in.Blocks {
		block := out.AddBlock()
		block.Yield = append(l.block(block, arm), l.tangentsOf(pick(arm.Yield, active))...)
	}
	l.addTangentResults(out, pick(in.Results, active))
}

func (l *linearizer) loop(b *ir.Builder, in *ir.Instr) {
	body, n := in.Body(), in.Carries()
	active := l.mask(body.Carried())
	if in.Snapshots != 0 && slices.Contains(active, true) && l.mayCheckpoint() && l.checkpointLoop(b, in, active) {
		return
	}
	out := l.copy(b, in)
	out.Args = append(out.Args, l.tangentsOf(pick(in.Starts(), active))...)
	block := out.AddBlock()
	l.copyParams(block, body.Params)
	for _, carry := range pick(body.Carried(), active) {
		l.addTangentParam(block, carry)
	}
	yield := l.block(block, body)
	block.Yield = slices.Concat(yield[:n], l.tangentsOf(pick(body.Yield, active)), yield[n:])
	trips := slices.Clone(out.Results[n:])
	out.Results = out.Results[:n]
	l.addTangentResults(out, pick(in.Results, active))
	out.Results = append(out.Results, trips...)
}

func (l *linearizer) call(b *ir.Builder, in *ir.Instr) {
	m := l.methods[in]
	switch {
	case m == nil || !m.alwaysApplies(in) && !slices.ContainsFunc(in.Results, l.isActive):
		l.copy(b, in)
	case m.kind != byBody:
		l.callRule(b, in, m)
	case in.Callee.Checkpoint && l.mayCheckpoint() && !in.TakesTape():
		l.checkpointCall(b, in)
	default:
		callee := l.callees[in]
		tangents := l.tangentsOf(pick(in.Args, callee.tangentParams()))
		ys, dys := l.callLinearized(b, callee, l.primal.List(in.Args), tangents)
		l.bind(b, in.Results, ys)
		l.bindTangents(b, pick(in.Results, callee.results), dys)
	}
}

func (l *linearizer) callLinearized(b *ir.Builder, callee *activity, args, tangents []*ir.Value) (ys, dys []*ir.Value) {
	if l.frames != nil {
		args = append(slices.Clone(args), l.frames)
	}
	call := b.Call(l.all.callee(callee, b.Span.Or(l.site)), slices.Concat(args, tangents)...)
	call.Bounded = b.Origin.Bounded
	ys, dys = call.Results[:len(callee.results)], call.Results[len(callee.results):]
	for _, dy := range dys {
		dy.Role = ir.Tangent
	}
	return ys, dys
}
