package heap

import "unsafe"

// A tape is an array whose one row is its buffer, so it is released like any
// other. After the row come two byte addresses in that buffer, each a uint32.
const (
	TapeTop = HeaderSize + WordSize // where the next word goes
	TapeEnd = TapeTop + 4           // where the room ends

	// FirstTapeWords is the room of a new tape.
	FirstTapeWords = 30
	longTape       = 1 << 10
)

type tape struct {
	header
	buffer   uint64
	top, end uint32
}

func (h *Heap) tape(t Ref) *tape { return (*tape)(unsafe.Pointer(h.header(t))) }

// NewTape returns an empty tape.
func (h *Heap) NewTape() Ref {
	buffer := h.Alloc(FirstTapeWords, 0)
	t := h.Alloc(1, Rows)
	h.attach(t, buffer, 0)
	return t
}

func (h *Heap) attach(t, buffer Ref, words int) {
	tape := h.tape(t)
	tape.buffer = uint64(buffer)
	tape.top = buffer + HeaderSize + WordSize*uint32(words)
	tape.end = buffer + uint32(blockSize(h.header(buffer).cap))
}

// TapeWords are the words on a tape, deepest first, valid until the next allocation.
func (h *Heap) TapeWords(t Ref) []uint64 {
	tape := h.tape(t)
	return h.Words[(tape.buffer+HeaderSize)/WordSize : tape.top/WordSize]
}

// Reserve makes room on a tape for n more words. It may move the buffer.
func (h *Heap) Reserve(t Ref, n int64) {
	tape := *h.tape(t)
	if n <= int64(tape.end-tape.top)/WordSize {
		return
	}
	used := len(h.TapeWords(t))
	need := int64(used) + min(n, maxElements+1)
	// Spare room is capped, since arrays and other tapes cannot use it.
	spare := int64(used)
	if need > longTape {
		spare = max(spare, h.longestTape-int64(used)) // derivatives in a loop tend to need as much as the last
	}
	spare = min(spare, int64(h.limit/WordSize/16))
	buffer := h.enlarge(Ref(tape.buffer), used, need, max(need, int64(used)+spare))
	h.attach(t, buffer, used)
	h.longestTape = max(h.longestTape, int64(h.header(buffer).cap))
}

// Push puts a word on a tape.
func (h *Heap) Push(t Ref, word uint64) {
	tape := h.tape(t)
	if tape.top == tape.end {
		h.Reserve(t, 1)
		tape = h.tape(t)
	}
	h.Words[tape.top/WordSize] = word
	tape.top += WordSize
}

// Pop takes the last word off a tape.
func (h *Heap) Pop(t Ref) uint64 {
	tape := h.tape(t)
	tape.top -= WordSize
	if uint64(tape.top) < tape.buffer+HeaderSize {
		panic("heap: a pop from an empty tape")
	}
	return h.Words[tape.top/WordSize]
}
