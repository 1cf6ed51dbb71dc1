package inspect

import (
	"github.com/adrepl/adrepl/internal/engine"
	"github.com/adrepl/adrepl/internal/heap"
	"github.com/adrepl/adrepl/ir"
)

// How many elements a Value keeps.
const (
	briefElements = 16
	allElements   = 1 << 20
)

// A Value is a number of a run, or the start of an array.
type Value struct {
	Type ir.Type
	Bits uint64 // of a scalar
	Text string // stands for all of it, if it is not empty
	// Len counts an array's elements, or if it is sparse those that are not zero, up to one more than are kept.
	Len      int
	Elements []Value
	Indices  []int64 // of the elements of a sparse array
}

// Float is the value of a float.
func (v Value) Float() float64 { return v.Type.Kind.Float(v.Bits) }

// Shape is the lengths of a plain array, going by its first row.
func (v Value) Shape() []int {
	if !v.Type.IsArray() || v.Type.IsSparse() {
		return nil
	} else if len(v.Elements) == 0 {
		return []int{v.Len}
	}
	return append([]int{v.Len}, v.Elements[0].Shape()...)
}

func (t Tools) room() *int {
	if t.Whole {
		return new(allElements)
	}
	return new(briefElements)
}

// read takes a value from a run.
func (t Tools) read(v *ir.Value, frame engine.Frame) Value {
	return excerptOf(frame.Heap(), frame.Word(v), v.Type, t.room())
}

// excerptOf takes an element from room for each that it keeps, but keeps the first of each array in any case.
func excerptOf(h *heap.Heap, word uint64, t ir.Type, room *int) Value {
	v := Value{Type: t}
	switch a := heap.Ref(word); {
	case !t.IsArray():
		v.Bits = word
		*room--
	case t.IsSparse():
		for i, element := range h.Entries(a) {
			if v.Len++; *room <= 0 && v.Len > 1 {
				break
			}
			v.Indices, v.Elements = append(v.Indices, i), append(v.Elements, excerptOf(h, element, t.At(1), room))
		}
	default:
		v.Len = h.Len(a)
		for i := 0; i < v.Len && (i == 0 || *room > 0); i++ {
			v.Elements = append(v.Elements, excerptOf(h, h.Elements(a)[i], t.At(1), room))
		}
	}
	if t.IsArray() && v.Len == 0 {
		*room--
	}
	return v
}

// excerpt is read for a value that has left the run.
func (t Tools) excerpt(d ir.Data) Value { return excerptOfData(d, t.room()) }

func excerptOfData(d ir.Data, room *int) Value {
	v := Value{Type: d.Type.Plain(), Bits: d.Bits, Len: d.Len()}
	if v.Len == 0 {
		*room--
	}
	for i := 0; i < v.Len && (i == 0 || *room > 0); i++ {
		v.Elements = append(v.Elements, excerptOfData(d.At(i), room))
	}
	return v
}

// elementsOf counts the scalars of a value, but stops some way past most.
func elementsOf(h *heap.Heap, word uint64, t ir.Type, most int) int {
	if !t.IsArray() {
		return 1
	}
	n := h.Len(heap.Ref(word))
	for i := 0; t.Rank > 1 && i < h.Len(heap.Ref(word)) && n <= most; i++ {
		n += elementsOf(h, h.Peek(heap.Ref(word), int64(i)), t.At(1), most)
	}
	return n
}
