package heap

import "github.com/adrepl/adrepl/ir"

// FlagsOf are the flags of a new array of type t.
func FlagsOf(t ir.Type) uint32 {
	if t.Rank > 1 {
		return Rows
	}
	return 0
}

// Fill returns n ≥ 0 copies of element, which it borrows.
func (h *Heap) Fill(n int64, element uint64, flags uint32) Ref {
	a := h.Alloc(n, flags)
	h.fill(h.Elements(a), element)
	if flags&Rows != 0 && element != 0 {
		h.header(Ref(element)).count += uint32(n)
	}
	return a
}

// Unique consumes a, plain or sparse, and returns the same elements unshared.
func (h *Heap) Unique(a Ref) Ref {
	head := *h.header(a)
	if a == 0 || head.count == 1 {
		return a
	}
	if head.flags&Table != 0 {
		return h.copyInto(h.allocExactly(int64(head.cap), head.cap, head.flags), a, int(head.cap))
	}
	return h.copyOf(a, int(head.len), int64(head.len))
}

// copyOf consumes the shared array a, and copies its first n words to a block with room for more.
func (h *Heap) copyOf(a Ref, n int, room int64) Ref {
	return h.copyInto(h.Alloc(room, h.header(a).flags), a, n)
}

func (h *Heap) copyInto(b, a Ref, n int) Ref {
	if b != 0 {
		h.header(b).len = h.header(a).len
		h.move(h.room(b, n), h.room(a, n))
		h.Counts.Copied += int64(n)
	}
	if h.header(b).flags&Rows != 0 {
		for _, row := range h.Entries(b) {
			h.Retain(Ref(row))
		}
	}
	h.Release(a)
	return b
}

// withRoom consumes the dense array a, and returns it unshared with room for n > 0 elements.
func (h *Heap) withRoom(a Ref, n int64, flags uint32) Ref {
	head := *h.header(a)
	switch {
	case a == 0:
		a = h.Alloc(max(n, 4), flags)
		h.header(a).len = 0
	case head.count != 1:
		a = h.copyOf(a, int(head.len), max(n, int64(head.len)))
	case n > int64(head.cap):
		a = h.enlarge(a, int(head.len), n, 2*int64(head.cap))
	}
	return a
}

// Append consumes a and element, and returns the longer array.
func (h *Heap) Append(a Ref, element uint64, flags uint32) Ref {
	n := h.Len(a)
	a = h.withRoom(a, int64(n)+1, flags)
	h.header(a).len++
	h.Elements(a)[n] = element
	return a
}

// DropLast consumes a, and returns it without its last element, if it has one.
func (h *Heap) DropLast(a Ref) Ref {
	n := h.Len(a)
	if n == 0 {
		return a
	}
	a = h.Unique(a)
	if h.header(a).flags&Rows != 0 {
		h.Release(Ref(h.Elements(a)[n-1]))
	}
	h.header(a).len--
	return a
}

// Set consumes a and element, and returns a with element at path, which must be in range.
func (h *Heap) Set(a Ref, path []int64, element uint64) Ref {
	a = h.Unique(a)
	i := path[0]
	old := h.Elements(a)[i]
	if len(path) > 1 {
		element = uint64(h.Set(Ref(old), path[1:], element))
	} else if h.header(a).flags&Rows != 0 {
		h.Release(Ref(old))
	}
	h.Elements(a)[i] = element
	return a
}

// SameShape compares the lengths of two plain arrays of one rank, at every level.
// If they differ, it gives the first two that do.
func (h *Heap) SameShape(a, b Ref) (lenA, lenB int, same bool) {
	if h.Len(a) != h.Len(b) {
		return h.Len(a), h.Len(b), false
	}
	if a != b && h.header(a).flags&h.header(b).flags&Rows != 0 {
		for i, row := range h.Entries(a) {
			if lenA, lenB, same = h.SameShape(Ref(row), Ref(h.Elements(b)[i])); !same {
				return lenA, lenB, false
			}
		}
	}
	return 0, 0, true
}
