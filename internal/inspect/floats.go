package inspect

// A list of leaves is also a vector: all its floats, in order.

import (
	"slices"

	"github.com/adrepl/adrepl/internal/format"
	"github.com/adrepl/adrepl/ir"
)

func withFloats(leaves []ir.Data) []ir.Data {
	return slices.DeleteFunc(slices.Clone(leaves), func(d ir.Data) bool { return !d.Type.HasFloats() })
}

func flatten(leaves []ir.Data) []float64 {
	var floats []float64
	var add func(ir.Data)
	add = func(d ir.Data) {
		if !d.Type.IsArray() {
			floats = append(floats, d.Float())
		}
		for i := range d.Len() {
			add(d.At(i))
		}
	}
	for _, leaf := range withFloats(leaves) {
		add(leaf)
	}
	return floats
}

// filled has the shape of like, and at(k) as its float k.
func filled(like []ir.Data, at func(k int) float64) []ir.Data {
	k := -1
	next := func(kind ir.Kind) uint64 { k++; return kind.FloatBits(at(k)) }
	var fill func(ir.Data) ir.Data
	fill = func(d ir.Data) ir.Data {
		out := ir.Data{Type: d.Type, Words: make([]uint64, len(d.Words)), Rows: make([]ir.Data, len(d.Rows))}
		if !d.Type.IsArray() {
			out.Bits = next(d.Type.Kind)
		}
		for i := range out.Words {
			out.Words[i] = next(d.Type.Kind)
		}
		for i, row := range d.Rows {
			out.Rows[i] = fill(row)
		}
		return out
	}
	leaves := make([]ir.Data, len(like))
	for i, leaf := range like {
		leaves[i] = fill(leaf)
	}
	return leaves
}

// locate finds float k of leaves: which leaf has it, and at what indices.
func locate(leaves []ir.Data, k int) (leaf int, path []int) {
	var search func(ir.Data) ([]int, bool)
	search = func(d ir.Data) ([]int, bool) {
		if !d.Type.IsArray() {
			k--
			return nil, k < 0
		}
		for i := range d.Len() {
			if path, found := search(d.At(i)); found {
				return append([]int{i}, path...), true
			}
		}
		return nil, false
	}
	for leaf, d := range leaves {
		if d.Type.HasFloats() {
			if path, found := search(d); found {
				return leaf, path
			}
		}
	}
	panic("inspect: there is no such float")
}

// varyingLeaves are those of the inputs that the derivative is taken by.
func (c *Call) varyingLeaves() (leaves []format.Leaf) {
	for i, leaf := range c.inputs {
		if c.wrt[i] {
			leaves = append(leaves, leaf)
		}
	}
	return leaves
}

// presentFloats numbers the varying floats, but for those of the variants that an enum is not.
func (c *Call) presentFloats() (present []int) {
	k := 0
	var visit func(leaf format.Leaf, d ir.Data, path []int)
	visit = func(leaf format.Leaf, d ir.Data, path []int) {
		for i := range d.Len() {
			visit(leaf, d.At(i), append(path, i))
		}
		if d.Type.IsArray() {
			return
		}
		if k++; leaf.IsPresent(c.args, path) {
			present = append(present, k-1)
		}
	}
	for i, leaf := range c.varyingLeaves() {
		visit(leaf, c.varying()[i], nil)
	}
	return present
}

func isFinite(x float64) bool { return x-x == 0 }
