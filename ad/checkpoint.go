package ad

import (
	"slices"

	"github.com/adrepl/adrepl/ir"
)

// A checkpoint trades time for memory. The forward sweep runs the plain code and
// saves only what went in. The reverse sweep runs it again, without its output and
// with a tape of its own, and takes that tape back at once:
//
//	y = f(x)   =>   y = f(x); push x   …   x′ = pop; ∂x = vjp(f)(x′, ∂y)
//
// So to the linearizer it is a reverse rule, which we write ourselves. The first
// run calls functions and not their rules, and trusts that both give the same value.

// replays are the functions made for the checkpoints under one derivative.
type replays struct {
	steps map[*ir.Instr]*ir.Func
	vjps  map[replayKey]*ir.Func
}

type replayKey struct {
	f            *ir.Func
	wrt, outputs string
}

func newReplays() *replays {
	return &replays{map[*ir.Instr]*ir.Func{}, map[replayKey]*ir.Func{}}
}

func (l *linearizer) mayCheckpoint() bool {
	return l.all.isReverse() && !l.all.AsRules && !l.inRule && !l.primalOnly
}

func (l *linearizer) checkpointCall(b *ir.Builder, in *ir.Instr) {
	l.copy(b, in)
	callee := l.callees[in]
	wrt := callee.tangentParams()
	vjp := l.all.replayVJP(l.all.quiet(in.Callee), wrt, callee.results)
	l.emitLinear(b, vjp, l.primal.List(in.Args), pick(in.Args, wrt), pick(in.Results, callee.results))
}

// checkpointLoop reports false for a loop that pushes or pops, which cannot be run twice.
func (l *linearizer) checkpointLoop(b *ir.Builder, in *ir.Instr, activeCarries []bool) bool {
	free := newFreeValues(func(*ir.Value) bool { return true }).of(in)
	if slices.ContainsFunc(free, (*ir.Value).IsTape) {
		return false
	}
	plain := *l
	plain.primalOnly, plain.activity = true, &activity{facts: l.facts}
	plain.loop(b, in)

	lo, hi := l.primal.Value(in.Lo()), l.primal.Value(in.Hi())
	if in.Op == ir.OpLoop {
		lo, hi = ir.Index(0), l.primal.Value(in.Results[in.Carries()])
	}
	if l.all.replays.steps[in] == nil {
		l.all.replays.steps[in] = l.all.quiet(outlineStep(l.f, in, free))
	}
	step, state := l.all.replays.steps[in], slices.Concat(in.Starts(), free)
	wrt := slices.Concat(activeCarries, l.mask(free))
	stepVJP := l.all.replayVJP(step, slices.Concat([]bool{false}, wrt), activeCarries)
	l.emitLinear(b, binomialReversal(in, step, stepVJP, wrt),
		slices.Concat([]*ir.Value{lo, hi}, l.primal.List(state)), pick(state, wrt), pick(in.Results, activeCarries))
	return true
}

// outlineStep makes one trip of a loop a function, from the counter, the carries and the free values to the carries.
func outlineStep(f *ir.Func, loop *ir.Instr, free []*ir.Value) *ir.Func {
	step, c := ir.NewFunc(f.Name+".step", loop.Span), ir.NewCopier()
	c.Params(step.Body, slices.Concat(loop.Body().Params, free))
	step.Return(c.Splice(&ir.Builder{Block: step.Body}, loop.Body())[:loop.Carries()]...)
	return step
}

func (d *derivative) quiet(f *ir.Func) *ir.Func {
	silenced, err := quiet(d.ctx, f)
	if err != nil {
		d.fail(err)
		return f
	}
	return silenced
}

// replayVJP gives the function from f's arguments and the seeds of its outputs to the adjoints in wrt.
func (d *derivative) replayVJP(f *ir.Func, wrt, outputs []bool) *ir.Func {
	key := replayKey{f, maskKey(wrt), maskKey(outputs)}
	if known := d.replays.vjps[key]; known != nil {
		return known
	}
	// If f is recursive, its derivative calls this one before it is done.
	vjp := ir.NewFunc(f.Name+".replay", f.Span)
	for _, t := range slices.Concat(ir.TypesOf(f.Params()), apply(pick(f.Results, outputs), ir.Type.Tangent)) {
		vjp.Body.AddParam(t, "")
	}
	(&ir.Builder{Block: vjp.Body}).Assert(ir.BoolConst(false), "a checkpoint ran before its derivative was compiled", "")
	vjp.Return(apply(pick(f.Params(), wrt), func(x *ir.Value) *ir.Value { return orZero(nil, x.Type) })...)
	d.replays.vjps[key] = vjp

	inner := &derivative{expander: d.expander, replays: d.replays, request: request{op: ir.OpVJP, primal: f, wrt: wrt, outputs: outputs, replay: true}}
	if err := inner.run(nil); err != nil {
		d.fail(err)
	} else {
		vjp.Body = inner.root.Body
	}
	return vjp
}
