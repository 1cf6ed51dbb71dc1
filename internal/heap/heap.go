// Package heap keeps the arrays and tapes of a run in one linear memory, whose
// layout the interpreter and generated WebAssembly share.
//
// An array is a header and then one 8-byte word per element, as in ir.Data; a row
// is its address. Arrays count their references, and a write goes in place when
// the count is one. Address 0 is the empty array and the sparse zero. Its count
// means nothing, so nobody needs to test for it before retaining or releasing.
//
// Unless it says that it consumes one, a method only borrows its operands, and
// its result belongs to the caller. Methods fail by panicking with [ErrFull], or
// from [Heap.Poll]. The heap is then fit only for [Heap.Reset].
package heap

import (
	"errors"
	"unsafe"
)

// A Ref is the byte address of an array or a tape.
type Ref = uint32

// The header's fields, each a uint32, by byte offset.
const (
	CountOffset = 0  // 0 in a free block
	LenOffset   = 4  // 0 in a table; in a small free block, the next of its list
	CapOffset   = 8  // words of room; even, so that blocks are aligned to 16 bytes
	FlagsOffset = 12 // Rows, Table
	HeaderSize  = 16
	WordSize    = 8
)

// The flags.
const (
	Rows  = 1 // the elements are references
	Table = 2 // a sparse array in hashed form
)

// The bottom of memory.
const (
	// SmallCap is the largest capacity that has a free list of its own. The head
	// of the list for capacity c is the uint32 at FreeLists + 2*c.
	SmallCap  = 256
	FreeLists = 64
	// The bytes from ScratchStart to ScratchEnd are left to the engine.
	ScratchStart = 1 << 10
	ScratchEnd   = PageSize
)

const (
	// PageSize is the unit in which memory grows.
	PageSize = 1 << 16
	// MaxSize is the most memory that 32-bit WebAssembly can have.
	MaxSize = 1<<32 - PageSize

	emptyCount = 1 << 30
	// pollWords is how much work lies between two polls.
	pollWords = 1 << 16
)

// ErrFull is the panic of a heap that has reached its limit.
var ErrFull = errors.New("out of memory")

// A Memory is where a heap lives.
type Memory interface {
	// Reallocate returns the whole memory, grown to at least size bytes, or nil.
	Reallocate(size uint64) []byte
	// Trim gives back to the system what a large run used. Only the scratch bytes need survive.
	Trim()
}

// Counts are the work that a heap has done since its last reset, in elements.
type Counts struct {
	Allocated int64
	Copied    int64 // because the array was shared, or had to move or change form
	Merged    int64 // added from one sparse array into another
	PeakBytes int64 // the highest address in use, less the fixed bottom
}

// A Heap is the memory of one run at a time.
type Heap struct {
	// Words is the memory. Any method that allocates may replace the slice.
	Words []uint64
	// Poll, if set, is called now and then in long operations. It may panic.
	Poll   func()
	Counts Counts

	memory      Memory
	top, limit  uint64 // blocks tile the bytes from ScratchEnd to top
	sweepAt     uint64 // sweep before top passes this
	bins        [binCount][]Ref
	work        int
	longestTape int64 // the most words that a tape of this run has had room for
	matrices    matrices
}

// New returns a heap in memory. Reset it before use.
func New(memory Memory) *Heap { return &Heap{memory: memory} }

// Reset frees everything at once, and allows limit bytes from now on.
func (h *Heap) Reset(limit int64) {
	h.top, h.limit = ScratchEnd, min(ScratchEnd+uint64(limit)&^15, MaxSize)
	h.sweepAt, h.Counts, h.longestTape = firstSweep, Counts{}, 0
	if h.Words == nil {
		h.commit(h.top)
	}
	h.forgetFreeBlocks()
	*h.header(0) = header{count: emptyCount}
}

// Trim gives back the memory of a large run, whose arrays are lost.
func (h *Heap) Trim() {
	h.memory.Trim()
	h.Words, h.matrices = nil, matrices{}
}

type header struct{ count, len, cap, flags uint32 }

// header is valid until the next allocation.
func (h *Heap) header(a Ref) *header { return (*header)(unsafe.Pointer(&h.Words[a/WordSize])) }

func blockSize(capacity uint32) uint64 { return HeaderSize + WordSize*uint64(capacity) }

// room is the first n words after a's header, valid until the next allocation.
func (h *Heap) room(a Ref, n int) []uint64 {
	start := int(a/WordSize) + HeaderSize/WordSize
	return h.Words[start : start+n]
}

// Len is the length of a plain array.
func (h *Heap) Len(a Ref) int { return int(h.header(a).len) }

// Elements are those of a plain array, valid until the next allocation.
func (h *Heap) Elements(a Ref) []uint64 { return h.room(a, h.Len(a)) }

// Retain adds a reference to a.
func (h *Heap) Retain(a Ref) { h.header(a).count++ }

// Release drops a reference to a.
func (h *Heap) Release(a Ref) {
	head := h.header(a)
	head.count--
	if int32(head.count) <= 0 {
		h.Free(a)
	}
}

// Free frees an array whose count has fallen to zero, and releases its rows.
func (h *Heap) Free(a Ref) {
	head := h.header(a)
	switch {
	case a == 0:
		head.count = emptyCount
		return
	case head.count != 0:
		panic("heap: an array was freed twice")
	case head.flags&Rows != 0:
		for _, row := range h.Entries(a) {
			h.Release(Ref(row))
		}
	}
	h.recycle(a)
}

// Live counts the arrays and tapes that have not been freed.
func (h *Heap) Live() int {
	live := 0
	for at := uint64(ScratchEnd); at < h.top; at += blockSize(h.header(Ref(at)).cap) {
		if h.header(Ref(at)).count != 0 {
			live++
		}
	}
	return live
}

// spend accounts for n words of work, and polls when enough has been done.
func (h *Heap) spend(n int) {
	if h.work += n; h.work >= pollWords {
		h.poll()
	}
}

func (h *Heap) poll() {
	h.work = 0
	if h.Poll != nil {
		h.Poll()
	}
}

// move is copy, with polls. If the two overlap, to must come first.
func (h *Heap) move(to, from []uint64) {
	for len(from) > 0 {
		n := copy(to, from[:min(len(from), pollWords)])
		to, from = to[n:], from[n:]
		h.spend(n)
	}
}

// fill sets every one of words, with polls.
func (h *Heap) fill(words []uint64, word uint64) {
	for len(words) > 0 {
		part := words[:min(len(words), pollWords)]
		if word == 0 {
			clear(part)
		} else {
			for i := range part {
				part[i] = word
			}
		}
		words = words[len(part):]
		h.spend(len(part))
	}
}
