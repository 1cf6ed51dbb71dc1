package heap

import "github.com/adrepl/adrepl/ir"

// Import copies data into the heap. Rows that share their storage stay shared,
// if they are long or are neighbours.
func (h *Heap) Import(data ir.Data) uint64 {
	if !data.Type.IsArray() {
		return data.Bits
	}
	return uint64(h.importArray(data, map[storage]Ref{}))
}

// storage identifies the slice that holds an array's elements.
type storage struct {
	words *uint64
	rows  *ir.Data
	len   int
}

func (h *Heap) importArray(data ir.Data, seen map[storage]Ref) Ref {
	key := storage{len: data.Len()}
	switch {
	case key.len == 0:
		return 0
	case data.Type.Rank == 1:
		key.words = &data.Words[0]
	default:
		key.rows = &data.Rows[0]
	}
	// Looking for a short row would take longer than copying it.
	const shortRow = 16
	sought := key.rows != nil || key.len > shortRow
	if sought && seen[key] != 0 {
		h.Retain(seen[key])
		return seen[key]
	}
	a := h.Alloc(int64(key.len), FlagsOf(data.Type))
	h.move(h.Elements(a), data.Words)
	for i, row := range data.Rows {
		var imported Ref
		if i > 0 && isSameRow(row, data.Rows[i-1]) {
			imported = Ref(h.Elements(a)[i-1])
			h.Retain(imported)
		} else {
			imported = h.importArray(row, seen)
		}
		h.Elements(a)[i] = uint64(imported)
		h.spend(16)
	}
	if sought {
		seen[key] = a
	}
	return a
}

func isSameRow(a, b ir.Data) bool {
	return len(a.Words) > 0 && len(a.Words) == len(b.Words) && &a.Words[0] == &b.Words[0]
}

// Export copies a value of type t out of the heap. Shared rows stay shared, and a
// sparse array ends somewhere after its last element that is not zero.
func (h *Heap) Export(word uint64, t ir.Type) ir.Data {
	if !t.IsArray() {
		return ir.Data{Type: t, Bits: word}
	}
	return h.exportArray(Ref(word), t, &export{seen: map[exported]ir.Data{}})
}

// RowBytes is what an array within another takes outside the heap, as an ir.Data.
const RowBytes = 80

type export struct {
	seen map[exported]ir.Data
	rows uint64
}

type exported struct {
	array Ref
	t     ir.Type
}

func (h *Heap) exportArray(a Ref, t ir.Type, e *export) ir.Data {
	data := ir.Data{Type: t}
	shared := h.header(a).count > 1
	if a == 0 {
		return data
	} else if shared {
		if earlier, ok := e.seen[exported{a, t}]; ok {
			return earlier
		}
	}
	n := h.Extent(a)
	if n > maxElements {
		panic(ErrFull)
	}
	if t.Rank == 1 {
		data.Words = make([]uint64, n)
		h.gather(data.Words, a)
	} else {
		// A row takes ten times as much outside, where running out would end the process.
		if e.rows += n; e.rows*RowBytes > max(h.limit, keptBytes) {
			panic(ErrFull)
		}
		data.Rows = make([]ir.Data, n)
		for i := range data.Rows {
			data.Rows[i] = h.exportArray(Ref(h.Peek(a, int64(i))), t.At(1), e)
			h.spend(16)
		}
	}
	if shared {
		e.seen[exported{a, t}] = data
	}
	return data
}
