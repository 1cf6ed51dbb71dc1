package ad

import (
	"fmt"
	"iter"
	"slices"

	"github.com/adrepl/adrepl/ad/internal/rewrite"
	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/ir"
)

// This file keeps the books of linearization: which functions it has been asked for, and their signatures.

const jvpSuffix = ".jvp"

// maxInstrs bounds the code of one derivative, which can triple with each order.
const maxInstrs = 1_000_000

// A linearization is the work on all the functions of one derivative.
type linearization struct {
	d            *derivative
	funcs        map[activity]*ir.Func
	queue        []*linearizer
	tangentSlots map[*ir.Slot]*ir.Slot
	usesFrames   bool
}

func newLinearization(d *derivative) *linearization {
	d.lastSlot = d.analysis.highestSlot
	return &linearization{d: d, funcs: map[activity]*ir.Func{}, tangentSlots: map[*ir.Slot]*ir.Slot{}, usesFrames: d.analysis.usesFrames}
}

// waiting visits each function that has a signature and no body yet, until the derivative fails.
func (all *linearization) waiting() iter.Seq[*linearizer] {
	return func(visit func(*linearizer) bool) {
		for total := 0; len(all.queue) > 0 && all.d.err == nil && visit(all.queue[0]); all.queue = all.queue[1:] {
			if total += rewrite.Size(all.queue[0].to); total > maxInstrs {
				all.d.fail(tooLarge(all.d.request.primal, fmt.Sprintf("it would have over %d operations", maxInstrs)))
			}
			all.d.fail(all.d.expander.ctx.Err())
		}
	}
}

func tooLarge(f *ir.Func, reason string) error {
	return &ir.Error{
		Message: fmt.Sprintf("the derivative of %s is too large: %s", f.Name, reason),
		Help:    "take fewer derivatives at once, or use a loop in place of repeated code",
	}
}

func (all *linearization) begin(a activity, site ir.Span) *linearizer {
	to := a.function().Shell()
	to.Name += jvpSuffix
	to.Rules, to.Wrapper, to.Replay, to.Schedule = nil, false, false, nil
	// A checkpoint means nothing to forward mode, but may to an outer derivative.
	to.Checkpoint = to.Checkpoint && !all.d.request.isReverse()
	l := &linearizer{all: all, activity: a, to: to, primal: ir.NewCopier(), tangents: map[*ir.Value]*ir.Value{}, site: site}
	l.copyParams(to.Body, a.function().Params())
	all.queue = append(all.queue, l)
	return l
}

// beginRoot starts on the function that the user asked about. Its signature
// is fixed by the request, and in forward mode has plain arrays.
func (all *linearization) beginRoot(a activity) {
	l, r := all.begin(a, ir.Span{}), all.d.request
	all.d.root = l.to
	b := &ir.Builder{Block: l.to.Body, Span: l.to.Span}
	if all.usesFrames {
		l.frames = b.Value(ir.OpTape, ir.Tape.Type())
		l.frames.Name = "frames"
	}
	b.Role = ir.Tangent
	for _, tape := range lists.Filter(r.primal.Params(), (*ir.Value).IsTape) { // of a reverse half
		l.tangents[tape] = b.Value(ir.OpTape, tape.Type)
	}
	for _, x := range lists.Pick(r.primal.Params(), r.wrt) {
		dx := l.addTangentParam(b.Block, x)
		if x.Type.IsArray() && !r.isReverse() {
			dx.Type = x.Type
			l.tangents[x] = b.Value(ir.OpSparse, x.Type.Tangent(), dx).Like(dx)
		}
	}
	l.finish = func(ys []*ir.Value) {
		dys := l.tangentsOf(lists.Pick(r.primal.Body.Yield, r.outputs))
		if !r.isReverse() {
			dys = fitAll(b, dys, lists.Pick(ys, r.outputs))
		}
		l.to.Return(slices.Concat(ys, dys)...)
	}
}

// callee gives the linearized function for the activity a. Its body comes later.
func (all *linearization) callee(a activity, site ir.Span) *ir.Func {
	if known := all.funcs[a]; known != nil {
		return known
	}
	l, f := all.begin(a, site), a.function()
	all.funcs[a], all.d.private[l.to] = l.to, true
	if all.usesFrames {
		l.frames = l.to.Body.AddParam(ir.Tape.Type(), "frames")
	}
	for _, param := range lists.Pick(f.Params(), a.tangentParams()) {
		l.addTangentParam(l.to.Body, param)
	}
	l.to.Results = slices.Concat(f.Results, lists.Map(lists.Pick(f.Results, a.results()), ir.Type.Tangent))
	l.finish = func(ys []*ir.Value) {
		l.to.Return(slices.Concat(ys, l.tangentsOf(lists.Pick(f.Body.Yield, a.results())))...)
	}
	return l.to
}

func (all *linearization) tangentSlot(primal *ir.Slot) *ir.Slot {
	if all.tangentSlots[primal] == nil {
		all.tangentSlots[primal] = all.d.newSlot()
		all.tangentSlots[primal].InFrame = primal.InFrame
	}
	return all.tangentSlots[primal]
}

// nameNewValues names the primal values that rules have added, so that later stages can name their copies.
func (d *derivative) nameNewValues() {
	for _, f := range d.functions() {
		for v, name := range ir.Names(f) {
			if v.Name == "" && v.Role == ir.Primal && !v.IsTape() {
				v.Name = name
			}
		}
	}
}
