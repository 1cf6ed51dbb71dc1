package interp

import (
	"github.com/adrepl/adrepl/internal/engine"
	"github.com/adrepl/adrepl/internal/heap"
	"github.com/adrepl/adrepl/ir"
)

func (t *thread) view() engine.Frame { return engine.NewFrame(t.Heap, t.frame(), t.now.registers) }

func (t *thread) observe(s step) {
	in, tracer := t.now.origins[t.now.pc-1], t.probe.Tracer
	if s.op == opBefore && t.probe.Counts != nil {
		t.count(in, t.probe.Counts)
	}
	switch {
	case tracer == nil:
	case s.op == opBefore:
		tracer.Before(in, t.view())
	case s.op == opAfter:
		tracer.After(in, t.view())
	case s.op == opEnter:
		tracer.Enter(t.now.blocks[s.a], t.view())
	default:
		tracer.Leave(t.now.blocks[s.a], t.view())
	}
}

func (t *thread) count(in *ir.Instr, counts *engine.Counts) {
	switch in.Op {
	case ir.OpCopy, ir.OpDetach, ir.OpSparse:
		return
	case ir.OpAdd, ir.OpSub, ir.OpMul, ir.OpDiv, ir.OpRem, ir.OpNeg, ir.OpMath, ir.OpAccum:
		if result := in.Last().Type; result.HasFloats() && !result.IsArray() {
			counts.Flops++
		}
	case ir.OpMatMul:
		size := func(i int) int64 { return int64(t.view().Word(in.Args[i])) }
		if size(0) != 0 && size(1) != 0 {
			counts.BulkFlops += 2 * size(2) * size(3) * size(4)
		}
	case ir.OpHost:
		counts.BulkFlops += engine.HostFlops(in, t.view())
	case ir.OpPush, ir.OpStore:
		counts.Pushes += int64(len(in.Args) - 1)
		counts.TapeBytes += heap.WordSize * int64(len(in.Args)-1)
		counts.PeakTapeBytes = max(counts.PeakTapeBytes, counts.TapeBytes)
	case ir.OpPop, ir.OpLoad:
		counts.TapeBytes -= heap.WordSize * int64(len(in.Results))
	}
	counts.Instrs++
}

func (t *thread) finishCounts() {
	counts := t.probe.Counts
	counts.Counts, counts.Live = t.Heap.Counts, t.Heap.Live()
	counts.BulkFlops += counts.Merged
	counts.Flops += counts.BulkFlops
}
