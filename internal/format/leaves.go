package format

import (
	"strconv"
	"strings"

	"github.com/adrepl/adrepl/ir"
)

// A Leaf is one of the scalars or arrays that hold a value.
type Leaf struct {
	// pieces are the name, cut where an index goes: net, .w for net[i].w.
	pieces []string
	// LabelOf is the enum whose tag this is, or the string whose letters. A derivative keeps those.
	LabelOf *ir.Shape
	// Variants are those that the leaf is a field of, outermost first.
	Variants []Variant
}

// A Variant is that number of the enum whose tag is at a place among the leaves.
type Variant struct{ Tag, Number int }

// Name is the leaf's name, or that of an element of it: net.w, or net[1].w[0][2].
func (l Leaf) Name(path ...int) string {
	var name strings.Builder
	for i := range max(len(l.pieces), len(path)) {
		if i < len(l.pieces) {
			name.WriteString(l.pieces[i])
		}
		if i < len(path) {
			name.WriteString("[" + strconv.Itoa(path[i]) + "]")
		}
	}
	return name.String()
}

// IsPresent reports whether the element of the leaf at path is a part of the value with these leaves, and not of another variant.
func (l Leaf) IsPresent(leaves []ir.Data, path []int) bool {
	for _, variant := range l.Variants {
		tag := leaves[variant.Tag]
		if len(path) < tag.Type.Rank {
			continue // it is of many enums
		}
		for _, i := range path[:tag.Type.Rank] {
			tag = tag.At(i)
		}
		if tag.Bits != uint64(variant.Number) {
			return false
		}
	}
	return true
}

// AppendLeaves adds those of a value with this name and shape to a list, in written order.
func AppendLeaves(leaves []Leaf, name string, shape *ir.Shape) []Leaf {
	return Leaf{pieces: []string{name}}.appendAll(leaves, shape)
}

// LeafNames names the leaves of a value: s.x, t.0.
func LeafNames(name string, shape *ir.Shape) (names []string) {
	for _, leaf := range AppendLeaves(nil, name, shape) {
		names = append(names, leaf.Name())
	}
	return names
}

func (l Leaf) appendAll(leaves []Leaf, shape *ir.Shape) []Leaf {
	last := len(l.pieces) - 1
	switch shape.Form {
	case ir.StringForm:
		l.LabelOf = shape
		return append(leaves, l)
	case ir.ScalarForm:
		return append(leaves, l)
	case ir.ArrayForm:
		element := l
		element.pieces = append(l.pieces[:last+1:last+1], "")
		if all := element.appendAll(leaves, shape.Parts[0]); len(all) > len(leaves) {
			return all
		}
		return append(leaves, l) // it keeps the length
	}
	tag := len(leaves)
	for i, part := range shape.Parts {
		field, inner := strconv.Itoa(i), l
		if i < len(shape.Fields) {
			field = shape.Fields[i]
		}
		inner.pieces = append(l.pieces[:last:last], l.pieces[last]+"."+field)
		if shape.Form == ir.EnumForm && i == 0 {
			inner.LabelOf = shape
		} else if shape.Form == ir.EnumForm {
			inner.Variants = append(l.Variants[:len(l.Variants):len(l.Variants)], Variant{tag, i - 1})
		}
		leaves = inner.appendAll(leaves, part)
	}
	return leaves
}
