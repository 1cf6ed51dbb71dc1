package vector

import (
	"slices"

	"github.com/adrepl/adrepl/ad/internal/build"
	"github.com/adrepl/adrepl/ad/internal/rewrite"
	"github.com/adrepl/adrepl/ad/internal/shadow"
	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/internal/opt"
	"github.com/adrepl/adrepl/ir"
)

// footprint gives a function that estimates the words of memory that each lane will take. That depends
// on the run, so it is the sweep itself, with a count added and all removed that the count does not need.
// Each array counts, since it may have a tangent or an adjoint, and so does each tangent on a tape.
func (s *sweep) footprint() *ir.Func {
	counter := func(name string) *ir.Value { return &ir.Value{Type: ir.I64.Type(), Name: name} }
	free := rewrite.NewFreeValues((*ir.Value).IsTape)
	pass := &shadow.Pass{
		FuncSuffix: ".words", State: lists.Of(counter("words"), counter("peak")), Operation: countWords,
		AfterPush: func(w *shadow.Walker, b *ir.Builder) { addWords(w, b, ir.Index(1)) },
		Blank:     func(*ir.Value) []*ir.Value { return nil },
		AfterTrip: func(w *shadow.Walker, b *ir.Builder, loop *ir.Instr, before []*ir.Value) {
			if w.State[0] != before[0] && len(free.Of(loop)) == 0 && !mayGrow(loop) {
				w.State = lists.Of(before[0], build.Max(b, w.State[0], w.State[1])) // the next trip reuses the memory
			}
		},
	}
	f := pass.Root(s.live, nil)
	state := f.Body.Yield[len(s.outputs):]
	f.Return(build.Max(&ir.Builder{Block: f.Body, Span: f.Span}, state[0], state[1]))
	opt.RemoveDead(f, pass.Made()...)
	return f
}

func countWords(w *shadow.Walker, b *ir.Builder, in *ir.Instr) {
	if in.Op == ir.OpCall && (shadow.Touches(w.Live.Facts, in) || reaches(in.Callee, makesArray)) {
		w.Call(b, in)
		return
	}
	switch args := w.Copy(b, in).Args; in.Op {
	case ir.OpFill:
		addWords(w, b, args[0])
	case ir.OpArray:
		addWords(w, b, ir.Index(len(args)))
	case ir.OpAppend:
		addWords(w, b, ir.Index(1))
	case ir.OpMatMul:
		addWords(w, b, b.Binary(ir.OpMul, args[2], args[4]))
	}
}

func addWords(w *shadow.Walker, b *ir.Builder, n *ir.Value) {
	w.State = lists.Of(b.Binary(ir.OpAdd, w.State[0], n), w.State[1])
}

func makesArray(in *ir.Instr) bool {
	return in.Op == ir.OpFill || in.Op == ir.OpArray || in.Op == ir.OpAppend || in.Op == ir.OpMatMul
}

// mayGrow reports whether what a loop carries can hold on to what its trips make.
func mayGrow(loop *ir.Instr) bool {
	rank := 0
	for _, v := range loop.Starts() {
		rank = max(rank, v.Type.Rank)
	}
	if rank != 1 {
		return rank > 1
	}
	appends := func(in *ir.Instr) bool { return in.Op == ir.OpAppend }
	for in := range loop.Body().All() {
		if appends(in) || in.Callee != nil && reaches(in.Callee, appends) {
			return true
		}
	}
	return false
}

func reaches(f *ir.Func, matches func(*ir.Instr) bool) bool {
	return slices.ContainsFunc(ir.Reachable(f), rewrite.Has(matches))
}
