package heap

// Small blocks go back to a list per capacity, and large ones to bins of similar
// size. Nothing is joined when it is freed. Instead, before the heap grows by
// much or gives up, a sweep joins all free neighbours, so memory that one size of
// array has left serves any other.

import (
	"math/bits"
	"unsafe"
)

const (
	binBits         = 3
	binsPerDoubling = 1 << binBits
	binCount        = 32 * binsPerDoubling
	binProbes       = 8       // blocks of a request's own bin that are tried before a larger bin
	refillBytes     = 4 << 10 // an empty small list gets this much at once
	firstSweep      = 8 << 20
	cacheLine       = 64
	largestClass    = 1 << 15
	maxElements     = MaxSize / WordSize
)

// Alloc returns an array of n elements that the caller must set. Its flags are 0 or Rows.
func (h *Heap) Alloc(n int64, flags uint32) Ref {
	if n == 0 {
		return 0
	}
	return h.allocExactly(n, classOf(capacityFor(n)), flags)
}

// classOf rounds up the capacity of a middling block to just past where its bin starts. Arrays
// whose lengths are nearly the same can then take one another's blocks. Without the extra
// line they would lie a power of two apart, and a loop over many would use one set of the cache.
func classOf(capacity uint32) uint32 {
	if capacity <= SmallCap || capacity > largestClass {
		return capacity
	}
	size := blockSize(capacity)
	step := uint64(1) << (bits.Len64(size) - 1 - binBits)
	if size%step == 0 {
		return capacity // it may be all the room there is
	}
	return uint32(((size-cacheLine+step-1)&^(step-1) + cacheLine - HeaderSize) / WordSize)
}

func (h *Heap) allocExactly(n int64, capacity, flags uint32) Ref {
	var a Ref
	if capacity <= SmallCap {
		a = h.takeSmall(capacity)
	} else if a = h.take(blockSize(capacity)); a == 0 {
		panic(ErrFull)
	}
	*h.header(a) = header{1, uint32(n), capacity, flags}
	h.Counts.Allocated += n
	return a
}

func capacityFor(n int64) uint32 {
	if uint64(n) > maxElements {
		panic(ErrFull)
	}
	return uint32(n+1) &^ 1
}

func (h *Heap) freeList(capacity uint32) *Ref {
	return (*Ref)(unsafe.Add(unsafe.Pointer(&h.Words[0]), FreeLists+2*capacity))
}

func (h *Heap) takeSmall(capacity uint32) Ref {
	if list := h.freeList(capacity); *list != 0 {
		a := *list
		*list = h.header(a).len
		return a
	}
	size := blockSize(capacity)
	n := refillBytes / size
	first := h.take(n * size)
	if first == 0 {
		if n, first = 1, h.take(size); first == 0 {
			panic(ErrFull)
		}
	}
	for i := n - 1; i > 0; i-- {
		h.addFree(uint64(first)+i*size, size)
	}
	return first
}

// take finds size bytes, or returns 0.
func (h *Heap) take(size uint64) Ref {
	if a := h.takeBinned(size, binProbes); a != 0 {
		return a
	}
	if h.top+size > min(h.sweepAt, h.limit) {
		h.sweep()
		if a := h.takeBinned(size, maxElements); a != 0 {
			return a
		}
		if h.top+size > h.limit {
			return h.takeFromLists(size)
		}
	}
	a := Ref(h.top)
	h.raiseTop(h.top + size)
	return a
}

func binOf(size uint64) int {
	doubling := bits.Len64(size) - 1
	return doubling*binsPerDoubling + int(size>>(doubling-binBits))%binsPerDoubling
}

func (h *Heap) takeBinned(size uint64, probes int) Ref {
	for b := binOf(size); b < binCount; b++ {
		bin := h.bins[b]
		for i := len(bin) - 1; i >= max(0, len(bin)-probes); i-- {
			if a := bin[i]; blockSize(h.header(a).cap) >= size {
				bin[i] = bin[len(bin)-1]
				h.bins[b] = bin[:len(bin)-1]
				return h.split(a, size)
			}
		}
	}
	return 0
}

// takeFromLists is the last resort: a small free block that is large enough.
func (h *Heap) takeFromLists(size uint64) Ref {
	for capacity := (size - HeaderSize) / WordSize; capacity <= SmallCap; capacity += 2 {
		if *h.freeList(uint32(capacity)) != 0 {
			return h.split(h.takeSmall(uint32(capacity)), size)
		}
	}
	return 0
}

// split frees what the block at a has beyond size bytes.
func (h *Heap) split(a Ref, size uint64) Ref {
	h.addFree(uint64(a)+size, blockSize(h.header(a).cap)-size)
	return a
}

// addFree makes a free block. One with no room for an element waits for a sweep.
func (h *Heap) addFree(at, size uint64) {
	if size == 0 {
		return
	}
	a, capacity := Ref(at), uint32((size-HeaderSize)/WordSize)
	*h.header(a) = header{cap: capacity}
	if capacity > 0 {
		h.recycle(a)
	}
}

// recycle offers a block whose count is zero for reuse.
func (h *Heap) recycle(a Ref) {
	head := h.header(a)
	switch size := blockSize(head.cap); {
	case head.cap <= SmallCap:
		list := h.freeList(head.cap)
		head.len, *list = *list, a
	case uint64(a)+size == h.top:
		h.top = uint64(a)
	default:
		h.bins[binOf(size)] = append(h.bins[binOf(size)], a)
	}
}

// discard frees an unshared array whose rows have found another owner.
func (h *Heap) discard(a Ref) {
	h.header(a).count = 0
	h.recycle(a)
}

func (h *Heap) raiseTop(top uint64) {
	if top > uint64(len(h.Words))*WordSize {
		h.commit(min(top+top/4, h.limit))
	}
	h.top = top
	h.Counts.PeakBytes = max(h.Counts.PeakBytes, int64(top-ScratchEnd))
}

func (h *Heap) commit(size uint64) {
	bytes := h.memory.Reallocate((size + PageSize - 1) &^ (PageSize - 1))
	if bytes == nil {
		panic(ErrFull)
	}
	h.Words = unsafe.Slice((*uint64)(unsafe.Pointer(&bytes[0])), len(bytes)/WordSize)
}

func (h *Heap) forgetFreeBlocks() {
	clear(h.Words[FreeLists/WordSize : ScratchStart/WordSize])
	for b := range h.bins {
		h.bins[b] = h.bins[b][:0]
	}
}

// sweep joins free neighbours, and lists the free blocks anew.
func (h *Heap) sweep() {
	h.forgetFreeBlocks()
	free := uint64(ScratchEnd) // where the present run of free blocks began
	for at := free; at < h.top; {
		head := h.header(Ref(at))
		next := at + blockSize(head.cap)
		if head.count != 0 {
			h.addFree(free, at-free)
			free = next
		}
		at = next
		h.spend(4)
	}
	h.sweepAt = max(h.sweepAt, h.top+h.top/2)
	h.top = free
}

// enlarge gives the unshared block a room for at least need words, and for want
// if it can, keeping its header and its first keep words. It returns the new address.
func (h *Heap) enlarge(a Ref, keep int, need, want int64) Ref {
	least := capacityFor(need)
	most := max(least, capacityFor(min(want, maxElements)))
	if most <= SmallCap {
		return h.relocate(a, h.takeSmall(most), most, keep)
	}
	for capacity := most; ; capacity = least + (capacity-least)/4&^1 {
		if h.extend(a, capacity) {
			return a
		}
		if b := h.take(blockSize(capacity)); b != 0 {
			return h.relocate(a, b, capacity, keep)
		}
		if b := h.slide(a, capacity, keep); b != 0 {
			return b
		}
		if capacity == least {
			panic(ErrFull)
		}
	}
}

// extend grows the last block where it is.
func (h *Heap) extend(a Ref, capacity uint32) bool {
	end := uint64(a) + blockSize(capacity)
	if uint64(a)+blockSize(h.header(a).cap) != h.top || end > h.limit {
		return false
	}
	h.raiseTop(end)
	h.header(a).cap = capacity
	return true
}

func (h *Heap) relocate(from, to Ref, capacity uint32, keep int) Ref {
	*h.header(to) = *h.header(from)
	h.header(to).cap = capacity
	h.move(h.room(to, keep), h.room(from, keep))
	h.Counts.Copied += int64(keep)
	h.discard(from)
	return to
}

// slide grows a block into the free blocks on both sides of it, or returns 0. The
// heap has just been swept. So a block can outgrow half of the limit.
func (h *Heap) slide(a Ref, capacity uint32, keep int) Ref {
	head := *h.header(a)
	start, end := uint64(a), uint64(a)+blockSize(head.cap)
	for _, bin := range h.bins {
		for _, free := range bin {
			if uint64(free)+blockSize(h.header(free).cap) == uint64(a) {
				start = uint64(free)
			}
		}
	}
	if end < h.top && h.header(Ref(end)).count == 0 {
		end += blockSize(h.header(Ref(end)).cap)
	}
	newEnd := start + blockSize(capacity)
	if newEnd > end && (end < h.top || newEnd > h.limit) {
		return 0
	}
	if newEnd > end {
		h.raiseTop(newEnd)
	}
	b := Ref(start)
	if b != a {
		h.move(h.room(b, keep), h.room(a, keep))
		h.Counts.Copied += int64(keep)
	}
	head.cap = capacity
	*h.header(b) = head
	if newEnd < end {
		h.addFree(newEnd, end-newEnd)
	}
	h.sweep() // the lists still name the neighbours
	return b
}
