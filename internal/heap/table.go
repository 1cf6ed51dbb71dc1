package heap

import (
	"iter"
	"math/bits"
)

// A table's room holds the number of its entries, one more than its highest
// index, and then a power of two of slots. A slot is a key, which is the index
// plus one or else 0, and a value. Collisions go to the next slot.
const (
	tableUsed  = 0
	tableEnd   = 1
	tableSlots = 2
	leastSlots = 4
)

func (h *Heap) isTable(d Ref) bool { return h.header(d).flags&Table != 0 }

// newTable has room for n entries.
func (h *Heap) newTable(n int, flags uint32) Ref {
	slots := max(leastSlots, 1<<bits.Len(uint(2*n-1)))
	words := int64(tableSlots + 2*slots)
	d := h.allocExactly(words, capacityFor(words), 0) // a table knows its size by its capacity
	h.fill(h.Elements(d), 0)
	h.header(d).len, h.header(d).flags = 0, flags|Table
	return d
}

func (h *Heap) table(d Ref) []uint64 { return h.room(d, int(h.header(d).cap)) }

// probe finds the key of index i in a table, or else the empty slot where it would go.
func probe(table []uint64, i int64) int {
	mask := uint64(len(table)-tableSlots)/2 - 1
	key := uint64(i) + 1
	for slot := key * 0x9E3779B97F4A7C15 >> 32; ; slot++ {
		at := tableSlots + 2*int(slot&mask)
		if table[at] == key || table[at] == 0 {
			return at
		}
	}
}

// insert adds index i to a table that has room, and returns the place of its value.
func insert(table []uint64, i int64) int {
	at := probe(table, i)
	table[at] = uint64(i) + 1
	table[tableUsed]++
	table[tableEnd] = max(table[tableEnd], uint64(i)+1)
	return at + 1
}

// Entries visits the index and value of each element of d that is not zero. The
// visitor may allocate.
func (h *Heap) Entries(d Ref) iter.Seq2[int64, uint64] {
	return func(visit func(int64, uint64) bool) {
		head := *h.header(d)
		hashed := head.flags&Table != 0
		start := int(d/WordSize) + HeaderSize/WordSize
		at, end, stride := start, start+int(head.len), 1
		if hashed {
			at, end, stride = start+tableSlots+1, start+int(head.cap), 2
		}
		for ; at < end; at += stride {
			h.spend(4)
			i, value := int64(at-start), h.Words[at]
			if hashed {
				i = int64(h.Words[at-1] - 1)
			}
			if value != 0 && !visit(i, value) {
				return
			}
		}
	}
}

// Extent is an index from which on d is zero.
func (h *Heap) Extent(d Ref) uint64 {
	if h.isTable(d) {
		return h.table(d)[tableEnd]
	}
	return uint64(h.Len(d))
}

// rehash consumes the unshared d, and returns its entries in a table with room for n.
func (h *Heap) rehash(d Ref, n int, flags uint32) Ref {
	hashed := h.newTable(n, flags)
	if d != 0 {
		table := h.table(hashed)
		for i, value := range h.Entries(d) {
			table[insert(table, i)] = value
			h.Counts.Copied++
		}
		h.discard(d)
	}
	return hashed
}

// unhash consumes the unshared table d, and returns it dense, with at least n > 0 elements.
func (h *Heap) unhash(d Ref, n int64) Ref {
	dense := h.Fill(int64(max(uint64(n), h.Extent(d))), 0, h.header(d).flags&Rows)
	elements := h.Elements(dense)
	for i, value := range h.Entries(d) {
		elements[i] = value
		h.Counts.Copied++
	}
	h.discard(d)
	return dense
}
