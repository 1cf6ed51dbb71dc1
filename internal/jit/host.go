package jit

import (
	"math"

	"github.com/adrepl/adrepl/internal/engine"
	"github.com/adrepl/adrepl/internal/heap"
	"github.com/adrepl/adrepl/internal/jit/emit"
	"github.com/adrepl/adrepl/internal/maths"
	"github.com/adrepl/adrepl/ir"
)

const (
	// pollRequests is how many requests pass between polls, since they burn no fuel.
	pollRequests = 32
	// A loop may make denseShare elements dense for each that it writes, and denseSlack more.
	denseShare = 32
	denseSlack = 256
)

// A host answers the requests of one run.
type host struct {
	*engine.State
	sites     []*ir.Instr
	runKernel func(*ir.Func)

	passed   []uint64 // the words of the request under way
	offered  []uint64 // what Take gives
	results  []uint64
	requests int
}

func (h *host) pass(words []uint64) { h.passed = append(h.passed, words...) }

// ask answers a request. Its words may have padding at their end.
func (h *host) ask(request emit.Request, site int, last []uint64) uint64 {
	words := last
	if len(h.passed) > 0 {
		words, h.passed = append(h.passed, last...), h.passed[:0]
	}
	return h.answer(request, h.sites[site], words)
}

func (h *host) answer(request emit.Request, in *ir.Instr, words []uint64) uint64 {
	if h.requests++; h.requests%pollRequests == 0 {
		h.Poll()
	}
	array := heap.Ref(words[0])
	if in != nil {
		h.At = in
	}
	switch request {
	case emit.Perform:
		return h.perform(in, words[:len(in.Args)])
	case emit.Take:
		return h.offered[words[0]]
	case emit.Finish:
		h.results = append(h.results[:0], words...)
	case emit.Poll:
		h.Poll()
	case emit.Math:
		return math.Float64bits(maths.Eval(ir.Math(words[0]), math.Float64frombits(words[1]), math.Float64frombits(words[2])))
	case emit.Remainder:
		return math.Float64bits(maths.Rem(math.Float64frombits(words[0]), math.Float64frombits(words[1])))
	case emit.Peek:
		return h.Heap.Peek(array, int64(words[1]))
	case emit.Alloc:
		return uint64(h.Heap.Alloc(int64(words[0]), uint32(words[1])))
	case emit.Literal:
		return h.literal(in)
	case emit.Free:
		h.Heap.Free(array)
	case emit.Merge:
		return uint64(h.Heap.Accum(array, in.Last().Type, nil, words[1]))
	case emit.Densify:
		return uint64(h.densify(array, int64(words[1]), int64(words[2]), uint32(words[3])))
	case emit.Reserve:
		h.Heap.Reserve(array, int64(words[1]))
	case emit.BadIndex:
		engine.Abort(engine.IndexError(in, int64(words[0]), int64(words[1])))
	case emit.BadDivisor:
		engine.Abort(engine.DivisionError(in))
	case emit.TooDeep:
		engine.Abort(engine.DepthError(in))
	case emit.Kernel:
		h.runKernel(in.Callee)
	}
	return 0
}

func (h *host) perform(in *ir.Instr, args []uint64) uint64 {
	if in.Op != ir.OpHost {
		return h.Do(in, args)
	}
	if h.offered = h.Host(in, args); len(h.offered) == 0 {
		return 0
	}
	return h.offered[0]
}

func (h *host) literal(in *ir.Instr) uint64 {
	array := h.Heap.Alloc(int64(len(in.Args)), heap.FlagsOf(in.Result().Type))
	elements := h.Heap.Elements(array)
	for i, v := range in.Args {
		elements[i] = v.Bits
	}
	return uint64(array)
}

// densify lengthens d to n, unless that costs out of proportion to the writes to come.
func (h *host) densify(d heap.Ref, n, writes int64, flags uint32) heap.Ref {
	affordable := 2*int64(h.Heap.Len(d)) + denseSlack + denseShare*writes
	if n > affordable || h.Heap.Extent(d) > uint64(affordable) {
		return d
	}
	return h.Heap.Densify(d, n, flags)
}
