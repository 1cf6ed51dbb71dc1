package ad

import (
	"slices"

	"github.com/adrepl/adrepl/ad/internal/binomial"
	"github.com/adrepl/adrepl/ad/internal/rewrite"
	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/ir"
)

// A checkpoint trades time for memory. The forward sweep runs the code without its
// tangents, and saves only what went in. The reverse sweep runs it again, without its
// output and with a tape of its own, and takes that tape back at once:
//
//	y = f(x)   =>   y = f(x); push x   …   x′ = pop; ∂x = vjp(f)(x′, ∂y)
//
// So to the linearizer it is a reverse rule, which we write ourselves. A loop is
// replayed trip by trip, from a few snapshots (internal/binomial).

// checkpointCall reports false if the call must be linearized as any other.
func (l *linearizer) checkpointCall(b *ir.Builder, in *ir.Instr) bool {
	d, callee := l.all.d, l.activity.callee(in)
	if in.TakesTape() || !l.mayCheckpoint() || d.mustRunOnce(in.Callee) {
		return false
	}
	l.firstRun(b, in)
	wrt := callee.tangentParams()
	replay := d.replay(d.quiet(in.Callee), wrt, callee.results())
	l.emitLinear(b, replay, l.primal.List(in.Args), lists.Pick(in.Args, wrt), lists.Pick(in.Results, callee.results()))
	return true
}

// checkpointLoop reports false if the loop must be linearized as any other.
func (l *linearizer) checkpointLoop(b *ir.Builder, in *ir.Instr, activeCarries []bool) bool {
	if !slices.Contains(activeCarries, true) || !l.mayCheckpoint() {
		return false
	}
	d, free := l.all.d, rewrite.NewFreeValues(nil).Of(in)
	if slices.ContainsFunc(free, (*ir.Value).IsTape) {
		return false // what pushes or pops cannot be run twice
	}
	steps := d.stepsOf(l.activity.function(), in, free)
	if d.mustRunOnce(steps.trip) {
		return false
	}
	// The forward sweep runs the loop as it is.
	plain := *l
	plain.primalOnly = true
	plain.loop(b, in)

	// The reverse sweep needs its range, and the state that it started from.
	lo, hi := l.primal.Value(in.Lo()), l.primal.Value(in.Hi())
	if in.Op == ir.OpLoop {
		lo, hi = ir.Index(0), l.primal.Value(in.Results[in.Carries()])
	}
	state, active := slices.Concat(in.Starts(), free), slices.Concat(activeCarries, l.mask(free))
	primals, step := slices.Concat(lists.Of(lo, hi), l.primal.List(state)), steps.trip
	wrt := func(step *ir.Func) []bool {
		return slices.Concat(lists.Of(false), active, lists.Repeat(false, len(step.Params())-1-len(active)))
	}
	untaped := func(step *ir.Func) *ir.Func {
		return d.untaped(request{primal: step, wrt: wrt(step), outputs: activeCarries})
	}
	if steps.block != nil {
		blocks := b.Call(binomial.Partition(in, untaped(step)), slices.Concat(primals, l.primal.List(in.Results[:in.Carries()]))...).Results
		primals, step = slices.Concat(lists.Of(ir.Index(0), blocks[0]), primals[2:], lists.Of(lo, hi, blocks[1])), steps.block
	}
	loop := &binomial.Loop{
		Instr: in, Step: untaped(step), StepVJP: d.replay(step, wrt(step), activeCarries),
		Seeds: len(lists.Places(activeCarries)), InBlocks: steps.block != nil,
	}
	l.emitLinear(b, loop.Transpose(), primals, lists.Pick(state, active), lists.Pick(in.Results, activeCarries))
	return true
}

func (l *linearizer) mayCheckpoint() bool {
	return l.all.d.request.isReverse() && !l.all.d.expander.options.AsRules && !l.activity.inRule()
}

// replays are the functions made for the checkpoints under one derivative.
type replays struct {
	steps     map[*ir.Instr]steps
	vjps      map[replayKey]*ir.Func
	firstRuns map[activity]*ir.Func
	tapeless  map[tapeParam]*ir.Func
	linear    map[*ir.Func]bool // known to reach no reverse rule that is not linear
}

type replayKey struct {
	f            *ir.Func
	wrt, outputs string
}

func newReplays() *replays {
	return &replays{map[*ir.Instr]steps{}, map[replayKey]*ir.Func{}, map[activity]*ir.Func{}, map[tapeParam]*ir.Func{}, map[*ir.Func]bool{}}
}

// The steps of a loop are functions from a counter, its carries and its free values to its next carries.
type steps struct {
	trip  *ir.Func
	block *ir.Func // of several trips, if the loop carries an array
}

func (d *derivative) stepsOf(f *ir.Func, loop *ir.Instr, free []*ir.Value) steps {
	s, known := d.replays.steps[loop]
	if !known {
		trip, c := ir.NewFunc(f.Name+".step", loop.Span), ir.NewCopier()
		c.Params(trip.Body, slices.Concat(loop.Body().Params, free))
		trip.Return(c.Splice(&ir.Builder{Block: trip.Body}, loop.Body())[:loop.Carries()]...)
		if s.trip = d.quiet(trip); slices.ContainsFunc(loop.Starts(), (*ir.Value).IsArray) {
			s.block = binomial.Block(loop, s.trip)
		}
		d.replays.steps[loop] = s
	}
	return s
}

func (d *derivative) quiet(f *ir.Func) *ir.Func {
	silenced, err := quiet(d.expander.ctx, f)
	if err != nil {
		d.fail(err)
		return f
	}
	return silenced
}

// replay gives the function from f's arguments and the seeds of its outputs to the adjoints in wrt.
func (d *derivative) replay(f *ir.Func, wrt, outputs []bool) *ir.Func {
	key := replayKey{f, lists.Key(wrt), lists.Key(outputs)}
	if known := d.replays.vjps[key]; known != nil {
		return known
	}
	// If f is recursive, its derivative calls this one before it is done.
	vjp := ir.NewFunc(f.Name+".replay", f.Span)
	for _, t := range slices.Concat(ir.TypesOf(f.Params()), lists.Map(lists.Pick(f.Results, outputs), ir.Type.Tangent)) {
		vjp.Body.AddParam(t, "")
	}
	(&ir.Builder{Block: vjp.Body}).Assert(ir.BoolConst(false), "a checkpoint ran before its derivative was compiled", "")
	vjp.Return(lists.Map(lists.Pick(f.Params(), wrt), func(x *ir.Value) *ir.Value { return orZero(nil, x.Type) })...)
	vjp.Replay, d.replays.vjps[key] = true, vjp

	// It shares the analysis, or each of a chain of checkpoints would analyse all those below it again.
	inner := newDerivative(d.expander, request{op: ir.OpVJP, primal: f, wrt: wrt, outputs: outputs, sparse: true})
	inner.analysis, inner.replays, inner.warnings = d.analysis, d.replays, d.warnings
	if err := inner.run(nil); err != nil {
		d.fail(err)
	} else {
		vjp.Body = inner.root.Body
	}
	return vjp
}
