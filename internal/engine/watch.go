package engine

import (
	"context"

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

// Observes reports whether p needs to see each instruction.
func (p Probe) Observes() bool { return p.Counts != nil || p.Tracer != nil }

type probeKey struct{}

// Watch runs f on the interpreter, under a probe. The probe travels in the context,
// which keeps it out of the interpreter's public API.
func Watch(ctx context.Context, interpreter Engine, f *ir.Func, args []ir.Data, env Env, probe Probe) (Result, error) {
	return interpreter.Run(context.WithValue(ctx, probeKey{}, probe), f, args, env)
}

// ProbeOf is the probe that [Watch] put in ctx, or one that watches nothing.
func ProbeOf(ctx context.Context) Probe {
	probe, _ := ctx.Value(probeKey{}).(Probe)
	return probe
}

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
type Frame struct {
	heap      *heap.Heap
	words     []uint64
	registers map[*ir.Value]int32
}

// NewFrame shows a call that keeps each value in the word that registers names.
func NewFrame(h *heap.Heap, words []uint64, registers map[*ir.Value]int32) Frame {
	return Frame{h, words, registers}
}

// Word is the bits of a scalar, or the address of an array or tape.
func (f Frame) Word(v *ir.Value) uint64 {
	if v.IsConst() {
		return v.Bits
	}
	return f.words[f.registers[v]]
}

// Heap holds the arrays. A Tracer only reads it.
func (f Frame) Heap() *heap.Heap { return f.heap }

// HostFlops is the textbook count for a factorisation that the host is about to do, and 0 for any other call.
func HostFlops(in *ir.Instr, frame Frame) int64 {
	if len(in.Args) == 0 || in.Args[0].Type.Rank != 2 {
		return 0
	}
	rows := frame.Heap().Elements(heap.Ref(frame.Word(in.Args[0])))
	if len(rows) == 0 {
		return 0
	}
	m, n := int64(len(rows)), int64(frame.Heap().Len(heap.Ref(rows[0])))
	short, long := min(m, n), max(m, n)
	switch square := short * short; in.Host.Name {
	case "qr":
		return 4*long*square - 4*short*square/3
	case "eigh":
		return 9 * short * square
	case "svd":
		return 6*long*square + 20*short*square
	}
	return 0
}
