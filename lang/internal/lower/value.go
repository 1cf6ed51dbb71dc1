package lower

import (
	"slices"

	"github.com/adrepl/adrepl/internal/lists"
	"github.com/adrepl/adrepl/ir"
	"github.com/adrepl/adrepl/lang/internal/typing"
)

// A Value is a source value while it is lowered. The zero value is "not set".
type Value struct {
	Type   *typing.Type
	Leaves []*ir.Value
}

func UnitValue() Value { return Value{Type: typing.TupleOf()} }

// Leaf is the value that a scalar, or an array of scalars, is by itself.
func Leaf(v *ir.Value) Value { return Value{typing.LeafType(v.Type), []*ir.Value{v}} }

// Only is the one leaf of a scalar, or of an array of scalars.
func (v Value) Only() *ir.Value { return v.Leaves[0] }

// Part is a field of a tuple or struct, or a capture of a function.
func (v Value) Part(i int) Value {
	offsets := v.Type.LaidOut().Offsets
	return Value{v.Type.Parts[i], v.Leaves[offsets[i]:offsets[i+1]:offsets[i+1]]}
}

func (v Value) Parts() []Value {
	parts := make([]Value, len(v.Type.Parts))
	for i := range parts {
		parts[i] = v.Part(i)
	}
	return parts
}

// Assemble makes a value like t of the given parts.
func Assemble(t *typing.Type, parts []Value) Value {
	return Value{t.WithParts(TypesOf(parts)), LeavesOf(parts)}
}

func Tuple(parts ...Value) Value { return Value{typing.TupleOf(TypesOf(parts)...), LeavesOf(parts)} }

func TypesOf(values []Value) []*typing.Type {
	return lists.Map(values, func(v Value) *typing.Type { return v.Type })
}

func LeavesOf(values []Value) []*ir.Value {
	var leaves []*ir.Value
	for _, v := range values {
		leaves = append(leaves, v.Leaves...)
	}
	return leaves
}

// split deals leaves out to values of the given types, and returns the rest too.
func split(types []*typing.Type, leaves []*ir.Value) (values []Value, rest []*ir.Value) {
	for _, t := range types {
		n := len(t.Leaves())
		values, leaves = append(values, Value{t, leaves[:n:n]}), leaves[n:]
	}
	return values, leaves
}

// stored is the leaves that an array keeps for an element, which are never none.
func (v Value) stored() []*ir.Value {
	if len(v.Leaves) == 0 {
		return []*ir.Value{ir.BoolConst(false)}
	}
	return v.Leaves
}

func floatLeaves(leaves []*ir.Value) []*ir.Value {
	return slices.DeleteFunc(slices.Clone(leaves), func(v *ir.Value) bool { return !v.Type.HasFloats() })
}

// Named gives the variable's name to those leaves that have none yet.
func (v Value) Named(name string) Value {
	for i, text := range v.Type.LeafNames(name) {
		if leaf := v.Leaves[i]; !leaf.IsConst() && leaf.Name == "" {
			leaf.Name = text
		}
	}
	return v
}

// parameter adds a value of type t to the parameters of a block.
func parameter(block *ir.Block, t *typing.Type, name string) Value {
	return Value{t, lists.Map(t.Leaves(), func(leaf ir.Type) *ir.Value { return block.AddParam(leaf, "") })}.Named(name)
}

func Undefined(t *typing.Type) Value { return Value{t, lists.Map(t.Leaves(), ir.Undef)} }

// sameLeaf is identity, but compares constants by value.
func sameLeaf(a, b *ir.Value) bool {
	return a == b || a.IsConst() && b.IsConst() && a.Type == b.Type && a.Bits == b.Bits && a.Undef == b.Undef
}

func isTrue(v *ir.Value) bool { return v.IsConst() && v.Bits == 1 }
