package interp

import (
	"math"

	"github.com/adrepl/adrepl/internal/engine"
	"github.com/adrepl/adrepl/internal/heap"
	"github.com/adrepl/adrepl/internal/maths"
	"github.com/adrepl/adrepl/ir"
)

func float(word uint64) float64 { return math.Float64frombits(word) }
func word(x float64) uint64     { return math.Float64bits(x) }

func truth(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

// An array's first word holds its count and its length, its second its capacity,
// and its elements follow.
const firstElement = heap.HeaderSize / heap.WordSize

// writable reports whether the array with this first word is unshared and has element i.
func writable(head, i uint64) bool { return uint32(head) == 1 && i < head>>32 }

// run carries out the current call, and returns the registers of its results.
func (t *thread) run() []register {
	for {
		switch s := t.runSimpleSteps(); s.op {
		case opCall:
			t.call(s)
		case opReturn:
			if len(t.callers) == 0 {
				return t.now.lists[s.a]
			}
			t.leave(t.now.lists[s.a])
		case opNext, opPrev, opAgain:
			t.refuel()
		case opBefore, opAfter, opEnter, opLeave:
			t.observe(s)
		default:
			t.slow(s, t.now.origins[t.now.pc-1])
		}
	}
}

// runSimpleSteps runs until a step needs more than it has at hand, and returns
// that step. It calls nothing, so Go keeps its variables in machine registers.
func (t *thread) runSimpleSteps() step {
	steps, pc, r, memory := t.now.steps, t.now.pc, t.frame(), t.Heap.Words
	for {
		s := &steps[pc]
		pc++
		switch s.op {
		case opMove:
			r[s.a] = r[s.b]
		case opAddF:
			r[s.a] = word(float(r[s.b]) + float(r[s.c]))
		case opSubF:
			r[s.a] = word(float(r[s.b]) - float(r[s.c]))
		case opMulF:
			r[s.a] = word(float(r[s.b]) * float(r[s.c]))
		case opDivF:
			r[s.a] = word(float(r[s.b]) / float(r[s.c]))
		case opNegF:
			r[s.a] = r[s.b] ^ 1<<63
		case opEqF:
			r[s.a] = truth(float(r[s.b]) == float(r[s.c]))
		case opNeF:
			r[s.a] = truth(float(r[s.b]) != float(r[s.c]))
		case opLtF:
			r[s.a] = truth(float(r[s.b]) < float(r[s.c]))
		case opLeF:
			r[s.a] = truth(float(r[s.b]) <= float(r[s.c]))

		case opAddI:
			r[s.a] = r[s.b] + r[s.c]
		case opSubI:
			r[s.a] = r[s.b] - r[s.c]
		case opMulI:
			r[s.a] = r[s.b] * r[s.c]
		case opDivI:
			if r[s.c] == 0 {
				return t.pause(pc, s)
			}
			r[s.a] = uint64(int64(r[s.b]) / int64(r[s.c]))
		case opRemI:
			if r[s.c] == 0 {
				return t.pause(pc, s)
			}
			r[s.a] = uint64(int64(r[s.b]) % int64(r[s.c]))
		case opEqI:
			r[s.a] = truth(r[s.b] == r[s.c])
		case opNeI:
			r[s.a] = truth(r[s.b] != r[s.c])
		case opLtI:
			r[s.a] = truth(int64(r[s.b]) < int64(r[s.c]))
		case opLeI:
			r[s.a] = truth(int64(r[s.b]) <= int64(r[s.c]))
		case opAnd:
			r[s.a] = r[s.b] & r[s.c]
		case opOr:
			r[s.a] = r[s.b] | r[s.c]

		case opWiden:
			r[s.a] = word(float64(math.Float32frombits(uint32(r[s.b]))))
		case opNarrow:
			r[s.a] = uint64(math.Float32bits(float32(float(r[s.b]))))
		case opWrap:
			r[s.a] = uint64(int32(r[s.b]))
		case opIntToF64:
			r[s.a] = word(float64(int64(r[s.b])))
		case opIntToF32:
			r[s.a] = uint64(math.Float32bits(float32(int64(r[s.b]))))

		case opLen:
			r[s.a] = memory[r[s.b]/heap.WordSize] >> 32
		case opGet, opPeek:
			at, i := r[s.b]/heap.WordSize, r[s.c]
			if i >= memory[at]>>32 {
				return t.pause(pc, s)
			}
			r[s.a] = memory[at+firstElement+i]
		case opDescend:
			at, i := r[s.b]/heap.WordSize, r[s.c]
			r[s.a] = 0
			if writable(memory[at], i) {
				r[s.a] = memory[at+firstElement+i]
			}
		case opStore:
			if at, i := r[s.a]/heap.WordSize, r[s.b]; writable(memory[at], i) {
				memory[at+firstElement+i] = r[s.c]
				pc++
			}
		case opAccum:
			if at, i := r[s.a]/heap.WordSize, r[s.b]; writable(memory[at], i) {
				element := &memory[at+firstElement+i]
				*element = word(float(*element) + float(r[s.c]))
				pc++
			}
		case opAppend:
			at := r[s.a] / heap.WordSize
			if n := memory[at] >> 32; uint32(memory[at]) == 1 && uint32(n) < uint32(memory[at+1]) {
				memory[at+firstElement+n] = r[s.b]
				memory[at] += 1 << 32
				pc++
			}
		case opRetain:
			if r[s.a] != 0 {
				memory[r[s.a]/heap.WordSize]++
			}
		case opRelease:
			if at := r[s.a] / heap.WordSize; at != 0 {
				if uint32(memory[at]) <= 1 {
					return t.pause(pc, s)
				}
				memory[at]--
			}
		case opPush:
			ends := &memory[(r[s.a]+heap.TapeTop)/heap.WordSize]
			if uint32(*ends) == uint32(*ends>>32) {
				return t.pause(pc, s)
			}
			memory[uint32(*ends)/heap.WordSize] = r[s.b]
			*ends += heap.WordSize
		case opPop:
			at := r[s.b]/heap.WordSize + firstElement
			top := uint64(uint32(memory[at+1])) - heap.WordSize
			if top < memory[at]+heap.HeaderSize {
				return t.pause(pc, s)
			}
			memory[at+1] -= heap.WordSize
			r[s.a] = memory[top/heap.WordSize]

		case opJump:
			pc = int(s.c)
		case opUnless:
			if r[s.a] == 0 {
				pc = int(s.c)
			}
		case opNext, opPrev, opAgain:
			if !advance(s, r) {
				continue
			}
			t.fuel -= int64(pc - int(s.c))
			if pc = int(s.c); t.fuel < 0 {
				return t.pause(pc, s)
			}
		default:
			return t.pause(pc, s)
		}
	}
}

func (t *thread) pause(pc int, s *step) step {
	t.now.pc = pc
	return *s
}

// advance moves a loop's counter, and reports whether there is another trip.
func advance(s *step, r []uint64) bool {
	i, other := int64(r[s.a]), int64(r[s.b])
	if s.op == opPrev {
		r[s.a]--
		return other < i
	}
	r[s.a]++
	return s.op == opNext && i+1 < other || s.op == opAgain && other != 0
}

// slow carries out a step that calls other code, or the rare case of a simple one.
func (t *thread) slow(s step, in *ir.Instr) {
	r := t.frame()
	switch s.op {
	case opMath:
		r[s.a] = word(maths.Eval(ir.Math(s.aux), float(r[s.b]), float(r[s.c])))
	case opRemF:
		r[s.a] = word(maths.Rem(float(r[s.b]), float(r[s.c])))
	case opBits:
		r[s.a] = uint64(maths.Bits(in.Op, in.Result().Type.Kind, int64(r[s.b]), int64(r[s.c])))
	case opF64ToInt:
		r[s.a] = uint64(saturate(float(r[s.b]), ir.Kind(s.aux)))
	case opDivI, opRemI:
		engine.Abort(engine.DivisionError(in))
	case opGet:
		engine.Abort(engine.IndexError(in, int64(r[s.c]), int64(t.Heap.Len(heap.Ref(r[s.b])))))
	case opPeek:
		r[s.a] = t.Heap.Peek(heap.Ref(r[s.b]), int64(r[s.c]))
	case opRelease:
		t.Heap.Release(heap.Ref(r[s.a]))
	case opPush:
		t.At = in
		t.Heap.Push(heap.Ref(r[s.a]), r[s.b])
	case opPop:
		r[s.a] = t.Heap.Pop(heap.Ref(r[s.b]))
	case opSlow:
		args, results := t.gather(t.now.lists[s.b]), t.now.lists[s.a]
		if in.Op == ir.OpHost {
			for i, result := range t.Host(in, args) {
				r[results[i]] = result
			}
		} else if result := t.Do(in, args); len(results) > 0 {
			r[results[0]] = result
		}
	}
}

func saturate(x float64, kind ir.Kind) int64 {
	most := int64(math.MaxInt64)
	if kind == ir.I32 {
		most = math.MaxInt32
	}
	switch {
	case math.IsNaN(x):
		return 0
	case x >= float64(most):
		return most
	case x <= float64(-most-1):
		return -most - 1
	}
	return int64(x)
}
