package interp

import (
	"github.com/adrepl/adrepl/internal/heap"
	"github.com/adrepl/adrepl/ir"
)

// A Probe watches a run. Counts and Tracer run a copy of the code with steps
// added for them, so they cost nothing when they are nil.
type Probe struct {
	// Budget, if positive, is roughly how many steps the run may take before it ends with ErrBudget.
	Budget int64
	Counts *Counts
	Tracer Tracer
}

func (p Probe) observes() bool { return p.Counts != nil || p.Tracer != nil }

// Counts are the work of a run. They are complete only if it succeeds.
type Counts struct {
	Instrs int64 // IR instructions, but not those that only name a value
	// Flops are float additions, multiplications and the like, and calls of maths
	// functions.
	Flops         int64
	BulkFlops     int64 // those of Flops that are within a matmul or a sum of arrays
	Pushes        int64 // words put on tapes
	TapeBytes     int64 // on all tapes now; an array counts as one word
	PeakTapeBytes int64
	heap.Counts
	// Live is how many arrays and tapes were left when all had been released: 0, but for a leak.
	Live int
}

// A Tracer sees a run as it happens. It may end the run by [Abort].
type Tracer interface {
	// Enter sees the parameters of a block: of a function, or a loop's counter and carries.
	Enter(block *ir.Block, frame Frame)
	// Leave sees what a block yields.
	Leave(block *ir.Block, frame Frame)
	// Before sees the operands of an instruction.
	Before(in *ir.Instr, frame Frame)
	// After sees the results of an instruction, and its scalar operands.
	After(in *ir.Instr, frame Frame)
}

// A Frame shows a Tracer the call that is running, until the Tracer returns.
// Scalars can be read while they are in scope, but an array only where the
// Tracer's method says so, since it is freed or overwritten after its last use.
type Frame struct{ t *thread }

// Word is the bits of a scalar, or the address of an array or tape.
func (f Frame) Word(v *ir.Value) uint64 {
	if v.IsConst() {
		return v.Bits
	}
	return f.t.stack[f.t.now.base+int(f.t.now.registers[v])]
}

// Heap holds the arrays. A Tracer only reads it.
func (f Frame) Heap() *heap.Heap { return f.t.Heap }

func (t *thread) observe(s step) {
	in, tracer := t.now.origins[t.now.pc-1], t.probe.Tracer
	if s.op == opBefore && t.probe.Counts != nil {
		t.count(in, t.probe.Counts)
	}
	switch {
	case tracer == nil:
	case s.op == opBefore:
		tracer.Before(in, Frame{t})
	case s.op == opAfter:
		tracer.After(in, Frame{t})
	case s.op == opEnter:
		tracer.Enter(t.now.blocks[s.a], Frame{t})
	default:
		tracer.Leave(t.now.blocks[s.a], Frame{t})
	}
}

func (t *thread) count(in *ir.Instr, counts *Counts) {
	switch in.Op {
	case ir.OpCopy, ir.OpDetach, ir.OpSparse:
		return
	case ir.OpAdd, ir.OpSub, ir.OpMul, ir.OpDiv, ir.OpRem, ir.OpNeg, ir.OpMath, ir.OpAccum:
		if result := in.Last().Type; result.HasFloats() && !result.IsArray() {
			counts.Flops++
		}
	case ir.OpMatMul:
		size := func(i int) int64 { return int64(Frame{t}.Word(in.Args[i])) }
		if size(0) != 0 && size(1) != 0 {
			counts.BulkFlops += 2 * size(2) * size(3) * size(4)
		}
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
