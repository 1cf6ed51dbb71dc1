package ir

import "math"

// A Role is what a value is to the derivative that made it. It is for the
// reader: no pass's result depends on the roles that an earlier derivative gave.
type Role uint8

// The roles.
const (
	Primal Role = iota
	Tangent
	Adjoint
)

// A Value is the result of an instruction, the parameter of a block, or a constant.
type Value struct {
	Type  Type
	Name  string // the user's, or derived from it; may be empty, and need not be unique
	Role  Role
	Def   *Instr // of a result
	Owner *Block // of a parameter

	// Bits holds a constant: a float's IEEE bits (an f32's in the low half), an
	// integer sign-extended, a bool as 0 or 1. The only constant array is the
	// empty one, which for a sparse type is zero.
	Bits uint64
	// Undef marks a constant that stands in on a path where nobody reads it. It runs as zero.
	Undef bool
	// InTape marks a field of a static tape.
	InTape bool

	// Origin is the value, in the function that was differentiated, of which this
	// is the copy, the tangent or the adjoint.
	Origin *Value
}

// IsConst reports whether v is a constant, which is in scope everywhere.
func (v *Value) IsConst() bool { return v.Def == nil && v.Owner == nil }

// IsZero reports whether v is the constant 0, +0.0, false, [] or undef.
func (v *Value) IsZero() bool { return v.IsConst() && v.Bits == 0 }

// IsArray reports whether v is an array, plain or sparse.
func (v *Value) IsArray() bool { return v.Type.IsArray() }

// IsTape reports whether v is a tape.
func (v *Value) IsTape() bool { return v.Type.Kind == Tape }

// Block is the block that defines v, or nil for a constant.
func (v *Value) Block() *Block {
	if v.Def != nil {
		return v.Def.Parent
	}
	return v.Owner
}

// Float is the value of a float constant.
func (v *Value) Float() float64 { return v.Type.Kind.Float(v.Bits) }

// Int is the value of an integer constant.
func (v *Value) Int() int64 { return int64(v.Bits) }

// Like gives v the name, role and origin of model, and returns v.
func (v *Value) Like(model *Value) *Value {
	v.Name, v.Role, v.InTape, v.Origin = model.Name, model.Role, model.InTape, model.Origin
	return v
}

// Float decodes the bits of a float of kind k.
func (k Kind) Float(bits uint64) float64 {
	if k == F32 {
		return float64(math.Float32frombits(uint32(bits)))
	}
	return math.Float64frombits(bits)
}

// FloatBits rounds x to kind k and encodes it.
func (k Kind) FloatBits(x float64) uint64 {
	if k == F32 {
		return uint64(math.Float32bits(float32(x)))
	}
	return math.Float64bits(x)
}

// FloatConst is the float constant x of kind k.
func FloatConst(k Kind, x float64) *Value { return &Value{Type: k.Type(), Bits: k.FloatBits(x)} }

// IntConst is the integer constant n, wrapped to kind k.
func IntConst(k Kind, n int64) *Value {
	if k == I32 {
		n = int64(int32(n))
	}
	return &Value{Type: k.Type(), Bits: uint64(n)}
}

// Index is the i64 constant n.
func Index(n int) *Value { return IntConst(I64, int64(n)) }

// BoolConst is true or false.
func BoolConst(b bool) *Value {
	if b {
		return &Value{Type: Bool.Type(), Bits: 1}
	}
	return Zero(Bool.Type())
}

// Zero is 0, false, the empty array or the sparse zero.
func Zero(t Type) *Value { return &Value{Type: t} }

// Undef is a value of type t that nobody reads.
func Undef(t Type) *Value { return &Value{Type: t, Undef: true} }

// TypesOf lists the types of values.
func TypesOf(values []*Value) []Type {
	types := make([]Type, len(values))
	for i, v := range values {
		types[i] = v.Type
	}
	return types
}
