package interp

import (
	"context"

	"github.com/adrepl/adrepl/internal/engine"
	"github.com/adrepl/adrepl/internal/heap"
	"github.com/adrepl/adrepl/internal/own"
	"github.com/adrepl/adrepl/ir"
)

const (
	// pollSteps is about how many steps run between two polls.
	pollSteps = 1 << 14
	// maxStackWords limits the registers of all the calls under way.
	maxStackWords = 1 << 26
)

// A Machine runs one function at a time. Its zero value is ready to use.
type Machine struct {
	space *heap.Space
	heap  *heap.Heap
}

// Run calls f with args. The function must have been verified, and its derivatives
// expanded. It must not change afterwards, since it keeps its compiled code.
//
// A fault of the program, such as an index out of range, is an [*ir.Error]. If ctx ends
// first, the error is that of ctx. Nothing of a run outlasts it but its Result.
func (m *Machine) Run(ctx context.Context, f *ir.Func, args []ir.Data, env Env) (Result, error) {
	if err := checkCall(f, args); err != nil {
		return Result{}, err
	}
	probe := engine.ProbeOf(ctx)
	if m.space == nil {
		m.space = heap.NewSpace()
		m.heap = heap.New(m.space)
	}
	t := &thread{State: engine.NewState(ctx, m.heap, env), probe: probe, fuel: pollSteps}
	t.Fraction = t.fraction
	if probe.Budget > 0 {
		t.fuel = min(pollSteps, probe.Budget)
		t.Busy = t.charge
	}
	if probe.Counts != nil {
		*probe.Counts = engine.Counts{}
		t.Finished = t.finishCounts
	}
	root := routineOf(f, probe.Observes())
	return t.Execute(f, own.Of(f).Owned, args, func(words []uint64) ([]uint64, error) {
		return t.start(root, words), nil
	})
}

// Close gives back the memory that runs have used. The machine can still be used.
func (m *Machine) Close() {
	if m.space != nil {
		m.space.Free()
		*m = Machine{}
	}
}

// A thread is one run. Its calls live in slices, so that depth costs no Go stack.
type thread struct {
	*engine.State
	probe engine.Probe

	stack   []uint64
	callers []activation
	now     activation // its pc is up to date only in steps that leave the main loop
	depth   int
	fuel    int64 // steps until the next poll
	spent   int64

	words []uint64 // reused for operands and results
}

// An activation is a call under way.
type activation struct {
	*routine
	base int // of its frame in the stack
	pc   int // the next step
}

func (t *thread) frame() []uint64 { return t.stack[t.now.base : t.now.base+t.now.frameSize] }

func (t *thread) start(root *routine, args []uint64) []uint64 {
	t.open(root, 0)
	copy(t.frame()[len(root.constants):], args)
	return t.gather(t.run())
}

// open makes a frame at base the current one.
func (t *thread) open(r *routine, base int) {
	if end := base + r.frameSize; end > len(t.stack) {
		grown := make([]uint64, min(2*end, max(end, maxStackWords)))
		copy(grown, t.stack)
		t.stack = grown
	}
	t.now = activation{routine: r, base: base}
	copy(t.stack[base:], r.constants)
}

func (t *thread) call(s step) {
	caller := t.now
	target := &caller.callees[s.c]
	if target.routine == nil {
		target.routine = routineOf(target.f, t.probe.Observes())
		t.Poll()
	}
	callee, base := target.routine, caller.base+caller.frameSize
	if callee.recursive {
		if t.depth++; t.depth > engine.MaxDepth {
			engine.Abort(engine.DepthError(caller.origins[caller.pc-1]))
		}
		if base+callee.frameSize > maxStackWords {
			engine.Abort(engine.StackError(caller.origins[caller.pc-1]))
		}
	}
	t.callers = append(t.callers, caller)
	t.open(callee, base)
	params := t.stack[base+len(callee.constants):]
	for i, arg := range caller.lists[s.b] {
		params[i] = t.stack[caller.base+int(arg)]
	}
	if t.fuel -= int64(len(callee.steps)); t.fuel < 0 {
		t.refuel()
	}
}

func (t *thread) leave(results []register) {
	callee := t.now
	t.now, t.callers = t.callers[len(t.callers)-1], t.callers[:len(t.callers)-1]
	for i, target := range t.now.lists[t.now.steps[t.now.pc-1].a] {
		t.stack[t.now.base+int(target)] = t.stack[callee.base+int(results[i])]
	}
	if callee.recursive {
		t.depth--
	}
	if t.fuel -= int64(len(t.now.steps) - t.now.pc); t.fuel < 0 {
		t.refuel()
	}
}

// gather reads registers of the current frame. The slice lasts until its next use.
func (t *thread) gather(list []register) []uint64 {
	frame := t.frame()
	t.words = t.words[:0]
	for _, r := range list {
		t.words = append(t.words, frame[r])
	}
	return t.words
}

func (t *thread) refuel() {
	t.fuel = pollSteps
	t.Work()
}

// charge counts a stretch of work, of the steps or of the heap, against the budget.
func (t *thread) charge() {
	if t.spent += pollSteps; t.spent >= t.probe.Budget {
		engine.Abort(engine.ErrBudget)
	}
}

func (t *thread) fraction() float64 {
	root := t.now
	if len(t.callers) > 0 {
		root = t.callers[0]
	}
	if root.routine == nil {
		return engine.NoFraction
	}
	for _, loop := range root.loops {
		if loop.start <= root.pc && root.pc <= loop.end {
			value := func(r register) float64 { return float64(int64(t.stack[r])) }
			done := (value(loop.counter) - value(loop.lo)) / (value(loop.hi) - value(loop.lo))
			if loop.reverse {
				return 1 - done
			}
			return done
		}
	}
	return engine.NoFraction
}
