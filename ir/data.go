package ir

// Data is the value of one leaf outside an engine: an argument, a result or a
// global. It never changes, and may share rows.
type Data struct {
	Type  Type
	Bits  uint64   // rank 0, as in Value.Bits
	Words []uint64 // rank 1: the elements' bits
	Rows  []Data   // rank 2 and up
}

// Len is the length of an array.
func (d Data) Len() int { return len(d.Words) + len(d.Rows) }

// At is element i of an array.
func (d Data) At(i int) Data {
	if d.Type.Rank > 1 {
		return d.Rows[i]
	}
	return Data{Type: d.Type.At(1), Bits: d.Words[i]}
}

// Float is the value of a float scalar.
func (d Data) Float() float64 { return d.Type.Kind.Float(d.Bits) }

// A Form is the outermost constructor of a Shape.
type Form uint8

// The forms.
const (
	ScalarForm Form = iota
	TupleForm
	StructForm
	ArrayForm
	TextForm   // a string literal, or the printed name of a function; it has no leaves
	StringForm // text at run time: an array of code points, which are i32
	EnumForm   // an i64 that says which variant it is, and then every variant, as a struct
)

// A Shape is a source type, as far as printing needs it: it says how a list of
// leaves makes up one value.
type Shape struct {
	Form   Form
	Kind   Kind     // of a scalar
	Name   string   // of a struct or enum; the text itself for TextForm
	Fields []string // of a struct or enum
	Parts  []*Shape // the fields, or an array's one element

	Positional bool // of a struct that is written Name(a, b), or as its name alone
}

// Leaves lists the IR types that hold a value of this shape, in written order.
// An array whose elements have no leaves keeps its length in an array of bool.
func (s *Shape) Leaves() []Type {
	if s.Form == ScalarForm {
		return []Type{s.Kind.Type()}
	}
	var leaves []Type
	for _, part := range s.Parts {
		leaves = append(leaves, part.Leaves()...)
	}
	if s.Form == ArrayForm || s.Form == StringForm {
		if len(leaves) == 0 {
			leaves = []Type{Bool.Type()}
		}
		for i, leaf := range leaves {
			leaves[i] = leaf.Array()
		}
	}
	return leaves
}

// A Global is one leaf of a top-level variable. Its identity is its address.
type Global struct {
	Name string
	Type Type
	// Constant, if set, is the value for ever, as in a function read from a file.
	Constant *Data
}

// A Host is a call out of the engine: print, a plot, read_csv, rand.
type Host struct {
	Name   string
	Args   []*Shape // as the user wrote them; the instruction has their leaves
	Effect HostEffect
}

// A HostEffect says what a pass may do with a host call.
type HostEffect uint8

// The effects.
const (
	Fallible HostEffect = iota // may fail or read a file, so it stays where it is
	Output                     // the same, but a replay leaves it out; it has no results
)
