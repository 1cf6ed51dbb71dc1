package heap

// A sparse array is dense, which is the plain layout read as zero past its
// length, or a table. Either way it takes room in proportion to what was written,
// so a derivative that touches three elements of a million pays for three.

import (
	"math"
	"unsafe"

	"github.com/adrepl/adrepl/ir"
)

const (
	// nearEnd is how far past twice its length a write may stretch a dense array.
	nearEnd = 256
	// denseShare says when a table turns dense: at one entry in this many indices.
	denseShare = 32
)

// Peek is element i of the sparse array d. A row is borrowed.
func (h *Heap) Peek(d Ref, i int64) uint64 {
	if uint64(i) < uint64(h.Len(d)) {
		return h.Elements(d)[i]
	}
	if !h.isTable(d) {
		return 0
	}
	table := h.table(d)
	return table[probe(table, i)+1]
}

// Put consumes d, of type t, and value, and returns d with value at path.
func (h *Heap) Put(d Ref, t ir.Type, path []int64, value uint64) Ref {
	old := uint64(d)
	for _, i := range path {
		old = h.Peek(Ref(old), i)
	}
	if old == value {
		if len(path) < t.Rank {
			h.Release(Ref(value))
		}
		return d
	}
	return Ref(h.write(uint64(d), t, path, value, false))
}

// Accum consumes d, of type t, and value, and returns d with value added at path.
func (h *Heap) Accum(d Ref, t ir.Type, path []int64, value uint64) Ref {
	if value == 0 && len(path) < t.Rank {
		return d
	}
	return Ref(h.write(uint64(d), t, path, value, true))
}

func (h *Heap) write(old uint64, t ir.Type, path []int64, value uint64, add bool) uint64 {
	switch {
	case len(path) > 0 && path[0] < 0:
		// There is no such element, and the primal code is about to say so.
		if len(path) < t.Rank {
			h.Release(Ref(value))
		}
		return old
	case len(path) > 0:
		d, at := h.slot(Ref(old), path[0], FlagsOf(t))
		value = h.write(h.Words[at], t.At(1), path[1:], value, add)
		h.Words[at] = value
		return uint64(d)
	case add && t.IsArray():
		return uint64(h.merge(Ref(old), Ref(value), t))
	case add && t.Kind == ir.F64:
		return math.Float64bits(math.Float64frombits(old) + math.Float64frombits(value))
	case add:
		return uint64(math.Float32bits(math.Float32frombits(uint32(old)) + math.Float32frombits(uint32(value))))
	case t.IsArray():
		h.Release(Ref(old))
	}
	return value
}

// slot consumes d, and returns it unshared, with the place in Words of element i ≥ 0.
func (h *Heap) slot(d Ref, i int64, flags uint32) (Ref, int) {
	d = h.Unique(d)
	if n := int64(h.Len(d)); i >= n {
		d = h.admit(d, i, flags)
	}
	start := int(d/WordSize) + HeaderSize/WordSize
	if !h.isTable(d) {
		return d, start + int(i)
	}
	table := h.table(d)
	if at := probe(table, i); table[at] != 0 {
		return d, start + at + 1
	}
	return d, start + insert(table, i)
}

// admit gives the unshared d, in the form that suits it, room for an element past its length.
func (h *Heap) admit(d Ref, i int64, flags uint32) Ref {
	if h.isTable(d) {
		table := h.table(d)
		used := int(table[tableUsed]) + 1
		switch {
		case table[probe(table, i)] != 0:
			return d
		case uint64(used)*denseShare >= max(table[tableEnd], uint64(i)+1):
			return h.unhash(d, i+1)
		case 4*used > len(table)-tableSlots:
			return h.rehash(d, used, flags)
		}
		return d
	}
	if i >= 2*int64(h.Len(d))+nearEnd {
		used := 1
		for range h.Entries(d) {
			used++
		}
		if int64(used)*denseShare <= i {
			return h.rehash(d, used, flags)
		}
	}
	// All the room joins the length, so that the next writes take the fast path.
	d = h.withRoom(d, i+1, flags)
	return h.stretch(d, int(h.header(d).cap))
}

// stretch lengthens the unshared, dense d to n within its room.
func (h *Heap) stretch(d Ref, n int) Ref {
	if old := h.Len(d); old < n {
		h.fill(h.room(d, n)[old:], 0)
		h.header(d).len = uint32(n)
	}
	return d
}

// Densify consumes d, and returns it unshared and dense, with at least n elements.
// It costs O(n), so it is for a loop that is about to write that many.
func (h *Heap) Densify(d Ref, n int64, flags uint32) Ref {
	switch {
	case n <= 0:
		return h.Unique(d)
	case h.isTable(d):
		return h.unhash(h.Unique(d), n)
	}
	return h.stretch(h.withRoom(d, n, flags), int(n))
}

// weight is the cost of going through d.
func (h *Heap) weight(d Ref) uint32 {
	if h.isTable(d) {
		return h.header(d).cap
	}
	return h.header(d).len
}

// merge consumes two sparse arrays and adds the smaller into the larger.
func (h *Heap) merge(into, from Ref, t ir.Type) Ref {
	if into == 0 || from == 0 {
		return into | from
	}
	lighter, heavier := h.weight(into), h.weight(from)
	// Rather than copy a shared array, add it into an unshared one of about its size.
	if h.header(into).count == 1 && h.header(from).count != 1 {
		heavier /= 2
	} else if h.header(into).count != 1 && h.header(from).count == 1 {
		lighter /= 2
	}
	if lighter < heavier {
		into, from = from, into
	}
	if t.Rank == 1 && t.Kind == ir.F64 && !h.isTable(into) && !h.isTable(from) {
		into = h.Densify(into, int64(h.Len(from)), 0)
		h.addFloats(floats(h.Elements(into)), floats(h.Elements(from)))
		h.Release(from)
		return into
	}
	into = h.Unique(into)
	movesRows := h.header(from).count == 1
	for i, value := range h.Entries(from) {
		if t.Rank > 1 && !movesRows {
			h.Retain(Ref(value))
		}
		into = Ref(h.write(uint64(into), t, []int64{i}, value, true))
		h.Counts.Merged++
	}
	if movesRows {
		h.discard(from)
	} else {
		h.Release(from)
	}
	return into
}

func floats(words []uint64) []float64 {
	return unsafe.Slice((*float64)(unsafe.Pointer(unsafe.SliceData(words))), len(words))
}

func (h *Heap) addFloats(into, from []float64) {
	h.Counts.Merged += int64(len(from))
	for len(from) > 0 {
		n := min(len(from), pollWords)
		part := into[:n]
		for i, x := range from[:n] {
			part[i] += x
		}
		into, from = into[n:], from[n:]
		h.spend(n)
	}
}

// Fit consumes the sparse array d, and returns the elements of it that the plain
// array like has, in that shape. That is d itself if it has the shape already.
func (h *Heap) Fit(d, like Ref) Ref {
	n, flags := h.Len(like), h.header(like).flags
	switch {
	case n == 0:
		h.Release(d)
		return 0
	case h.fits(d, like):
		return d
	case h.header(d).count == 1 && h.Len(d) >= n:
		if flags&Rows != 0 {
			for _, row := range h.Elements(d)[n:] {
				h.Release(Ref(row))
			}
		}
		h.header(d).len = uint32(n)
	default:
		d = h.prefix(d, n, flags)
	}
	if flags&Rows != 0 {
		for i := range n {
			row := h.Fit(Ref(h.Elements(d)[i]), Ref(h.Elements(like)[i]))
			h.Elements(d)[i] = uint64(row)
			h.spend(4)
		}
	}
	return d
}

func (h *Heap) fits(d, like Ref) bool {
	if h.isTable(d) || h.Len(d) != h.Len(like) {
		return false
	}
	if d != like && h.header(like).flags&Rows != 0 {
		h.spend(h.Len(like))
		for i, row := range h.Elements(like) {
			if !h.fits(Ref(h.Elements(d)[i]), Ref(row)) {
				return false
			}
		}
	}
	return true
}

// prefix consumes d, and returns its first n elements as a new dense array.
func (h *Heap) prefix(d Ref, n int, flags uint32) Ref {
	a := h.Alloc(int64(n), flags)
	h.gather(h.Elements(a), d)
	h.Counts.Copied += int64(min(uint64(n), h.Extent(d)))
	if flags&Rows != 0 {
		for _, row := range h.Entries(a) {
			h.Retain(Ref(row))
		}
	}
	h.Release(d)
	return a
}

// gather fills words with the first elements of d, plain or sparse.
func (h *Heap) gather(words []uint64, d Ref) {
	dense := min(len(words), h.Len(d))
	h.move(words, h.room(d, dense))
	h.fill(words[dense:], 0)
	if h.isTable(d) {
		for i, value := range h.Entries(d) {
			if i < int64(len(words)) {
				words[i] = value
			}
		}
	}
}
