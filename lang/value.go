package lang

import (
	"slices"

	"github.com/adrepl/adrepl/ir"
)

// A value is a source value while it is lowered. The zero value is "not set".
type value struct {
	t      *typ
	leaves []*ir.Value
}

func unitValue() value       { return value{t: tupleOf()} }
func leaf(v *ir.Value) value { return value{leafType(v.Type), []*ir.Value{v}} }

// only is the one leaf of a scalar, or of an array of scalars.
func (v value) only() *ir.Value { return v.leaves[0] }

// part is a field of a tuple or struct, or a capture of a function.
func (v value) part(i int) value {
	offsets := v.t.laidOut().offsets
	return value{v.t.parts[i], v.leaves[offsets[i]:offsets[i+1]:offsets[i+1]]}
}

func (v value) parts() []value {
	parts := make([]value, len(v.t.parts))
	for i := range parts {
		parts[i] = v.part(i)
	}
	return parts
}

// assemble makes a value like t of the given parts.
func assemble(t *typ, parts []value) value {
	return value{t.withParts(typesOf(parts)), leavesOf(parts)}
}

func tuple(parts ...value) value { return value{tupleOf(typesOf(parts)...), leavesOf(parts)} }

func typesOf(values []value) []*typ { return mapped(values, func(v value) *typ { return v.t }) }

func leavesOf(values []value) []*ir.Value {
	var leaves []*ir.Value
	for _, v := range values {
		leaves = append(leaves, v.leaves...)
	}
	return leaves
}

// split deals leaves out to values of the given types, and returns the rest too.
func split(types []*typ, leaves []*ir.Value) (values []value, rest []*ir.Value) {
	for _, t := range types {
		n := len(t.leaves())
		values, leaves = append(values, value{t, leaves[:n:n]}), leaves[n:]
	}
	return values, leaves
}

// stored is the leaves that an array keeps for an element, which are never none.
func (v value) stored() []*ir.Value {
	if len(v.leaves) == 0 {
		return []*ir.Value{ir.BoolConst(false)}
	}
	return v.leaves
}

func floatLeaves(leaves []*ir.Value) []*ir.Value {
	return slices.DeleteFunc(slices.Clone(leaves), func(v *ir.Value) bool { return !v.Type.HasFloats() })
}

// named gives the variable's name to those leaves that have none yet.
func (v value) named(name string) value {
	for i, text := range v.t.leafNames(name) {
		if leaf := v.leaves[i]; !leaf.IsConst() && leaf.Name == "" {
			leaf.Name = text
		}
	}
	return v
}

// parameter adds a value of type t to the parameters of a block.
func parameter(block *ir.Block, t *typ, name string) value {
	return value{t, mapped(t.leaves(), func(leaf ir.Type) *ir.Value { return block.AddParam(leaf, "") })}.named(name)
}

func undefined(t *typ) value { return value{t, mapped(t.leaves(), ir.Undef)} }

// sameLeaf is identity, but compares constants by value.
func sameLeaf(a, b *ir.Value) bool {
	return a == b || a.IsConst() && b.IsConst() && a.Type == b.Type && a.Bits == b.Bits && a.Undef == b.Undef
}

func isTrue(v *ir.Value) bool { return v.IsConst() && v.Bits == 1 }
