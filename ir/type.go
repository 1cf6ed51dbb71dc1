package ir

import "strings"

// A Kind is a scalar type, or the tape.
type Kind uint8

// The kinds.
const (
	F64 Kind = iota
	F32
	I64
	I32
	Bool
	Tape // made by OpTape and handed to callees; never yielded, returned or stored
)

func (k Kind) String() string { return [...]string{"f64", "f32", "i64", "i32", "bool", "tape"}[k] }

// IsFloat reports whether k is f64 or f32.
func (k Kind) IsFloat() bool { return k == F64 || k == F32 }

// IsInt reports whether k is i64 or i32.
func (k Kind) IsInt() bool { return k == I64 || k == I32 }

// Type is the scalar type of kind k.
func (k Kind) Type() Type { return Type{Kind: k} }

// A Type is a scalar, or Rank levels of arrays around one. Rows may differ in length.
type Type struct {
	Kind Kind
	Rank int
	// Sparse counts the innermost levels that are sparse. It is 0 or Rank, except
	// in a static tape, which keeps sparse arrays in plain ones.
	Sparse int
}

// IsArray reports whether t is an array, plain or sparse.
func (t Type) IsArray() bool { return t.Rank > 0 }

// IsSparse reports whether t is a sparse array.
func (t Type) IsSparse() bool { return t.Rank > 0 && t.Sparse == t.Rank }

// HasFloats reports whether t is a float or an array of them, and so has a derivative.
func (t Type) HasFloats() bool { return t.Kind.IsFloat() }

// Array is the type of a plain array of t.
func (t Type) Array() Type { return Type{t.Kind, t.Rank + 1, t.Sparse} }

// At is the type that depth indices reach.
func (t Type) At(depth int) Type {
	return Type{t.Kind, t.Rank - depth, min(t.Sparse, t.Rank-depth)}
}

// Tangent is the type of t's tangent, and of its adjoint.
func (t Type) Tangent() Type { return Type{t.Kind, t.Rank, t.Rank} }

// Plain is t with no level sparse.
func (t Type) Plain() Type { return Type{t.Kind, t.Rank, 0} }

func (t Type) String() string {
	text := strings.Repeat("[", t.Rank-t.Sparse)
	if t.Sparse > 0 {
		text += "~" + strings.Repeat("[", t.Sparse)
	}
	return text + t.Kind.String() + strings.Repeat("]", t.Rank)
}
